"""The numbers that a script writes to a JSON, JSON Lines, CSV or text file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ...base.errors import FileError
from ...base.files.read import parse_json, read_text
from ...base.files.table import column_name, parse_table
from ...base.values import Object, as_text, dig
from .models import ScriptResult, absent, name_list, number_or_none, result_from
from .printed import read_printed

_MOST_NUMBERS = 50
_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_NAME_COLUMNS = ("metric", "name", "key", "tag")
_VALUE_COLUMN = "value"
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


def _json_lines(text: str, path: Path, old_lines: int) -> list[object]:
    return [
        parse_json(line, path, number)
        for number, line in enumerate(text.split("\n"), 1)
        if number > old_lines and line.strip()
    ]


def _with_two_names(text: str, name: str) -> str:
    """A table whose only named column is `name`, with a header that can be found."""
    header = text.strip().partition("\n")[0]
    if column_name(header) == column_name(name):
        lines = text.split("\n")
        return "\n".join(f"row\t{line}" if line.strip() else "" for line in lines)
    # pandas gives its index no name.
    if header[:1] in ",;" and column_name(header[1:]) == column_name(name):
        return text.replace(header, f"row{header}", 1)
    return text


def _values_in_table(text: str, path: Path, name: str, old_lines: int) -> _LastValues:
    known = [column_name(name), _VALUE_COLUMN]
    table = parse_table(_with_two_names(text, name), path, known)
    values: _LastValues = {}
    columns = table.columns
    for line, cells in table.rows:
        names = [column_name(cell) for cell in cells]
        if sorted(names) == sorted(columns):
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
        values |= row
        # Some tables have a row for each number, and not a column.
        for column in _NAME_COLUMNS:
            if column in row and _VALUE_COLUMN in row:
                values[column_name(row[column])] = row[_VALUE_COLUMN]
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


def read_result_file(path: Path, name: str, earlier_text: str = "") -> ScriptResult:
    """The last value of a column or a dotted path. Raises FileError.

    If the file held `earlier_text` and has only grown since, just the new lines count.
    """
    text = read_text(path)
    has_grown = len(text) > len(earlier_text) and text.startswith(earlier_text)
    old_lines = earlier_text.count("\n") if has_grown else 0
    suffix = path.suffix.lower()
    if suffix == ".json":
        values = _values_in_json([parse_json(text, path)], name)
    elif suffix in _JSON_LINES:
        values = _values_in_json(_json_lines(text, path, old_lines), name)
    elif suffix in _TABLES:
        values = _values_in_table(text, path, name, old_lines)
    else:
        return read_printed(text.split("\n", old_lines)[-1], name)
    return _pick(values, name, path.name)
