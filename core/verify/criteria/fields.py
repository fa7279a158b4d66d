"""Finding the numbers that a criterion names in a result.

A name is a dotted path or the end of one, in any letter case. Where it could mean
several numbers, it is refused: the last of several seeds is not the result.
"""

import re
from collections import deque
from collections.abc import Iterator, Sized
from dataclasses import dataclass

from ...base.files.table import cell_number, column_name
from ...base.nested import keys_within, outline
from ...base.text import one_line
from ...base.values import (
    as_list,
    as_number,
    as_object,
    as_text,
    dig,
    grouped,
    last_key,
)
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
# A longer list or object is searched for a key in bulk, before it is walked.
_ITEMS_WORTH_A_LOOK = 50
# How much of a result is looked through for the names to offer in an error.
_MOST_VALUES_NAMED = 100_000
_RESULTS_REMEMBERED = 4


@dataclass(frozen=True)
class _Leaf:
    """One scalar of a result."""

    # Its dotted path as `column_name` spells it, less any position in a list.
    name: str
    value: object
    # Whether it is in a list of training steps, of which the last one is final.
    is_of_a_step: bool


def _is_a_step(item: object) -> bool:
    keys = as_object(item)
    return any(map(is_step, keys)) and not any(map(is_repeat, keys))


def _may_hold(container: Sized, name: str, last_step: str) -> bool:
    """False only if no path within a list or an object ends in `last_step`."""
    if len(container) < _ITEMS_WORTH_A_LOOK or last_key(name) == last_step:
        return True
    # However a key is spelt, it has the first word of its `column_name`.
    first_word = last_step.partition("_")[0]
    return first_word in "\n".join(keys_within(container)).lower()


def _leaves(
    value: object, last_step: str | None, name: str = "", of_a_step: bool = False
) -> Iterator[_Leaf]:
    """Yield the scalars whose path ends in `last_step`, or with None all of them."""
    if type(value) not in (dict, list):
        if last_step in (None, last_key(name)):
            yield _Leaf(name, value, of_a_step)
        return
    if last_step and not _may_hold(as_object(value) or as_list(value), name, last_step):
        return
    for key, child in as_object(value).items():
        child_name = f"{name}.{column_name(key)}".removeprefix(".")
        yield from _leaves(child, last_step, child_name, of_a_step)
    for item in as_list(value):
        yield from _leaves(item, last_step, name, _is_a_step(item))


def _by_name(leaves: Iterator[_Leaf]) -> dict[str, list[_Leaf]]:
    return grouped(leaves, lambda leaf: leaf.name)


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
        self.result = result
        self._by_last_step: dict[str, dict[str, list[_Leaf]]] = {}

    def _ending_like(self, path: str) -> dict[str, list[_Leaf]]:
        """The values of each path that has the same last step as this one."""
        step = last_key(path)
        if step not in self._by_last_step:
            self._by_last_step[step] = _by_name(_leaves(self.result, step))
        return self._by_last_step[step]

    def _at(self, path: str) -> list[_Leaf]:
        return self._ending_like(path).get(path, [])

    def _matches(self, name: str) -> list[str]:
        """The paths that a name is, or else those that it ends."""
        wanted = ".".join(map(column_name, name.split(".")))
        if self._at(wanted):
            return [wanted]
        paths = self._ending_like(wanted)
        ending = [path for path in paths if path.endswith(f".{wanted}")]
        # A table's summary speaks for its rows.
        return [path for path in ending if not is_in_rows(path)] or ending

    def _names_of_numbers(self) -> list[str]:
        leaves = _leaves(outline(self.result, _MOST_VALUES_NAMED), last_step=None)
        return [
            path
            for path, series in _by_name(leaves).items()
            if as_number(series[-1].value) is not None and not is_in_rows(path)
        ]

    def _series(self, name: str) -> list[_Leaf]:
        """The values of the one path that a name means."""
        matches = self._matches(name)
        if not matches:
            others = name_list(self._names_of_numbers()) or "no number"
            raise CriterionError(f"the result has no {name}; it has {others}")
        if len(matches) > 1:
            raise CriterionError(
                f"{name} could be {name_list(matches)}; name one of them"
            )
        return self._at(matches[0])

    def _column(self, name: str) -> list[_Leaf]:
        """As `_series`, but every row of a table in place of its summary."""
        series = self._series(name)
        steps = series[0].name.split(".")
        for depth in range(len(steps)):
            rows = ".".join([*steps[:depth], ROWS])
            for leaf in self._at(rows):
                if leaf.value in NOTICES_FOR_ROWS:
                    raise CriterionError(f"{name} has {leaf.value}; use its last value")
            series = self._at(".".join([rows, *steps[depth:]])) or series
        return series

    def _exactly(self, name: str) -> object:
        """The scalar at this very path, or None."""
        value = dig(self.result, name)
        if value is None:
            value = dig(self.result, _dotted(name))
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
        rows = as_list(dig(self.result, f"{parent}.{ROWS}".removeprefix(".")))
        if self._exactly(name) is None or dig(self.result, BY_SEED):
            return 0
        columns = {column for row in rows for column in as_object(row)}
        is_ordered = any(is_step(each) or is_repeat(each) for each in columns)
        return 0 if is_ordered else len(rows)

    def is_stored(self, text: str) -> bool:
        """Whether the result has a key with this very text, such as `max(loss)`."""
        return text in as_object(self.result)


_latest_fields: deque[ResultFields] = deque(maxlen=_RESULTS_REMEMBERED)


def fields_of(result: object) -> ResultFields:
    """The fields of a result that nobody changes. Each step of a verification asks."""
    for fields in list(_latest_fields):
        if fields.result is result:
            return fields
    _latest_fields.append(ResultFields(result))
    return _latest_fields[-1]
