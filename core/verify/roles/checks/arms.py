"""Whether the proposed arm and the baseline are swapped, in the code or the results.

It goes by names such as `ours` and `baseline`, so it sees nothing without them.
"""

import ast
import math
from collections.abc import Iterator

from ....base.nested import outline
from ....base.values import as_number, as_object, grouped
from ....base.vocabulary import Vocabulary, words_of
from ...metric_words import (
    GAIN,
    HIGHER_IS_BETTER,
    LOWER_IS_BETTER,
    Arm,
    arm_of,
    without_arm,
)
from ..questions import AuditCheck
from .code import SyntaxTrees, called_name, functions_in, own_name, quote
from .findings import finding

_LOWERING = Vocabulary(r"reduc\w+ lower\w* decreas\w+ cuts? fewer less faster")
# Results are often rounded to three decimals.
# More than these are raw output, in which no gain is recorded.
_MOST_VALUES_SEARCHED = 20_000
_ROUNDING = 0.0016

# A name, and the value that is given to it.
_Binding = tuple[str, ast.expr]


def _own_text(node: ast.AST) -> str:
    """A node's name, or the text that it is."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return own_name(node) if isinstance(node, ast.expr) else ""


def _text_in(node: ast.expr) -> str:
    """The names and texts within an expression."""
    return " ".join(map(_own_text, ast.walk(node)))


class _Bindings:
    """Finds what each piece of code gives a name to, through the study's functions."""

    def __init__(self, trees: SyntaxTrees) -> None:
        self._functions = {
            function.name: function for _path, function in functions_in(trees)
        }

        self._lists: dict[str, ast.expr] = {
            own_name(node.targets[0]): node.value
            for tree in trees.values()
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
            and isinstance(node.targets[0], ast.Name)
            and isinstance(node.value, ast.Tuple | ast.List)
        }

    def of(self, node: ast.AST) -> list[_Binding]:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=value):
                values = self._items_of(value)
                return list(zip(map(own_name, targets), values, strict=False))
            case ast.Assign(targets=[target], value=value):
                return [(own_name(target), value)]
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                return [(_text_in(key), value) for key, value in pairs if key]
            case (
                ast.Tuple(elts=[ast.Constant(value=str() as name), *values])
                | ast.List(elts=[ast.Constant(value=str() as name), *values])
            ) if not any(isinstance(each, ast.Constant) for each in values):
                return [(name, value) for value in values]  # a row of a table
            case ast.Call(func=ast.Name(id="zip"), args=[names, values]):
                pairs = zip(self._items_of(names), self._items_of(values), strict=False)
                return [(_text_in(name), value) for name, value in pairs]
            case ast.Call():
                return self._arguments_of(node)
            case _:
                return []

    def _items_of(self, value: ast.expr) -> list[ast.expr]:
        """The items of a list or a tuple, or of one that a called function returns."""
        value = self._lists.get(own_name(value), value)
        if isinstance(value, ast.Tuple | ast.List):
            return value.elts
        function = (
            self._functions.get(called_name(value))
            if isinstance(value, ast.Call)
            else None
        )
        for node in ast.walk(function) if function else ():
            if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
                return node.value.elts
        return []

    def _arguments_of(self, call: ast.Call) -> list[_Binding]:
        bindings = [(each.arg or "", each.value) for each in call.keywords]
        function = self._functions.get(called_name(call))
        if function:
            names = [each.arg for each in function.args.args if each.arg != "self"]
            bindings += zip(names, call.args, strict=False)
        return bindings


def _crossed_names(
    path: str, tree: ast.Module, bindings: _Bindings
) -> Iterator[AuditCheck]:
    """Find each arm being given the other's value. One alone may be a fair copy."""
    crossed: dict[Arm, ast.stmt | ast.expr] = {}
    for node in ast.walk(tree):
        for name, value in bindings.of(node):
            arm = arm_of(name)
            if arm and arm_of(_text_in(value)) not in (None, arm):
                assert isinstance(node, ast.stmt | ast.expr)
                crossed.setdefault(arm, node)
    if "ours" in crossed and "baseline" in crossed:
        verb = "gives each arm the other's value"
        yield finding(quote(path, crossed["ours"], verb), is_sure=True)


def _misplaced_baseline(
    path: str, tree: ast.Module, bindings: _Bindings
) -> Iterator[AuditCheck]:
    """Find two arms of which only the baseline is so called, and has the wrong name."""
    for node in ast.walk(tree):
        values = [
            each for each in bindings.of(node) if not isinstance(each[1], ast.BinOp)
        ]
        by_name = [arm_of(name) == "baseline" for name, _value in values]
        by_value = [arm_of(_text_in(value)) == "baseline" for _name, value in values]
        if sum(by_name) == sum(by_value) == 1 and by_name != by_value:
            assert isinstance(node, ast.stmt | ast.expr)
            verb = "may give the baseline's name to another arm"
            yield finding(quote(path, node, verb), is_sure=False)


def _backwards_gain(details: str, about: str, statement: str) -> Iterator[AuditCheck]:
    """A gain is the baseline minus ours, which is right only if lower is better."""
    for text in (about, statement):
        is_lower = LOWER_IS_BETTER.is_in(text) or _LOWERING.is_in(text)
        if is_lower:
            return
        if HIGHER_IS_BETTER.is_in(text):
            yield finding(details, is_sure=True)
            return
    yield AuditCheck(status="not_checked", details=f"{details}; is lower better?")


def _names_a_baseline(tree: ast.Module) -> bool:
    return any(arm_of(_own_text(node)) == "baseline" for node in ast.walk(tree))


def in_code(trees: SyntaxTrees, statement: str) -> Iterator[AuditCheck]:
    bindings = _Bindings(trees)
    for path, tree in trees.items():
        if not _names_a_baseline(tree):  # as most files of a library do not
            continue
        yield from _crossed_names(path, tree, bindings)
        yield from _misplaced_baseline(path, tree, bindings)
        for name, value in (
            each for node in ast.walk(tree) for each in bindings.of(node)
        ):
            if not GAIN.is_in(name):
                continue
            for part in ast.walk(value):
                if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Sub):
                    arms = [arm_of(_text_in(side)) for side in (part.left, part.right)]
                    if arms == ["baseline", "ours"]:
                        details = quote(path, part, f"takes {name} the wrong way round")
                        yield from _backwards_gain(
                            details, f"{name} {_text_in(part)}", statement
                        )


def _single_numbers(value: object, path: str = "") -> Iterator[tuple[str, float]]:
    """Yield the numbers that are in no list, with their paths."""
    number = as_number(value)
    if number is not None:
        yield path, number
    for key, child in as_object(value).items():
        yield from _single_numbers(child, f"{path}.{key}".removeprefix("."))


def _pairs_of_arms(numbers: dict[str, float]) -> Iterator[tuple[str, str]]:
    """Yield the paths of one metric for ours and for the baseline."""
    of_an_arm = [path for path in numbers if arm_of(path)]
    for paths in grouped(of_an_arm, lambda path: without_arm(words_of(path))).values():
        by_arm = {arm_of(path): path for path in paths}
        if len(by_arm) == len(paths) == 2:
            yield by_arm["ours"], by_arm["baseline"]


def in_results(result: object, statement: str) -> Iterator[AuditCheck]:
    """Find a recorded gain that is the baseline's value minus ours."""
    numbers = dict(_single_numbers(outline(result, _MOST_VALUES_SEARCHED)))
    differences = {
        (ours, base): numbers[ours] - numbers[base]
        for ours, base in _pairs_of_arms(numbers)
    }
    for path, gain in numbers.items():
        is_forwards = any(
            math.isclose(gain, each, abs_tol=_ROUNDING) for each in differences.values()
        )
        if not GAIN.is_in(path) or is_forwards:
            continue
        for (ours, base), difference in differences.items():
            if math.isclose(gain, -difference, abs_tol=_ROUNDING):
                details = f"{path} = {gain:g} is {base} minus {ours}"
                yield from _backwards_gain(details, f"{path} {ours}", statement)
