"""The public statistics. Labels are 0 and 1, and anything that NumPy reads as an array will do.

Bad input raises ValueError. No result depends on the order of the rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .stats.arrays import as_labels, as_scores, tie_groups
from .stats.bootstrap import mean_value, percentile_interval, resample
from .stats.calibration import (
    Calibration,
    brier_score,
    calibration,
    fit_isotonic,
    fit_temperature,
)
from .stats.folds import FoldInterval, cross_fold_interval
from .stats.ranking import METRICS, Ranking, RankingMetric, recall_within
from .stats.thresholds import (
    Rates,
    detection_threshold,
    rates_at,
    verification_threshold,
)

__all__ = [
    "Calibration",
    "Difference",
    "FoldInterval",
    "Rates",
    "auprc",
    "auroc",
    "brier",
    "calibration",
    "cross_fold_interval",
    "detection_threshold",
    "fit_isotonic",
    "fit_temperature",
    "paired_bootstrap",
    "rates_at",
    "recall_at_fpr",
    "verification_threshold",
]


def _value(labels: ArrayLike, scores: ArrayLike, metric: RankingMetric) -> float | None:
    flags = as_labels(labels)
    return Ranking(flags, as_scores(scores, flags.size)).value(metric)


def auprc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """Average precision, with tied scores as one step. None with one class."""
    return _value(labels, scores, METRICS["auprc"])


def auroc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve. None with one class."""
    return _value(labels, scores, METRICS["auroc"])


def recall_at_fpr(
    labels: ArrayLike, scores: ArrayLike, target_fpr: float
) -> float | None:
    """The best recall of any threshold whose FPR is within the target. None with one class."""
    return _value(labels, scores, recall_within(target_fpr))


def brier(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean squared distance between score and label."""
    return brier_score(tie_groups(labels, scores, probabilities=True))


@dataclass(frozen=True)
class Difference:
    """`diff` is b − a. Its 95% interval is None when over 5% of the resamples had one class and were `dropped`."""

    a: float
    b: float
    diff: float
    ci_lo: float | None
    ci_hi: float | None
    dropped: int


def paired_bootstrap(
    labels: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    metric: str = "auprc",
    *,
    resamples: int = 10_000,
    seed: int = 1,
) -> Difference:
    """Compare two scorers on the same rows. `a` and `b` are each one run's scores, or a sequence of runs."""
    if metric not in METRICS or resamples < 1:
        raise ValueError(
            f"metric must be {' or '.join(METRICS)}, and resamples at least 1"
        )
    flags = as_labels(labels)
    if flags.all() or not flags.any():
        raise ValueError("a comparison needs both classes")
    first, second = (
        [as_scores(run, flags.size) for run in np.atleast_2d(np.asarray(runs))]
        for runs in (a, b)
    )
    order = np.lexsort([*first, *second, flags])
    rungs = [
        [Ranking(flags[order], run[order]) for run in runs] for runs in (first, second)
    ]
    draws = resample(rungs, flags.size, [METRICS[metric]], resamples, seed)[:, 0]
    interval = percentile_interval(draws[1] - draws[0])
    of_a, of_b = (mean_value(runs, METRICS[metric]) for runs in rungs)
    return Difference(
        of_a, of_b, of_b - of_a, interval.low, interval.high, interval.dropped
    )
