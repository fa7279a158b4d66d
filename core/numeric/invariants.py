"""Invariants: rules that a record must obey, whatever its golden says.

A rule's paths are looked up in a *scope*: each pass of its stage, or the stage itself
if it has no passes, or the whole record if the rule names no stage. A field that is
missing breaks the rule.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.values import Object, as_list, as_object, dig, leaves
from ..config.numeric import Invariant
from .compare import is_finite_number, value_text

_MOST_VALUES_QUOTED = 12


@dataclass(frozen=True)
class InvariantResult:
    """Whether a record obeys one rule."""

    # The rule, in words.
    rule: str
    # How the record breaks it. Empty if it holds.
    fault: str


class _RuleBroken(Exception):
    """Ends the check of a rule at its first fault, which is the message."""


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise _RuleBroken(fault)


def _value_at(scope: object, path: str) -> Any:
    value = dig(scope, path)
    _require(value is not None, f"{path} is missing")
    return value


def _numbers_in(value: object, path: str) -> list[float]:
    """Every scalar in `value`. There must be one, and all must be finite numbers."""
    scalars = [scalar for _, scalar in leaves(value)]
    _require(bool(scalars), f"{path} is empty")
    for scalar in scalars:
        if not is_finite_number(scalar):
            raise _RuleBroken(f"{path} holds {value_text(scalar)}")
    return scalars


def _numbers_at(scope: object, path: str) -> list[float]:
    return _numbers_in(_value_at(scope, path), path)


def _total(scope: object, *paths: str) -> float:
    return sum(number for path in paths for number in _numbers_at(scope, path))


def _rows(value: object) -> list[Any]:
    """The innermost lists of a nested list. Any other value is its own single row."""
    items = as_list(value)
    if not any(isinstance(item, list) for item in items):
        return [value]
    return [row for item in items for row in _rows(item)]


def _check_finite_envelope(rule: Invariant, scope: object, envelope: Object) -> None:
    # The text in an envelope is its hash.
    statistics = [value for value in envelope.values() if not isinstance(value, str)]
    _numbers_in(statistics, rule.field)
    is_empty = envelope.get("frames") == 0 or envelope.get("values") == 0
    _require(not is_empty, f"{rule.field} is empty")
    if rule.width:
        frames = _total(scope, f"{rule.field}.frames")
        values = _total(scope, f"{rule.field}.values")
        fault = f"{rule.field} is {values / frames:g} wide"
        _require(values == frames * rule.width, fault)


def _check_finite(rule: Invariant, scope: object) -> None:
    value = _value_at(scope, rule.field)
    envelope = as_object(value)
    if envelope:
        _check_finite_envelope(rule, scope, envelope)
        return
    _numbers_in(value, rule.field)
    for row in _rows(value):
        width = len(as_list(row))
        has_right_width = rule.width is None or width == rule.width
        _require(row != [] and has_right_width, f"a row is {width} wide")


def _check_sum(rule: Invariant, scope: object) -> None:
    whole = _total(scope, rule.field)
    parts = _total(scope, *rule.parts)
    if isinstance(whole, int) and isinstance(parts, int):
        slack = 0  # integers have no rounding error to allow for
    else:
        slack = rule.tolerance * max(1, abs(whole))
    fault = f"the parts come to {parts}, and the whole is {whole}"
    _require(abs(parts - whole) <= slack, fault)


def _check_accounting(rule: Invariant, scope: object) -> None:
    inputs = _total(scope, rule.field)
    parts = [_total(scope, path) for path in rule.parts]
    retries = _total(scope, rule.retries) if rule.retries else 0
    for count in (inputs, retries, *parts):
        _require(count >= 0 and count == int(count), "a count is negative or not whole")

    accounted_for = sum(parts)
    fault = f"{accounted_for} are accounted for, of {inputs}"
    if 0 < accounted_for - inputs <= retries:
        fault += "; retries seem to be counted twice"
    _require(accounted_for == inputs, fault)


def _check_normalised(rule: Invariant, scope: object) -> None:
    rows = _rows(_value_at(scope, rule.field))
    for row_number, row in enumerate(rows, 1):
        values = _numbers_in(row, rule.field)
        _require(min(values) >= 0, f"row {row_number} holds {min(values)}")
        adds_up = math.isclose(sum(values), 1, rel_tol=rule.tolerance)
        _require(adds_up, f"row {row_number} adds up to {sum(values)}")


def _check_contrast(rule: Invariant, scope: object) -> None:
    zeros = _numbers_at(scope, rule.field)
    positives = _numbers_at(scope, rule.positive or "")
    _require(not any(zeros), f"{rule.field} is {max(zeros, key=abs)}, not zero")
    _require(min(positives) > 0, f"{rule.positive} is {min(positives)}, not positive")


def _check_series(rule: Invariant, scopes: Sequence[object]) -> None:
    """Check a `schedule` or a `constant` rule, which look at all passes together."""
    series = [_value_at(scope, rule.field) for scope in scopes]
    if len(series) == 1 and as_list(series[0]):
        # With a single scope, the field itself may hold the series.
        series = as_list(series[0])
    quoted = ", ".join(value_text(value) for value in series[:_MOST_VALUES_QUOTED])
    fault = f"it goes {quoted}"

    if rule.kind == "schedule":
        _require(series == rule.values, fault)
        return
    if rule.values:
        constant = rule.values[0]
    elif len(series) > 1:
        constant = series[0]
    else:
        raise _RuleBroken("one value cannot show that; give `values`, or more passes")
    _require(all(value == constant for value in series), fault)


# The kinds of rule that each pass must obey by itself.
_CHECKS_OF_ONE_PASS: dict[str, Callable[[Invariant, object], None]] = {
    "finite": _check_finite,
    "sum": _check_sum,
    "accounting": _check_accounting,
    "normalised": _check_normalised,
    "contrast": _check_contrast,
}


def _check_rule(rule: Invariant, record: Object) -> None:
    stage = _value_at(record, rule.stage) if rule.stage else record
    _require(stage != [], f"{rule.stage} has no passes")
    passes = as_list(stage)

    check_pass = _CHECKS_OF_ONE_PASS.get(rule.kind)
    if check_pass is None:
        _check_series(rule, passes or [stage])
    elif not passes:
        check_pass(rule, stage)
    else:
        for pass_number, one_pass in enumerate(passes, 1):
            try:
                check_pass(rule, one_pass)
            except _RuleBroken as broken:
                raise _RuleBroken(f"pass {pass_number}: {broken}") from broken


def _requirement(rule: Invariant) -> str:
    """What a rule demands, in words."""
    match rule.kind:
        case "finite":
            text = f"{rule.field} is non-empty and finite"
            if rule.width:
                text += f", {rule.width} wide"
            return text
        case "sum" | "accounting":
            return f"{' + '.join(rule.parts)} = {rule.field}"
        case "normalised":
            return f"each row of {rule.field} adds up to 1"
        case "schedule":
            values = ", ".join(f"{value:g}" for value in rule.values)
            return f"{rule.field} goes {values}"
        case "constant":
            if rule.values:
                return f"{rule.field} stays {rule.values[0]:g}"
            return f"{rule.field} stays constant"
        case "contrast":
            return f"{rule.field} is zero and {rule.positive} is positive"


def check(rule: Invariant, record: Object) -> InvariantResult:
    """Check a record against one rule, as far as the first fault."""
    description = _requirement(rule)
    if rule.stage:
        description = f"{rule.stage}: {description}"
    try:
        _check_rule(rule, record)
    except _RuleBroken as broken:
        return InvariantResult(description, fault=str(broken))
    return InvariantResult(description, fault="")
