"""Finding the numbers that a criterion names in a result.

A name is a dotted path or the end of one, in any letter case. Where it could mean
several numbers, it is refused: the last of several seeds is not the result.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...base.files.table import cell_number, column_name
from ...base.text import one_line
from ...base.values import as_list, as_number, as_object, as_text, dig, grouped
from ...runs.results.models import name_list
from ...runs.results.rows import (
    BY_SEED,
    NOTICES_FOR_ROWS,
    ROWS,
    is_in_rows,
    is_repeat,
    is_step,
)
from .models import CriterionError

_POSITION = re.compile(r"-?\d{1,9}")
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class _Leaf:
    """One scalar of a result."""

    # Its dotted path as `column_name` spells it, less any position in a list.
    name: str
    value: object
    # Whether it is in a list of training steps, of which the last one is final.
    is_of_a_step: bool


def _leaves(value: object, name: str = "", of_a_step: bool = False) -> Iterator[_Leaf]:
    if type(value) not in (dict, list):
        yield _Leaf(name, value, of_a_step)
    for key, child in as_object(value).items():
        child_name = f"{name}.{column_name(key)}".removeprefix(".")
        yield from _leaves(child, child_name, of_a_step)
    for item in as_list(value):
        keys = as_object(item)
        is_a_step = any(map(is_step, keys)) and not any(map(is_repeat, keys))
        yield from _leaves(item, name, is_a_step)


def _number(name: str, value: object) -> float:
    number = as_number(value)
    if number is None and isinstance(value, str):
        try:
            number = cell_number(value)
        except ValueError as error:
            raise CriterionError(f"{name}: {one_line(str(error), 200)}") from error
    if number is None:
        written = one_line(as_text(value) or "null", _LONGEST_QUOTE)
        raise CriterionError(f"{name} is {written}, which is no finite number")
    return number


def _dotted(name: str) -> str:
    """Write `runs[-1].loss` as `runs.-1.loss`."""
    return re.sub(r"\[(-?\d+)\]", r".\1", name)


class ResultFields:
    """The numbers of one result, by the names that a criterion may give them."""

    def __init__(self, result: object) -> None:
        self._result = result

    @cached_property
    def _by_name(self) -> dict[str, list[_Leaf]]:
        return grouped(_leaves(self._result), lambda leaf: leaf.name)

    def _matches(self, name: str) -> list[str]:
        """The paths that a name is, or else those that it ends."""
        wanted = ".".join(map(column_name, name.split(".")))
        if wanted in self._by_name:
            return [wanted]
        ending = [path for path in self._by_name if path.endswith(f".{wanted}")]
        # A table's summary speaks for its rows.
        return [path for path in ending if not is_in_rows(path)] or ending

    def _series(self, name: str) -> list[_Leaf]:
        """The values of the one path that a name means."""
        matches = self._matches(name)
        if not matches:
            names = [
                path
                for path, leaves in self._by_name.items()
                if as_number(leaves[-1].value) is not None and not is_in_rows(path)
            ]
            others = name_list(names) or "no number"
            raise CriterionError(f"the result has no {name}; it has {others}")
        if len(matches) > 1:
            raise CriterionError(
                f"{name} could be {name_list(matches)}; name one of them"
            )
        return self._by_name[matches[0]]

    def _column(self, name: str) -> list[_Leaf]:
        """As `_series`, but every row of a table in place of its summary."""
        series = self._series(name)
        steps = series[0].name.split(".")
        for depth in range(len(steps)):
            rows = ".".join([*steps[:depth], ROWS])
            for leaf in self._by_name.get(rows, []):
                if leaf.value in NOTICES_FOR_ROWS:
                    raise CriterionError(f"{name} has {leaf.value}; use its last value")
            series = self._by_name.get(".".join([rows, *steps[depth:]]), series)
        return series

    def _exactly(self, name: str) -> object:
        """The scalar at this very path, or None."""
        value = dig(self._result, name)
        if value is None:
            value = dig(self._result, _dotted(name))
        return None if type(value) in (dict, list) else value

    def _without_positions(self, name: str) -> tuple[str, list[int]]:
        steps = _dotted(name).split(".")
        positions = [int(step) for step in steps if _POSITION.fullmatch(step)]
        keys = [step for step in steps if not _POSITION.fullmatch(step)]
        return ".".join(keys), positions

    def has(self, name: str) -> bool:
        if self._exactly(name) is not None or self._matches(name):
            return True
        return bool(self._matches(self._without_positions(name)[0]))

    def number(self, name: str) -> float:
        """The one number that a name means. Raises CriterionError."""
        value = self._exactly(name)
        if value is not None:
            return _number(name, value)
        keys, positions = self._without_positions(name)
        if len(positions) == 1 and not self._matches(name):
            # Only the items that have the key count, since a trainer's very last
            # entry is often a summary without it.
            series = self._column(keys)
            if not -len(series) <= positions[0] < len(series):
                raise CriterionError(f"{name}: {keys} has only {len(series)} values")
            return _number(name, series[positions[0]].value)
        series = self._series(name)
        if len(series) > 1 and not series[-1].is_of_a_step:
            raise CriterionError(
                f"{name} has {len(series)} values; "
                f"write mean({name}), or {name}[-1] for the last"
            )
        return _number(name, series[-1].value)

    def numbers(self, name: str) -> list[float]:
        """All the numbers that a name means. Raises CriterionError."""
        return [_number(name, leaf.value) for leaf in self._column(name)]

    def unordered_rows(self, name: str) -> int:
        """How many rows a plain name is the last of, if they are no steps or seeds."""
        parent = name.rpartition(".")[0]
        rows = as_list(dig(self._result, f"{parent}.{ROWS}".removeprefix(".")))
        if self._exactly(name) is None or dig(self._result, BY_SEED):
            return 0
        columns = {column for row in rows for column in as_object(row)}
        is_ordered = any(is_step(each) or is_repeat(each) for each in columns)
        return 0 if is_ordered else len(rows)

    def is_stored(self, text: str) -> bool:
        """Whether the result has a key with this very text, such as `max(loss)`."""
        return text in as_object(self._result)
