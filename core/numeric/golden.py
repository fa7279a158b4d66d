"""The format of a record, and reading one as a golden.

A record is a JSON object. Besides `schema` it holds tolerance blocks, whose keys end in
`_tolerance`. Every other key is a *stage*, in the order in which the program runs them.
A stage that is a list has one entry for each *pass*, such as an epoch. A stage with a
`sha256` is an *envelope*: the summary of a large array.

`contraction` may declare the build's policy on fusing `a * b + c`, on which the numbers
depend. It is text, so like any stage it must match exactly.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import ConfigDict, Field

from ..base.errors import FileError
from ..base.files.read import parse_object, read_text
from ..base.files.records import Model, describe_error
from ..base.values import Object, as_object, leaves

SCHEMA = 2
TOLERANCE_SUFFIX = "_tolerance"
CONTRACTION_KEY = "contraction"

# How closely to compare. `portable` should hold on any machine. `strict` is for the
# machine that made the golden: it has a tighter tolerance, and compares each SHA-256.
Tier = Literal["portable", "strict"]
# The values of a C compiler's `-ffp-contract`.
ContractionPolicy = Literal["off", "on", "fast"]


def declared_contraction(record: Object) -> ContractionPolicy | None:
    """The policy that a record declares. Any other value there is an ordinary stage."""
    value = record.get(CONTRACTION_KEY)
    return value if value in get_args(ContractionPolicy) else None


class Tolerance(Model):
    """A relative and an absolute tolerance, which add up as in `numpy.isclose`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    rtol: float = Field(default=0, ge=0)
    atol: float = Field(default=0, ge=0)

    def allowance(self, golden: float) -> float:
        """How far an observed value may lie from this golden value."""
        return self.atol + self.rtol * abs(golden)

    def __str__(self) -> str:
        return f"rtol {self.rtol:g}, atol {self.atol:g}"


@dataclass(frozen=True)
class Golden:
    """A record that is fit to judge other records."""

    path: Path
    stages: Object
    # Keyed without the suffix: "portable", "strict", "feature" or a stage's name.
    tolerances: dict[str, Tolerance]

    @property
    def contraction(self) -> ContractionPolicy | None:
        return declared_contraction(self.stages)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The stages that say how the program was run, and not what it computed."""
        return ("seed", CONTRACTION_KEY) if self.contraction else ("seed",)

    def tolerance(self, stage: str, tier: Tier) -> Tolerance:
        """The tolerance that applies to a stage. Raises FileError if none does."""
        is_envelope = "sha256" in as_object(self.stages.get(stage))
        if is_envelope:
            # The strict tier holds an envelope to its hash, not to tighter statistics.
            tier = "portable"
            preferred = [stage, "feature", tier]
        else:
            preferred = [stage, tier]
        # Schema 1 has one `float_tolerance` for everything.
        for name in (*preferred, "float"):
            if name in self.tolerances:
                return self.tolerances[name]
        example = '{"rtol": 1e-6, "atol": 1e-4}'
        message = f"has no {tier}{TOLERANCE_SUFFIX}; add one, such as {example}"
        raise FileError(self.path, message)


def _is_tolerance(key: str, value: object) -> bool:
    return key.endswith(TOLERANCE_SUFFIX) and isinstance(value, dict)


def stages_of(record: Object) -> Object:
    """The parts of a record that are compared, in the file's order."""
    return {
        key: value
        for key, value in record.items()
        if key != "schema" and not _is_tolerance(key, value)
    }


def _tolerances_of(record: Object, path: Path) -> dict[str, Tolerance]:
    tolerances: dict[str, Tolerance] = {}
    for key, value in record.items():
        if not _is_tolerance(key, value):
            continue
        try:
            tolerance = Tolerance.model_validate(value)
        except ValueError as error:
            cure = "give rtol and atol as numbers from 0 up"
            message = f"{key}.{describe_error(error)}; {cure}"
            raise FileError(path, message) from error
        tolerances[key.removesuffix(TOLERANCE_SUFFIX)] = tolerance
    return tolerances


def as_golden(record: Object, path: Path) -> Golden:
    """Check that a record can serve as a golden. Errors name it by `path`."""
    schema: Any = record.get("schema", SCHEMA)
    if schema not in (1, SCHEMA):
        message = f"has schema {schema!r}; write 1 or {SCHEMA}, or upgrade gatedeck"
        raise FileError(path, message)

    golden = Golden(path, stages_of(record), _tolerances_of(record, path))
    # A golden with nothing but a seed would pass whatever the program computed.
    if all(name in golden.conditions for name, _ in leaves(golden.stages)):
        raise FileError(
            path,
            "pins nothing; a record needs a feature, a trajectory or another stage",
        )
    # This raises for a stage with no tolerance. The strict tier is optional.
    for stage in golden.stages:
        golden.tolerance(stage, "portable")
    return golden


def parse_golden(text: str, path: Path) -> Golden:
    return as_golden(parse_object(text, path), path)


def read_golden(path: Path) -> Golden:
    return parse_golden(read_text(path), path)
