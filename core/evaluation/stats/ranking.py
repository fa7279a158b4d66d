"""Metrics of a ranking, for the rows as they are or for many resamples of them at once.

A run is sorted once. A resample is a column of counts, one for each row, so scoring it takes a cumulative sum.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Indices, require_share

Counts = NDArray[np.unsignedinteger[Any]]
LANES = 4  # the columns of a block of counts come in multiples of this


def count_type(rows: int) -> type[np.unsignedinteger[Any]]:
    return np.uint16 if rows < 2**16 else np.uint32


@dataclass(frozen=True)
class Curve:
    """One line for each distinct score that a positive row has, falling; one column for each resample.

    `true` starts with a line of zeros. `false` counts the negatives at or above the score, `false_above` those above.
    """

    true: Counts
    false: Counts
    false_above: Counts
    negatives: Floats

    @property
    def positives(self) -> Floats:
        return self.true[-1].astype(np.float64)

    @property
    def gained(self) -> Floats:
        return (self.true[1:] - self.true[:-1]).astype(np.float64)


def _running_totals(counts: Counts, order: Indices) -> Counts:
    """No total can overflow its type, so several columns can be added as one 64-bit number."""
    totals = np.empty((order.size + 1, counts.shape[1]), counts.dtype)
    totals[0] = 0
    np.take(counts, order, axis=0, out=totals[1:], mode="clip")
    packed = totals.view(np.uint64)
    np.cumsum(packed, axis=0, out=packed)
    return totals


class Ranking:
    """One run's scores. `rows` are their places among the rows that are resampled."""

    def __init__(
        self, labels: Flags, scores: Floats, rows: Indices | None = None
    ) -> None:
        order = np.argsort(-scores, kind="stable")
        places = order if rows is None else rows[order]
        positive, falling = labels[order], -scores[order]
        steps = np.unique(falling[positive])
        self._positives, self._negatives = places[positive], places[~positive]
        self._true_at = np.concatenate(
            ([0], np.searchsorted(falling[positive], steps, side="right"))
        )
        self._false_at = np.searchsorted(falling[~positive], steps, side="right")
        self._false_before = np.searchsorted(falling[~positive], steps, side="left")
        self._mixed_ties = bool(np.any(self._false_at != self._false_before))
        self._span = int(places.max(initial=0)) + 1

    @property
    def has_both_classes(self) -> bool:
        return bool(self._positives.size and self._negatives.size)

    def curve(self, counts: Counts) -> Curve:
        true, false = (
            _running_totals(counts, self._positives),
            _running_totals(counts, self._negatives),
        )
        at_or_above = false.take(self._false_at, axis=0)
        return Curve(
            true
            if len(true) == self._true_at.size
            else true.take(self._true_at, axis=0),
            at_or_above,
            false.take(self._false_before, axis=0) if self._mixed_ties else at_or_above,
            false[-1].astype(np.float64),
        )

    def value(self, metric: "RankingMetric") -> float | None:
        """The metric of the rows as they are. None with one class."""
        if not self.has_both_classes:
            return None
        return float(
            metric(self.curve(np.ones((self._span, LANES), count_type(self._span))))[0]
        )


# NaN for a resample with one class.
RankingMetric = Callable[[Curve], Floats]


def _share(total: Floats, whole: Floats, curve: Curve) -> Floats:
    both = (curve.true[-1] > 0) & (curve.negatives > 0)
    return np.divide(total, whole, out=np.full(total.shape, np.nan), where=both)


def _weighted(curve: Curve, values: Floats) -> Floats:
    """The sum over the positives. Unlike a matrix product, `einsum` uses no threads, which could reorder it."""
    return np.einsum("ij,ij->j", curve.gained, values)


def average_precision(curve: Curve) -> Floats:
    true = curve.true[1:]
    flagged = true + curve.false
    np.maximum(
        flagged, 1, out=flagged
    )  # nothing is gained at such a step, so any divisor will do
    return _share(_weighted(curve, true / flagged), curve.positives, curve)


def roc_area(curve: Curve) -> Floats:
    outranking = curve.false.astype(np.float64)
    if (
        curve.false_above is not curve.false
    ):  # a tie between the classes loses half a pair
        outranking = (outranking + curve.false_above) / 2
    pairs = curve.positives * curve.negatives
    return _share(pairs - _weighted(curve, outranking), pairs, curve)


def recall_within(target_fpr: float) -> RankingMetric:
    require_share(target_fpr)

    def metric(curve: Curve) -> Floats:
        allowed = curve.false / np.maximum(curve.negatives, 1) <= target_fpr
        return _share(
            (curve.true[1:] * allowed).max(axis=0).astype(np.float64),
            curve.positives,
            curve,
        )

    return metric


METRICS: dict[str, RankingMetric] = {"auprc": average_precision, "auroc": roc_area}
