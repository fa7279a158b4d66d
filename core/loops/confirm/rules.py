"""The interval of a gain, and what it says. Everything here is pure."""

import math
import statistics
from collections.abc import Sequence

from ...base.intervals import half_width, interval_of_mean
from ...config.loops import Polarity
from ..rules import loss
from .models import MOST_SEEDS, GainInterval, GainVerdict

# A hold-out that gains less than this share of the gain shows overfitting.
_HOLDOUT_SHARE = 0.5
# The error of a float's arithmetic is no difference between two gains.
_RELATIVE_SLACK = 1e-9


def gain_of(before: float, after: float, polarity: Polarity) -> float:
    """How much better `after` is than `before`, whichever way is better."""
    return float(0 - loss(before, after, polarity))


def paired_gains(
    before: Sequence[float], after: Sequence[float], polarity: Polarity
) -> list[float]:
    pairs = zip(before, after, strict=True)
    return [gain_of(earlier, later, polarity) for earlier, later in pairs]


def interval_of(gains: Sequence[float]) -> GainInterval:
    """The mean of two or more paired gains, with its 95% Student's t interval."""
    mean = statistics.mean(gains)
    low, high = interval_of_mean(gains)
    return GainInterval(gain=mean, ci_lo=low, ci_hi=high)


def verdict_of(metric: GainInterval, holdout: GainInterval | None) -> GainVerdict:
    if metric.ci_hi < 0:
        return "worse"
    if metric.ci_lo <= 0:
        return "unconfirmed"
    if holdout is None:
        return "confirmed"
    # This comes first: training on the test data may well gain a little elsewhere too.
    if holdout.ci_hi < _HOLDOUT_SHARE * metric.gain:
        return "overfit"
    return "confirmed" if holdout.ci_lo > 0 else "unconfirmed"


def is_overclaimed(claimed: float | None, metric: GainInterval) -> bool:
    if claimed is None or math.isclose(claimed, metric.ci_hi, rel_tol=_RELATIVE_SLACK):
        return False
    return claimed > metric.ci_hi


def _seeds_to_exclude(distance: float, gains: Sequence[float]) -> int | None:
    """The fewest seeds, beyond these, whose interval would stop short of `distance`."""
    deviation = statistics.stdev(gains)
    for seeds in range(len(gains) + 1, MOST_SEEDS + 1):
        if half_width(deviation, seeds) < distance:
            return seeds
    return None


def seeds_to_settle(
    gains: Sequence[float], holdout_gains: Sequence[float]
) -> int | None:
    """How many seeds would settle an unconfirmed gain, if means and scatter held.

    None if no number within reach would, as for a gain of next to nothing.
    """
    metric = interval_of(gains)
    if metric.ci_lo <= 0:
        return _seeds_to_exclude(abs(metric.gain), gains)
    # The hold-out is open. It settles by clearing zero, or by falling short of half.
    holdout_gain = statistics.mean(holdout_gains)
    distance = max(holdout_gain, _HOLDOUT_SHARE * metric.gain - holdout_gain)
    return _seeds_to_exclude(distance, holdout_gains)
