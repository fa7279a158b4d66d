"""How much a metric varies between runs, which the row bootstrap cannot see."""

import importlib
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

_SUSPECT_RATIO = 1.5


@dataclass(frozen=True)
class FoldInterval:
    """`mean ± halfwidth` by Student's t over the runs. The block bounds need two folds, and are None without."""

    mean: float
    halfwidth: float
    block_low: float | None
    block_high: float | None

    @property
    def block_halfwidth(self) -> float | None:
        return (
            None
            if self.block_low is None or self.block_high is None
            else (self.block_high - self.block_low) / 2
        )

    @property
    def flagged(self) -> bool:
        """The folds differ more than their seeds do, so the t interval is too hopeful."""
        return (self.block_halfwidth or 0) > _SUSPECT_RATIO * self.halfwidth + 1e-12


def cross_fold_interval(
    by_fold: Mapping[int, Sequence[float]], *, resamples: int = 10_000, seed: int = 1
) -> FoldInterval:
    """A 95% interval for the mean of a metric, given each fold's values: one for each seed."""
    values = [float(value) for fold in by_fold.values() for value in fold]
    if len(values) < 2 or not all(map(math.isfinite, values)) or resamples < 1:
        raise ValueError(
            "an interval across runs needs at least two finite values, and a resample"
        )
    student = float(
        importlib.import_module("scipy.special").stdtrit(len(values) - 1, 0.975)
    )
    mean, halfwidth = (
        statistics.fmean(values),
        student * statistics.stdev(values) / math.sqrt(len(values)),
    )
    means = np.array(
        sorted(statistics.fmean(fold) for fold in by_fold.values() if len(fold))
    )
    if means.size < 2:
        return FoldInterval(mean, halfwidth, None, None)
    draws = means[
        np.random.default_rng(seed).integers(0, means.size, (resamples, means.size))
    ].mean(axis=1)
    low, high = np.percentile(draws, [2.5, 97.5])
    return FoldInterval(mean, halfwidth, float(low), float(high))
