"""Reading a log's cells as numbers, commits and times."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from ...base import clock
from ...base.files.table import cell_number
from ...base.values import as_number
from ...base.vocabulary import words_of
from . import names
from .models import ColumnValues, LogSegment

# A number with a unit after it, as in 85%, 1.2x, 40 ms or 12/15.
_WITH_UNIT = re.compile(r"\$?([-+]?[\d.,]+)\s*(%|×|[^\W\d_]{1,3}(?:/s)?|/\d+|)")
# What may follow a number, as in "0.80 ± 0.01" or "0.95 (best)".
_REMARK = re.compile(r"(?<=[\d%])\s*(?:(?:±|\+/-).*|\([^\W\d][^()]*\)|\*+)$")
_TWO_LETTERS = re.compile(r"[a-z]{2}", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COMMIT_HASH = re.compile(r"[0-9a-f]{7,40}")
# The years 2001 to 2286, in seconds. A thousand times as much is in milliseconds.
_EARLIEST_SECONDS = 1e9
_LATEST_SECONDS = 1e10
_SHORTEST_COUNT = 3


class NumberColumn(NamedTuple):
    """A column that mostly holds numbers."""

    name: str
    values: ColumnValues
    # By the row's index, why a cell that is meant as a number cannot be read.
    faults: dict[int, str]

    @property
    def known(self) -> list[float]:
        return [value for value in self.values if value is not None]


def _without_shared_unit(texts: Sequence[str]) -> Sequence[str]:
    """Drop a unit that all the numbers have. Two units cannot be compared."""
    matches = [
        _WITH_UNIT.fullmatch(text) if as_number(text) != 0 else None for text in texts
    ]
    units = {match[2] for match in matches if match}
    if len(units) != 1:
        return texts
    return [
        match[1] if match else text for match, text in zip(matches, texts, strict=True)
    ]


def read_numbers(name: str, texts: Sequence[str]) -> NumberColumn:
    values = [as_number(text) for text in texts]
    faults: dict[int, str] = {}
    if any(text and value is None for text, value in zip(texts, values, strict=True)):
        plain = [_REMARK.sub("", text) for text in texts]
        for index, text in enumerate(_without_shared_unit(plain)):
            try:
                values[index] = cell_number(text)
            except ValueError as error:
                faults[index] = str(error)
    return NumberColumn(name, tuple(values), faults)


def _is_mostly_numbers(column: NumberColumn, texts: Sequence[str]) -> bool:
    # "1,250" is meant as a number, though it cannot be read. "2nd try" is not.
    unreadable = sum(not _TWO_LETTERS.search(texts[index]) for index in column.faults)
    numbers = len(column.known) + unreadable
    # A crash may have a word in place of its number, but seldom a different one.
    words = {text for text in texts if _TWO_LETTERS.search(text)}
    return numbers > 0 and numbers >= len(words)


def is_commit(name: str, texts: Sequence[str]) -> bool:
    if names.COMMIT.is_in(name):
        return not any("." in text and as_number(text) for text in texts)
    hashes = [text for text in texts if _COMMIT_HASH.fullmatch(text)]
    has_letters = any(not text.isdecimal() for text in hashes)
    return has_letters and len(hashes) > len(texts) / 2


def time_of(text: str) -> datetime | None:
    """Read an ISO time, or seconds or milliseconds since 1970."""
    seconds = as_number(text)
    if seconds is None:
        return clock.parse_time(text)
    if seconds >= _LATEST_SECONDS:
        seconds /= 1000
    if not _EARLIEST_SECONDS <= seconds < _LATEST_SECONDS:
        return None
    return datetime.fromtimestamp(seconds, UTC)


def is_time(name: str, texts: Sequence[str]) -> bool:
    if names.TIME.is_in(name):
        return any(time_of(text) for text in texts)
    # Under any other name, a large number is just that.
    return bool(texts) and all(_ISO_DATE.match(text) for text in texts)


def is_counter(column: NumberColumn) -> bool:
    """Whether a column numbers the tries, by its name or by going up one at a time."""
    values = column.known
    if not all(value.is_integer() for value in values):
        return False
    words = words_of(column.name)
    if words and not names.COUNTER.others_in(words):
        return True
    if names.metric_weight(column.name) > 0 or len(values) < _SHORTEST_COUNT:
        return False
    # Several rows may share a number, and a count may start again.
    steps = [later - earlier for earlier, later in pairwise(values) if later != earlier]
    ones = steps.count(1)
    return ones >= _SHORTEST_COUNT - 1 and ones >= 0.8 * len(steps)


def number_columns(segment: LogSegment) -> list[NumberColumn]:
    """The columns of numbers, without those that count, date or identify the tries."""
    columns: list[NumberColumn] = []
    for name in segment.columns:
        texts = segment.texts(name)
        if name in names.DESCRIPTION_COLUMNS:
            continue
        if is_commit(name, texts) or is_time(name, texts):
            continue
        column = read_numbers(name, texts)
        if _is_mostly_numbers(column, texts) and not (
            column.known and is_counter(column)
        ):
            columns.append(column)
    return columns
