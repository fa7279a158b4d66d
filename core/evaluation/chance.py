"""Ranking the rungs on a slice, against what a model that knows nothing would score."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from .models import SliceSummary
from .read import EvaluationResults

# Scores drawn at random find positives at the very rate at which they flag negatives.
_FIXED_CHANCE = {
    "auroc": 0.5,
    "recall_at_fpr_0_1": 0.001,
    "recall_at_fpr_1": 0.01,
    "recall_at_fpr_5": 0.05,
}
_LOWER_IS_BETTER = ("ece_equal_mass", "brier", "fpr_at_half")

# "above chance" goes by the mean alone, and "beats chance" by the whole interval.
AgainstChance = Literal["beats chance", "above chance", "within noise", "below chance"]


@dataclass(frozen=True)
class RankedRung:
    """A rung's mean of one metric on one slice."""

    rung: str
    mean: float
    # 95%, from resampling rows. Only AUPRC has one.
    interval: tuple[float, float] | None
    # None if the metric has no chance level.
    standing: AgainstChance | None


@dataclass(frozen=True)
class RungRanking:
    """The rungs that have a value on a slice, the best first."""

    slice_name: str
    chance: float | None
    rungs: list[RankedRung]

    @property
    def none_beats_chance(self) -> bool:
        failing = ("below chance", "within noise")
        return bool(self.rungs) and all(each.standing in failing for each in self.rungs)


def chance_level(
    results: EvaluationResults, slice_name: str, metric: str
) -> float | None:
    """What knowing nothing scores on a slice. None where that is not defined."""
    if metric in _FIXED_CHANCE:
        return _FIXED_CHANCE[metric]
    shares = [
        record.n_positive / record.n_rows
        for record in results.battery.metrics
        if record.slice_name == slice_name and record.n_rows
    ]
    if not shares:
        return None
    prevalence = fmean(shares)
    if metric == "auprc":
        return prevalence
    if metric == "brier":
        # That of a model which always answers with the prevalence.
        return prevalence * (1 - prevalence)
    return None


def _interval(summary: SliceSummary, metric: str) -> tuple[float, float] | None:
    if metric != "auprc" or summary.auprc_ci_lo is None or summary.auprc_ci_hi is None:
        return None
    return summary.auprc_ci_lo, summary.auprc_ci_hi


def _against_chance(
    advantage: float, interval: tuple[float, float] | None, chance: float
) -> AgainstChance:
    if advantage <= 0:
        return "below chance"
    if interval is None:
        return "above chance"
    low, _high = interval
    return "beats chance" if low > chance else "within noise"


def rank_rungs(results: EvaluationResults, slice_name: str, metric: str) -> RungRanking:
    """`metric` is a field of `MetricsRecord`."""
    chance = chance_level(results, slice_name, metric)
    sign = -1 if metric in _LOWER_IS_BETTER else 1
    rungs: list[RankedRung] = []
    for summary in results.summaries:
        mean = getattr(summary, f"{metric}_mean")
        if summary.slice_name != slice_name or mean is None:
            continue
        interval = _interval(summary, metric)
        standing = None
        if chance is not None:
            standing = _against_chance(sign * (mean - chance), interval, chance)
        rungs.append(RankedRung(summary.rung, mean, interval, standing))
    rungs.sort(key=lambda each: -sign * each.mean)
    return RungRanking(slice_name, chance, rungs)
