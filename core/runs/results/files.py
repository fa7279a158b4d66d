"""The numbers that a script writes to a JSON, JSON Lines, CSV or text file."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import cast

from ...base.errors import FileError
from ...base.files.read import parse_json, read_text
from ...base.files.table import column_name, parse_table
from ...base.values import Object, as_text, dig
from .models import ScriptResult, absent, name_list, number_or_none, result_from
from .printed import read_printed

_MOST_NUMBERS = 50
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")
_NAME_COLUMNS = ("metric", "name", "key", "tag")
VALUE_COLUMN = "value"
_ADDED_COLUMN = "added_column"
_TITLE_LINES = 10
_POSITION = re.compile(r"-?\d+")

# The last value that a file gives for each of its names, as it is written.
_LastValues = dict[str, str]


def _named_values(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each scalar with its dotted path, less any position in a list."""
    if isinstance(value, dict):
        for key, child in cast(Object, value).items():
            yield from _named_values(child, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for child in cast(list[object], value):
            yield from _named_values(child, path)
    else:
        yield path, value


def _values_in_json(documents: list[object], name: str) -> _LastValues:
    # A null counts as the last value, since that is how many libraries write NaN.
    values = {
        path: "null" if value is None else as_text(value)
        for path, value in _named_values(documents)
    }
    by_name = {column_name(path): written for path, written in values.items()}
    return by_name | _at_position(documents, name)


def _at_position(documents: list[object], name: str) -> _LastValues:
    """The value of a path that names a position, such as `runs.0.loss`, if it is one.

    `-1` names none. It means the last item that has the key, since a trainer's very
    last entry is often a summary without it.
    """
    values: _LastValues = {}
    if any(key != "-1" and _POSITION.fullmatch(key) for key in name.split(".")):
        for document in documents:
            value = dig(document, name)
            if value is not None:
                values[column_name(name)] = as_text(value)
    return values


def json_lines(text: str, path: Path, old_lines: int) -> list[object]:
    return [
        parse_json(line, path, number)
        for number, line in enumerate(text.split("\n"), 1)
        if number > old_lines and line.strip()
    ]


def _is_only_column(text: str, name: str) -> bool:
    """Whether a line near the top is just `name`, with one value on the next."""
    top = text.strip().split("\n", _TITLE_LINES)[:_TITLE_LINES]
    cells = [line.strip(",;\t ") for line in top if line.strip()]
    return any(
        column_name(cell) == column_name(name)
        and (position == 0 or number_or_none(below) is not None)
        for position, (cell, below) in enumerate(pairwise([*cells, ""]))
    )


def _with_two_names(text: str, name: str) -> str:
    """A table whose only named column is `name`, with a header that can be found."""
    header = text.strip().partition("\n")[0]
    if _is_only_column(text, name):
        lines = [line.rstrip(",;\t ") for line in text.split("\n")]
        return "\n".join(
            f"{_ADDED_COLUMN}\t{line}" if line.strip() else "" for line in lines
        )
    # pandas gives its index no name.
    if header[:1] in ",;" and column_name(header[1:]) == column_name(name):
        return text.replace(header, f"{_ADDED_COLUMN}{header}", 1)
    return text


def table_rows(
    text: str, path: Path, names: Sequence[str], old_lines: int
) -> list[dict[str, str]]:
    """The filled cells of each row, by column. `names` are columns to expect."""
    for name in names:
        text = _with_two_names(text, name)
    table = parse_table(text, path, [*map(column_name, names), VALUE_COLUMN])
    rows: list[dict[str, str]] = []
    columns = table.columns
    for line, cells in table.rows:
        if sorted(map(column_name, cells)) == sorted(columns):
            cure = "write the header once, or the same each time"
            raise FileError(path, f"has its columns in a second order; {cure}", line)
        if line <= old_lines:
            continue
        if any(cell.strip() for cell in cells[len(columns) :]):
            cure = "write numbers with a decimal point, and put text in quotes"
            raise FileError(path, f"has more cells than columns; {cure}", line)
        # Lightning leaves a cell empty where a step did not log that number.
        pairs = zip(columns, cells, strict=False)
        row = {column: cell for column, cell in pairs if cell.strip()}
        row.pop(_ADDED_COLUMN, None)
        rows.append(row)
    return rows


def naming_columns(row: Collection[str]) -> list[str]:
    """The columns that say what `value` is, in a table with a row for each number."""
    if VALUE_COLUMN not in row:
        return []
    return [column for column in _NAME_COLUMNS if column in row]


def _values_in_table(text: str, path: Path, name: str, old_lines: int) -> _LastValues:
    values: _LastValues = {}
    for row in table_rows(text, path, [name], old_lines):
        values |= row
        for column in naming_columns(row):
            values[column_name(row[column])] = row[VALUE_COLUMN]
    return values


def _pick(values: _LastValues, name: str, file_name: str) -> ScriptResult:
    parsed = {key: number_or_none(written) for key, written in values.items()}
    known = [(key, value) for key, value in parsed.items() if value is not None]
    numbers = dict(known[:_MOST_NUMBERS])
    wanted = column_name(name.replace(".-1", "").removeprefix("-1."))
    if wanted in values:
        return result_from(name, values[wanted], numbers)
    nested = [key for key in values if key.endswith(f".{wanted}")]
    if len(nested) == 1:
        return result_from(name, values[nested[0]], numbers)
    if nested:
        problem = f"{file_name} has {name_list(nested)}; set metric to one of them"
        return ScriptResult(None, problem, numbers)
    return absent(f"{file_name} has no {name}", numbers)


def lines_from_before(text: str, earlier_text: str) -> int:
    """How many lines an earlier run wrote, if the file has only grown since."""
    has_grown = len(text) > len(earlier_text) and text.startswith(earlier_text)
    if not has_grown:
        return 0
    if not earlier_text or earlier_text.endswith("\n"):
        return earlier_text.count("\n")
    # Its last line had no end. That line is old too, unless it is longer now.
    return text.count("\n", 0, len(earlier_text) + 1)


def read_result_file(path: Path, name: str, earlier_text: str = "") -> ScriptResult:
    """The last value of a column or a dotted path. Raises FileError.

    If the file held `earlier_text` and has only grown since, just the new lines count.
    """
    text = read_text(path)
    old_lines = lines_from_before(text, earlier_text)
    suffix = path.suffix.lower()
    if suffix == ".json":
        values = _values_in_json([parse_json(text, path)], name)
    elif suffix in JSON_LINES_SUFFIXES:
        values = _values_in_json(json_lines(text, path, old_lines), name)
    elif suffix in TABLE_SUFFIXES:
        values = _values_in_table(text, path, name, old_lines)
    else:
        return read_printed(text.split("\n", old_lines)[-1], name)
    return _pick(values, name, path.name)
