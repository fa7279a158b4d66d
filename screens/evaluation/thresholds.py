"""The Thresholds pane: each rung's operating points, summarised and then run by run.

An operating point is a threshold that was chosen on validation rows to meet a target,
with the rates that it then gave on test rows.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from rich.text import Text

from ...core.base.values import grouped
from ...core.evaluation import rules
from ...core.evaluation.models import OperatingPoint
from ...core.evaluation.rules import share_text
from ...core.operations.status import Status
from ..selection import selected_key_or_first
from ..text import (
    facts,
    grid,
    joined,
    paragraphs,
    plain,
    state_style,
    states_text,
)
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView, results_file, share_cell

_COLUMNS = ("Model", "Target", "Runs", "Recall", "FPR")
# The rate that each policy holds to its target, and from which side.
_BOUND_OF_POLICY = {"detection": "FPR ≤", "verification": "recall ≥"}
_MEANING_OF_MARK = {
    "reached": "the target holds on validation rows and on test rows",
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


def _marks(point: OperatingPoint) -> Sequence[str]:
    return rules.marks(point) or ["reached"]


def _mark_counts(points: Sequence[OperatingPoint]) -> Counter[str]:
    return Counter(mark for point in points for mark in _marks(point))


def _tally_text(points: Sequence[OperatingPoint]) -> Text:
    parts = [
        plain(f"{times} {mark}", state_style(mark))
        for mark, times in _mark_counts(points).most_common()
    ]
    return joined(*parts, separator=", ")


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _group_row(key: str, points: Sequence[OperatingPoint]) -> Row:
    """One rung under one policy, with its mean rates over the runs."""
    first = points[0]
    cells = (
        first.rung,
        f"{_BOUND_OF_POLICY[first.policy]} {first.target_value * 100:g}%",
        _tally_text(points),
        share_cell(_mean([point.achieved_test_recall for point in points])),
        share_cell(_mean([point.achieved_test_fpr for point in points])),
    )
    return Row(key, cells, results_file("operating_points"))


def _runs_text(points: Sequence[OperatingPoint]) -> Text:
    rows = [
        (
            point.run,
            states_text(_marks(point)),
            share_text(point.achieved_test_recall),
            share_text(point.achieved_test_fpr),
            share_text(point.achieved_test_precision),
            share_text(point.achieved_val_metric),
            "none" if point.threshold is None else point.threshold,
        )
        for point in points
    ]
    header = ("Run", "State", "Recall", "FPR", "Precision", "Val.", "Threshold")
    return grid(header, rows)


def _summary(points: Sequence[OperatingPoint]) -> Text:
    meanings = [(mark, _MEANING_OF_MARK[mark]) for mark in _mark_counts(points)]
    total = joined(
        f"Of {len(points):,} thresholds:", _tally_text(points), separator=" "
    )
    return paragraphs(total, facts(*meanings))


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """Each rung and target, with the selected one's runs."""
    points = status.evaluation.battery.operating_points
    if not points:
        return EvaluationView(_COLUMNS, [], _NO_POINTS)
    groups = grouped(points, lambda point: f"{point.rung}\n{point.policy}")
    selected = groups[selected_key_or_first(groups, inputs.selected_key)]
    return EvaluationView(
        _COLUMNS,
        [_group_row(key, group) for key, group in groups.items()],
        empty=_NO_POINTS,
        title="mean rates on test rows",
        summary=_summary(points),
        summary_title="Do the thresholds hold?",
        detail=_runs_text(selected),
        detail_title=f"{selected[0].rung}, {selected[0].policy}, run by run",
    )
