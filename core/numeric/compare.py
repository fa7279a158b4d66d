"""Comparing an observation with a golden, value by value.

Only the golden's tolerances count, so an observation cannot excuse its own error.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeGuard

from ..base.text import number, one_line
from ..base.values import (
    Object,
    as_number,
    as_text,
    jsonable,
    leaves,
)
from .golden import Golden, Tier, Tolerance, stages_of

MismatchKind = Literal[
    "tolerance", "exact", "sha256", "missing", "length", "not-finite", "new"
]

_DESCRIPTIONS: dict[MismatchKind, str] = {
    "exact": "must match exactly",
    "sha256": "the bytes differ",
    "missing": "missing from the observation",
    "not-finite": "not a finite number",
    "new": "new, so not compared",
}
_VALUE_WIDTH = 26  # characters, which is enough for any float


def value_text(value: object) -> str:
    """A JSON value on one short line. A float keeps its full precision."""
    if value is None:
        return "null"
    return one_line(as_text(value), _VALUE_WIDTH)


def is_finite_number(value: object) -> TypeGuard[float]:
    """Whether it is a finite JSON number. A quoted one is not."""
    return not isinstance(value, str) and as_number(value) is not None


def _is_nan_or_infinite(value: object) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _json_value(value: object) -> object:
    """Spell out NaN and infinity, which `jsonable` would turn into null."""
    return str(value) if _is_nan_or_infinite(value) else value


@dataclass(frozen=True)
class Mismatch:
    """One place where an observation is not identical to its golden."""

    stage: str
    # Counted from 1. None if the stage has no passes.
    pass_number: int | None
    # The dotted path within the pass or stage. Empty for the whole of it.
    field: str
    kind: MismatchKind
    # The two values. For the kind "length", the two lengths.
    golden: Any = None
    observed: Any = None
    # The largest error that passes. Only the kind "tolerance" has one.
    allowance: float | None = None
    # False for a harmless one, such as an error within its allowance.
    fails: bool = True

    @property
    def error(self) -> float | None:
        if self.allowance is None:
            return None
        return abs(self.observed - self.golden)

    @property
    def multiple(self) -> float | None:
        """The error as a multiple of its allowance, unless that is zero."""
        if self.error is None or not self.allowance:
            return None
        return self.error / self.allowance

    @property
    def multiple_text(self) -> str:
        """`multiple` as text, such as "595×". Empty if there is none."""
        if self.multiple is None:
            return ""
        return f"{number(self.multiple, 3)}×"

    @property
    def place(self) -> str:
        """The stage and the pass, as text."""
        if self.pass_number:
            return f"{self.stage}, pass {self.pass_number}"
        return self.stage

    @property
    def description(self) -> str:
        """A few words on how the values differ."""
        if self.kind == "tolerance":
            error = number(self.error)
            size = self.multiple_text or "over"
            allowance = number(self.allowance, 3)
            return f"off by {error}, {size} its allowance of {allowance}"
        if self.kind == "length":
            return f"has {self.observed} entries, not {self.golden}"
        return _DESCRIPTIONS[self.kind]

    def __str__(self) -> str:
        text = self.place
        if self.field:
            text += f", {self.field}"
        text += f": {self.description}"
        if self.kind in ("exact", "not-finite"):
            text += f" ({value_text(self.golden)} → {value_text(self.observed)})"
        return text

    def as_json(self) -> Object:
        return jsonable(
            {
                "stage": self.stage,
                "pass": self.pass_number,
                "field": self.field,
                "kind": self.kind,
                "golden": _json_value(self.golden),
                "observed": _json_value(self.observed),
                "error": self.error,
                "allowance": self.allowance,
                "multiple": self.multiple,
                "message": str(self),
            }
        )


@dataclass(frozen=True)
class Comparison:
    """The result of comparing an observation with a golden."""

    tier: Tier
    # Everything that is not identical, harmless or not, in the golden's order.
    changes: list[Mismatch]

    @property
    def differences(self) -> list[Mismatch]:
        """The changes that fail the comparison."""
        return [change for change in self.changes if change.fails]

    @property
    def first_divergence(self) -> Mismatch | None:
        """The earliest difference. The later ones often only follow from it."""
        return next(iter(self.differences), None)

    @property
    def new_fields(self) -> list[str]:
        """The paths that only the observation has, each once for all the passes."""
        paths = [
            f"{change.stage}.{change.field}".rstrip(".")
            for change in self.changes
            if change.kind == "new"
        ]
        return list(dict.fromkeys(paths))


class _Position(NamedTuple):
    """A place in a record: the first three fields of a Mismatch."""

    stage: str = ""
    pass_number: int | None = None
    field: str = ""

    @property
    def is_whole_stage(self) -> bool:
        return self.pass_number is None and not self.field

    def child(self, key: str | int) -> "_Position":
        """The position of an object's key or a list's index, one level down."""
        if not self.stage:
            return _Position(str(key))
        if isinstance(key, int) and self.is_whole_stage:
            return _Position(self.stage, key + 1)
        field = f"{self.field}.{key}" if self.field else str(key)
        return _Position(self.stage, self.pass_number, field)


def _compare_scalars(
    at: _Position, golden: Any, observed: Any, tolerance: Tolerance, tier: Tier
) -> Mismatch | None:
    if _is_nan_or_infinite(golden) or _is_nan_or_infinite(observed):
        return Mismatch(*at, "not-finite", golden, observed)

    _, _, key = at.field.rpartition(".")
    if key == "sha256" and isinstance(golden, str) and isinstance(observed, str):
        if golden.lower() == observed.lower():
            return None
        return Mismatch(*at, "sha256", golden, observed, fails=tier == "strict")

    # In Python True == 1, but in a record they are different values.
    if golden == observed and isinstance(golden, bool) == isinstance(observed, bool):
        return None

    # Only a float in the golden gets a tolerance: an integer there is a count.
    if isinstance(golden, float) and is_finite_number(observed):
        allowance = tolerance.allowance(golden)
        fails = abs(observed - golden) > allowance
        return Mismatch(*at, "tolerance", golden, observed, allowance, fails)
    return Mismatch(*at, "exact", golden, observed)


def _both_are(container: type, golden: object, observed: object) -> bool:
    return isinstance(golden, container) and isinstance(observed, container)


@dataclass(frozen=True)
class _RecordWalker:
    """Walks a golden and an observation side by side, and yields the mismatches."""

    golden: Golden
    tier: Tier

    def values(self, at: _Position, golden: Any, observed: Any) -> Iterator[Mismatch]:
        if _both_are(dict, golden, observed):
            yield from self._objects(at, golden, observed)
        elif _both_are(list, golden, observed):
            yield from self._lists(at, golden, observed)
        else:
            tolerance = self.golden.tolerance(at.stage, self.tier)
            mismatch = _compare_scalars(at, golden, observed, tolerance, self.tier)
            if mismatch:
                yield mismatch

    def _objects(
        self, at: _Position, golden: Object, observed: Object
    ) -> Iterator[Mismatch]:
        for key, value in golden.items():
            if key in observed:
                yield from self.values(at.child(key), value, observed[key])
            else:
                yield Mismatch(*at.child(key), "missing", golden=value)
        for key, value in observed.items():
            if key in golden:
                continue
            # A new field has nothing to be compared with, but a NaN is wrong anywhere.
            if any(_is_nan_or_infinite(leaf) for _, leaf in leaves(value)):
                yield Mismatch(*at.child(key), "not-finite", observed=value)
            else:
                yield Mismatch(*at.child(key), "new", observed=value, fails=False)

    def _lists(
        self, at: _Position, golden: list[Any], observed: list[Any]
    ) -> Iterator[Mismatch]:
        common_length = min(len(golden), len(observed))
        for index in range(common_length):
            yield from self.values(at.child(index), golden[index], observed[index])
        if len(golden) != len(observed):
            if at.is_whole_stage:
                # Name the first pass that only one of the records has.
                at = at._replace(pass_number=common_length + 1)
            yield Mismatch(*at, "length", len(golden), len(observed))


def compare(golden: Golden, observed: Object, tier: Tier) -> Comparison:
    """Compare the stages of the record `observed` with those of a golden."""
    walker = _RecordWalker(golden, tier)
    changes = walker.values(_Position(), golden.stages, stages_of(observed))
    return Comparison(tier, list(changes))
