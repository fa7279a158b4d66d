"""Parsing a criterion.

Fields such as `val/acc` or `recall@10` are no Python names. So each field and number
is replaced by a plain name, and Python's parser then gives the tree of what is left.
"""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from .models import CriterionError

# Each takes one field that holds several numbers, or else several arguments.
_SERIES_FUNCTIONS = ("mean", "min", "max")
_FUNCTIONS = ("abs", *_SERIES_FUNCTIONS)
_MOST_CHARACTERS = 2000
_MOST_TOKENS = 200

_SPELLINGS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "×": "*"})
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
# Such as gain, val/acc, top-1, recall@10, runs.-1.loss or runs[-1].loss.
_FIELD = r"[^\W\d](?:[\w.@]|[/-](?=\w)|\[-?\d+\])*"
_SIGN = r"[<>=!]=|[-+*/<>(),]"
_TOKEN = re.compile(rf"\s*(?:(?P<number>{_NUMBER})|(?P<field>{_FIELD})|({_SIGN}))")
# Where a name such as `ours-base` may instead be two names and a sign.
_JOINT = re.compile(r"(?<![.\[])[/-]")
_HINTS = {
    "%": "; write a share as the result does, such as 0.02",
    "=": "; write >=, <= or ==",
}


@dataclass(frozen=True)
class ParsedCriterion:
    """A criterion's tree, in which each `ast.Name` stands for a field or a number."""

    tree: ast.expr
    # Both are by the `id` of that name.
    fields: dict[str, str]
    numbers: dict[str, str]

    def number(self, node: ast.Name) -> Fraction:
        return Fraction(self.numbers[node.id])

    def text_of(self, node: ast.expr) -> str:
        """A part of the criterion, with its own fields and numbers put back."""
        written = self.fields | self.numbers
        return re.sub(r"_\d+", lambda name: written[name[0]], ast.unparse(node))

    def is_measured(self, node: ast.expr) -> bool:
        """Whether a part of the criterion names a field."""
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        return any(name in self.fields for name in names)


def _unparsable(criterion: str, reason: str) -> CriterionError:
    return CriterionError(
        f"the criterion {criterion[:200]!r} is not of the form "
        f"`gain >= 0.02` or `ours - base >= 0.02`: {reason}"
    )


def _known_start(name: str, is_field: Callable[[str], bool]) -> str:
    """The longest start of a name that is a field, or failing that the whole name."""
    starts = [name[: joint.start()] for joint in _JOINT.finditer(name)]
    return next((each for each in [name, *starts[::-1]] if is_field(each)), name)


def _tokens(criterion: str, is_field: Callable[[str], bool]) -> list[tuple[str, str]]:
    """The kind and text of each token. The kinds are field, number and sign."""
    text = criterion.translate(_SPELLINGS).replace("`", "").strip().rstrip(".")
    tokens: list[tuple[str, str]] = []
    while text:
        match = _TOKEN.match(text)
        if match is None:
            hint = _HINTS.get(text.lstrip()[0], "")
            raise _unparsable(
                criterion, f"it goes wrong at {text.strip()[:20]!r}{hint}"
            )
        word = match[0].strip()
        kind = match.lastgroup or "sign"
        is_call = word.lower() in _FUNCTIONS and text[match.end() :].lstrip()[:1] == "("
        if is_call or word.lower() in ("and", "or"):
            tokens.append(("sign", word.lower()))
        else:
            if kind == "field":
                word = _known_start(word, is_field)
            tokens.append((kind, word))
        text = text.lstrip()[len(word) :]
    return tokens


def _is_quantity(node: ast.expr) -> bool:
    match node:
        case ast.Name():
            return True
        case ast.UnaryOp(operand=operand):
            return _is_quantity(operand)
        case ast.BinOp(left=left, right=right):
            return _is_quantity(left) and _is_quantity(right)
        case ast.Call(func=ast.Name(id="abs"), args=[argument]):
            return _is_quantity(argument)
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            return name in _SERIES_FUNCTIONS and isinstance(argument, ast.Name)
        case ast.Call(func=ast.Name(id=name), args=[_, _, *_] as arguments):
            return name in _SERIES_FUNCTIONS and all(map(_is_quantity, arguments))
        case _:
            return False


def _is_condition(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return all(map(_is_condition, node.values))
    if isinstance(node, ast.Compare):
        return all(map(_is_quantity, [node.left, *node.comparators]))
    return False


def parse(
    criterion: str, is_field: Callable[[str], bool] = lambda _name: True
) -> ParsedCriterion:
    """Parse a criterion, or raise CriterionError.

    `is_field` decides whether `a-b` or `a/b` is one field, or arithmetic on two.
    """
    if not criterion.strip():
        raise CriterionError("there is no criterion")
    too_long = f"it has over {_MOST_CHARACTERS:,} characters or {_MOST_TOKENS} parts"
    if len(criterion) > _MOST_CHARACTERS:
        raise _unparsable(criterion, too_long)
    tokens = _tokens(criterion, is_field)
    if len(tokens) > _MOST_TOKENS:
        raise _unparsable(criterion, too_long)

    named: dict[str, dict[str, str]] = {"field": {}, "number": {}}
    words: list[str] = []
    for position, (kind, word) in enumerate(tokens):
        if kind in named:
            named[kind][f"_{position}"] = word
            word = f"_{position}"
        words.append(word)
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except SyntaxError as error:
        raise _unparsable(criterion, "a sign or a number is missing") from error
    if not _is_condition(tree):
        raise _unparsable(criterion, "each part must compare two plain quantities")
    if not named["field"]:
        raise _unparsable(criterion, "it names no field of the result")
    return ParsedCriterion(tree, named["field"], named["number"])


def field_names(criterion: str) -> list[str]:
    """Every name that a criterion might mean. Empty if it cannot be parsed."""
    try:
        whole = parse(criterion).fields.values()
    except CriterionError:
        return []
    parts = [part for name in whole for part in _JOINT.split(name)]
    return [name for name in dict.fromkeys([*whole, *parts]) if not name[0].isdigit()]
