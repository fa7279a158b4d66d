"""Any table as CSV or JSON."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base.errors import BadInput
from ..base.files.write import to_json, write_once
from ..base.text import csv_cell
from ..base.values import jsonable

Rows = Iterable[Sequence[object]]


def as_csv(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(
        [csv_cell(jsonable(cell)) for cell in row] for row in (columns, *rows)
    )
    return text.getvalue()


def as_records(columns: Sequence[str], rows: Rows) -> list[dict[str, object]]:
    names = [
        name if name not in columns[:index] else f"{name}_{index}"
        for index, name in enumerate(columns)
    ]
    return [dict(zip(names, row, strict=True)) for row in rows]


def export(path: Path, columns: Sequence[str], rows: Rows) -> None:
    if path.suffix.lower() not in (".csv", ".json"):
        raise BadInput(f"{path.name} must end in .csv or .json")
    content = (
        as_csv(columns, rows)
        if path.suffix.lower() == ".csv"
        else to_json(as_records(columns, rows))
    )
    if not write_once(path, content):
        raise BadInput(f"{path} exists already; choose another name")
