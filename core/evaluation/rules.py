"""What the stored records mean, and how their figures are put into words.

All of it is worked out from the numbers, so it holds for another tool's records too.
"""

import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from unicodedata import normalize

from ..base.values import grouped
from .layout import IID, POOLED
from .models import BootstrapCell, MetricsRecord, OperatingPoint, SliceSummary

CAVEAT = (
    "The interval resamples rows, so it holds for these runs; variation between runs "
    "is the cross-fold interval."
)
# A share of the interval's width. A bound so near zero might cross with another seed.
_BORDERLINE = 0.05
_ROUNDS_TO_ZERO = 5e-5  # at four decimal places


# Rungs and slices.


def slice_order(names: Iterable[str]) -> list[str]:
    """The distinct slices, as they are shown: the two pools, then the rest by name."""
    distinct = set(names)
    pools = [pool for pool in (POOLED, IID) if pool in distinct]
    return pools + sorted(distinct - {POOLED, IID})


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", name)).casefold()


def near_duplicates(what: str, given: Iterable[str]) -> list[str]:
    """Warn of names that differ only in case or punctuation. `what` is a plural."""
    spellings = grouped(sorted(set(given)), _letters_and_digits)
    return [
        f"the {what} {' and '.join(names)} are kept apart; rename one if they are the "
        "same"
        for names in spellings.values()
        if len(names) > 1
    ]


def _mean(cells: Sequence[MetricsRecord], metric: str) -> float | None:
    """Average a metric over the runs in which it is defined."""
    values = [getattr(cell, metric) for cell in cells]
    defined = [value for value in values if value is not None]
    return statistics.fmean(defined) if defined else None


def summarise(
    cells: Sequence[MetricsRecord], stored: Sequence[SliceSummary] = ()
) -> list[SliceSummary]:
    """Average each rung's runs on each slice.

    An interval cannot be worked out from `cells`, so it is copied from `stored`.
    """
    stored_by_key = {(summary.rung, summary.slice_name): summary for summary in stored}
    mean_fields = [name for name in SliceSummary.model_fields if name.endswith("_mean")]
    groups = grouped(cells, lambda cell: (cell.rung, cell.slice_name))
    summaries: list[SliceSummary] = []
    for (rung, slice_name), runs in groups.items():
        fields: dict[str, Any] = {
            name: _mean(runs, name.removesuffix("_mean")) for name in mean_fields
        }
        earlier = stored_by_key.get((rung, slice_name))
        if earlier:
            fields["auprc_ci_lo"] = earlier.auprc_ci_lo
            fields["auprc_ci_hi"] = earlier.auprc_ci_hi
        states = {run.contamination_state for run in runs if run.contamination_state}
        summary = SliceSummary(
            rung=rung,
            slice_name=slice_name,
            n_observations=len(runs),
            contamination_state=" + ".join(sorted(states)) or None,
            **fields,
        )
        summaries.append(summary)
    return summaries


# Comparisons of two rungs.


def _negated(value: float | None) -> float | None:
    if value is None:
        return None
    return 0.0 - value  # `-value` would turn 0.0 into -0.0, which prints with its sign


def oriented(cell: BootstrapCell, first: str) -> BootstrapCell:
    """The same comparison with `first` as a."""
    if cell.rung_a == first:
        return cell
    swapped = {
        "rung_a": cell.rung_b,
        "rung_b": cell.rung_a,
        "point_estimate_a": cell.point_estimate_b,
        "point_estimate_b": cell.point_estimate_a,
        "point_estimate_diff": _negated(cell.point_estimate_diff),
        "ci_lo": _negated(cell.ci_hi),
        "ci_hi": _negated(cell.ci_lo),
    }
    return cell.model_copy(update=swapped)


def cells_of(pairs: Sequence[BootstrapCell], a: str, b: str) -> list[BootstrapCell]:
    """Every comparison of two rungs, with `a` as a, sorted by slice and metric."""
    cells = [
        oriented(cell, a) for cell in pairs if {cell.rung_a, cell.rung_b} == {a, b}
    ]
    order = slice_order(cell.slice_name for cell in cells)
    return sorted(cells, key=lambda cell: (order.index(cell.slice_name), cell.metric))


def winner(cell: BootstrapCell) -> str | None:
    """The better rung, if there is an interval and it excludes zero."""
    if cell.ci_lo is None or cell.ci_hi is None:
        return None
    if cell.ci_lo > 0:
        return cell.rung_b
    if cell.ci_hi < 0:
        return cell.rung_a
    return None


def conclusion(cell: BootstrapCell) -> str:
    """Say in a few words what a comparison shows."""
    if cell.ci_lo is None or cell.ci_hi is None:
        return f"void: {cell.reason or 'there is no interval'}"
    better = winner(cell)
    if not better:
        return "no clear difference"
    margin = min(abs(cell.ci_lo), abs(cell.ci_hi))
    if margin < _BORDERLINE * (cell.ci_hi - cell.ci_lo):
        return f"{better} is better, barely"
    return f"{better} is better"


def pair_row(cell: BootstrapCell) -> tuple[str, ...]:
    """Slice, metric, both values, their difference, its interval and the conclusion."""
    return (
        cell.slice_name,
        cell.metric,
        share_text(cell.point_estimate_a),
        share_text(cell.point_estimate_b),
        signed_text(cell.point_estimate_diff),
        interval_text(cell.ci_lo, cell.ci_hi, signed_text),
        conclusion(cell),
    )


# Operating points.


def _meets_target(point: OperatingPoint, value: float | None) -> bool:
    if value is None:
        return False
    if point.policy == "detection":
        return value <= point.target_value
    return value >= point.target_value


def marks(point: OperatingPoint) -> list[str]:
    """List what is wrong with an operating point.

    unreachable: no threshold meets the target on the validation rows.
    degenerate: it meets it only by flagging no positive, or every negative.
    missed: it does not meet it on the test rows.
    unchecked: the test rows lack the class that would tell.
    """
    if (
        not point.target_reachable
        or point.threshold is None
        or not _meets_target(point, point.achieved_val_metric)
    ):
        return ["unreachable"]
    if point.policy == "detection":
        on_test = point.achieved_test_fpr
        useless_on_test = point.achieved_test_recall == 0
    else:
        on_test = point.achieved_test_recall
        useless_on_test = point.achieved_test_fpr == 1

    faults: list[str] = []
    if point.degenerate or useless_on_test:
        faults.append("degenerate")
    if on_test is None:
        faults.append("unchecked")
    elif not _meets_target(point, on_test):
        faults.append("missed")
    return faults


# Figures as text.


def share_text(value: float | None) -> str:
    """Format a value from 0 to 1."""
    return "–" if value is None else f"{value:.4f}"


def signed_text(value: float | None) -> str:
    """Format a difference, in such a way that only zero looks like zero."""
    if value is None:
        return "–"
    if 0 < abs(value) < _ROUNDS_TO_ZERO:
        return f"{value:+.0e}"
    return f"{value:+.4f}"


def interval_text(
    low: float | None, high: float | None, show: Callable[[float], str] = share_text
) -> str:
    if low is None or high is None:
        return "–"
    return f"{show(low)} to {show(high)}"
