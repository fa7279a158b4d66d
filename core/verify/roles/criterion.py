"""A claim's pass criterion, such as `gain >= 0.02 and p_value < 0.05`. It is parsed and never evaluated as code."""

import operator
import re
from dataclasses import dataclass
from decimal import Decimal

from ...base.values import as_number, dig, exact, leaves
from .questions import Undecided

_OPERATORS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_OPERAND = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?|[^\W\d][\w.@/-]*)"
_COMPARISON = re.compile(rf"{_OPERAND}\s*(>=|<=|==|!=|>|<)\s*{_OPERAND}")


@dataclass(frozen=True)
class CriterionResult:
    met: bool
    values: dict[str, float]

    @property
    def metric(self) -> str:
        return ", ".join(f"{name} = {value!r}" for name, value in self.values.items())


def _parse(criterion: str) -> list[list[tuple[str, str, str]]]:
    """Alternatives, each a list of comparisons: `and` binds tighter than `or`."""
    text = criterion.strip("` ").replace("≥", ">=").replace("≤", "<=").replace("−", "-")
    parsed: list[list[tuple[str, str, str]]] = []
    for alternative in re.split(r"\s+or\s+", text, flags=re.IGNORECASE):
        parts = [
            _COMPARISON.fullmatch(part)
            for part in re.split(r"\s+and\s+", alternative, flags=re.IGNORECASE)
        ]
        if not all(parts):
            raise Undecided(
                f"the criterion {criterion!r} is not of the form `gain >= 0.02`"
            )
        parsed.append([(part[1], part[2], part[3]) for part in parts if part])
    return parsed


def _field(result: object, name: str) -> float:
    """By its dotted path, or by its last parts when only one field ends that way."""
    value = dig(result, name)
    if value is None:
        matches = [found for path, found in leaves(result) if path.endswith(f".{name}")]
        value = matches[0] if len(matches) == 1 else None
    if (number := as_number(value)) is None:
        raise Undecided(f"the result has no single finite number called {name}")
    return number


def evaluate(criterion: str, result: object) -> CriterionResult:
    values: dict[str, float] = {}

    def operand(text: str) -> Decimal:
        if re.match(r"[-+.\d]", text):
            return Decimal(text)
        values[text] = _field(result, text)
        return exact(values[text])

    held = [
        [_OPERATORS[sign](operand(a), operand(b)) for a, sign, b in part]
        for part in _parse(criterion)
    ]
    if not values:
        raise Undecided(f"the criterion {criterion!r} names no field of the result")
    return CriterionResult(any(all(part) for part in held), values)
