"""Fitting a table's columns to its panel, and its cells to their columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rich.console import Console
from rich.text import Text

from ..text import cell_text, cell_value

GAP = 2
# A column that is wider than this gets cut before any optional column is dropped.
_COMFORTABLE_WIDTH = 32
_EXPONENT = re.compile(r"(?<=\d)e[-+]\d{1,3}$")
_BEFORE_THE_POINT = re.compile(r"[-+−$]{0,2}[\d,]+")
# A path, or a dotted name. Its end says most, so it is cut at its start.
_PATH = re.compile(r" *\S*[^\d\s][/.][^\d\s]\S*")
# A column of numbers is cut only if it has a cell wider than this, such as a sentence.
_WIDEST_NUMBER = 26


@dataclass(frozen=True)
class FittedColumn:
    """A column that is on display."""

    # Among all the table's columns.
    position: int
    width: int
    # How many characters stand before the decimal points. 0 if it has no numbers.
    point: int = 0


def _digits_before_point(cell: object) -> int:
    value = cell_value(cell)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return 0
    match = _BEFORE_THE_POINT.match(cell_text(cell).plain)
    return match.end() if match else 0


def _indent(cell: object, point: int) -> int:
    """The spaces before a cell that bring its decimal point under the others'."""
    digits = _digits_before_point(cell) if point else 0
    return max(0, point - digits) if digits else 0


def natural_column(
    position: int, heading: str, cells: Sequence[object]
) -> FittedColumn:
    """A column that is wide enough for none of its cells to be cut."""
    point = max(map(_digits_before_point, cells), default=0)
    widths = [_indent(cell, point) + cell_text(cell).cell_len for cell in cells]
    return FittedColumn(position, max([cell_text(heading).cell_len, *widths]), point)


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _shrunk(
    columns: Sequence[FittedColumn], room: int, minimum: int
) -> list[FittedColumn]:
    """Narrow the widest columns until all fit, or are down to their minimum."""
    widths = [column.width for column in columns]
    floors = [_WIDEST_NUMBER if column.point else minimum for column in columns]
    for _ in range(_total(widths) - room):
        spare = [each for each, width in enumerate(widths) if width > floors[each]]
        if not spare:
            break
        widths[max(spare, key=widths.__getitem__)] -= 1
    return [
        replace(column, width=width)
        for column, width in zip(columns, widths, strict=True)
    ]


def fit_columns(
    columns: Sequence[FittedColumn], room: int, minimum: int, optional: Collection[int]
) -> list[FittedColumn]:
    """Drop the `optional` positions, in that order, and then cut what must be."""
    for position in optional:
        if _total([min(each.width, _COMFORTABLE_WIDTH) for each in columns]) > room:
            columns = [each for each in columns if each.position != position]
    return _shrunk(columns, room, minimum)


def overflows(columns: Sequence[FittedColumn], room: int) -> bool:
    return _total([column.width for column in columns]) > room


def column_at(columns: Sequence[FittedColumn], x: int) -> int | None:
    """The position of the column that is `x` characters into a line."""
    for column in columns:
        x -= column.width + GAP
        if x < 0:
            return column.position
    return None


def _cut_cell(text: Text, width: int) -> Text:
    if text.cell_len <= width:
        return text
    if _PATH.fullmatch(text.plain) and text.plain.isascii() and width > 1:
        return Text.assemble("…", text[1 - width :])
    # Without its exponent, a number that is cut would read as quite another.
    match = _EXPONENT.search(text.plain)
    exponent = match.group() if match else ""
    text.truncate(width - len(exponent), overflow="ellipsis")
    return text.append(exponent)


def table_line(cells: Sequence[object], columns: Sequence[FittedColumn]) -> Text:
    """A line of a table, with each cell aligned, and cut or padded to fit."""
    line = Text(no_wrap=True, end="")
    for column in columns:
        cell = cells[column.position]
        indent = " " * _indent(cell, column.point)
        text = _cut_cell(Text.assemble(indent, cell_text(cell)), column.width)
        line.append_text(text)
        line.append(" " * (column.width - text.cell_len + GAP))
    line.rstrip()
    return line


def wrapped_cells(
    console: Console,
    cells: Sequence[object],
    columns: Sequence[FittedColumn],
    most: int,
) -> list[list[object]]:
    """A row as up to `most` rows, over which the words that would be cut go on."""
    rows = [list(cells)]
    for column in columns:
        text = cell_text(cells[column.position])
        if (
            text.cell_len <= column.width
            or column.point
            or " " not in text.plain.strip()
        ):
            continue
        lines = list(text.wrap(console, column.width, overflow="ellipsis"))
        for line in lines:
            line.rstrip()
        # The last line takes all the rest, and so is cut like any cell.
        lines[most - 1 :] = [Text(" ").join(lines[most - 1 :])]
        for number, line in enumerate(filter(None, lines)):
            if number == len(rows):
                rows.append([""] * len(cells))
            rows[number][column.position] = line
    return rows
