"""JSON Lines of any schema, such as experiments.jsonl. The keys are the columns."""

from collections.abc import Iterator
from pathlib import Path

from ....base.errors import FileError
from ....base.files.lines import NumberedRow, OnError
from ....base.files.read import parse_object
from ....base.values import Object, as_object, as_text
from ..models import LogRow, LogSegment


def recognises(path: Path, start: str) -> bool:
    return start.lstrip().startswith("{") or path.suffix.lower() == ".jsonl"


def objects_in(text: str, path: Path, on_error: OnError) -> Iterator[NumberedRow]:
    """Yield the object on each line. A last line that is being written is held back."""
    lines = text.split("\n")
    for line, written in enumerate(lines, start=1):
        if not written.strip():
            continue
        try:
            yield line, parse_object(written, path, line)
        except FileError as error:
            if line < len(lines):
                on_error(error)


def cells_of(fields: Object, prefix: str = "") -> dict[str, str]:
    """An object's values as text, by dotted path. A list is no column."""
    cells: dict[str, str] = {}
    for key, value in fields.items():
        name = prefix + key.strip()
        if isinstance(value, dict):
            cells |= cells_of(as_object(fields[key]), f"{name}.")
        elif not isinstance(value, list):
            cells[name] = as_text(value).strip()
    return cells


def add_row(segment: LogSegment, line: int, cells: dict[str, str]) -> None:
    segment.add_columns(list(cells))
    segment.rows.append(LogRow(line, cells))


def parse(text: str, path: Path, on_error: OnError) -> list[LogSegment]:
    segment = LogSegment(has_other_events=True)
    for line, fields in objects_in(text, path, on_error):
        add_row(segment, line, cells_of(fields))
    return [segment]
