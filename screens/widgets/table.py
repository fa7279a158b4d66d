"""The list that every screen uses.

It stands in for Textual's DataTable, which is slow on long tables and loses its cursor
when the rows are replaced. This one draws only the visible lines, and keeps the
selection by the row's key.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.geometry import Size, clamp
from textual.message import Message
from textual.strip import Strip

from ..arrangement import HeightWish
from ..text import joined, muted
from . import columns as fitting
from . import table_layout
from .columns import FittedColumn
from .panel import FRAME_COLUMNS, FRAME_LINES, Panel
from .rows import Row, SortOrder, filtered, in_order
from .table_layout import ColumnRules, WrappedLine

# Widths come from this many rows around the cursor, so a long table costs no more.
_MEASURED_ROWS = 300
_CURSOR_MARK_AND_MARGIN = 2
_FEWEST_ROWS = 3


class Table(Panel):
    """Rows under a fixed header, one of which is selected.

    With no rows it shows the text `empty`. In a narrow panel it drops the columns
    named in `optional`, in that order, and cuts the others to `min_column_width`.
    """

    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--cursor"}
    DEFAULT_CSS = """
    Table { overflow-x: hidden; overflow-y: auto; }
    Table > .table--cursor { background: $foreground 7%; }
    Table:focus > .table--cursor { background: $primary 22%; text-style: bold; }
    """

    @dataclass
    class Event(Message):
        """Something that the operator did in `table`."""

        table: "Table"

        @property
        def control(self) -> "Table":
            return self.table

    class Moved(Event):
        """The operator moved to another row."""

    class Rearranged(Event):
        """The operator changed the filter or the order."""

    class Chosen(Event):
        """The operator pressed Enter on a row, or clicked it twice."""

    @dataclass
    class Overrun(Event):
        """The operator tried to go beyond the rows that the table holds."""

        # 1 beyond the last row, and -1 beyond the first.
        direction: int
        # Whether they asked for the very end, and not for the next row or page.
        to_the_end: bool

    def __init__(
        self,
        title: str,
        columns: Sequence[str],
        *,
        id: str,
        empty: str = "",
        optional: Sequence[str] = (),
        min_column_width: int = 8,
        has_header: bool = True,
        grows: bool = False,
    ) -> None:
        super().__init__(title, id=id, grows=grows)
        self.columns = list(columns)
        # Those that pass the filter, in the order in which they are shown.
        self.rows: Sequence[Row] = []
        self.cursor = 0
        self.order: SortOrder | None = None
        self.empty = empty
        self.optional = optional
        # Set by a screen that holds only a page of its rows, and so must filter and
        # sort them itself.
        self.is_paged = False
        # Gives the rows that the table does not hold. An export calls it in a thread,
        # so it must hold no widget.
        self.load_all_rows: Callable[[], Sequence[Row]] | None = None
        self._given_rows: Sequence[Row] = []
        self._min_column_width = min_column_width
        self._header_lines = int(has_header)
        # How many columns after the first are scrolled out to the left.
        self._shift = 0
        self._requested_key: str | None = None
        self._fitted: list[FittedColumn] = []
        # Empty unless the rows are wrapped.
        self._wrapped: list[WrappedLine] = []
        # The table's size and the cursor when `_fitted` was measured. Setting the
        # first to None has it measured again.
        self._measured_at_size: Size | None = None
        self._measured_at_cursor = 0

    def height_wish(self, width: int) -> HeightWish:
        if not self._given_rows:
            lines = FRAME_LINES + len(self._empty_lines(width - FRAME_COLUMNS))
            return HeightWish(lines, lines, self.grows)
        around = FRAME_LINES + self._header_lines
        most = around + len(self._given_rows)
        extra = 0
        if len(self.rows) <= table_layout.MOST_WRAPPED_ROWS:
            fitted = self._fit(width - FRAME_COLUMNS)
            lines = table_layout.wrap(self.app.console, self.rows, fitted)
            extra = len(lines) - len(self.rows)
        return HeightWish(around + _FEWEST_ROWS, most, self.grows, extra)

    # The rows and the selection.

    @property
    def current(self) -> Row | None:
        """The selected row, or None in an empty table."""
        return self.rows[self.cursor] if self.rows else None

    @property
    def key(self) -> str:
        """The selected row's key, or the one that `select` waits for. May be empty."""
        if self._requested_key is not None:
            return self._requested_key
        return self.current.key if self.current else ""

    def select(self, key: str) -> None:
        """Select the row that has this key, when the rows are next set."""
        self._requested_key = key

    @property
    def awaits_a_row(self) -> bool:
        """Whether `select` has been called since the rows were last set."""
        return self._requested_key is not None

    def select_first(self) -> None:
        """Select the first row, whichever that is when the rows are next set."""
        self.cursor = 0
        self._requested_key = ""

    def reset(self) -> None:
        """Forget the filter, the order and the cursor, before quite other rows."""
        Panel.set_filter(self, "")
        self.order = None
        self._shift = 0
        self.select_first()

    def set_rows(
        self, rows: Sequence[Row], columns: Sequence[str] | None = None
    ) -> None:
        """Replace the rows, and the columns if they are given.

        The selected row stays selected. In a table that is scrolled, it also stays on
        the same line of the screen.
        """
        new_columns = self.columns if columns is None else list(columns)
        is_unchanged = rows == self._given_rows and new_columns == self.columns
        # An empty table is always redrawn, because its `empty` text may be new.
        if rows and is_unchanged and self._requested_key is None:
            return
        if new_columns != self.columns:
            self.columns = new_columns
            self._shift = 0
            self.order = None
        self._given_rows = rows
        self._list_rows()

    def _list_rows(self) -> None:
        was_requested = self._requested_key is not None
        selected_key = self.key
        old_cursor = self.cursor
        self.rows = self._given_rows
        if not self.is_paged:
            self.rows = in_order(filtered(self.rows, self.filter_text), self.order)
        self._requested_key = None
        self.cursor = self._index_of(selected_key, otherwise=old_cursor)
        self.virtual_size = Size(0, len(self.rows) + self._header_lines)
        self._measured_at_size = None

        if self.scroll_y and not was_requested:
            self._scroll_to_row(self.scroll_y + self.cursor - old_cursor)
        if was_requested or self.cursor != old_cursor:
            self._scroll_to_cursor()
        self._show_remark()
        self.refresh()

    def _index_of(self, key: str, otherwise: int) -> int:
        for index, row in enumerate(self.rows):
            if row.key == key:
                return index
        return self._nearest_index(otherwise)

    def _nearest_index(self, index: int) -> int:
        return max(0, min(index, len(self.rows) - 1))

    # Filtering and sorting.

    def set_filter(self, text: str) -> None:
        super().set_filter(text)
        self._list_rows()
        self.post_message(self.Rearranged(self))

    def sort(self, order: SortOrder | None) -> None:
        """Sort the rows, and go to the first."""
        self.order = order
        self._list_rows()
        self._move_cursor_to(0)
        self.post_message(self.Rearranged(self))

    def sort_by_next_column(self) -> None:
        """After the last column, the rows are back in their own order."""
        after = self.order.position if self.order else -1
        later = [each.position for each in self._fitted if each.position > after]
        self.sort(SortOrder(later[0]) if later else None)

    def invert(self) -> None:
        position, descending = self.order or SortOrder(0)
        self.sort(SortOrder(position, not descending))

    # Drawing.

    def _headings(self) -> list[str]:
        headings = list(self.columns)
        if self.order and headings:
            headings[self.order.position] += " ▼" if self.order.descending else " ▲"
        return headings

    @property
    def _room(self) -> int:
        return self.scrollable_content_region.width - _CURSOR_MARK_AND_MARGIN

    def _fit(self, room: int) -> list[FittedColumn]:
        names = [name for name in self.optional if name in self.columns]
        rules = ColumnRules(
            headings=self._headings()
            if self._header_lines
            else [""] * len(self.columns),
            optional=[self.columns.index(name) for name in names],
            min_width=self._min_column_width,
            shift=self._shift,
        )
        start = max(0, self.cursor - _MEASURED_ROWS // 2)
        return table_layout.fit(rules, self.rows[start : start + _MEASURED_ROWS], room)

    def _measure(self) -> None:
        """Fit the columns, and wrap the rows as far as all still fit. Only if due."""
        size = self.scrollable_content_region.size
        if size == self._measured_at_size:
            return
        self._measured_at_size = size
        self._measured_at_cursor = self.cursor
        self._fitted = self._fit(self._room)
        self._wrapped = table_layout.wrap(
            self.app.console, self.rows, self._fitted, self._rows_per_page
        )

    def _show_remark(self) -> None:
        """Say in the frame what is out of sight."""
        if not self.size:
            return
        self._measure()
        parts: list[str] = []
        if self.rows and (self._shift or fitting.overflows(self._fitted, self._room)):
            parts.append("← → more columns")
        if self.order and not self._header_lines:
            parts.append(f"by {self._headings()[self.order.position]}")
        if len(self.rows) != len(self._given_rows):
            parts.append(f"{len(self.rows):,} of {len(self._given_rows):,} match")
        elif len(self.rows) > self._rows_per_page and not self.is_paged:
            parts.append(f"{self.cursor + 1:,} of {len(self.rows):,}")
        self.set_remark(joined(*map(muted, parts), separator=" · "))

    def _row_index_at(self, y: int) -> int:
        """Which row is on line `y` of the widget."""
        line = y - self._header_lines
        if not self._wrapped:
            return int(self.scroll_y) + line
        return (
            self._wrapped[line].row_index
            if line < len(self._wrapped)
            else len(self.rows)
        )

    def _empty_lines(self, width: int) -> list[Text]:
        text = "Nothing matches the filter." if self.filter_text else self.empty
        return list(muted(text).wrap(self.app.console, max(1, width)))

    def render_line(self, y: int) -> Strip:
        self._measure()
        index = self._row_index_at(y)
        if self.rows and y >= self._header_lines and index >= len(self.rows):
            return self.blank_strip()
        style = self.rich_style
        mark = " "
        line = Text()
        if not self.rows:
            lines = self._empty_lines(self._room)
            line = lines[y] if y < len(lines) else line
        elif y < self._header_lines:
            line = fitting.table_line(list(map(muted, self._headings())), self._fitted)
        else:
            cells = self.rows[index].cells
            if self._wrapped:
                cells = self._wrapped[y - self._header_lines].cells
            line = fitting.table_line(cells, self._fitted)
            if index == self.cursor:
                mark = "▌" if self.has_focus else "▏"
                style = self.get_component_rich_style("table--cursor")
        line.truncate(max(1, self._room + 1), overflow="ellipsis")
        strip = self.strip_of(Text.assemble(mark, line), style)
        return strip.adjust_cell_length(self.size.width, style)

    # Moving.

    @property
    def _rows_per_page(self) -> int:
        return max(1, self.scrollable_content_region.height - self._header_lines)

    def _scroll_to_row(self, top_row: float) -> None:
        self.scroll_to(y=top_row, animate=False, immediate=True, force=True)

    def _scroll_to_cursor(self) -> None:
        """Scroll no further than it takes to bring the cursor into sight."""
        if self.size:
            highest_top = self.cursor - self._rows_per_page + 1
            self._scroll_to_row(clamp(int(self.scroll_y), highest_top, self.cursor))

    def on_resize(self) -> None:
        self._scroll_to_cursor()
        self._show_remark()

    def _move_cursor_to(self, index: int) -> None:
        index = self._nearest_index(index)
        if index == self.cursor:
            return
        self.cursor = index
        self._requested_key = None
        if abs(index - self._measured_at_cursor) > _MEASURED_ROWS // 3:
            self._measured_at_size = None
        self._scroll_to_cursor()
        self._show_remark()
        self.refresh()
        self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        target = self.cursor + rows
        is_at_the_end = self._nearest_index(target) == self.cursor
        if self.rows and is_at_the_end:
            direction = 1 if rows > 0 else -1
            self.post_message(self.Overrun(self, direction, to_the_end=False))
        self._move_cursor_to(target)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self._rows_per_page)

    def action_end(self, direction: int) -> None:
        self._move_cursor_to(self.cursor + direction * len(self.rows))
        self.post_message(self.Overrun(self, direction, to_the_end=True))

    def action_shift(self, columns: int) -> None:
        self._shift = max(0, min(self._shift + columns, len(self.columns) - 2))
        self._measured_at_size = None
        self._show_remark()
        self.refresh()

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        if offset.y < self._header_lines:
            position = fitting.column_at(self._fitted, offset.x - 1)
            if position is not None:
                self.sort(SortOrder(position, self.order == SortOrder(position)))
        elif self._row_index_at(offset.y) < len(self.rows):
            self._move_cursor_to(self._row_index_at(offset.y))
            is_double_click = event.chain == 2
            if is_double_click:
                self.action_choose()
