"""The `[numeric.<harness>]` sections.

A harness runs a producer, a command that records the numbers at each stage of a
computation. That record is compared with the golden, the one that was last approved.
"""

import posixpath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from .section import Command, ConfigSection, Count, NonNegative, Positive

# The number of one pass through a stage, from 1, or "*" for every pass.
PassKey = Annotated[str, StringConstraints(pattern=r"^(\*|[1-9][0-9]*)$")]
_ItemId = Annotated[str, StringConstraints(min_length=1)]
# The items that a producer must leave out, by stage and then by pass.
Schedule = dict[str, dict[PassKey, list[_ItemId]]]
InvariantKind = Literal[
    "finite", "sum", "accounting", "normalised", "schedule", "constant", "contrast"
]
# The key, otherwise optional, that an invariant of each kind cannot do without.
_REQUIRED_KEY = {
    "sum": "parts",
    "accounting": "parts",
    "schedule": "values",
    "contrast": "positive",
}


def _normalise_inside(path: str) -> str:
    """Normalise a relative path, and refuse one that is not below where it starts."""
    normal = posixpath.normpath(path.replace("\\", "/"))
    first_part, _, _ = normal.partition("/")  # empty if the path is absolute
    if first_part in ("", ".", "..") or "\0" in path:
        raise ValueError("must be a relative path without `..`")
    return normal


InsidePath = Annotated[str, AfterValidator(_normalise_inside)]


def _require_valid_glob(pattern: str) -> str:
    if any("**" in part and part != "**" for part in pattern.split("/")):
        raise ValueError("`**` must stand alone between slashes, as in build/**/*.so")
    return pattern


BinaryPattern = Annotated[InsidePath, AfterValidator(_require_valid_glob)]


class Invariant(ConfigSection):
    """A rule that the producer's record must obey, whatever the golden says."""

    kind: InvariantKind = Field(description="Which rule.")
    stage: str = Field(
        default="",
        description=(
            "Checked on this stage, or each of its passes. Default: the record."
        ),
    )
    field: str = Field(description="The dotted path that the rule checks.")
    parts: list[str] = Field(
        default=[], description="For `sum` and `accounting`: the paths to add up."
    )
    retries: str | None = Field(
        default=None, description="For `accounting`: the count of retried items."
    )
    width: Count | None = Field(
        default=None, description="For `finite`: the length of every row."
    )
    values: list[float] = Field(
        default=[],
        description="For `schedule`: the value on each pass. For `constant`: the one.",
    )
    positive: str | None = Field(
        default=None, description="For `contrast`: the path that must be above zero."
    )
    tolerance: NonNegative = Field(
        default=1e-9, description="For `sum` and `normalised`: relative slack."
    )

    @model_validator(mode="after")
    def _require_key_of_kind(self) -> Self:
        key = _REQUIRED_KEY.get(self.kind)
        if key and not getattr(self, key):
            raise ValueError(f"a {self.kind} invariant needs `{key}`")
        return self


class HarnessSettings(ConfigSection):
    """A command whose numbers must match an approved record, called the golden."""

    golden: InsidePath = Field(
        description="The reference record's path. It is protected."
    )
    producer: Command = Field(
        description=(
            "The command that writes a record to `{record}`, and other outputs under "
            "`{out}`."
        ),
    )
    outputs: list[InsidePath] = Field(
        default=[], description="Files under `{out}` that must reproduce exactly."
    )
    binaries: list[BinaryPattern] = Field(
        default=[],
        description=(
            "Files, folders or globs of compiled code. They must hold no fused "
            'multiply-add while the golden declares `"contraction": "off"`.'
        ),
    )
    strict: bool = Field(
        default=False,
        description="Use the tight tolerance and compare digests, in the gate too.",
    )
    timeout_seconds: Positive = Field(
        default=1800, description="Limit for each producer run."
    )
    invariants: list[Invariant] = []
    exclusions: Schedule = Field(
        default={},
        description=(
            'Ids of items to leave out, by stage and then by pass number or `"*"`.'
        ),
    )
