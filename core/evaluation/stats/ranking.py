"""Metrics of a ranking, for the rows as they are or for many resamples at once.

A run is sorted once. A resample is a column of counts, one for each row, so scoring it
takes only a cumulative sum in that order.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Indices, require_share
from .sampling import LANES, Counts, count_type
from .scratch import Scratch


@dataclass(frozen=True)
class Curve:
    """How many positives and negatives are flagged as the threshold falls.

    Each table has a column for each resample and a line for each *step*: a distinct
    score that a positive row has. The tables live in `scratch`, so the next curve that
    is made with it overwrites them.
    """

    true: Counts  # positives at or above the step, after an extra first line of zeros
    false: Counts  # negatives at or above the step
    false_above: Counts  # those strictly above; `false` itself if no classes tie
    negatives: Floats  # each resample's total
    scratch: Scratch

    @property
    def positives(self) -> Floats:
        return self.true[-1].astype(np.float64)

    def working_table(self, name: str) -> Floats:
        """Uninitialised room for a value at each step of each resample."""
        return self.scratch.array(name, self.false.shape)


# Gives a value for each resample, and NaN for one that drew a single class.
RankingMetric = Callable[[Curve], Floats]


def _running_totals(
    counts: Counts, order: Indices, scratch: Scratch, name: str
) -> Counts:
    """Sum the lines of `counts` cumulatively in `order`, after a line of zeros."""
    totals = scratch.array(name, (order.size + 1, counts.shape[1]), counts.dtype)
    totals[0] = 0
    # No index needs clipping, but in its default mode `take` fills a copy of `out`.
    np.take(counts, order, axis=0, out=totals[1:], mode="clip")
    # No total can overflow its type, so neighbouring columns can be added as one
    # 64-bit number without carrying into each other.
    packed = totals.view(np.uint64)
    np.cumsum(packed, axis=0, out=packed)
    return totals


def _take_lines(table: Counts, lines: Indices, scratch: Scratch, name: str) -> Counts:
    taken = scratch.array(name, (lines.size, table.shape[1]), table.dtype)
    return np.take(table, lines, axis=0, out=taken, mode="clip")


class Ranking:
    """One run's rows, sorted by falling score.

    `rows` gives each one's line in a block of counts, for a run that has only some of
    the rows that are resampled.
    """

    def __init__(
        self, labels: Flags, scores: Floats, rows: Indices | None = None
    ) -> None:
        # Negated, the best score comes first and `searchsorted` has a rising array.
        order = np.argsort(-scores, kind="stable")
        keys = -scores[order]
        is_positive = labels[order]
        sorted_rows = order if rows is None else rows[order]
        self._positive_rows = sorted_rows[is_positive]
        self._negative_rows = sorted_rows[~is_positive]
        self._block_height = int(sorted_rows.max(initial=0)) + 1

        # How many rows of a class each step flags, which is also the line of that
        # class's running totals to read for the step.
        positive_keys = keys[is_positive]
        negative_keys = keys[~is_positive]
        steps = np.unique(positive_keys)
        true_lines = np.searchsorted(positive_keys, steps, side="right")
        self._true_lines = np.concatenate(([0], true_lines))
        self._false_lines = np.searchsorted(negative_keys, steps, side="right")
        self._false_above_lines = np.searchsorted(negative_keys, steps, side="left")

        # Without ties, `curve` can save itself a copy or two.
        self._positives_tie = steps.size < positive_keys.size
        self._classes_tie = bool(np.any(self._false_lines != self._false_above_lines))

    @property
    def has_both_classes(self) -> bool:
        return bool(self._positive_rows.size and self._negative_rows.size)

    def curve(self, counts: Counts, scratch: Scratch) -> Curve:
        """Trace the curve of each resample in a block."""
        positives = _running_totals(counts, self._positive_rows, scratch, "positives")
        negatives = _running_totals(counts, self._negative_rows, scratch, "negatives")
        true = positives
        if self._positives_tie:
            true = _take_lines(positives, self._true_lines, scratch, "true")
        false = _take_lines(negatives, self._false_lines, scratch, "false")
        above = false
        if self._classes_tie:
            above = _take_lines(negatives, self._false_above_lines, scratch, "above")
        return Curve(true, false, above, negatives[-1].astype(np.float64), scratch)

    def value(self, metric: RankingMetric) -> float | None:
        """The metric of the rows as they are. None if they have only one class."""
        if not self.has_both_classes:
            return None
        height = self._block_height
        each_row_once = np.ones((height, LANES), count_type(height))
        curve = self.curve(each_row_once, Scratch())
        return float(metric(curve)[0])


def _ratio(part: Floats, whole: Floats, curve: Curve) -> Floats:
    """Divide, giving NaN for the resamples that drew a single class."""
    has_both = (curve.true[-1] > 0) & (curve.negatives > 0)
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=has_both)


def _sum_over_positives(curve: Curve, values: Floats) -> Floats:
    """Sum each step's value, once for every positive that the step adds."""
    gained = curve.working_table("gained")
    np.subtract(curve.true[1:], curve.true[:-1], out=gained)
    # A matrix product may use threads, which would reorder the sum. `einsum` does not.
    return np.einsum("ij,ij->j", gained, values)


def average_precision(curve: Curve) -> Floats:
    true = curve.true[1:]
    flagged = curve.scratch.array("flagged", true.shape, true.dtype)
    np.add(true, curve.false, out=flagged)
    # A step that flags nothing adds no positive either, so any divisor will do.
    np.maximum(flagged, 1, out=flagged)
    precision = np.divide(true, flagged, out=curve.working_table("values"))
    return _ratio(_sum_over_positives(curve, precision), curve.positives, curve)


def roc_area(curve: Curve) -> Floats:
    """The share of (positive, negative) pairs in which the positive scores higher."""
    outranking = curve.working_table("values")
    outranking[:] = curve.false
    if curve.false_above is not curve.false:
        # A negative that ties with the positive counts as half.
        outranking += curve.false_above
        outranking /= 2
    pairs = curve.positives * curve.negatives
    return _ratio(pairs - _sum_over_positives(curve, outranking), pairs, curve)


def recall_within(target_fpr: float) -> RankingMetric:
    """Make the metric "best recall of any threshold with at most this FPR"."""
    require_share(target_fpr)

    def metric(curve: Curve) -> Floats:
        fpr = curve.working_table("values")
        np.divide(curve.false, np.maximum(curve.negatives, 1), out=fpr)
        true_if_allowed = curve.true[1:] * (fpr <= target_fpr)
        most_true = true_if_allowed.max(axis=0).astype(np.float64)
        return _ratio(most_true, curve.positives, curve)

    return metric


METRICS: dict[str, RankingMetric] = {"auprc": average_precision, "auroc": roc_area}
