"""How well "kept when it beat the last kept value" explains a log's verdicts.

The answer is the logarithm of a likelihood ratio. If a column is the metric, nearly all
kept tries beat the last kept value, and few discarded ones do. An unrelated column is
random, so that any share of the tries may beat each kept value, or else it drifts
whatever the verdicts are. The ratio grows with the number of tries, while the chance
that a column of noise reaches `x` stays near exp(-x), however long the log.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...config.loops import Polarity
from ..models import LOWER
from .models import ColumnValues, TryOutcome
from .placeholders import measurements

# Beta priors for the chance that a try agrees with the rule, as (agree, disagree).
# Loops also keep a simplification that costs a little, and discard a small gain.
_KEPT_PRIOR = (7, 1)
_DISCARDED_PRIOR = (5, 1)
# A kept try that leaves a column as it was says a little against that column.
_KEPT_TIE = -0.3
_CHANCE_OF_DRIFT = 0.1


@dataclass
class _BetterOrWorse:
    """How many tries of some kind beat the last kept value, and how many were worse."""

    better: int = 0
    worse: int = 0

    def add(self, is_better: bool) -> None:
        if is_better:
            self.better += 1
        else:
            self.worse += 1


class Replay(NamedTuple):
    """What replaying one column in one direction shows."""

    evidence: float = 0
    explained: int = 0
    replayed: int = 0


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _log_chance(yes: int, no: int, prior: tuple[int, int] = (1, 1)) -> float:
    """The log chance of one sequence of yes and no, whose rate has a Beta prior."""
    prior_yes, prior_no = prior
    return _log_beta(prior_yes + yes, prior_no + no) - _log_beta(*prior)


def replay(
    values: ColumnValues, outcomes: Sequence[TryOutcome], polarity: Polarity
) -> Replay:
    kept = _BetterOrWorse()
    discarded = _BetterOrWorse()
    kept_ties = 0
    discarded_ties = 0
    # One tally for each kept value, of the tries that were compared with it.
    stretches: list[_BetterOrWorse] = []
    last_kept = None
    measured = measurements(values, outcomes, polarity)
    for value, outcome in zip(measured, outcomes, strict=True):
        is_kept = outcome is TryOutcome.KEPT
        if value is None or not (is_kept or outcome is TryOutcome.DISCARDED):
            continue
        if value == last_kept:
            kept_ties += is_kept
            discarded_ties += not is_kept
            continue
        if last_kept is not None:
            is_better = (value < last_kept) == (polarity == LOWER)
            (kept if is_kept else discarded).add(is_better)
            stretches[-1].add(is_better)
        if is_kept:
            last_kept = value
            stretches.append(_BetterOrWorse())

    if_metric = _log_chance(kept.better, kept.worse, _KEPT_PRIOR)
    if_metric += _log_chance(discarded.worse, discarded.better, _DISCARDED_PRIOR)
    if_random = sum(_log_chance(each.better, each.worse) for each in stretches)
    better = kept.better + discarded.better
    if_drifting = _log_chance(better, kept.worse + discarded.worse)
    if_unrelated = max(if_random, if_drifting + math.log(_CHANCE_OF_DRIFT))
    explained = kept.better + discarded.worse + discarded_ties
    return Replay(
        evidence=if_metric - if_unrelated + _KEPT_TIE * kept_ties,
        explained=explained,
        replayed=explained + kept.worse + discarded.better + kept_ties,
    )
