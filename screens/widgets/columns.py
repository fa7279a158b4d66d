"""Fitting a table's columns to the terminal, and its cells to their columns."""

import re
from collections.abc import Mapping, Sequence

from rich.text import Text

from ..sizing import shrink_to_fit
from ..text import cell_text

_GAP = 2
# A column that is wider than this gets cut before any optional column is dropped.
_COMFORTABLE_WIDTH = 32
_EXPONENT = re.compile(r"(?<=\d)e[-+]\d{1,3}$")

# The width of each column that is on display, by its position in the table.
ColumnWidths = Mapping[int, int]


def natural_widths(lines: Sequence[Sequence[object]], positions: range) -> ColumnWidths:
    """The width that each column would need for none of its cells to be cut."""
    return {
        position: max(cell_text(cells[position]).cell_len for cells in lines)
        for position in positions
    }


def fit_comfortably(widths: ColumnWidths, room: int) -> bool:
    """Whether the columns fit in `room`, with only the very wide ones cut."""
    needed = sum(min(width, _COMFORTABLE_WIDTH) for width in widths.values())
    return needed + _GAP * (len(widths) - 1) <= room


def shrink_columns(widths: ColumnWidths, room: int, minimum: int) -> ColumnWidths:
    """Narrow the widest columns until all fit in `room`, with gaps between them."""
    gaps = _GAP * (len(widths) - 1)
    shrunk = shrink_to_fit(list(widths.values()), room - gaps, minimum)
    return dict(zip(widths, shrunk, strict=True))


def _cut_cell(value: object, width: int) -> Text:
    text = cell_text(value).copy()
    if text.cell_len <= width:
        return text
    # Without its exponent, a number that is cut would read as quite another.
    match = _EXPONENT.search(text.plain)
    exponent = match.group() if match else ""
    text.truncate(width - len(exponent), overflow="ellipsis")
    return text.append(exponent)


def table_line(mark: str, cells: Sequence[object], widths: ColumnWidths) -> Text:
    """A line of a table: the cursor's `mark`, then each cell cut or padded to fit."""
    line = Text(mark, no_wrap=True, end="")
    for position, width in widths.items():
        text = _cut_cell(cells[position], width)
        line.append_text(text)
        line.append(" " * (width - text.cell_len + _GAP))
    return line
