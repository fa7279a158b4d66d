"""The Numeric screen: each harness's latest result, and where it first diverged."""

from dataclasses import dataclass, field

from rich.text import Text
from textual import on

from ...core.numeric.compare import Mismatch, value_text
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.numeric.verdict import GoldenVerdict
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from .. import keys
from ..arrangement import Above, Beside
from ..charts.models import Plot
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..live import LiveScreen
from ..selection import after_steps, selected_or_first
from ..text import Shown, age_cell, cell_text, state_text
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import panes, plots
from .plots import PlottableField

_NO_HARNESS = (
    "No harness. Add [numeric.NAME] to gatedeck.toml, with a golden and the producer "
    "that writes a record; then `gatedeck golden update NAME --reason …` makes the "
    "first golden."
)
_MOST_DIFFERENCES = 2000
# After a harness's name, it makes the key of the row for the gate's result.
_GATE_KEY_SUFFIX = "/gate"


@dataclass(frozen=True)
class NumericInputs:
    """What the operator has chosen on the Numeric screen."""

    selected_key: str
    difference_key: str
    pane: str
    # How many times the operator has asked for the next field.
    field_steps: int


@dataclass(frozen=True)
class NumericView:
    """Every result's row, and the differences, charts and pane of the selected one."""

    rows: list[Row]
    differences: list[Row] = field(default_factory=list[Row])
    # The values and the errors. Empty if there is nothing to plot.
    plots: list[Plot] = field(default_factory=list[Plot])
    detail: Text = field(default_factory=Text)


@dataclass(frozen=True)
class _ListedResult:
    """A result that has a row, with the harness that it is of."""

    key: str
    harness: HarnessState
    result: HarnessResult


def _listed_results(status: Status) -> list[_ListedResult]:
    """Each harness's own check, and the gate's last comparison unless that matched.

    Those that diverged come first, so that the screen opens on one.
    """
    listed: list[_ListedResult] = []
    for harness in status.harnesses:
        listed.append(_ListedResult(harness.name, harness, harness.check))
        if harness.gate and harness.gate.state != "matches":
            key = harness.name + _GATE_KEY_SUFFIX
            listed.append(_ListedResult(key, harness, harness.gate))
    return sorted(listed, key=lambda each: each.result.state != "diverged")


def _result_row(listed: _ListedResult) -> Row:
    result = listed.result
    observed_at = result.observation.at if result.observation else None
    tier = result.verdict.comparison.tier if result.verdict else None
    cells = (
        listed.harness.name,
        "an edit" if result.origin == "gate" else "the tree",
        state_text(result.state),
        age_cell(observed_at),
        tier,
    )
    return Row(listed.key, cells, listed.harness.settings.golden)


def _difference_row(harness: HarnessState, index: int, difference: Mismatch) -> Row:
    cells = (
        Shown(difference.pass_number, cell_text(difference.place)),
        difference.field,
        panes.error_text(difference),
        *(
            value if isinstance(value, float) else value_text(value)
            for value in (difference.golden, difference.observed)
        ),
    )
    link = panes.golden_link(harness, difference)
    return Row(str(index), cells, link.path, link=link)


def _plots(
    verdict: GoldenVerdict | None, difference: Mismatch | None, field_steps: int
) -> list[Plot]:
    """The field of the selected difference, or one so many steps after it."""
    fields = plots.plottable_fields(verdict) if verdict else []
    if verdict is None or not fields:
        return []
    differing = difference and PlottableField(difference.stage, difference.field)
    start = fields.index(differing) if differing and differing in fields else 0
    charted = after_steps(fields, start + field_steps)
    selected_pass = difference.pass_number if difference else None
    return [
        plots.field_plot(verdict, charted, selected_pass, as_error=as_error)
        for as_error in (False, True)
    ]


def _pane_text(
    workspace: Workspace, listed: _ListedResult, difference: Mismatch | None, pane: str
) -> Text:
    if pane == "Golden":
        return panes.golden(workspace, listed.harness, listed.result)
    if pane == "Invariants":
        return panes.invariants(listed.result)
    return panes.difference_text(listed.harness, listed.result, difference)


class NumericScreen(LiveScreen[NumericInputs, NumericView]):
    """The results and the selected one's differences, beside its charts."""

    KEYS = (
        keys.NEXT_TAB,
        keys.NEXT_FIELD,
        keys.worded(keys.CHECK, "Check", "Run the producer and compare"),
        keys.worded(
            keys.RUN_AGAIN, "Repro", "Run the producer twice; compare the bytes"
        ),
        *(keys.UPDATE, keys.PREVIOUS_TAB, keys.PREVIOUS_FIELD),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self.panes = ("Difference", "Invariants", "Golden")
        self.pane = self.panes[0]
        self._table = Table(
            "Goldens",
            ("Harness", "Of", "State", "Age", "Tier"),
            id="goldens",
            empty=_NO_HARNESS,
            optional=("Tier", "Age"),
            min_column_width=12,
        )
        self._differences = Table(
            "Beyond the tolerance, the first on top",
            ("Where", "Field", "Error", "Golden", "Observed"),
            id="differences",
            optional=("Golden", "Observed"),
            min_column_width=14,
            grows=True,
        )
        self._detail = Detail(grows=False)
        self._charts = (Chart(id="values", grows=True), Chart(id="errors", grows=True))
        self._field_steps = 0

    def make_frame(self) -> Frame:
        return Frame(
            Beside(
                Above("goldens", "detail", "differences"), Above("values", "errors")
            ),
            *(self._table, self._detail, self._differences, *self._charts),
            favoured=("detail", "errors"),
        )

    def gather(self) -> NumericInputs:
        return NumericInputs(
            self._table.key, self._differences.key, self.pane, self._field_steps
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: NumericInputs
    ) -> NumericView:
        listed = _listed_results(status)
        selected = selected_or_first(listed, inputs.selected_key, lambda each: each.key)
        if selected is None:
            return NumericView(rows=[])
        verdict = selected.result.verdict
        differences = (
            verdict.comparison.differences[:_MOST_DIFFERENCES] if verdict else []
        )
        by_key = {str(index): each for index, each in enumerate(differences)}
        difference = by_key.get(inputs.difference_key or "0")
        return NumericView(
            [_result_row(each) for each in listed],
            [
                _difference_row(selected.harness, *each)
                for each in enumerate(differences)
            ],
            _plots(verdict, difference, inputs.field_steps),
            _pane_text(context.workspace, selected, difference, inputs.pane),
        )

    def show(self, view: NumericView) -> None:
        self._table.set_rows(view.rows)
        self._differences.set_rows(view.differences)
        self._differences.display = bool(view.differences)
        for chart in self._charts:
            chart.display = bool(view.plots)
        for chart, plot in zip(self._charts, view.plots, strict=False):
            chart.show(plot)
        self._detail.display = bool(view.rows)
        subject = (self._table.key, self.pane)
        self._detail.show(view.detail, subject=subject, title=self.pane_tabs())

    @on(Table.Moved)
    def _follow_the_cursor(self, event: Table.Moved) -> None:
        self._field_steps = 0
        if event.table is self._table:
            self._differences.reset()

    @on(Chart.Stepped)
    def _step(self, event: Chart.Stepped) -> None:
        self._differences.action_move(event.points)

    @on(Chart.Clicked)
    def _select_clicked(self, event: Chart.Clicked) -> None:
        for row in self._differences.rows:
            if row.values()[0] == event.x:
                self._differences.select(row.key)
                self.reload()
                return

    def applies(self, action: str) -> bool:
        if action.startswith("field"):
            return self._charts[0].display
        return bool(self._table.rows)

    def action_field(self, step: int) -> None:
        self._field_steps += step
        self.reload()

    def _selected_harness_or_toast(self) -> str:
        """The selected harness's name. If there is none, the operator is told so."""
        if not self._table.rows:
            self.toast_error(
                "There is no harness; add [numeric.NAME] to gatedeck.toml."
            )
        return self._table.key.removesuffix(_GATE_KEY_SUFFIX)

    def action_check(self) -> None:
        name = self._selected_harness_or_toast()
        if name:
            self.launch(f"Check {name}", ["golden", "check", name], watch=False)

    def action_run_again(self) -> None:
        name = self._selected_harness_or_toast()
        if name:
            self.launch(f"Reproduce {name}", ["golden", "repro", name])

    def action_update(self) -> None:
        name = self._selected_harness_or_toast()
        if not name:
            return

        def arguments(values: FormValues) -> list[str]:
            return ["golden", "update", name, f"--reason={values['Reason']}"]

        self.launch_from_form(
            f"Update the golden of {name}",
            [FormField("Reason", hint="what changed on purpose", required=True)],
            arguments,
            message=(
                "The producer runs twice. "
                "Then the numerical diff waits for you in the Inbox."
            ),
        )
