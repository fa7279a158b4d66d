"""How much a metric varies between runs, which the row bootstrap cannot see."""

import importlib
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .bootstrap import BOUNDS_95

_SUSPECT_RATIO = 1.5
_ROUNDING_SLACK = 1e-12


@dataclass(frozen=True)
class FoldInterval:
    """Two 95% intervals for a metric's mean over runs, the second a check on the first.

    `mean ± halfwidth` is Student's t over the runs. The block bounds come from
    resampling the means of whole folds, and are None if there is only one fold.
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
        """Whether the folds differ so much that the t interval is too narrow."""
        limit = _SUSPECT_RATIO * self.halfwidth + _ROUNDING_SLACK
        return (self.block_halfwidth or 0) > limit


def _student_halfwidth(values: Sequence[float]) -> float:
    special = importlib.import_module("scipy.special")  # slow to load
    t = float(special.stdtrit(len(values) - 1, 0.975))  # two-sided 95%
    return t * statistics.stdev(values) / math.sqrt(len(values))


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
    mean = statistics.fmean(values)
    halfwidth = _student_halfwidth(values)

    # Sorted, so that the draws do not depend on the order of the folds.
    fold_means = np.array(
        sorted(statistics.fmean(fold) for fold in by_fold.values() if len(fold))
    )
    folds = fold_means.size
    if folds < 2:
        return FoldInterval(mean, halfwidth, None, None)
    drawn = np.random.default_rng(seed).integers(0, folds, (resamples, folds))
    low, high = np.percentile(fold_means[drawn].mean(axis=1), BOUNDS_95)
    return FoldInterval(mean, halfwidth, float(low), float(high))
