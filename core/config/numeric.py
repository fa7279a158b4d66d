"""[numeric.<harness>]"""

import posixpath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from .section import Command, ConfigSection, Count, NonNegative, Positive

PassKey = Annotated[str, StringConstraints(pattern=r"^(\*|[1-9][0-9]*)$")]
Schedule = dict[
    str, dict[PassKey, list[Annotated[str, StringConstraints(min_length=1)]]]
]
InvariantKind = Literal[
    "finite", "sum", "accounting", "normalised", "schedule", "constant", "contrast"
]
_REQUIRED = {
    "sum": ("parts",),
    "accounting": ("parts",),
    "schedule": ("values",),
    "contrast": ("positive",),
}


def _inside(path: str) -> str:
    normal = posixpath.normpath(path.replace("\\", "/"))
    if normal.partition("/")[0] in ("", ".", "..") or "\0" in path:
        raise ValueError("must be a relative path without `..`")
    return normal


InsidePath = Annotated[str, AfterValidator(_inside)]


class Invariant(ConfigSection):
    kind: InvariantKind = Field(description="Which rule.")
    stage: str = Field(
        default="",
        description="Checked on this stage, or each of its passes. Default: the record.",
    )
    field: str = Field(
        description="The dotted path checked: the whole, the input count, the rows, or the zero."
    )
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
    def _complete(self) -> Self:
        for name in _REQUIRED.get(self.kind, ()):
            if not getattr(self, name):
                raise ValueError(f"a {self.kind} invariant needs `{name}`")
        return self


class HarnessSettings(ConfigSection):
    golden: InsidePath = Field(description="The golden record. It is a protected path.")
    producer: Command = Field(
        description="Writes a record to `{record}`, and other outputs under `{out}`."
    )
    outputs: list[InsidePath] = Field(
        default=[], description="Files under `{out}` that must reproduce exactly."
    )
    strict: bool = Field(
        default=False, description="Use the strict tier, in the gate too."
    )
    timeout_seconds: Positive = Field(
        default=1800, description="Limit for each producer run."
    )
    invariants: list[Invariant] = []
    exclusions: Schedule = Field(
        default={}, description='Stage, then pass number or `"*"`, then item ids.'
    )
