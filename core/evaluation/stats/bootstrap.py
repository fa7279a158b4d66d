"""The row bootstrap: resample the rows once, score every run on that, and average.

Stacking a row once for each run instead would make the intervals several times too
narrow.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ...base.progress import ignore
from .arrays import Floats
from .ranking import Ranking, RankingMetric, recall_within
from .sampling import RESAMPLES_PER_TASK, Counts, RowSampler
from .scratch import Scratch

BOUNDS_95 = (2.5, 97.5)  # percentiles
_MAX_DROPPED_SHARE = 0.05
_VOLATILITY_RESAMPLES = 1000
_MAX_THREADS = 4  # more would only wait for the interpreter lock


def _score_block(
    rungs: Sequence[Sequence[Ranking]],
    metrics: Sequence[RankingMetric],
    counts: Counts,
    scratch: Scratch,
) -> Floats:
    """Score one block. The result is laid out like that of `resample`."""
    means = np.zeros((len(rungs), len(metrics), counts.shape[1]))
    for rung_means, runs in zip(means, rungs, strict=True):
        for run in runs:
            curve = run.curve(counts, scratch)
            for index, metric in enumerate(metrics):
                rung_means[index] += metric(curve)
        rung_means /= len(runs)
    return means


def resample(
    rungs: Sequence[Sequence[Ranking]],
    rows: int,
    metrics: Sequence[RankingMetric],
    resamples: int,
    seed: int,
    advance: Callable[[float], None] = ignore,
) -> Floats:
    """Score every rung, given as its runs, on the same resamples of `rows` rows.

    The result is indexed by rung, metric and resample. Each value is the mean over the
    rung's runs, or NaN if one of them drew a single class. `advance` gets the share of
    the work that is done.
    """
    sampler = RowSampler(rows)
    scratch = Scratch()

    def task(start: int) -> Floats:
        amount = min(RESAMPLES_PER_TASK, resamples - start)
        # A task is seeded by its position, so it does not matter which thread runs it.
        blocks = sampler.blocks(amount, seed=(seed, start))
        scored = [_score_block(rungs, metrics, counts, scratch) for counts in blocks]
        return np.concatenate(scored, axis=2)[:, :, :amount]

    parts: list[Floats] = []
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        for part in pool.map(task, range(0, resamples, RESAMPLES_PER_TASK)):
            parts.append(part)
            advance(min(1, len(parts) * RESAMPLES_PER_TASK / resamples))
    return np.concatenate(parts, axis=2)


@dataclass(frozen=True)
class Interval:
    """A 95% percentile interval. It is void if over 5% of resamples were dropped."""

    low: float | None  # both bounds are None if it is void
    high: float | None
    dropped: int  # resamples that drew a single class

    @property
    def is_void(self) -> bool:
        return self.low is None


def percentile_interval(draws: Floats) -> Interval:
    """The interval of one value for each resample, where NaN marks a dropped one."""
    kept = draws[~np.isnan(draws)]
    dropped = draws.size - kept.size
    if dropped > _MAX_DROPPED_SHARE * draws.size:
        return Interval(None, None, dropped)
    low, high = np.percentile(kept, BOUNDS_95)
    return Interval(float(low), float(high), dropped)


def mean_value(runs: Sequence[Ranking], metric: RankingMetric) -> float:
    """A rung's point estimate: the metric without resampling, averaged over runs."""
    return sum(run.value(metric) or 0.0 for run in runs) / len(runs)


def _is_wide(interval: Interval, estimate: float) -> bool:
    if interval.low is None or interval.high is None:
        return True
    halfwidth = (interval.high - interval.low) / 2
    return halfwidth > estimate / 2


def volatile_recalls(
    run: Ranking, rows: int, negatives: int, targets: Sequence[float], seed: int
) -> list[bool]:
    """Say, for each target FPR, whether the recall there rests on too few rows."""
    metrics = [recall_within(target) for target in targets]
    (draws_by_metric,) = resample([[run]], rows, metrics, _VOLATILITY_RESAMPLES, seed)
    volatile: list[bool] = []
    for target, metric, draws in zip(targets, metrics, draws_by_metric, strict=True):
        allows_no_mistake = negatives * target < 1
        interval = percentile_interval(draws)
        volatile.append(allows_no_mistake or _is_wide(interval, run.value(metric) or 0))
    return volatile
