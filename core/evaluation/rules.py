"""What stored records mean. It is worked out from their numbers, whoever wrote them."""

import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from unicodedata import normalize

from ..base.values import grouped
from .layout import IID, POOLED
from .models import BootstrapCell, MetricsRecord, OperatingPoint, SliceSummary

_BORDERLINE = 0.05  # of the interval's width: so near zero, another seed could move the bound across
CAVEAT = "The interval resamples rows, so it holds for these runs; variation between runs is the cross-fold interval."


def slice_order(names: Iterable[str]) -> list[str]:
    return sorted(set(names), key=lambda name: (name != POOLED, name != IID, name))


def near_duplicates(what: str, given: Iterable[str]) -> list[str]:
    spellings = grouped(
        sorted(set(given)),
        lambda name: re.sub(r"[\W_]", "", normalize("NFKC", name)).casefold(),
    )
    return [
        f"the {what} {' and '.join(names)} are kept apart; rename one if they are the same"
        for names in spellings.values()
        if len(names) > 1
    ]


def summarise(
    cells: Sequence[MetricsRecord], stored: Sequence[SliceSummary] = ()
) -> list[SliceSummary]:
    """Each rung's means on each slice, over the runs in which a metric is defined. `stored` lends its intervals."""
    intervals = {(summary.rung, summary.slice_name): summary for summary in stored}
    averaged = [name for name in SliceSummary.model_fields if name.endswith("_mean")]
    summaries: list[SliceSummary] = []
    for (rung, slice_name), own in grouped(
        cells, lambda cell: (cell.rung, cell.slice_name)
    ).items():
        fields: dict[str, Any] = {}
        for name in averaged:
            values = [
                value
                for cell in own
                if (value := getattr(cell, name.removesuffix("_mean"))) is not None
            ]
            fields[name] = statistics.fmean(values) if values else None
        if earlier := intervals.get((rung, slice_name)):
            fields |= {
                "auprc_ci_lo": earlier.auprc_ci_lo,
                "auprc_ci_hi": earlier.auprc_ci_hi,
            }
        fields["contamination_state"] = (
            " + ".join(sorted({c.contamination_state or "" for c in own} - {""}))
            or None
        )
        summaries.append(
            SliceSummary(
                rung=rung, slice_name=slice_name, n_observations=len(own), **fields
            )
        )
    return summaries


def oriented(cell: BootstrapCell, first: str) -> BootstrapCell:
    """The same comparison with `first` as a."""
    if cell.rung_a == first:
        return cell
    diff, low, high = (
        None if v is None else 0.0 - v
        for v in (cell.point_estimate_diff, cell.ci_hi, cell.ci_lo)
    )
    return cell.model_copy(
        update={
            "rung_a": cell.rung_b,
            "rung_b": cell.rung_a,
            "point_estimate_a": cell.point_estimate_b,
            "point_estimate_b": cell.point_estimate_a,
            "point_estimate_diff": diff,
            "ci_lo": low,
            "ci_hi": high,
        }
    )


def cells_of(pairs: Sequence[BootstrapCell], a: str, b: str) -> list[BootstrapCell]:
    found = [
        oriented(cell, a) for cell in pairs if {cell.rung_a, cell.rung_b} == {a, b}
    ]
    order = slice_order(cell.slice_name for cell in found)
    return sorted(found, key=lambda cell: (order.index(cell.slice_name), cell.metric))


def winner(cell: BootstrapCell) -> str | None:
    if cell.ci_lo is None or cell.ci_hi is None:
        return None
    return cell.rung_b if cell.ci_lo > 0 else cell.rung_a if cell.ci_hi < 0 else None


def pair_row(cell: BootstrapCell) -> tuple[str, ...]:
    """Slice, metric, both values, their difference, its interval and the conclusion."""
    return (
        cell.slice_name,
        cell.metric,
        share(cell.point_estimate_a),
        share(cell.point_estimate_b),
        signed(cell.point_estimate_diff),
        interval_text(cell.ci_lo, cell.ci_hi, signed),
        conclusion(cell),
    )


def conclusion(cell: BootstrapCell) -> str:
    if cell.ci_lo is None or cell.ci_hi is None:
        return f"void: {cell.reason or 'there is no interval'}"
    barely = min(abs(cell.ci_lo), abs(cell.ci_hi)) < _BORDERLINE * (
        cell.ci_hi - cell.ci_lo
    )
    return (
        f"{better} is better{', barely' * barely}"
        if (better := winner(cell))
        else "no clear difference"
    )


def signed(value: float | None) -> str:
    return (
        "–"
        if value is None
        else f"{value:+.0e}"
        if 0 < abs(value) < 5e-5
        else f"{value:+.4f}"
    )


def share(value: float | None) -> str:
    return "–" if value is None else f"{value:.4f}"


def interval_text(
    low: float | None, high: float | None, show: Callable[[float], str] = share
) -> str:
    return "–" if low is None or high is None else f"{show(low)} to {show(high)}"


def marks(point: OperatingPoint) -> list[str]:
    """What is wrong with an operating point: `unreachable`, `degenerate`, `missed` on test, or `unchecked` there."""
    detecting = point.policy == "detection"

    def meets(value: float | None) -> bool:
        return value is not None and (
            value <= point.target_value if detecting else value >= point.target_value
        )

    if (
        not point.target_reachable
        or point.threshold is None
        or not meets(point.achieved_val_metric)
    ):
        return ["unreachable"]
    on_test = point.achieved_test_fpr if detecting else point.achieved_test_recall
    useless = (
        point.achieved_test_recall == 0 if detecting else point.achieved_test_fpr == 1
    )
    found = ["degenerate"] if point.degenerate or useless else []
    return (
        found
        if meets(on_test)
        else [*found, "unchecked" if on_test is None else "missed"]
    )
