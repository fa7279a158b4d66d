"""Rules that a record must obey whatever its golden says. A field that is missing breaks its rule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.values import Object, as_list, as_number, as_object, dig, leaves
from ..config.numeric import Invariant
from .compare import value_text


@dataclass(frozen=True)
class Checked:
    """`fault` is empty when the rule holds."""

    rule: str
    fault: str


class _Broken(Exception):
    pass


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise _Broken(fault)


def _at(scope: object, path: str) -> Any:
    value = dig(scope, path)
    _require(value is not None, f"{path} is missing")
    return value


def _numbers(value: object, path: str) -> list[float]:
    found = [item for _, item in leaves(value)]
    _require(bool(found), f"{path} is empty")
    for item in found:
        _require(
            not isinstance(item, str) and as_number(item) is not None,
            f"{path} holds {value_text(item)}",
        )
    return found


def _total(scope: object, *paths: str) -> float:
    return sum(number for path in paths for number in _numbers(_at(scope, path), path))


def _rows(value: object) -> list[Any]:
    """The innermost lists."""
    items = as_list(value)
    nested = any(isinstance(item, list) for item in items)
    return [row for item in items for row in _rows(item)] if nested else [value]


def _finite(rule: Invariant, scope: object) -> None:
    value = _at(scope, rule.field)
    envelope = as_object(value)
    _numbers(
        [item for item in envelope.values() if not isinstance(item, str)]
        if envelope
        else value,
        rule.field,
    )
    _require(
        0 not in (envelope.get("frames"), envelope.get("values")),
        f"{rule.field} is empty",
    )
    if rule.width and envelope:
        frames, values = (
            _total(scope, f"{rule.field}.frames"),
            _total(scope, f"{rule.field}.values"),
        )
        _require(
            values == frames * rule.width, f"{rule.field} is {values / frames:g} wide"
        )
    for row in _rows(value) if not envelope else ():
        _require(
            row != [] and rule.width in (None, len(as_list(row))),
            f"a row is {len(as_list(row))} wide",
        )


def _sum(rule: Invariant, scope: object) -> None:
    whole, parts = _total(scope, rule.field), _total(scope, *rule.parts)
    slack = (
        0
        if isinstance(whole, int) and isinstance(parts, int)
        else rule.tolerance * max(1, abs(whole))
    )
    _require(
        abs(parts - whole) <= slack,
        f"the parts come to {parts}, and the whole is {whole}",
    )


def _accounting(rule: Invariant, scope: object) -> None:
    given, counts = (
        _total(scope, rule.field),
        [_total(scope, path) for path in rule.parts],
    )
    retries = _total(scope, rule.retries) if rule.retries else 0
    _require(
        all(n >= 0 and n == int(n) for n in (given, retries, *counts)),
        "a count is negative or not whole",
    )
    twice = (
        "; retries seem to be counted twice"
        if 0 < sum(counts) - given <= retries
        else ""
    )
    _require(
        sum(counts) == given, f"{sum(counts)} are accounted for, of {given}{twice}"
    )


def _normalised(rule: Invariant, scope: object) -> None:
    for index, row in enumerate(_rows(_at(scope, rule.field)), 1):
        values = _numbers(row, rule.field)
        _require(min(values) >= 0, f"row {index} holds {min(values)}")
        _require(
            math.isclose(sum(values), 1, rel_tol=rule.tolerance),
            f"row {index} adds up to {sum(values)}",
        )


def _contrast(rule: Invariant, scope: object) -> None:
    off, on = (
        _numbers(_at(scope, path), path) for path in (rule.field, rule.positive or "")
    )
    _require(not any(off), f"{rule.field} is {max(off, key=abs)}, not zero")
    _require(min(on) > 0, f"{rule.positive} is {min(on)}, not positive")


def _series(rule: Invariant, passes: Sequence[object]) -> None:
    values = [_at(scope, rule.field) for scope in passes]
    values = as_list(values[0]) or values if len(values) == 1 else values
    seen = ", ".join(map(value_text, values[:12]))
    if rule.kind == "schedule":
        _require(values == rule.values, f"it goes {seen}")
    else:
        _require(
            len(rule.values) + len(values) > 1,
            "one value cannot show that; give `values`, or more passes",
        )
        _require(
            all(value == (rule.values or values)[0] for value in values),
            f"it goes {seen}",
        )


_ON_EACH_PASS: dict[str, Callable[[Invariant, object], None]] = {
    "finite": _finite,
    "sum": _sum,
    "accounting": _accounting,
    "normalised": _normalised,
    "contrast": _contrast,
}


def describe(rule: Invariant) -> str:
    adding = f"{' + '.join(rule.parts)} = {rule.field}"
    text = {
        "finite": f"{rule.field} is non-empty and finite{f', {rule.width} wide' if rule.width else ''}",
        "sum": adding,
        "accounting": adding,
        "normalised": f"each row of {rule.field} adds up to 1",
        "schedule": f"{rule.field} goes {', '.join(f'{value:g}' for value in rule.values)}",
        "constant": f"{rule.field} stays {f'{rule.values[0]:g}' if rule.values else 'constant'}",
        "contrast": f"{rule.field} is zero and {rule.positive} is positive",
    }[rule.kind]
    return f"{rule.stage}: {text}" if rule.stage else text


def check(rule: Invariant, record: Object) -> Checked:
    where = ""
    try:
        stage = _at(record, rule.stage) if rule.stage else record
        _require(stage != [], f"{rule.stage} has no passes")
        passes = as_list(stage) or [stage]
        if rule.kind in _ON_EACH_PASS:
            for number, scope in enumerate(passes, 1):
                where = f"pass {number}: " if as_list(stage) else ""
                _ON_EACH_PASS[rule.kind](rule, scope)
        else:
            _series(rule, passes)
    except _Broken as broken:
        return Checked(describe(rule), f"{where}{broken}")
    return Checked(describe(rule), "")
