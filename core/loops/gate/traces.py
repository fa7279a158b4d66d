"""The check that the edited code still takes the same steps.

A *trace* lists the steps that the code took for one request. Each folder of
golden-traces/ has the expected steps in _canonical.json, and observed ones in
run-*.json. A *regression* here is one difference between the two.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.errors import FileError
from ...base.files.read import read_object
from ...base.files.source import modified_ns_of
from ...base.text import count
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
from .models import NOT_CONFIGURED, CheckResult, command_failed, failed, passed


def _fields_of(value: Any) -> Object:
    """An object's fields with their keys in lower case. Empty for anything else."""
    return lower_keys(as_object(value))


def _comparable(value: Any) -> str:
    """A value as text in which case does not matter, and 5.0 is 5."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return as_text(value).casefold()


def _same(first: Any, second: Any) -> bool:
    return _comparable(first) == _comparable(second)


def _in_range(value: Any, bounds: Any) -> bool:
    """Whether a number is within [min, max] or {"min": …, "max": …}, ends included."""
    if len(as_list(bounds)) == 2:
        low, high = map(as_number, bounds)
    else:
        low = as_number(_fields_of(bounds).get("min"))
        high = as_number(_fields_of(bounds).get("max"))
    number = as_number(value)
    if number is None or (low is None and high is None):
        return False
    too_low = low is not None and number < low
    too_high = high is not None and number > high
    return not (too_low or too_high)


def _regression(kind: str, step_number: int, name: Any, message: str) -> Object:
    """One entry of the verdict's `regressions`. Steps count from 1."""
    return {
        "kind": kind,
        "step": step_number,
        "name": as_text(name),
        "message": message,
    }


def _compare_step(step_number: int, expected: Object, step: Object) -> Iterator[Object]:
    """The regressions in the status and attributes of a step with the right name."""
    step_name = expected.get("name")
    if not _same(step.get("status"), expected.get("status")):
        message = f"status is {step.get('status')}, not {expected.get('status')}"
        yield _regression("StatusMismatch", step_number, step_name, message)

    attributes = _fields_of(step.get("attributes"))
    for name, value in _fields_of(expected.get("invariantattributes")).items():
        if name not in attributes or not _same(attributes[name], value):
            actual = as_text(attributes.get(name, "missing"))
            message = f"{name} is {actual}, not {as_text(value)}"
            yield _regression("InvariantViolated", step_number, step_name, message)
    for name, bounds in _fields_of(expected.get("rangeattributes")).items():
        if not _in_range(attributes.get(name), bounds):
            actual = as_text(attributes.get(name, "missing"))
            message = f"{name} is {actual}, outside {as_text(bounds)}"
            yield _regression("RangeViolated", step_number, step_name, message)


def compare(canonical: list[Any], observed: list[Any]) -> Iterator[Object]:
    """Compare steps by position, ignoring case, and yield each regression.

    A missing step ends the comparison, since the positions after it mean nothing.
    """
    remaining = (_fields_of(step) for step in observed)
    for step_number, canonical_step in enumerate(canonical, start=1):
        expected = _fields_of(canonical_step)
        name = expected.get("name")
        step = next(remaining, None)
        if step is None:
            yield _regression("MissingStep", step_number, name, "the trace ends here")
            return
        if not _same(step.get("name"), name):
            message = f"found {step.get('name')} instead"
            yield _regression("MissingStep", step_number, name, message)
            return
        yield from _compare_step(step_number, expected, step)
    for step_number, step in enumerate(remaining, start=len(canonical) + 1):
        yield _regression("ExtraStep", step_number, step.get("name"), "not expected")


def _compare_files(canonical_path: Path, run_path: Path) -> list[Object]:
    """The regressions of one run. A file that cannot be read counts as one."""
    try:
        canonical = lower_keys(read_object(canonical_path))
        run = read_object(run_path)
    except FileError as error:
        return [_regression("Unreadable", 0, error.path.name, error.message)]
    expected = as_list(canonical.get("canonicalsteps"))
    if not expected:
        message = "has no canonicalSteps"
        return [_regression("Unreadable", 0, canonical_path.name, message)]
    observed = as_list(dig(run, "response.trace.steps") or dig(run, "trace.steps"))
    return list(compare(expected, observed))


def _fresh_run(edit: Edit, folder: Path) -> Path | None:
    """The newest run in a trace's folder, if it was written after the edit."""
    runs = [(modified_ns_of(path) or 0, path) for path in folder.glob("run-*.json")]
    if not runs:
        return None
    _, newest = max(runs)
    return newest if edit.freshness.is_fresh(newest) else None


def _sweep(edit: Edit) -> CheckResult:
    """Compare each canonical trace with its newest run."""
    compared = 0
    not_compared: list[str] = []
    regressions: list[Object] = []
    for canonical in sorted(edit.contract.tree_layout.traces.glob("*/_canonical.json")):
        folder = canonical.parent
        run = _fresh_run(edit, folder)
        if run is None:
            not_compared.append(folder.name)
            continue
        compared += 1
        for regression in _compare_files(canonical, run):
            regressions.append({"trace": folder.name, **regression})

    if regressions:
        first = regressions[0]
        place = f"{first['trace']}, step {first['step']} ({first['name']})"
        total = count(len(regressions), "finding")
        return failed(
            f"{first['kind']} in {place}: {first['message']} ({total})",
            detail={"regressions": regressions},
            offenders=regressions,
        )
    skipped = (
        f"{count(len(not_compared), 'canonical trace')} had no run newer than the edit"
    )
    if not compared:
        return failed(
            f"the sweep compared nothing: {skipped}",
            detail={"regressions": [], "not_compared": not_compared},
        )
    diagnostic = f"{count(compared, 'trace')} matched"
    if not_compared:
        diagnostic += f"; {skipped}"
    return passed(diagnostic)


def check_traces(edit: Edit) -> CheckResult:
    """Check the traces with the built-in sweep, or with the project's own command."""
    setting = edit.contract.settings.traces
    if setting is False:
        return NOT_CONFIGURED
    if setting is True:
        return _sweep(edit)
    outcome = edit.run_command(setting)
    if outcome.failure:
        return command_failed(setting, outcome)
    return passed("the trace command passed")
