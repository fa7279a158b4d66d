"""Working a criterion out. Arithmetic is exact, so that 0.96 - 0.94 meets `>= 0.02`."""

import ast
import operator
import statistics
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

from ...base.values import exact
from ..metric_words import HIGHER_IS_BETTER
from .fields import ResultFields, fields_of
from .models import CriterionCondition, CriterionError, CriterionResult
from .syntax import ParsedCriterion, parse

_ARITHMETIC: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda dividend, divisor: dividend / divisor,
}
_OF_SERIES: dict[str, Callable[[Sequence[Fraction]], Fraction]] = {
    "mean": statistics.mean,
    "min": min,
    "max": max,
}
_SIGNS: dict[type, str] = {
    ast.GtE: ">=",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.Lt: "<",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_COMPARISONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
_MIRRORED = str.maketrans("<>", "><")


class _Calculation:
    """One criterion on one result. It notes each field and comparison on its way."""

    def __init__(self, criterion: ParsedCriterion, fields: ResultFields) -> None:
        self._criterion = criterion
        self._fields = fields
        self.values: dict[str, float] = {}
        self.conditions: list[CriterionCondition] = []

    def holds(self, node: ast.expr) -> bool:
        # Lists, since every field must be there, even one that decides nothing.
        if isinstance(node, ast.BoolOp):
            parts = [self.holds(part) for part in node.values]
            return all(parts) if isinstance(node.op, ast.And) else any(parts)
        assert isinstance(node, ast.Compare)
        sides = pairwise([node.left, *node.comparators])
        parts = [
            self._compare(left, _SIGNS[type(sign)], right)
            for (left, right), sign in zip(sides, node.ops, strict=True)
        ]
        return all(parts)

    def _compare(self, left: ast.expr, sign: str, right: ast.expr) -> bool:
        is_measured = self._criterion.is_measured
        if is_measured(right) and not is_measured(left):
            return self._compare(right, sign.translate(_MIRRORED), left)
        bound = Fraction(0)
        if is_measured(right):
            left = ast.BinOp(left, ast.Sub(), right)
        else:
            bound = self._value(right)
        value = self._value(left)
        quantity = self._criterion.text_of(left)
        self.conditions.append(
            CriterionCondition(quantity, sign, float(bound), float(value))
        )
        return _COMPARISONS[sign](value, bound)

    def _field(self, name: str) -> Fraction:
        self.values[name] = self._fields.number(name)
        return Fraction(exact(self.values[name]))

    def _value(self, node: ast.expr) -> Fraction:
        match node:
            case ast.Name(id=name) if name in self._criterion.fields:
                return self._field(self._criterion.fields[name])
            case ast.Name():
                return self._criterion.number(node)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._value(operand)
            case ast.UnaryOp(operand=operand):
                return self._value(operand)
            case ast.BinOp(left=left, op=sign, right=right):
                return _ARITHMETIC[type(sign)](self._value(left), self._value(right))
            case _:
                assert isinstance(node, ast.Call)
                return self._call(node)

    def _call(self, node: ast.Call) -> Fraction:
        function = ast.unparse(node.func)
        first, *others = node.args
        if function == "abs":
            return abs(self._value(first))
        field = self._criterion.fields.get(ast.unparse(first))
        if others or field is None:
            return _OF_SERIES[function]([self._value(each) for each in node.args])
        text = self._criterion.text_of(node)
        # The mean over seeds holds it ready, since their series may differ in length.
        if self._fields.is_stored(text):
            return self._field(text)
        series = [Fraction(exact(each)) for each in self._fields.numbers(field)]
        value = _OF_SERIES[function](series)
        self.values[text] = float(value)
        return value


def evaluate(criterion: str, result: object) -> CriterionResult:
    """Apply a criterion to a result, or raise CriterionError if that cannot be done."""
    fields = fields_of(result)
    parsed = parse(criterion, fields.has)
    calculation = _Calculation(parsed, fields)
    try:
        met = calculation.holds(parsed.tree)
    except (ZeroDivisionError, OverflowError) as error:
        raise CriterionError(
            f"the criterion {criterion!r} divides by zero, or gives too large a number"
        ) from error
    return CriterionResult(met, calculation.values, tuple(calculation.conditions))


def doubts(outcome: CriterionResult, result: object) -> list[str]:
    """Why the numbers that a criterion was applied to may not be those it means."""
    fields = fields_of(result)
    reasons: list[str] = []
    for name in outcome.values:
        rows = fields.unordered_rows(name)
        if rows:
            reasons.append(f"{name} is the last of {rows} rows, which are no steps")
    for condition in outcome.conditions:
        is_one_field = condition.quantity in outcome.values
        is_one_score = is_one_field and HIGHER_IS_BETTER.is_in(condition.quantity)
        if is_one_score and 0 < condition.bound < 1 < condition.value:
            reasons.append(
                f"{condition.quantity} seems to be in percent, unlike its bound"
            )
    return reasons


def outcome_or_none(criterion: str, result: object) -> CriterionResult | None:
    """What a criterion gives for a result, or None if it cannot be applied."""
    try:
        return evaluate(criterion, result)
    except CriterionError:
        return None
