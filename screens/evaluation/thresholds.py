"""The Thresholds pane: each run's operating points.

An operating point is a threshold that was chosen on validation rows to meet a target,
with the rates that it then gave on test rows.
"""

from rich.text import Text

from ...core.evaluation import rules
from ...core.evaluation.models import OperatingPoint
from ...core.evaluation.rules import share_text
from ...core.operations.status import Status
from ..selection import selected_key_or_first
from ..text import joined, state_text, states_text
from ..widgets.table import Row
from .pane import EvaluationInputs, EvaluationView, results_file, run_key

_COLUMNS = ("Rung", "Run", "Target", "State", "Recall", "FPR", "Precision", "Threshold")
# The rate that each policy holds to its target, and from which side.
_RATE_OF_POLICY = {"detection": "FPR", "verification": "recall"}
_BOUND_OF_POLICY = {"detection": "FPR ≤", "verification": "recall ≥"}
_MEANING_OF_MARK = {
    "unreachable": "no threshold reaches the target on the validation rows",
    "degenerate": (
        "the threshold tells nothing apart: it flags every negative, or no positive"
    ),
    "missed": "the target was reached on validation rows, but not on test rows",
    "unchecked": "the test rows lack the class that the target is about",
}
_NO_POINTS = (
    "No operating points in evals/operating_points/. "
    "They need validation rows in evals/predictions_val/."
)


def _point_row(key: str, point: OperatingPoint) -> Row:
    bound = _BOUND_OF_POLICY[point.policy]
    cells = (
        point.rung,
        point.run,
        f"{bound} {point.target_value * 100:g}%",
        states_text(rules.marks(point) or ["reached"]),
        share_text(point.achieved_test_recall),
        share_text(point.achieved_test_fpr),
        share_text(point.achieved_test_precision),
        "none" if point.threshold is None else point.threshold,
    )
    return Row(key, cells, results_file("operating_points"))


def _explanation(point: OperatingPoint) -> Text:
    if point.threshold is None:
        flagged = "nothing"
    else:
        flagged = f"scores from {point.threshold:.6g} up"
    rate = _RATE_OF_POLICY[point.policy]
    summary = (
        f"The {point.policy} policy flags {flagged}. "
        f"On validation rows its {rate} is {share_text(point.achieved_val_metric)}."
    )
    marks = [
        joined(state_text(mark), _MEANING_OF_MARK[mark], separator=": ")
        for mark in rules.marks(point)
    ]
    return joined(summary, *marks)


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The operating points, above the selected one in words."""
    points = {
        f"{run_key(point)}\n{point.policy}": point
        for point in status.evaluation.battery.operating_points
    }
    selected = points.get(selected_key_or_first(points, inputs.selected_key))
    return EvaluationView(
        _COLUMNS,
        [_point_row(key, point) for key, point in points.items()],
        empty=_NO_POINTS,
        optional=("Threshold", "Precision"),
        title="rates on test rows",
        detail=_explanation(selected) if selected else Text(),
    )
