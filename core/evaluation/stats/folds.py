"""How much a metric varies between runs, which the row bootstrap cannot see."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.intervals import half_width
from .bootstrap import BOUNDS_95

_SUSPECT_RATIO = 1.5
_ROUNDING_SLACK = 1e-12


@dataclass(frozen=True)
class FoldInterval:
    """Two 95% intervals for a metric's mean over runs, the second a check on the first.

    `mean ± halfwidth` is Student's t over the folds' means, or over the seeds if there
    is only one fold. The block bounds come from resampling those means, and are None
    with one fold.
    """

    mean: float
    halfwidth: float
    block_low: float | None
    block_high: float | None

    @property
    def block_halfwidth(self) -> float | None:
        if self.block_low is None or self.block_high is None:
            return None
        return (self.block_high - self.block_low) / 2

    @property
    def flagged(self) -> bool:
        """Whether the bootstrap is so much wider that the t interval is in doubt."""
        limit = _SUSPECT_RATIO * self.halfwidth + _ROUNDING_SLACK
        return (self.block_halfwidth or 0) > limit


def _student_halfwidth(values: Sequence[float]) -> float:
    return half_width(statistics.stdev(values), len(values))


def cross_fold_interval(
    by_fold: Mapping[int, Sequence[float]], *, resamples: int = 10_000, seed: int = 1
) -> FoldInterval:
    """A 95% interval for a metric's mean, given each fold's value for every seed."""
    values = [float(value) for fold in by_fold.values() for value in fold]
    if len(values) < 2:
        raise ValueError("an interval across runs needs at least two values")
    if not all(math.isfinite(value) for value in values):
        raise ValueError("an interval across runs needs finite values")
    if resamples < 1:
        raise ValueError("resamples must be at least 1")

    # Sorted, so that the draws do not depend on the order of the folds.
    fold_means = sorted(
        statistics.fmean(fold) for fold in by_fold.values() if len(fold)
    )
    folds = len(fold_means)
    if folds < 2:
        halfwidth = _student_halfwidth(values)
        return FoldInterval(statistics.fmean(values), halfwidth, None, None)

    # The seeds of a fold share its data, so together they are one observation.
    mean = statistics.fmean(fold_means)
    halfwidth = _student_halfwidth(fold_means)
    drawn = np.random.default_rng(seed).integers(0, folds, (resamples, folds))
    low, high = np.percentile(np.array(fold_means)[drawn].mean(axis=1), BOUNDS_95)
    return FoldInterval(mean, halfwidth, float(low), float(high))
