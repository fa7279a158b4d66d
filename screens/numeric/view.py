"""Working out what the Numeric screen shows, from what the operator has chosen."""

from dataclasses import dataclass, field

from rich.text import Text

from ...core.base.text import number
from ...core.numeric.compare import Mismatch, value_text
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.numeric.verdict import GoldenVerdict
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ..charts.models import Plot
from ..context import ScreenContext
from ..selection import after_steps, selected_or_first
from ..text import Shown, age_cell, cell_text, state_text
from ..widgets.rows import Row
from . import panes, plots
from .plots import PlottableField

_MOST_DIFFERENCES = 2000
# After a harness's name, it makes the key of the row for the gate's result.
GATE_KEY_SUFFIX = "/gate"

_USUAL_DIGITS = 4
_ALL_DIGITS = 17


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
            key = harness.name + GATE_KEY_SUFFIX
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


def _value_cells(golden: object, observed: object) -> list[object]:
    """Two values, with as many digits as it takes to tell them apart."""
    if not (isinstance(golden, float) and isinstance(observed, float)):
        return [value_text(golden), value_text(observed)]
    digits = _USUAL_DIGITS
    while digits < _ALL_DIGITS and number(golden, digits) == number(observed, digits):
        digits += 1
    return [Shown(each, cell_text(number(each, digits))) for each in (golden, observed)]


def _difference_row(harness: HarnessState, index: int, difference: Mismatch) -> Row:
    cells = (
        Shown(difference.pass_number, cell_text(difference.place)),
        difference.field,
        panes.error_text(difference),
        *_value_cells(difference.golden, difference.observed),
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


def numeric_view(
    context: ScreenContext, status: Status, inputs: NumericInputs
) -> NumericView:
    listed = _listed_results(status)
    selected = selected_or_first(listed, inputs.selected_key, lambda each: each.key)
    if selected is None:
        return NumericView(rows=[])
    verdict = selected.result.verdict
    differences = verdict.comparison.differences[:_MOST_DIFFERENCES] if verdict else []
    by_key = {str(index): each for index, each in enumerate(differences)}
    difference = by_key.get(inputs.difference_key or "0")
    return NumericView(
        [_result_row(each) for each in listed],
        [_difference_row(selected.harness, *each) for each in enumerate(differences)],
        _plots(verdict, difference, inputs.field_steps),
        _pane_text(context.workspace, selected, difference, inputs.pane),
    )
