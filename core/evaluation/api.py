"""The public statistics for comparing binary classifiers.

Labels are 0 and 1, and anything that NumPy reads as an array will do. Bad input raises
ValueError. No result depends on the order of the rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .stats.arrays import Floats, as_labels, as_scores, tie_groups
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
    is_positive = as_labels(labels)
    ranking = Ranking(is_positive, as_scores(scores, is_positive.size))
    return ranking.value(metric)


def auprc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """Average precision, with tied scores as one step. None with one class."""
    return _value(labels, scores, METRICS["auprc"])


def auroc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve. None with one class."""
    return _value(labels, scores, METRICS["auroc"])


def recall_at_fpr(
    labels: ArrayLike, scores: ArrayLike, target_fpr: float
) -> float | None:
    """The best recall of any threshold with at most this FPR. None with one class."""
    return _value(labels, scores, recall_within(target_fpr))


def brier(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean squared distance between score and label."""
    return brier_score(tie_groups(labels, scores, probabilities=True))


@dataclass(frozen=True)
class Difference:
    """Two scorers' values of a metric, and a 95% interval for their difference."""

    a: float
    b: float
    diff: float  # b − a
    ci_lo: float | None  # both bounds are None if over 5% of resamples were dropped
    ci_hi: float | None
    dropped: int  # resamples that drew a single class


def _as_runs(scores: ArrayLike, rows: int) -> list[Floats]:
    return [as_scores(run, rows) for run in np.atleast_2d(np.asarray(scores))]


def paired_bootstrap(
    labels: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    metric: str = "auprc",
    *,
    resamples: int = 10_000,
    seed: int = 1,
) -> Difference:
    """Compare two scorers on the same rows.

    `a` and `b` are each one run's scores, or a sequence of runs to be averaged.
    """
    if metric not in METRICS:
        raise ValueError(f"metric must be {' or '.join(METRICS)}")
    if resamples < 1:
        raise ValueError("resamples must be at least 1")
    is_positive = as_labels(labels)
    if is_positive.all() or not is_positive.any():
        raise ValueError("a comparison needs both classes")
    rows = is_positive.size
    runs_a = _as_runs(a, rows)
    runs_b = _as_runs(b, rows)

    # Rows are drawn by position, so sort them: the caller's order must not matter.
    order = np.lexsort([*runs_a, *runs_b, is_positive])
    rung_a = [Ranking(is_positive[order], scores[order]) for scores in runs_a]
    rung_b = [Ranking(is_positive[order], scores[order]) for scores in runs_b]

    measure = METRICS[metric]
    draws = resample([rung_a, rung_b], rows, [measure], resamples, seed)
    draws_a, draws_b = draws[:, 0]
    interval = percentile_interval(draws_b - draws_a)
    value_a = mean_value(rung_a, measure)
    value_b = mean_value(rung_b, measure)
    return Difference(
        a=value_a,
        b=value_b,
        diff=value_b - value_a,
        ci_lo=interval.low,
        ci_hi=interval.high,
        dropped=interval.dropped,
    )
