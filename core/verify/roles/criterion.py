"""A claim's pass criterion, such as `gain >= 0.02 and p_value < 0.05`.

It is parsed, and never run as code.
"""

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
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
# Such as gain, metrics.gain or recall@10.
_FIELD_NAME = r"[^\W\d][\w.@/-]*"
_OPERAND = rf"({_NUMBER}|{_FIELD_NAME})"
_COMPARISON = re.compile(rf"{_OPERAND}\s*(>=|<=|==|!=|>|<)\s*{_OPERAND}")


@dataclass(frozen=True)
class CriterionResult:
    """Whether a result meets a criterion."""

    met: bool
    # The value of each field that the criterion names.
    values: dict[str, float]

    @property
    def metric(self) -> str:
        """The values as text, such as `gain = 0.05`."""
        return ", ".join(f"{name} = {value!r}" for name, value in self.values.items())


@dataclass(frozen=True)
class _Condition:
    """One comparison. Each side is a number as it was written, or a field's name."""

    left: str
    sign: str
    right: str

    @property
    def field_names(self) -> list[str]:
        sides = (self.left, self.right)
        return [side for side in sides if not re.fullmatch(_NUMBER, side)]

    def holds(self, values: dict[str, float]) -> bool:
        compare = _OPERATORS[self.sign]
        return compare(_decimal(self.left, values), _decimal(self.right, values))


def _decimal(side: str, values: dict[str, float]) -> Decimal:
    """Return a side's value as a decimal, so that 0.02 in a result equals `0.02`."""
    if side in values:
        return exact(values[side])
    return Decimal(side)


def _parse(criterion: str) -> list[list[_Condition]]:
    """Return the alternatives, each a list of conditions: `and` binds before `or`."""
    text = criterion.strip("` ").replace("≥", ">=").replace("≤", "<=").replace("−", "-")
    alternatives: list[list[_Condition]] = []
    for alternative in re.split(r"\s+or\s+", text, flags=re.IGNORECASE):
        conditions: list[_Condition] = []
        for part in re.split(r"\s+and\s+", alternative, flags=re.IGNORECASE):
            match = _COMPARISON.fullmatch(part)
            if match is None:
                raise Undecided(
                    f"the criterion {criterion!r} is not of the form `gain >= 0.02`"
                )
            conditions.append(_Condition(*match.groups()))
        alternatives.append(conditions)
    return alternatives


def _look_up(result: object, name: str) -> float:
    """Return the number at a dotted path, or at the only path that ends with it."""
    value = dig(result, name)
    if value is None:
        matches = [leaf for path, leaf in leaves(result) if path.endswith(f".{name}")]
        if len(matches) == 1:
            value = matches[0]
    number = as_number(value)
    if number is None:
        raise Undecided(f"the result has no single finite number called {name}")
    return number


def evaluate(criterion: str, result: object) -> CriterionResult:
    """Apply a criterion to a result, or raise Undecided if that cannot be done."""
    alternatives = _parse(criterion)
    # Every field must be there, even one that the outcome does not turn on.
    values: dict[str, float] = {}
    for conditions in alternatives:
        for condition in conditions:
            for name in condition.field_names:
                values[name] = _look_up(result, name)
    if not values:
        raise Undecided(f"the criterion {criterion!r} names no field of the result")

    met = any(
        all(condition.holds(values) for condition in conditions)
        for conditions in alternatives
    )
    return CriterionResult(met, values)
