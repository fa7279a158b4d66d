"""Evaluation: one table, with what belongs above and below it, for each pane."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.operations.status import Status
from ..dialog import FormField, FormValues
from ..live import FILTER, NEXT_TAB, PREVIOUS_TAB, LiveScreen, ScreenContext
from ..text import joined, plain
from ..widgets.chart import Chart
from ..widgets.detail import Detail, tab_title
from ..widgets.filter import Filter
from ..widgets.table import Table, fit
from . import pairs, panes, rungs
from .pane import Choice, Pane

_PANES = {
    "Rungs": rungs.pane,
    "Pairs": pairs.pane,
    "Calibration": panes.calibration,
    "Thresholds": panes.thresholds,
    "Spend": panes.spend,
    "Notes": panes.notes,
}
_PANES_OF_ACTION = {"next_slice": ("Pairs",), "next_metric": ("Rungs", "Pairs")}


class EvaluationScreen(LiveScreen[Pane]):
    PANES = tuple(_PANES)
    DEFAULT_CSS = """
    EvaluationScreen #tabs { height: auto; padding: 0 1; }
    EvaluationScreen #above Static { text-wrap: nowrap; text-overflow: clip; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding("m", "next_metric", "Metric", tooltip="Show the next metric"),
        Binding("s", "next_slice", "Slice", tooltip="Show the next slice"),
        Binding(
            "r",
            "run_battery",
            "Run",
            tooltip="Compute every record from the predictions",
        ),
        Binding(
            "p",
            "score",
            "Score",
            tooltip="Score a file; a paid scorer is priced and waits for approval",
        ),
        FILTER,
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._records = Table("", (), id="evaluation")
        self._filter = Filter("rungs, or any words of a row")
        self._slice_step = self._metric_step = 0

    def body(self) -> ComposeResult:
        yield Static(id="tabs")
        yield Detail(id="above")
        yield self._filter
        yield self._records
        yield Detail()
        yield Chart()

    def fetch(self, status: Status) -> Pane:
        choice = Choice(
            self._records.key, self._slice_step, self._metric_step, self.size.width
        )
        return _PANES[self.pane](status, choice)

    def show(self, view: Pane) -> None:
        warning = (
            self.status.evaluation.warning
            if self.status and self.pane != "Spend"
            else ""
        )
        self.query_one("#tabs", Static).update(
            joined(tab_title(self.PANES, self.pane), plain(warning, "yellow"))
        )
        table, before = self._records, self._records.key
        table.empty, table.optional = (
            "No row matches the filter." if view.rows else view.empty,
            view.optional,
        )
        table.set_rows(
            [row for row in view.rows if self._filter.matches(*row.values())],
            view.columns,
        )
        table.retitle(f"{self.pane} · {view.title}" if view.title else self.pane)
        self.query_one("#above", Detail).show(view.above, self.pane, view.above_title)
        self.query_one("#detail", Detail).show(
            view.detail, (self.pane, table.key), self._detail_title()
        )
        if view.plot:
            self.query_one(Chart).show(view.plot)
        self._share_height(
            view,
            1 + -(-len(warning) // max(1, self.size.width - 4)) + self._filter.display,
        )
        if table.rows and table.key != before:
            self.reload()

    def _detail_title(self) -> str:
        row = self._records.current
        return (
            f"a: {row.cells[0]} · b: {row.cells[1]}"
            if row and self.pane == "Pairs"
            else ""
        )

    def _share_height(self, view: Pane, taken: int) -> None:
        room = self.size.height - 2 - taken
        wanted = {
            "#above": len(view.above.split()) + 1 if view.above else 0,
            "#evaluation": max(len(view.rows) + 2, 4),
            "#detail": len(
                view.detail.wrap(self.app.console, max(10, self.size.width - 3))
            )
            + 1
            if view.detail
            else 0,
            "#chart": room if view.plot else 0,
        }
        if view.plot:
            wanted["#evaluation"] = min(wanted["#evaluation"], max(5, room // 4))
        for (selector, want), height in zip(
            wanted.items(), fit(list(wanted.values()), room, 3), strict=True
        ):
            self.query_one(selector).display = bool(want)
            self.query_one(selector).styles.height = height

    def go_to(self, subject: str, target: str) -> None:
        self.pane = "Spend" if target else "Rungs"
        self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.pane in _PANES_OF_ACTION.get(action, self.PANES)

    def action_tab(self, step: int) -> None:
        self._metric_step, self._filter.value, self._filter.display = 0, "", False
        self._records.set_rows([])
        super().action_tab(step)
        self.refresh_bindings()

    def action_next_slice(self) -> None:
        self._slice_step += 1
        self.reload()

    def action_next_metric(self) -> None:
        self._metric_step += 1
        self.reload()

    def action_run_battery(self) -> None:
        if self.status and self.status.evaluation.prediction_files:
            self.launch("Compute every record", lambda _: ["eval", "run"], watch=False)
        else:
            self.toast(
                "There are no prediction files in evals/predictions/. p scores a file.",
                bad=True,
            )

    def action_score(self) -> None:
        def arguments(values: FormValues) -> list[str]:
            return [
                "eval",
                "score",
                values["File"],
                *(f"--scorer={name}" for name in values["Scorers"].split()),
            ]

        configured = (
            " ".join(self.status.config.evaluation.scorers) if self.status else ""
        )
        fields = [
            FormField(
                "File", hint="Parquet, CSV or JSONL with text and label", required=True
            ),
            FormField(
                "Scorers",
                configured,
                "names from [evaluation.scorers], or protectai-v2",
                required=True,
            ),
        ]
        message = (
            "A paid scorer sends nothing yet: it is priced, and waits in the Inbox."
        )
        self.launch("Score a file", arguments, message=message, fields=fields)
