"""The Numeric screen: each harness's latest result, and where it first diverged."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from ...core.base import clock
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.numeric.verdict import GoldenVerdict
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..keys import NEXT_TAB, PREVIOUS_TAB
from ..live import LiveScreen
from ..selection import after_steps, selected_or_first
from ..text import state_text
from ..widgets.chart import Chart, Plot
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import panes, plots

_NO_HARNESS = (
    "No harness. Add [numeric.NAME] to gatedeck.toml, with a golden and the producer "
    "that writes a record; then `gatedeck golden update NAME --reason …` makes the "
    "first golden."
)
# In a narrower terminal there is one chart at a time, and `d` switches between them.
_WIDTH_FOR_TWO_CHARTS = 120
# After a harness's name, it makes the key of the row for the gate's result.
_GATE_KEY_SUFFIX = "/gate"


@dataclass(frozen=True)
class NumericInputs:
    """What the operator has chosen on the Numeric screen."""

    selected_key: str
    pane: str
    # How many times the operator has asked for the next field.
    field_steps: int


@dataclass(frozen=True)
class NumericView:
    """Every result's row, and the two charts and the pane of the selected one."""

    rows: list[Row]
    values: Plot
    errors: Plot
    detail: Text


@dataclass(frozen=True)
class _ListedResult:
    """A result that has a row, with the harness that it is of."""

    key: str
    harness: HarnessState
    result: HarnessResult


def _listed_results(status: Status) -> list[_ListedResult]:
    """Each harness's own check, and the gate's last comparison unless that matched."""
    listed: list[_ListedResult] = []
    for harness in status.harnesses:
        listed.append(_ListedResult(harness.name, harness, harness.check))
        if harness.gate and harness.gate.state != "matches":
            key = harness.name + _GATE_KEY_SUFFIX
            listed.append(_ListedResult(key, harness, harness.gate))
    return listed


def _result_row(listed: _ListedResult) -> Row:
    result = listed.result
    observed_at = result.observation.at if result.observation else None
    tier = result.verdict.comparison.tier if result.verdict else None
    cells = (
        listed.harness.name,
        "an edit" if result.origin == "gate" else "the tree",
        state_text(result.state),
        clock.ago(observed_at),
        tier,
        result.headline,
    )
    return Row(listed.key, cells, listed.harness.settings.golden)


def _values_and_errors(
    verdict: GoldenVerdict | None, field_steps: int
) -> tuple[Plot, Plot]:
    if verdict is None:
        unchecked = Plot("Trajectory", empty="Press c to check it.")
        return unchecked, unchecked
    fields = plots.plottable_fields(verdict)
    if not fields:
        no_passes = Plot("Trajectory", empty="The golden has no passes to plot.")
        return no_passes, no_passes
    field = after_steps(fields, field_steps)
    values = plots.field_plot(verdict, field, as_error=False)
    errors = plots.field_plot(verdict, field, as_error=True)
    return values, errors


def _pane_text(workspace: Workspace, listed: _ListedResult, pane: str) -> Text:
    if pane == "Golden":
        return panes.golden(workspace, listed.harness, listed.result)
    if pane == "Invariants":
        return panes.invariants(listed.result)
    return panes.differences(listed.result)


class NumericScreen(LiveScreen[NumericInputs, NumericView]):
    """The results, above charts of the selected one against its golden."""

    PANES = ("Differences", "Invariants", "Golden")
    DEFAULT_CSS = """
    NumericScreen Table { height: auto; max-height: 30%; min-height: 4; }
    NumericScreen Horizontal { height: 3fr; }
    NumericScreen Chart { width: 1fr; }
    NumericScreen Detail { height: 2fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding("f", "next_field", "Field", tooltip="Plot the next field"),
        Binding(
            "d",
            "switch_chart",
            "Error",
            tooltip="Plot the values, or their distance from the golden",
        ),
        Binding("c", "check", "Check", tooltip="Run the producer and compare"),
        Binding(
            "r",
            "reproduce",
            "Repro",
            tooltip="Run the producer twice and compare the bytes",
        ),
        Binding("u", "update", "Update", tooltip="Ask to replace the golden"),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._table = Table(
            "Goldens",
            ("Harness", "Of", "State", "When", "Tier", "Result"),
            id="goldens",
            empty=_NO_HARNESS,
            optional=("Tier",),
            min_column_width=12,
        )
        self._field_steps = 0
        self._prefers_errors = False

    def body(self) -> ComposeResult:
        yield self._table
        with Horizontal():
            yield Chart(id="values")
            yield Chart(id="errors")
        yield Detail()

    def gather(self) -> NumericInputs:
        return NumericInputs(self._table.key, self.pane, self._field_steps)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: NumericInputs
    ) -> NumericView:
        listed = _listed_results(status)
        selected = selected_or_first(listed, inputs.selected_key, lambda each: each.key)
        if selected is None:
            return NumericView(rows=[], values=Plot(""), errors=Plot(""), detail=Text())
        rows = [_result_row(each) for each in listed]
        values, errors = _values_and_errors(selected.result.verdict, inputs.field_steps)
        detail = _pane_text(context.workspace, selected, inputs.pane)
        return NumericView(rows, values, errors, detail)

    @property
    def _fits_two_charts(self) -> bool:
        return self.size.width >= _WIDTH_FOR_TWO_CHARTS

    def show(self, view: NumericView) -> None:
        self._table.set_rows(view.rows)
        values = self.query_one("#values", Chart)
        values.show(view.values)
        values.display = self._fits_two_charts or not self._prefers_errors
        errors = self.query_one("#errors", Chart)
        errors.show(view.errors)
        errors.display = self._fits_two_charts or self._prefers_errors
        self.query_one(Horizontal).display = bool(view.rows)

        detail = self.query_one(Detail)
        detail.display = bool(view.rows)
        subject = (self._table.key, self.pane)
        detail.show(view.detail, subject=subject, title=self.pane_tabs())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "switch_chart":
            return not self._fits_two_charts
        return True

    def action_next_field(self) -> None:
        self._field_steps += 1
        self.reload()

    def action_switch_chart(self) -> None:
        self._prefers_errors = not self._prefers_errors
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

    def action_reproduce(self) -> None:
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
