"""Any table as CSV or JSON."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base.errors import BadInput
from ..base.files.write import to_json, write_once
from ..base.masking import redact_field
from ..base.text import csv_cell, without_controls
from ..base.values import Object, jsonable
from ..workspace.actor import Actor

Rows = Iterable[Sequence[object]]


def _cell(column: str, value: object) -> object:
    plain = jsonable(value)
    if isinstance(plain, str):
        plain = without_controls(plain)
    return csv_cell(redact_field(column, plain))


def as_csv(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (columns, *rows):
        writer.writerow(map(_cell, columns, row))
    return text.getvalue()


def as_records(columns: Sequence[str], rows: Rows) -> list[Object]:
    """An object for each row. A repeated column gets its position added to its name."""
    keys = [
        f"{name}_{position}" if name in columns[:position] else name
        for position, name in enumerate(columns)
    ]
    return [dict(zip(keys, row, strict=True)) for row in rows]


def export(actor: Actor, path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write a table to a new file, in the format that its suffix names."""
    actor.require_writable()
    suffix = path.suffix.lower()
    if suffix == ".csv":
        content = as_csv(columns, rows)
    elif suffix == ".json":
        content = to_json(as_records(columns, rows))
    else:
        raise BadInput(f"{path.name} must end in .csv or .json")
    if not write_once(path, content):
        raise BadInput(f"{path} exists already; choose another name")
