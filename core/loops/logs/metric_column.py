"""Choosing a log's metric and its direction, and saying when that is a guess.

Each numeric column gets a score in natural-log odds: what its name and its position
suggest, plus the evidence of `replay`. In a short log the first two decide, and in a
long one the evidence does.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ...config.loops import Polarity
from ..models import HIGHER, LOWER
from . import names
from .columns import NumberColumn
from .models import ChoiceBasis, MetricCandidate, TryOutcome
from .placeholders import measurements
from .replay import Replay, replay

# People put the metric first among the numbers that could be one.
_WEIGHT_BY_POSITION = (2.0, 0.3)
_CONSTANT = -5
# Times the logarithm of the share of tries in which a column has a number.
_WEIGHT_OF_COVERAGE = 3
# The chance that a loop's verdicts follow some other rule than its metric. It limits
# how much they can count against a column.
_OTHER_RULE = 0.15
# The weight of a trend from the first tries to the last, where there are no verdicts.
_TREND = 1
# With a smaller lead than this, a column or a direction is a guess.
_SURE_OF_COLUMN = 2.5
_SURE_BY_NAME_ALONE = 4
_SURE_OF_DIRECTION = 2
# Columns that move together explain the verdicts almost equally. A rival with this
# share of the winner's evidence is not ruled out by it.
_NEARLY_AS_GOOD = 0.6


@dataclass(frozen=True)
class ScoredColumn:
    """A numeric column, with all that speaks for it as the metric."""

    name: str
    # What its name, its position and its shape suggest.
    prior: float
    polarity: Polarity | None
    polarity_basis: ChoiceBasis
    # How far that direction is ahead of the other.
    polarity_lead: float
    replay: Replay
    is_constant: bool

    @property
    def evidence(self) -> float:
        if self.replay.evidence > 0:
            return self.replay.evidence
        return math.log(
            _OTHER_RULE + (1 - _OTHER_RULE) * math.exp(self.replay.evidence)
        )

    @property
    def score(self) -> float:
        return self.prior + self.evidence

    def as_candidate(self) -> MetricCandidate:
        return MetricCandidate(
            column=self.name,
            polarity=self.polarity,
            score=round(self.score, 1),
            explained=self.replay.explained,
            replayed=self.replay.replayed,
            constant=self.is_constant,
        )


def _towards_higher(polarity: Polarity | None, weight: float) -> float:
    return weight if polarity == HIGHER else -weight


def _times_repeated(column: NumberColumn) -> int:
    """How often a column repeats its only value. 0 if it has several."""
    # A crash's zeros are no change.
    values = [value for value in column.known if value != 0] or column.known
    return len(values) - 1 if len(set(values)) == 1 else 0


def _trend(column: NumberColumn) -> float:
    """A slight lean towards higher or lower, as the later tries are."""
    measured = measurements(column.values, None, None)
    values = [value for value in measured if value is not None]
    half = len(values) // 2
    if not half:
        return 0
    change = statistics.median(values[-half:]) - statistics.median(values[:half])
    return math.copysign(_TREND, change) if change else 0


def score_column(
    column: NumberColumn,
    outcomes: Sequence[TryOutcome] | None,
    *,
    prior: float = 0,
    label: str = "",
    polarity: Polarity | None = None,
) -> ScoredColumn:
    """Score a column in `polarity`, or else in the direction that fits it better.

    `label` is what the log calls the column's values, if that is not its name.
    """
    replays: dict[Polarity, Replay] = {HIGHER: Replay(), LOWER: Replay()}
    if outcomes is not None:
        replays = {each: replay(column.values, outcomes, each) for each in replays}
    hint = names.direction_hint(label or column.name)
    by_name = _towards_higher(hint.polarity, hint.weight)
    by_verdicts = replays[HIGHER].evidence - replays[LOWER].evidence
    lead = by_name + by_verdicts

    basis: ChoiceBasis = "verdicts" if abs(by_verdicts) > abs(by_name) else "name"
    if polarity:
        basis = "stated"
    elif lead == 0:
        lead = _trend(column) if outcomes is None else 0
        basis = "trend" if lead else "none"
    if polarity is None and lead:
        polarity = HIGHER if lead > 0 else LOWER
    if polarity != hint.polarity and hint.weight >= _SURE_OF_DIRECTION:
        # An accuracy that is to be lowered is more likely no metric at all.
        prior -= hint.weight
    return ScoredColumn(
        name=column.name,
        prior=prior,
        polarity=polarity,
        polarity_basis=basis,
        polarity_lead=math.inf if basis == "stated" else abs(lead),
        replay=replays[polarity] if polarity else Replay(),
        is_constant=_times_repeated(column) > 0,
    )


def _weight_of_shape(column: NumberColumn, fullest: int) -> float:
    """What counts against a column that never changes, or that few tries have."""
    filled = len(column.known) + len(column.faults)
    weight = _WEIGHT_OF_COVERAGE * math.log(max(filled, 1) / max(fullest, 1))
    return weight + _CONSTANT * min(1, _times_repeated(column) / 3)


def rank_columns(
    columns: Sequence[NumberColumn],
    outcomes: Sequence[TryOutcome] | None,
    polarity: Polarity | None,
    label: str = "",
) -> list[ScoredColumn]:
    """Score the columns that could be the metric, the likeliest first."""
    all_names = [column.name for column in columns]
    main = [each for each in columns if not names.is_auxiliary(each.name, all_names)]
    if any(names.metric_weight(column.name) >= 0 for column in main):
        columns = main
    fullest = max(len(column.known) + len(column.faults) for column in columns)
    by_position = iter(_WEIGHT_BY_POSITION)
    scored: list[ScoredColumn] = []
    for column in columns:
        prior = names.metric_weight(column.name) + _weight_of_shape(column, fullest)
        if column not in main:
            prior -= 2
        if prior > -2:
            prior += next(by_position, 0)
        own_label = label if names.is_generic(column.name) else ""
        scored.append(
            score_column(
                column, outcomes, prior=prior, label=own_label, polarity=polarity
            )
        )
    return sorted(scored, key=lambda column: -column.score)


def close_rivals(
    ranked: Sequence[ScoredColumn], has_verdicts: bool
) -> list[ScoredColumn]:
    """The other columns that could well be the metric."""
    winner, *others = ranked
    lead_needed = _SURE_OF_COLUMN if has_verdicts else _SURE_BY_NAME_ALONE
    rivals: list[ScoredColumn] = []
    for other in others:
        is_close = winner.score - other.score < lead_needed
        explains_too = other.evidence >= _NEARLY_AS_GOOD * winner.evidence
        if is_close or (explains_too and other.prior >= winner.prior):
            rivals.append(other)
    return rivals


def is_direction_sure(column: ScoredColumn) -> bool:
    return column.polarity_lead >= _SURE_OF_DIRECTION
