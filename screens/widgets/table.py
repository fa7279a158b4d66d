"""The one table: the same keys everywhere, selection kept by key, and only visible lines drawn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..text import cell, plain

_EXPONENT = re.compile(r"(?<=\d)e[-+]\d{1,3}$")
_GAP = 2
_MEASURED_ROWS = 300
_NARROWEST = 8


@dataclass(frozen=True)
class Row:
    """`path` and `line` name the file behind the row, for the editor."""

    key: str
    cells: Sequence[object]
    path: str = ""
    line: int | None = None

    def values(self) -> list[object]:
        return [
            value.plain if isinstance(value, Text) else value for value in self.cells
        ]


def fit(wanted: Sequence[int], room: int, least: int) -> list[int]:
    """Shrink the largest sizes first, until they all fit or each is down to `least`."""
    limit = max(wanted, default=0)
    while limit > least and sum(min(size, limit) for size in wanted) > room:
        limit -= 1
    sizes = [min(size, limit) for size in wanted]
    for index, size in enumerate(wanted):
        if size > sizes[index] and sum(sizes) < room:
            sizes[index] += 1
    return sizes


class Table(ScrollView, can_focus=True):
    """Columns named in `optional` are dropped, in that order, when the terminal is too narrow for them."""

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
        table: "Table"

        @property
        def control(self) -> "Table":
            return self.table

    class Moved(Event):
        """The operator moved to another row."""

    class Chosen(Event):
        """Enter on a row."""

    @dataclass
    class Overrun(Event):
        """The operator pushed past the first (-1) or last (1) row; `jump` when asking for the very end."""

        direction: int
        jump: bool

    def __init__(
        self,
        title: str,
        columns: Sequence[str],
        *,
        id: str,
        empty: str = "",
        optional: Sequence[str] = (),
        least: int = _NARROWEST,
    ) -> None:
        super().__init__(id=id, classes="panel")
        self.columns = list(columns)
        self.rows: Sequence[Row] = []
        self.cursor = 0
        self.empty = empty
        self.all_rows: Callable[[], Sequence[Row]] = lambda: self.rows
        self.optional = optional
        self._least = least
        self._first_column = 0
        self._widths: dict[int, int] = {}
        self._measured_at: int | None = None
        self._measured_around = 0
        self._wanted_key: str | None = None
        self.retitle(title)

    def retitle(self, title: str | Text) -> None:
        self.border_title = plain(title) if isinstance(title, str) else title

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def key(self) -> str:
        """The selected row's key, or the one that will be selected once it has loaded."""
        return self._wanted_key or (self.current.key if self.current else "")

    @property
    def _body_height(self) -> int:
        return max(1, self.scrollable_content_region.height - 1)

    def select(self, key: str) -> None:
        self._wanted_key = key

    def set_rows(
        self, rows: Sequence[Row], columns: Sequence[str] | None = None
    ) -> None:
        """The selected row stays selected, and on the same line of the screen unless at the very top."""
        key, asked, before = self.key, self._wanted_key is not None, self.cursor
        if (
            rows
            and rows == self.rows
            and not asked
            and (columns is None or list(columns) == self.columns)
        ):
            return
        if columns is not None and list(columns) != self.columns:
            self.columns, self._first_column = list(columns), 0
        self.rows, self._wanted_key = rows, None
        nearest = max(0, min(before, len(rows) - 1))
        self.cursor = next(
            (index for index, row in enumerate(rows) if row.key == key), nearest
        )
        self.virtual_size, self._measured_at = Size(0, len(rows) + 1), None
        if self.scroll_y and not asked:
            self.scroll_to(
                y=self.scroll_y + self.cursor - before, animate=False, immediate=True
            )
        elif asked or self.cursor != before:
            self._reveal()
        self.refresh()

    def _measure(self) -> None:
        start, self._measured_around = (
            max(0, self.cursor - _MEASURED_ROWS // 2),
            self.cursor,
        )
        sample = [
            self.columns,
            *(row.cells for row in self.rows[start : start + _MEASURED_ROWS]),
        ]
        shown = range(self._first_column, len(self.columns))
        wanted = {i: max(cell(cells[i]).cell_len for cells in sample) for i in shown}
        room = self.size.width - 2  # the cursor mark and the scroll bar
        for name in self.optional:
            if (
                sum(min(width, 32) + _GAP for width in wanted.values()) - _GAP > room
                and not self._first_column
            ):
                wanted.pop(self.columns.index(name), None)
        widths = fit(
            list(wanted.values()), room - _GAP * (len(wanted) - 1), self._least
        )
        self._widths, self._measured_at = (
            dict(zip(wanted, widths, strict=True)),
            self.size.width,
        )

    def on_resize(self) -> None:
        self._reveal()

    def _line(self, mark: str, cells: Sequence[object]) -> Text:
        line = Text(mark, no_wrap=True, end="")
        for index, width in self._widths.items():
            text = cell(cells[index]).copy()
            exponent = _EXPONENT.search(text.plain) if text.cell_len > width else None
            kept = (
                exponent[0] if exponent else ""
            )  # without it, a cut number would read as another
            text.truncate(width - len(kept), overflow="ellipsis")
            text.append(kept)
            line.append_text(text).append(" " * (width - text.cell_len + _GAP))
        return line

    def render_line(self, y: int) -> Strip:
        if self._measured_at != self.size.width:
            self._measure()
        index, style = int(self.scroll_y) + y - 1, self.rich_style
        if not self.rows:
            wrapped = plain(self.empty, "dim").wrap(
                self.app.console, max(1, self.size.width)
            )
            line = wrapped[y] if y < len(wrapped) else Text()
        elif y == 0:
            line, style = (
                self._line(" ", self.columns),
                self.get_component_rich_style("table--header"),
            )
        elif index == self.cursor:
            line = self._line("▌" if self.has_focus else "▏", self.rows[index].cells)
            style = self.get_component_rich_style("table--cursor")
        else:
            line = (
                self._line(" ", self.rows[index].cells)
                if index < len(self.rows)
                else Text()
            )
        return (
            Strip(line.render(self.app.console, end=""))
            .apply_style(style)
            .adjust_cell_length(self.size.width, style)
        )

    def _reveal(self) -> None:
        top = min(
            max(int(self.scroll_y), self.cursor - self._body_height + 1), self.cursor
        )
        self.scroll_to(y=top, animate=False, immediate=True)

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.cursor, self._wanted_key = index, None
            self._reveal()
            if abs(index - self._measured_around) > _MEASURED_ROWS // 3:
                self._measured_at = None
            self.refresh()
            self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        if self.rows and self.cursor == (len(self.rows) - 1 if rows > 0 else 0):
            self.post_message(self.Overrun(self, 1 if rows > 0 else -1, jump=False))
        self.move_to(self.cursor + rows)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self._body_height)

    def action_end(self, direction: int) -> None:
        self.move_to(len(self.rows) if direction > 0 else 0)
        self.post_message(self.Overrun(self, direction, jump=True))

    def action_shift(self, columns: int) -> None:
        self._first_column = max(
            0, min(self._first_column + columns, len(self.columns) - 1)
        )
        self._measured_at = None
        self.refresh()

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y:
            self.move_to(int(self.scroll_y) + offset.y - 1)
            if event.chain == 2:
                self.action_choose()
