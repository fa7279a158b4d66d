"""The row bootstrap. Distinct rows are resampled once, every run is scored on that, and runs are averaged.

Stacking a row once for each run instead would make the intervals several times too narrow.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .ranking import LANES, Counts, Ranking, RankingMetric, count_type, recall_within

MAX_DROPPED = 0.05
VOLATILITY_RESAMPLES = 1000
_THREADS = 4  # more would only wait for the interpreter
_TASK = 504
_BLOCK_CELLS = 300_000
# Resamples in a block. Each divides a task, and few are powers of two, whose columns collide in the cache.
_WIDTHS = [width for width in range(LANES, _TASK + 1, LANES) if _TASK % width == 0]


def _uniform(bits: np.random.BitGenerator, limit: int, size: int) -> NDArray[np.uint32]:
    """Unbiased integers below `limit`: thrice as fast as `Generator.integers`, and the same in every NumPy."""
    draws = bits.random_raw((size + 1) // 2).view(np.uint32)[:size]
    draws //= (2**32 - 1) // limit
    if draws.max() >= limit:
        beyond = np.flatnonzero(draws >= limit)
        draws[beyond] = _uniform(bits, limit, beyond.size)
    return draws


def _blocks(rows: int, resamples: int, seed: Sequence[int]) -> Iterator[Counts]:
    """The draws depend on nothing but the arguments, so rungs that are resampled apart still share them."""
    bits, kind = np.random.SFC64(seed), count_type(rows)
    width = max(
        (width for width in _WIDTHS if width * rows <= _BLOCK_CELLS), default=LANES
    )
    columns = np.tile(np.arange(width, dtype=np.uint32), rows)
    for _ in range(0, resamples, width):
        cells = _uniform(bits, rows, rows * width)
        cells *= width
        cells += columns
        yield (
            np.bincount(cells, minlength=rows * width).astype(kind).reshape(rows, width)
        )


def _score(
    rungs: Sequence[Sequence[Ranking]], metrics: Sequence[RankingMetric], counts: Counts
) -> Floats:
    block = np.zeros((len(rungs), len(metrics), counts.shape[1]))
    for totals, runs in zip(block, rungs, strict=True):
        for run in runs:
            curve = run.curve(counts)
            for total, metric in zip(totals, metrics, strict=True):
                total += metric(curve)
        totals /= len(runs)
    return block


def resample(
    rungs: Sequence[Sequence[Ranking]],
    rows: int,
    metrics: Sequence[RankingMetric],
    resamples: int,
    seed: int,
    advance: Callable[[float], None] = lambda _: None,
) -> Floats:
    """Rung × metric × resample: the mean over the rung's runs, or NaN where one of them drew a single class."""

    def task(start: int) -> Floats:
        """Seeded by its place, so it does not matter which thread takes it."""
        amount = min(_TASK, resamples - start)
        blocks = [
            _score(rungs, metrics, counts)
            for counts in _blocks(rows, amount, (seed, start))
        ]
        return np.concatenate(blocks, axis=2)[:, :, :amount]

    np.empty(
        2**24, np.uint8
    )  # once it has freed this much, glibc stops handing each block's memory back and forth
    parts: list[Floats] = []
    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
        for part in pool.map(task, range(0, resamples, _TASK)):
            parts.append(part)
            advance(min(1, len(parts) * _TASK / resamples))
    return np.concatenate(parts, axis=2)


@dataclass(frozen=True)
class Interval:
    """A 95% percentile interval. The bounds are None when over 5% of the resamples had one class."""

    low: float | None
    high: float | None
    dropped: int


def percentile_interval(draws: Floats) -> Interval:
    kept = draws[~np.isnan(draws)]
    dropped = draws.size - kept.size
    if dropped > MAX_DROPPED * draws.size:
        return Interval(None, None, dropped)
    low, high = np.percentile(kept, [2.5, 97.5])
    return Interval(float(low), float(high), dropped)


def mean_value(runs: Sequence[Ranking], metric: RankingMetric) -> float:
    return sum(run.value(metric) or 0.0 for run in runs) / len(runs)


def volatile_recalls(
    run: Ranking, rows: int, negatives: int, targets: Sequence[float], seed: int
) -> list[bool]:
    """For each target FPR, whether the recall there rests on too few rows to quote."""
    metrics = [recall_within(target) for target in targets]
    flags: list[bool] = []
    for target, metric, draws in zip(
        targets,
        metrics,
        resample([[run]], rows, metrics, VOLATILITY_RESAMPLES, seed)[0],
        strict=True,
    ):
        interval = percentile_interval(draws)
        if negatives * target < 1 or interval.low is None or interval.high is None:
            flags.append(True)
        else:
            flags.append(
                (interval.high - interval.low) / 2 > (run.value(metric) or 0) / 2
            )
    return flags
