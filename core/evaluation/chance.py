"""Ranking the rungs on a slice, against what a model that knows nothing would score."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from . import rules
from .models import SliceSummary
from .read import EvaluationResults

# Scores drawn at random find positives at the very rate at which they flag negatives.
_FIXED_CHANCE = {
    "auroc": rules.AUROC_CHANCE,
    "recall_at_fpr_0_1": 0.001,
    "recall_at_fpr_1": 0.01,
    "recall_at_fpr_5": 0.05,
}
_LOWER_IS_BETTER = ("ece_equal_mass", "brier", "fpr_at_half")
_NO_BETTER_THAN_CHANCE = ("below chance", "within noise")

# "above chance" goes by the mean alone, and "beats chance" by the whole interval.
# "incomplete" is a mean above chance that rests on only some of the rows.
AgainstChance = Literal[
    "beats chance", "above chance", "within noise", "below chance", "incomplete"
]


@dataclass(frozen=True)
class RankedRung:
    """A rung's mean of one metric on one slice."""

    rung: str
    mean: float
    # 95%, from resampling rows. Only AUPRC has one.
    interval: tuple[float, float] | None
    # None if the metric has no chance level.
    standing: AgainstChance | None
    # On the rows that it scored, which need not be the level of the whole slice.
    chance: float | None
    # The rows of each class that it has no score for, in words. Empty if none.
    left_out: str
    # Its AUPRC if all of those had been ranked wrongly.
    floor: float | None

    @property
    def is_no_better_than_chance(self) -> bool:
        return self.standing in _NO_BETTER_THAN_CHANCE


@dataclass(frozen=True)
class RungRanking:
    """The rungs that have a value on a slice, the best first."""

    slice_name: str
    chance: float | None
    rungs: list[RankedRung]

    @property
    def none_beats_chance(self) -> bool:
        rungs = self.rungs
        return bool(rungs) and all(each.is_no_better_than_chance for each in rungs)


def _chance_at(prevalence: float | None, metric: str) -> float | None:
    if metric in _FIXED_CHANCE:
        return _FIXED_CHANCE[metric]
    if prevalence is None:
        return None
    if metric == "auprc":
        return prevalence
    if metric == "brier":
        # That of a model which always answers with the prevalence.
        return prevalence * (1 - prevalence)
    return None


def chance_level(
    results: EvaluationResults, slice_name: str, metric: str
) -> float | None:
    """What knowing nothing scores on a whole slice. None where that is not defined."""
    shares: list[float] = []
    for record in results.metrics:
        rows = record.n_rows + record.n_left_out
        if record.slice_name == slice_name and rows:
            shares.append(
                (record.n_positive + (record.n_positive_left_out or 0)) / rows
            )
    return _chance_at(fmean(shares) if shares else None, metric)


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


def _ranked(
    summary: SliceSummary, metric: str, mean: float, slice_chance: float | None
) -> RankedRung:
    chance = _chance_at(summary.auprc_chance, metric)
    if chance is None:
        chance = slice_chance
    interval = _interval(summary, metric)
    standing: AgainstChance | None = None
    if chance is not None:
        standing = _against_chance(_sign(metric) * (mean - chance), interval, chance)
    if summary.n_left_out and standing not in _NO_BETTER_THAN_CHANCE:
        standing = "incomplete"
    return RankedRung(
        rung=summary.rung,
        mean=mean,
        interval=interval,
        standing=standing,
        chance=chance,
        left_out=rules.left_out_of(summary),
        floor=summary.auprc_floor if metric == "auprc" else None,
    )


def _sign(metric: str) -> int:
    return -1 if metric in _LOWER_IS_BETTER else 1


def rank_rungs(results: EvaluationResults, slice_name: str, metric: str) -> RungRanking:
    """`metric` is a field of `MetricsRecord`."""
    chance = chance_level(results, slice_name, metric)
    rungs: list[RankedRung] = []
    for summary in results.summaries:
        mean = getattr(summary, f"{metric}_mean")
        if summary.slice_name == slice_name and mean is not None:
            rungs.append(_ranked(summary, metric, mean, chance))

    def merit(ranked: RankedRung) -> float:
        # Leaving out the hard rows must not win a rung the first place.
        return _sign(metric) * ranked.mean if ranked.floor is None else ranked.floor

    rungs.sort(key=merit, reverse=True)
    return RungRanking(slice_name, chance, rungs)
