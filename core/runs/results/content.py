"""All that a script reports, as the data of one JSON document.

A JSON object stays as it is. Output and tables are summed up, as `rows` describes.
"""

from collections.abc import Sequence
from pathlib import Path

from ...base.files.read import parse_json, read_text
from ...base.values import (
    Object,
    as_list,
    as_object,
)
from . import files
from .models import cell_value
from .printed import printed_numbers, read_printed
from .printed_rows import rows_of
from .rows import summary_of, varying_columns

DATA_SUFFIXES = (".json", *files.JSON_LINES_SUFFIXES, *files.TABLE_SUFFIXES)


def _merge_into(content: Object, summary: Object) -> None:
    """Add one number's summary to those of the others. Rows are joined side by side."""
    for key, value in summary.items():
        rows = as_list(content.get(key))
        if as_object(value) and as_object(content.get(key)):
            _merge_into(content[key], value)
        elif rows and len(rows) == len(as_list(value)):
            content[key] = [one | other for one, other in zip(rows, value, strict=True)]
        else:
            content[key] = value


def printed_content(output: str, names: Sequence[str]) -> Object:
    """The numbers in a script's output, with those in `names` however it spelt them."""
    content: Object = dict(printed_numbers(output))
    for name in names:
        result = read_printed(output, name)
        if not result.is_absent:
            content[name] = result.value
    # `ours.acc` is printed as `acc`, on a line that says whose it is.
    for name in dict.fromkeys(name.rpartition(".")[2] for name in names):
        rows = [row for row in rows_of(output, name) if len(row) > 1]
        if set(varying_columns(rows) if rows else ()) - {name}:
            content.pop(name, None)
            _merge_into(content, summary_of(rows))
    return content


def read_content(path: Path, names: Sequence[str], earlier_text: str = "") -> object:
    """What a JSON, JSON Lines, CSV or text file reports. Raises FileError.

    `names` are the numbers to expect. If the file held `earlier_text` and has only
    grown since, just the new lines count.
    """
    text = read_text(path)
    old_lines = files.lines_from_before(text, earlier_text)
    suffix = path.suffix.lower()
    if suffix in files.JSON_LINES_SUFFIXES:
        return summary_of(list(map(as_object, files.json_lines(text, path, old_lines))))
    if suffix in files.TABLE_SUFFIXES:
        rows = files.table_rows(text, path, names, old_lines)
        return summary_of(
            [{name: cell_value(cell) for name, cell in row.items()} for row in rows]
        )
    # A JSON result may have any name.
    if suffix == ".json" or _starts_as_json(text):
        return parse_json(text, path)
    return printed_content(text.split("\n", old_lines)[-1], names)


def _starts_as_json(text: str) -> bool:
    return "".join(text[:100].split()).startswith(('{"', '[{"'))
