"""The JSON record that a training program writes: tolerances, and stages in order."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from ..base.errors import FileError
from ..base.files.read import parse_object, read_text
from ..base.files.records import Model, explain
from ..base.values import Object, as_object, leaves

SCHEMA = 2
Tier = Literal["portable", "strict"]
_SUFFIX = "_tolerance"


class Tolerance(Model):
    model_config = ConfigDict(extra="forbid", strict=True)

    rtol: float = Field(default=0, ge=0)
    atol: float = Field(default=0, ge=0)

    def allowance(self, golden: float) -> float:
        return self.atol + self.rtol * abs(golden)

    def __str__(self) -> str:
        return f"rtol {self.rtol:g}, atol {self.atol:g}"


def _is_tolerance(key: str, value: object) -> bool:
    return key.endswith(_SUFFIX) and isinstance(value, dict)


def stages_of(record: Object) -> Object:
    """Everything that is compared, in the file's order. A list is a stage of passes."""
    return {
        key: value
        for key, value in record.items()
        if key != "schema" and not _is_tolerance(key, value)
    }


@dataclass(frozen=True)
class Golden:
    """`tolerances` is keyed by what comes before `_tolerance`."""

    path: Path
    stages: Object
    tolerances: dict[str, Tolerance]

    def tolerance(self, stage: str, tier: Tier) -> Tolerance:
        """The stage's own; for an envelope, the feature's; and else the tier's."""
        is_envelope = "sha256" in as_object(self.stages.get(stage))
        for name in (
            stage,
            *(("feature", "portable") if is_envelope else (tier,)),
            "float",
        ):
            if name in self.tolerances:
                return self.tolerances[name]
        wanted = f"{'portable' if is_envelope else tier}{_SUFFIX}"
        raise FileError(
            self.path,
            f'has no {wanted}; add one, such as {{"rtol": 1e-6, "atol": 1e-4}}',
        )


def as_golden(record: Object, path: Path) -> Golden:
    schema: Any = record.get("schema", SCHEMA)
    if schema not in (1, SCHEMA):
        raise FileError(
            path, f"has schema {schema!r}; write 1 or {SCHEMA}, or upgrade gatedeck"
        )
    tolerances: dict[str, Tolerance] = {}
    for key, value in record.items():
        if _is_tolerance(key, value):
            try:
                tolerances[key.removesuffix(_SUFFIX)] = Tolerance.model_validate(value)
            except ValueError as error:
                raise FileError(
                    path,
                    f"{key}.{explain(error)}; give rtol and atol as numbers from 0 up",
                ) from error
    golden = Golden(path, stages_of(record), tolerances)
    if not any(name != "seed" for name, _ in leaves(golden.stages)):
        raise FileError(
            path,
            "pins nothing; a record needs a feature, a trajectory or another stage",
        )
    for stage in golden.stages:
        golden.tolerance(stage, "portable")
    return golden


def parse_golden(text: str, path: Path) -> Golden:
    return as_golden(parse_object(text, path), path)


def read_golden(path: Path) -> Golden:
    return parse_golden(read_text(path), path)
