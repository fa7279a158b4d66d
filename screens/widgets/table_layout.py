"""Which of a table's columns are shown, and over how many lines each row goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.console import Console

from ..text import cell_value
from . import columns as fitting
from .columns import FittedColumn
from .rows import Row

# A table this short wraps its words, where it has lines to spare.
MOST_WRAPPED_ROWS = 50
_MOST_LINES_PER_ROW = 4


@dataclass(frozen=True)
class ColumnRules:
    """How a table wants its columns fitted."""

    # Empty texts, for a table without a header.
    headings: Sequence[str]
    # The positions of those that may be dropped, in that order.
    optional: Sequence[int]
    min_width: int
    # How many columns after the first are scrolled out to the left.
    shift: int


class WrappedLine(NamedTuple):
    """One line of a table whose rows are wrapped."""

    row_index: int
    cells: Sequence[object]


def fit(rules: ColumnRules, sample: Sequence[Row], room: int) -> list[FittedColumn]:
    natural: list[FittedColumn] = []
    for position, heading in enumerate(rules.headings):
        cells = [row.cells[position] for row in sample]
        is_blank = all(cell_value(cell) in (None, "") for cell in cells)
        if 0 < position <= rules.shift or (is_blank and position in rules.optional):
            continue
        natural.append(fitting.natural_column(position, heading, cells))
    natural = [column for column in natural if column.width]
    # Scrolling sideways is the way to the dropped columns, so then none is dropped.
    optional = () if rules.shift else rules.optional
    return fitting.fit_columns(natural, room, rules.min_width, optional)


def wrap(
    console: Console,
    rows: Sequence[Row],
    fitted: Sequence[FittedColumn],
    most_lines: int | None = None,
) -> list[WrappedLine]:
    """The rows, wrapped as far as they all fit `most_lines`. Empty if they do not."""
    is_full = most_lines is not None and len(rows) >= most_lines
    if is_full or len(rows) > MOST_WRAPPED_ROWS:
        return []
    for lines_per_row in range(_MOST_LINES_PER_ROW, 1, -1):
        lines = [
            WrappedLine(index, cells)
            for index, row in enumerate(rows)
            for cells in fitting.wrapped_cells(
                console, row.cells, fitted, lines_per_row
            )
        ]
        if most_lines is None or len(lines) <= most_lines:
            return lines
    return []
