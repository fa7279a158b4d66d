"""An observation against a golden, by the golden's tolerances and never its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..base.text import number, one_line
from ..base.values import (
    Object,
    as_list,
    as_number,
    as_object,
    as_text,
    jsonable,
    leaves,
)
from .golden import Golden, Tier, Tolerance, stages_of

MismatchKind = Literal[
    "tolerance", "exact", "sha256", "missing", "length", "not-finite", "new"
]


@dataclass(frozen=True)
class Mismatch:
    """`pass_number` counts from 1. Only a `tolerance` difference has an allowance."""

    stage: str
    pass_number: int | None
    field: str
    kind: MismatchKind
    golden: Any = None
    observed: Any = None
    allowance: float | None = None
    fails: bool = True

    @property
    def error(self) -> float | None:
        return None if self.allowance is None else abs(self.observed - self.golden)

    @property
    def multiple(self) -> float | None:
        """The error as a multiple of its allowance."""
        return (
            self.error / self.allowance
            if self.error is not None and self.allowance
            else None
        )

    @property
    def size(self) -> str:
        return "" if self.multiple is None else f"{number(self.multiple, 3)}×"

    @property
    def place(self) -> str:
        return (
            f"{self.stage}, pass {self.pass_number}" if self.pass_number else self.stage
        )

    @property
    def how(self) -> str:
        if self.kind == "tolerance":
            return f"off by {number(self.error)}, {self.size or 'over'} its allowance of {number(self.allowance, 3)}"
        return {
            "exact": "must match exactly",
            "sha256": "the bytes differ",
            "missing": "missing from the observation",
            "length": f"has {self.observed} entries, not {self.golden}",
            "not-finite": "not a finite number",
            "new": "new, so not compared",
        }[self.kind]

    def __str__(self) -> str:
        values = (
            f" ({value_text(self.golden)} → {value_text(self.observed)})"
            if self.kind in ("exact", "not-finite")
            else ""
        )
        return (
            f"{self.place}{f', {self.field}' if self.field else ''}: {self.how}{values}"
        )

    def as_json(self) -> Object:
        values = {
            "golden": _with_names_for_nan(self.golden),
            "observed": _with_names_for_nan(self.observed),
        }
        sizes = {
            "error": self.error,
            "allowance": self.allowance,
            "multiple": self.multiple,
        }
        where = {"stage": self.stage, "pass": self.pass_number, "field": self.field}
        return jsonable(
            {**where, "kind": self.kind, **values, **sizes, "message": str(self)}
        )


def _is_unbounded(value: object) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _with_names_for_nan(value: object) -> object:
    return str(value) if _is_unbounded(value) else value


def value_text(value: object) -> str:
    """At full precision."""
    return "null" if value is None else one_line(as_text(value), 26)


@dataclass(frozen=True)
class Comparison:
    """`changes` is everything that is not identical, in order; `differences` are those that fail."""

    tier: Tier
    changes: list[Mismatch] = field(default_factory=list[Mismatch])

    @property
    def differences(self) -> list[Mismatch]:
        return [change for change in self.changes if change.fails]

    @property
    def first_divergence(self) -> Mismatch | None:
        return next(iter(self.differences), None)

    @property
    def new_fields(self) -> list[str]:
        return list(
            dict.fromkeys(
                f"{c.stage}.{c.field}".rstrip(".")
                for c in self.changes
                if c.kind == "new"
            )
        )


def _scalar(at: Mismatch, tolerance: Tolerance, tier: Tier) -> Mismatch | None:
    golden, observed = at.golden, at.observed
    if _is_unbounded(golden) or _is_unbounded(observed):
        return replace(at, kind="not-finite")
    if (
        at.field.rpartition(".")[2] == "sha256"
        and isinstance(golden, str)
        and isinstance(observed, str)
    ):
        return (
            None
            if golden.lower() == observed.lower()
            else replace(at, kind="sha256", fails=tier == "strict")
        )
    if golden == observed and isinstance(golden, bool) == isinstance(observed, bool):
        return None
    if (
        isinstance(golden, float)
        and not isinstance(observed, str)
        and as_number(observed) is not None
    ):
        allowance = tolerance.allowance(golden)
        return replace(
            at,
            kind="tolerance",
            allowance=allowance,
            fails=abs(observed - golden) > allowance,
        )
    return at


def _inside(at: Mismatch, key: str | int, golden: Any, observed: Any) -> Mismatch:
    if not at.stage:
        return Mismatch(str(key), None, "", "exact", golden, observed)
    if isinstance(key, int) and not at.field and at.pass_number is None:
        return Mismatch(at.stage, key + 1, "", "exact", golden, observed)
    return Mismatch(
        at.stage,
        at.pass_number,
        f"{at.field}.{key}" if at.field else str(key),
        "exact",
        golden,
        observed,
    )


def _walk(at: Mismatch, golden: Golden, tier: Tier) -> Iterator[Mismatch]:
    if type(at.golden) is type(at.observed) is dict:
        then, now = as_object(at.golden), as_object(at.observed)
        for key, value in then.items():
            child = _inside(at, key, value, now.get(key))
            yield from (
                _walk(child, golden, tier)
                if key in now
                else [replace(child, kind="missing")]
            )
        for key in (key for key in now if key not in then):
            unbounded = any(_is_unbounded(value) for _, value in leaves(now[key]))
            yield replace(
                _inside(at, key, None, now[key]),
                kind="not-finite" if unbounded else "new",
                fails=unbounded,
            )
    elif type(at.golden) is type(at.observed) is list:
        earlier, later = as_list(at.golden), as_list(at.observed)
        for index, pair in enumerate(zip(earlier, later, strict=False)):
            yield from _walk(_inside(at, index, *pair), golden, tier)
        if len(earlier) != len(later):
            first_unmatched = (
                at.pass_number
                if at.field or at.pass_number
                else min(len(earlier), len(later)) + 1
            )
            yield Mismatch(
                at.stage, first_unmatched, at.field, "length", len(earlier), len(later)
            )
    elif found := _scalar(at, golden.tolerance(at.stage, tier), tier):
        yield found


def compare(golden: Golden, observed: Object, tier: Tier) -> Comparison:
    whole = Mismatch("", None, "", "exact", golden.stages, stages_of(observed))
    return Comparison(tier, list(_walk(whole, golden, tier)))


@dataclass(frozen=True)
class Pinning:
    """Whether an effect of a given size in this field would be caught, at its widest allowance."""

    field: str
    allowance: float
    multiple: float | None
    pinned: bool


def pinning(golden: Golden, effect: float, tier: Tier) -> list[Pinning]:
    widest: dict[str, float] = {}
    for stage, content in golden.stages.items():
        for part in as_list(content) or [content]:
            for name, value in leaves(part, stage):
                if isinstance(value, float):
                    widest[name] = max(
                        widest.get(name, 0),
                        golden.tolerance(stage, tier).allowance(value),
                    )
    size = abs(effect)
    return [
        Pinning(name, room, size / room if room else None, size > room)
        for name, room in widest.items()
    ]
