"""What the stored records mean, and how their figures are put into words.

All of it is worked out from the numbers, so it holds for another tool's records too.
"""

import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from unicodedata import normalize

from ..base.text import count
from ..base.values import Object, grouped
from .layout import IID, POOLED
from .models import (
    BootstrapCell,
    CrossFoldRecord,
    MetricsRecord,
    OperatingPoint,
    ScoredBy,
    SliceSummary,
)

CAVEAT = (
    "The interval resamples rows, so it holds for these runs; variation between runs "
    "is the cross-fold interval."
)
AUROC_CHANCE = 0.5
INCOMPLETE = "†"  # marks a figure for which some rows have no score
# A share of the interval's width. A bound so near zero might cross with another seed.
_BORDERLINE = 0.05
_ROUNDS_TO_ZERO = 5e-5  # at four decimal places
_CLASS_COUNTS = {
    "n_positive",
    "n_negative",
    "n_positive_left_out",
    "n_negative_left_out",
}
_LEFT_OUT_JSON = {"rung", "slice_name", "auprc_floor", *_CLASS_COUNTS}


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


def with_chance(cell: MetricsRecord) -> MetricsRecord:
    """Fill in the chance level of AUPRC, which other tools do not store."""
    if cell.auprc is None or cell.auprc_chance is not None or not cell.n_rows:
        return cell
    return cell.model_copy(update={"auprc_chance": cell.n_positive / cell.n_rows})


def _left_out_fields(runs: Sequence[MetricsRecord]) -> dict[str, Any]:
    worst = max(runs, key=lambda run: run.n_left_out)
    fields = worst.model_dump(include=_CLASS_COUNTS)
    # A run that left nothing out has its own AUPRC for a floor.
    floors = [run.auprc_floor if run.n_left_out else run.auprc for run in runs]
    defined = [floor for floor in floors if floor is not None]
    if worst.n_left_out and defined:
        fields["auprc_floor"] = statistics.fmean(defined)
    return fields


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
            auprc_chance=_mean(runs, "auprc_chance"),
            **_left_out_fields(runs),
            **fields,
        )
        summaries.append(summary)
    return summaries


def model_text(scored_by: ScoredBy) -> str:
    """A model's name, and its revision if it has one."""
    if scored_by.revision:
        return f"{scored_by.model} at {scored_by.revision}"
    return scored_by.model


# Rows that a rung has no score for.


def left_out_text(positives: tuple[int, int], negatives: tuple[int, int]) -> str:
    """Each pair is how many rows of that class were left out, and of how many."""
    return (
        f"{positives[0]:,} of {count(positives[1], 'positive')} and "
        f"{negatives[0]:,} of {count(negatives[1], 'negative')}"
    )


def left_out_of(*summaries: SliceSummary) -> str:
    """What a rung left out of these slices, which share no row. Empty if nothing."""
    if not any(each.n_left_out for each in summaries):
        return ""
    positives = sum(each.n_positive_left_out or 0 for each in summaries)
    negatives = sum(each.n_negative_left_out or 0 for each in summaries)
    all_positives = positives + sum(each.n_positive or 0 for each in summaries)
    all_negatives = negatives + sum(each.n_negative or 0 for each in summaries)
    return left_out_text((positives, all_positives), (negatives, all_negatives))


def left_out_warnings(summaries: Sequence[SliceSummary]) -> dict[str, str]:
    """A sentence for each rung that has rows without a score."""
    # Every row is in exactly one of the two pools.
    pools = [each for each in summaries if each.slice_name in (POOLED, IID)]
    warnings: dict[str, str] = {}
    for rung, own in grouped(pools, lambda summary: summary.rung).items():
        left_out = left_out_of(*own)
        if left_out:
            warnings[rung] = (
                f"{rung} left out {left_out}; its figures cover only the rest."
            )
    return warnings


def left_out_json(summaries: Sequence[SliceSummary]) -> list[Object]:
    """The rungs and slices that have rows without a score, with their counts."""
    return [
        each.model_dump(include=_LEFT_OUT_JSON) for each in summaries if each.n_left_out
    ]


def class_counts(summary: SliceSummary) -> tuple[str, str]:
    """The positives and the negatives that were left out, as cells of a table."""

    def cell(left_out: int | None, scored: int | None) -> str:
        if left_out is None:
            return "unknown"
        return f"{left_out:,} of {left_out + (scored or 0):,}"

    return (
        cell(summary.n_positive_left_out, summary.n_positive),
        cell(summary.n_negative_left_out, summary.n_negative),
    )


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
    """Slice, metric, chance, both values, b − a, its interval and the conclusion."""
    return (
        cell.slice_name,
        cell.metric,
        share_text(cell.chance),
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


def auprc_text(summary: SliceSummary) -> str:
    """A mean AUPRC, marked if it does not cover every row."""
    text = share_text(summary.auprc_mean)
    return f"{text} {INCOMPLETE}" if summary.n_left_out else text


def observations_text(record: CrossFoldRecord) -> str:
    """What a t interval across runs was taken over."""
    if record.cv_clt_over == "folds":
        return count(record.k_folds, "fold")
    if record.cv_clt_over == "seeds":
        return count(record.n_seeds_per_fold, "seed")
    return f"{record.k_folds} × {record.n_seeds_per_fold} runs"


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
