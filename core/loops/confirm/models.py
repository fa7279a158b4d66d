"""What a confirmation is asked to do, and what it found."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field

from ...base.files.records import Model, Record
from ...base.values import Object, jsonable
from ...config.loops import Polarity

DEFAULT_SEEDS = 5
MOST_SEEDS = 1000

GainVerdict = Literal["confirmed", "overfit", "worse", "unconfirmed"]
# The verdicts that speak against the edits. "unconfirmed" only leaves them open.
REFUTING_VERDICTS: tuple[GainVerdict, ...] = ("overfit", "worse")


@dataclass(frozen=True)
class ConfirmRequest:
    """Which gain to measure again, and how thoroughly."""

    domain: str
    # None for the commit that the loop started from, and for its best.
    from_revision: str | None = None
    to_revision: str | None = None
    seeds: int = DEFAULT_SEEDS
    # Whether to measure every kept commit between the two as well.
    each: bool = False
    workers: int | None = None


class GainInterval(Model):
    """A mean gain over paired seeds, and its 95% interval. Positive is better."""

    gain: float
    ci_lo: float
    ci_hi: float


class HoldoutGain(GainInterval):
    """The gain on the hold-out."""

    # How often the domain's hold-out has been used, this time included.
    uses: int
    from_values: list[float]
    to_values: list[float]


class CommitGain(GainInterval):
    """What one kept commit gains over the one before it."""

    commit: str
    description: str
    claimed_gain: float | None
    # Whether its own interval is above zero.
    carries: bool
    values: list[float]


class GainConfirmation(Record, GainInterval):
    """A line of a domain's confirmations.jsonl, and the JSON of `gatedeck confirm`."""

    model_config = ConfigDict(validate_by_name=True)

    id: str
    at: datetime
    domain: str
    metric: str
    polarity: Polarity
    from_commit: str = Field(validation_alias="from", serialization_alias="from")
    to_commit: str = Field(validation_alias="to", serialization_alias="to")
    seeds: list[int]
    # The metric on each seed.
    from_values: list[float]
    to_values: list[float]
    # None if the loop's records have no value for one of the two commits.
    claimed_gain: float | None
    overclaimed: bool
    verdict: GainVerdict
    # How many seeds would likely settle an unconfirmed gain. None if none would.
    seeds_needed: int | None
    # Whether each commit gave one value on every seed.
    ignores_seed: bool
    holdout: HoldoutGain | None
    commits: list[CommitGain]
    # A digest of the protected files that were used, and those that a commit changed.
    evaluator_digest: str
    evaluator_changed: list[str]
    # The files that differ and may hold the evaluator, but are not protected.
    unprotected_changed: list[str]
    # The mean time of one commit on one seed.
    run_seconds: float

    def as_json(self) -> Object:
        return jsonable(self)
