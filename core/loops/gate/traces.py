"""The built-in sweep: each newest trace against its canonical one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.errors import FileError
from ...base.files.read import read_object
from ...base.files.source import stamp_of
from ...base.values import (
    Object,
    as_list,
    as_number,
    as_object,
    as_text,
    dig,
    lower_keys,
)
from .edit import Edit


@dataclass
class TraceSweep:
    compared: int = 0
    not_compared: list[str] = field(default_factory=list[str])
    regressions: list[Object] = field(default_factory=list[Object])


def _text(value: Any) -> str:
    return as_text(
        int(value) if isinstance(value, float) and value.is_integer() else value
    ).casefold()


def _in_range(value: Any, bounds: Any) -> bool:
    pair, named = as_list(bounds), lower_keys(as_object(bounds))
    low, high = map(
        as_number, pair if len(pair) == 2 else (named.get("min"), named.get("max"))
    )
    number = as_number(value)
    if number is None or (low is None and high is None):
        return False
    return (low is None or low <= number) and (high is None or number <= high)


def _step_findings(expected: Object, step: Object) -> Iterator[tuple[str, str]]:
    attributes = lower_keys(as_object(step.get("attributes")))
    if _text(step.get("status")) != _text(expected.get("status")):
        yield (
            "StatusMismatch",
            f"status is {step.get('status')}, not {expected.get('status')}",
        )
    for name, value in lower_keys(
        as_object(expected.get("invariantattributes"))
    ).items():
        if name not in attributes or _text(attributes[name]) != _text(value):
            yield (
                "InvariantViolated",
                f"{name} is {as_text(attributes.get(name, 'missing'))}, not {as_text(value)}",
            )
    for name, bounds in lower_keys(as_object(expected.get("rangeattributes"))).items():
        if not _in_range(attributes.get(name), bounds):
            yield (
                "RangeViolated",
                f"{name} is {as_text(attributes.get(name, 'missing'))}, outside {as_text(bounds)}",
            )


def compare(canonical: list[Any], observed: list[Any]) -> Iterator[Object]:
    """By position, ignoring case. After a missing step the positions mean nothing, so that ends it."""
    steps = [lower_keys(as_object(step)) for step in observed]
    for index, expected in enumerate(lower_keys(as_object(step)) for step in canonical):
        place = {"step": index + 1, "name": as_text(expected.get("name"))}
        if index >= len(steps) or _text(steps[index].get("name")) != _text(
            expected.get("name")
        ):
            found = (
                f"found {steps[index].get('name')} instead"
                if index < len(steps)
                else "the trace ends here"
            )
            yield {"kind": "MissingStep", **place, "message": found}
            return
        yield from (
            {"kind": kind, **place, "message": text}
            for kind, text in _step_findings(expected, steps[index])
        )
    for index in range(len(canonical), len(steps)):
        yield {
            "kind": "ExtraStep",
            "step": index + 1,
            "name": as_text(steps[index].get("name")),
            "message": "not expected",
        }


def _findings(canonical: Path, run: Path) -> list[Object]:
    try:
        expected, trace = (
            as_list(lower_keys(read_object(canonical)).get("canonicalsteps")),
            read_object(run),
        )
        if not expected:
            raise FileError(canonical, "has no canonicalSteps")
    except FileError as error:
        return [
            {
                "kind": "Unreadable",
                "step": 0,
                "name": error.path.name,
                "message": error.message,
            }
        ]
    return list(
        compare(
            expected,
            as_list(dig(trace, "response.trace.steps") or dig(trace, "trace.steps")),
        )
    )


def sweep(edit: Edit) -> TraceSweep:
    result = TraceSweep()
    for canonical in sorted(edit.contract.layout.traces.glob("*/_canonical.json")):
        runs = [
            (stamp[2], path)
            for path in canonical.parent.glob("run-*.json")
            if (stamp := stamp_of(path))
        ]
        if not runs or not edit.predates(max(runs)[0]):
            result.not_compared.append(canonical.parent.name)
            continue
        result.compared += 1
        result.regressions += [
            {"trace": canonical.parent.name, **found}
            for found in _findings(canonical, max(runs)[1])
        ]
    return result
