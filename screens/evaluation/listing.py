"""The Evaluation screen. All its panes take turns in the same few widgets."""

import math
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.operations import preconditions
from ...core.operations.status import Status
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..keys import FILTER, NEXT_TAB, PREVIOUS_TAB
from ..live import LiveScreen
from ..sizing import FRAME_LINES, SHORTEST_PANEL, TABLE_HEAD_LINES, shrink_to_fit
from ..text import joined, plain
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.filter import Filter, matches_filter
from ..widgets.table import Table
from . import calibration, notes, pairs, rungs, spend, thresholds
from .pane import EvaluationInputs, EvaluationView

_VIEW_OF_PANE = {
    "Rungs": rungs.view,
    "Pairs": pairs.view,
    "Calibration": calibration.view,
    "Thresholds": thresholds.view,
    "Spend": spend.view,
    "Notes": notes.view,
}
# The keys that work on some panes only.
_PANES_OF_ACTION = {"next_slice": ("Pairs",), "next_metric": ("Rungs", "Pairs")}
# Even an empty table needs lines, for its `empty` text.
_SHORTEST_TABLE = 4
_SHORTEST_TABLE_ABOVE_A_CHART = 5


def _score_arguments(values: FormValues) -> list[str]:
    scorers = [f"--scorer={name}" for name in values["Scorers"].split()]
    return ["eval", "score", values["File"], *scorers]


class EvaluationScreen(LiveScreen[EvaluationInputs, EvaluationView]):
    """The stored results of an evaluation, and the keys that make new ones."""

    PANES = tuple(_VIEW_OF_PANE)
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
            "r", "evaluate", "Run", tooltip="Compute every record from the predictions"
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
        self._table = Table("", (), id="evaluation")
        self._filter = Filter("rungs, or any words of a row")
        self._slice_steps = 0
        self._metric_steps = 0

    def body(self) -> ComposeResult:
        yield Static(id="tabs")
        yield Detail(id="above")
        yield self._filter
        yield self._table
        yield Detail()
        yield Chart()

    def gather(self) -> EvaluationInputs:
        return EvaluationInputs(
            pane=self.pane,
            selected_key=self._table.key,
            slice_steps=self._slice_steps,
            metric_steps=self._metric_steps,
            width=self.size.width,
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: EvaluationInputs
    ) -> EvaluationView:
        make_view = _VIEW_OF_PANE[inputs.pane]
        return make_view(status, inputs)

    def show(self, view: EvaluationView) -> None:
        warning = self._warning()
        tabs = joined(self.pane_tabs(), plain(warning, "yellow"))
        self.query_one("#tabs", Static).update(tabs)

        key_before = self._table.key
        self._show_table(view)
        self.query_one("#above", Detail).show(
            view.above, subject=self.pane, title=view.above_title
        )
        self.query_one("#detail", Detail).show(
            view.detail,
            subject=(self.pane, self._table.key),
            title=self._detail_title(),
        )
        if view.plot:
            self.query_one(Chart).show(view.plot)
        self._share_height(view, self._room_under_tabs(warning))

        # The view's detail is of the row that was selected before the rows changed.
        if self._table.rows and self._table.key != key_before:
            self.reload()

    def _warning(self) -> str:
        """Why the results may mislead. The spend does not come from the results."""
        if self.status is None or self.pane == "Spend":
            return ""
        return self.status.evaluation.warning

    def _show_table(self, view: EvaluationView) -> None:
        table = self._table
        table.empty = "No row matches the filter." if view.rows else view.empty
        table.optional = view.optional
        wanted = self._filter.value
        rows = [row for row in view.rows if matches_filter(wanted, *row.values())]
        table.set_rows(rows, view.columns)
        table.set_title(joined(self.pane, view.title, separator=" · "))

    def _detail_title(self) -> str:
        row = self._table.current
        if row is None or self.pane != "Pairs":
            return ""
        rung_a, rung_b, *_numbers = row.cells
        return f"a: {rung_a} · b: {rung_b}"

    def _room_under_tabs(self, warning: str) -> int:
        """The lines that are left for the table and what goes above and below it."""
        warning_lines = math.ceil(len(warning) / max(1, self.size.width - 4))
        tabs_lines = 1 + warning_lines
        room = self.size.height - FRAME_LINES - tabs_lines
        if self._filter.display:
            room -= 1
        return room

    def _share_height(self, view: EvaluationView, room: int) -> None:
        """Size the panels to their content, and hide those that have none."""
        table_lines = max(len(view.rows) + TABLE_HEAD_LINES, _SHORTEST_TABLE)
        wanted = {"#above": 0, "#evaluation": table_lines, "#detail": 0, "#chart": 0}
        # A panel of text takes one more line for its title.
        if view.above:
            wanted["#above"] = len(view.above.split()) + 1
        if view.detail:
            text_width = max(10, self.size.width - 3)
            wanted["#detail"] = len(view.detail.wrap(self.app.console, text_width)) + 1
        if view.plot:
            # The table gets about a quarter, and the chart all that is left.
            table_share = max(_SHORTEST_TABLE_ABOVE_A_CHART, room // 4)
            wanted["#evaluation"] = min(table_lines, table_share)
            wanted["#chart"] = room

        heights = shrink_to_fit(list(wanted.values()), room, SHORTEST_PANEL)
        for selector, height in zip(wanted, heights, strict=True):
            panel = self.query_one(selector)
            panel.display = wanted[selector] != 0
            panel.styles.height = height

    def go_to(self, subject: str, target: str) -> None:
        # Of the items under "Needs you" that lead here, only the spend's have a target.
        self.pane = "Spend" if target else "Rungs"
        self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.pane in _PANES_OF_ACTION.get(action, self.PANES)

    def action_tab(self, step: int) -> None:
        # The next pane has other metrics and other rows, so these do not carry over.
        self._metric_steps = 0
        self._filter.value = ""
        self._filter.display = False
        self._table.set_rows([])
        super().action_tab(step)
        self.refresh_bindings()

    def action_next_slice(self) -> None:
        self._slice_steps += 1
        self.reload()

    def action_next_metric(self) -> None:
        self._metric_steps += 1
        self.reload()

    def action_evaluate(self) -> None:
        with self.errors_as_toasts():
            preconditions.require_predictions(self.status)
            self.launch("Compute every record", ["eval", "run"], watch=False)

    def action_score(self) -> None:
        configured = ""
        if self.status:
            configured = " ".join(self.status.config.evaluation.scorers)
        file_field = FormField(
            "File", hint="Parquet, CSV or JSONL with text and label", required=True
        )
        scorers_field = FormField(
            "Scorers",
            default=configured,
            hint="names from [evaluation.scorers], or protectai-v2",
            required=True,
        )
        self.launch_from_form(
            "Score a file",
            [file_field, scorers_field],
            _score_arguments,
            message=(
                "A paid scorer sends nothing yet: it is priced, and waits in the Inbox."
            ),
        )
