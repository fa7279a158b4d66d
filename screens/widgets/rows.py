"""The rows of a table, and filtering and sorting them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..links import Link
from ..text import cell_text, cell_value


@dataclass(frozen=True)
class Row:
    """One row of a table."""

    # Identifies the row from one reload to the next.
    key: str
    cells: Sequence[object]
    # The file behind the row and the line in it, for the viewer and the editor.
    path: str = ""
    line: int | None = None
    # What Enter opens, if not that file.
    link: Link | None = None
    # Whether it belongs to the row above, and stays under it when they are sorted.
    is_child: bool = False

    def values(self) -> list[object]:
        """The cells in full, without their styles."""
        return [cell_value(cell) for cell in self.cells]


class SortOrder(NamedTuple):
    """The column that a table is sorted by."""

    position: int
    descending: bool = False


def matches_filter(filter_text: str, *values: object) -> bool:
    """Whether each word of a filter occurs in one of `values`, whatever its case."""
    searched = " ".join(str(value) for value in values if value is not None).lower()
    return all(word in searched for word in filter_text.lower().split())


def filtered(rows: Sequence[Row], filter_text: str) -> Sequence[Row]:
    if not filter_text.strip():
        return rows
    return [
        row
        for row in rows
        if matches_filter(filter_text, *map(cell_text, row.cells), *row.values())
    ]


def _is_missing(value: object) -> bool:
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))


def _sort_key(value: object) -> tuple[float, str]:
    """Numbers by their size, and after them text."""
    if isinstance(value, int | float) and not _is_missing(value):
        return value, ""
    return math.inf, str(value).lower()


def in_order(rows: Sequence[Row], order: SortOrder | None) -> Sequence[Row]:
    """Sort rows. Those with nothing in the column come last, either way round."""
    if order is None:
        return rows
    families: list[list[Row]] = []
    for row in rows:
        if row.is_child and families:
            families[-1].append(row)
        else:
            families.append([row])

    def value_of(family: list[Row]) -> object:
        return cell_value(family[0].cells[order.position])

    families.sort(key=lambda each: _sort_key(value_of(each)), reverse=order.descending)
    families.sort(key=lambda each: _is_missing(value_of(each)))
    return [row for family in families for row in family]
