"""The table that every screen uses.

It stands in for Textual's DataTable, which is slow on long tables and loses its cursor
when the rows are replaced. This one draws only the visible lines, and keeps the
selection by the row's key.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.geometry import Size, clamp
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..text import plain
from .columns import (
    ColumnWidths,
    fit_comfortably,
    natural_widths,
    shrink_columns,
    table_line,
)

# Widths come from this many rows around the cursor, so a long table costs no more.
_MEASURED_ROWS = 300
_CURSOR_MARK_AND_SCROLL_BAR = 2


@dataclass(frozen=True)
class Row:
    """One row of a table."""

    # Identifies the row from one reload to the next.
    key: str
    cells: Sequence[object]
    # The file behind the row and the line in it, for the editor.
    path: str = ""
    line: int | None = None

    def values(self) -> list[object]:
        """The cells without their styles."""
        return [cell.plain if isinstance(cell, Text) else cell for cell in self.cells]


class Table(ScrollView, can_focus=True):
    """Rows under a fixed header, one of which is selected.

    With no rows it shows the text `empty`. In a narrow terminal it drops the columns
    named in `optional`, in that order, and cuts the others to `min_column_width`.
    """

    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]
    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--header", "table--cursor"}
    DEFAULT_CSS = """
    Table { height: 1fr; overflow-x: hidden; overflow-y: auto; }
    Table > .table--header { text-style: bold; color: $text-muted; }
    Table > .table--cursor { background: $foreground 8%; }
    Table:focus > .table--cursor { background: $primary 35%; text-style: bold; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "move(1)", "Down", show=False),
        Binding("k,up", "move(-1)", "Up", show=False),
        Binding("pagedown,ctrl+d", "page(1)", "Page down", show=False),
        Binding("pageup,ctrl+u", "page(-1)", "Page up", show=False),
        Binding("g,home", "end(-1)", "First row", show=False),
        Binding("G,end", "end(1)", "Last row", show=False),
        Binding("l,right", "shift(1)", "Columns right", show=False),
        Binding("h,left", "shift(-1)", "Columns left", show=False),
        Binding("enter", "choose", "Open the row", show=False),
    ]

    @dataclass
    class Event(Message):
        """Something that the operator did in `table`."""

        table: "Table"

        @property
        def control(self) -> "Table":
            return self.table

    class Moved(Event):
        """The operator moved to another row."""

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
    ) -> None:
        super().__init__(id=id, classes="panel")
        self.columns = list(columns)
        self.rows: Sequence[Row] = []
        self.cursor = 0
        self.empty = empty
        self.optional = optional
        # Set by a screen that shows only some of its rows. An export calls it in a
        # thread, so it must hold no widget.
        self.load_all_rows: Callable[[], Sequence[Row]] | None = None
        self._min_column_width = min_column_width
        self._first_column = 0
        self._requested_key: str | None = None
        self._widths: ColumnWidths = {}
        # The table's width and the cursor when `_widths` were measured. Setting the
        # first to None has them measured again.
        self._measured_at_width: int | None = None
        self._measured_at_cursor = 0
        self.set_title(title)

    def set_title(self, title: str | Text) -> None:
        self.border_title = plain(title) if isinstance(title, str) else title

    # The rows and the selection.

    @property
    def current(self) -> Row | None:
        """The selected row, or None in an empty table."""
        return self.rows[self.cursor] if self.rows else None

    @property
    def key(self) -> str:
        """The selected row's key, or the one that `select` waits for. May be empty."""
        if self._requested_key:
            return self._requested_key
        return self.current.key if self.current else ""

    def select(self, key: str) -> None:
        """Select the row that has this key, when the rows are next set."""
        self._requested_key = key

    def set_rows(
        self, rows: Sequence[Row], columns: Sequence[str] | None = None
    ) -> None:
        """Replace the rows, and the columns if they are given.

        The selected row stays selected. In a table that is scrolled, it also stays on
        the same line of the screen.
        """
        new_columns = self.columns if columns is None else list(columns)
        was_requested = self._requested_key is not None
        is_unchanged = rows == self.rows and new_columns == self.columns
        # An empty table is always redrawn, because its `empty` text may be new.
        if rows and is_unchanged and not was_requested:
            return
        if new_columns != self.columns:
            self.columns = new_columns
            self._first_column = 0

        selected_key = self.key
        old_cursor = self.cursor
        self.rows = rows
        self._requested_key = None
        self.cursor = self._index_of(selected_key, otherwise=old_cursor)
        self.virtual_size = Size(0, len(rows) + 1)
        self._measured_at_width = None

        if self.scroll_y and not was_requested:
            self._scroll_to_row(self.scroll_y + self.cursor - old_cursor)
        elif was_requested or self.cursor != old_cursor:
            self._scroll_to_cursor()
        self.refresh()

    def _index_of(self, key: str, otherwise: int) -> int:
        for index, row in enumerate(self.rows):
            if row.key == key:
                return index
        return self._nearest_index(otherwise)

    def _nearest_index(self, index: int) -> int:
        return max(0, min(index, len(self.rows) - 1))

    # Drawing.

    def _measure_columns(self) -> None:
        start = max(0, self.cursor - _MEASURED_ROWS // 2)
        sample = [row.cells for row in self.rows[start : start + _MEASURED_ROWS]]
        positions = range(self._first_column, len(self.columns))
        widths = dict(natural_widths([self.columns, *sample], positions))
        room = self.size.width - _CURSOR_MARK_AND_SCROLL_BAR
        # Scrolling sideways is the way to the dropped columns, so then none is dropped.
        if self._first_column == 0:
            for name in self.optional:
                if not fit_comfortably(widths, room):
                    widths.pop(self.columns.index(name), None)
        self._widths = shrink_columns(widths, room, self._min_column_width)
        self._measured_at_width = self.size.width
        self._measured_at_cursor = self.cursor

    def _row_index_at(self, y: int) -> int:
        """Which row is on line `y` of the widget. Line 0 is the header."""
        return int(self.scroll_y) + y - 1

    def _empty_text_line(self, y: int) -> Text:
        lines = plain(self.empty, "dim").wrap(self.app.console, max(1, self.size.width))
        return lines[y] if y < len(lines) else Text()

    def render_line(self, y: int) -> Strip:
        if self._measured_at_width != self.size.width:
            self._measure_columns()
        index = self._row_index_at(y)
        style = self.rich_style
        if not self.rows:
            line = self._empty_text_line(y)
        elif y == 0:
            line = table_line(" ", self.columns, self._widths)
            style = self.get_component_rich_style("table--header")
        elif index == self.cursor:
            mark = "▌" if self.has_focus else "▏"
            line = table_line(mark, self.rows[index].cells, self._widths)
            style = self.get_component_rich_style("table--cursor")
        elif index < len(self.rows):
            line = table_line(" ", self.rows[index].cells, self._widths)
        else:
            line = Text()
        strip = Strip(line.render(self.app.console, end=""))
        return strip.apply_style(style).adjust_cell_length(self.size.width, style)

    # Moving.

    @property
    def _rows_per_page(self) -> int:
        return max(1, self.scrollable_content_region.height - 1)

    def _scroll_to_row(self, top_row: float) -> None:
        self.scroll_to(y=top_row, animate=False, immediate=True)

    def _scroll_to_cursor(self) -> None:
        """Scroll no further than it takes to bring the cursor into sight."""
        highest_top_row = self.cursor - self._rows_per_page + 1
        self._scroll_to_row(clamp(int(self.scroll_y), highest_top_row, self.cursor))

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def _move_cursor_to(self, index: int) -> None:
        index = self._nearest_index(index)
        if index == self.cursor:
            return
        self.cursor = index
        self._requested_key = None
        self._scroll_to_cursor()
        if abs(index - self._measured_at_cursor) > _MEASURED_ROWS // 3:
            self._measured_at_width = None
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
        last_column = len(self.columns) - 1
        self._first_column = max(0, min(self._first_column + columns, last_column))
        self._measured_at_width = None
        self.refresh()

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y == 0:
            return
        self._move_cursor_to(self._row_index_at(offset.y))
        is_double_click = event.chain == 2
        if is_double_click:
            self.action_choose()
