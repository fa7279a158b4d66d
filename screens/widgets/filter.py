"""The line that `/` opens, for the words that a panel is filtered or searched by."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from .. import keys
from .panel import Panel
from .table import Table


class Filter(Input):
    """Takes the place of the key bar while it has the focus. Enter keeps its text."""

    DEFAULT_CSS = """
    Filter { display: none; dock: bottom; layer: filter; }
    Filter:focus { background: $panel; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "leave"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(self) -> None:
        super().__init__(compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._panel: Panel | None = None

    def open(self, panel: Panel) -> None:
        self._panel = panel
        verb = "filter" if isinstance(panel, Table) else "search"
        self.placeholder = f"Type to {verb} · Enter keeps · Esc clears"
        self.value = panel.filter_text
        self.cursor_position = len(self.value)
        self.display = True
        self.screen.set_focus(self)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return keys.is_printable(key)

    def on_input_changed(self) -> None:
        if self._panel and self._panel.filter_text != self.value:
            self._panel.set_filter(self.value)

    def on_blur(self) -> None:
        if self.screen.focused is not self:
            self.display = False

    def action_move(self, rows: int) -> None:
        if isinstance(self._panel, Table):
            self._panel.action_move(rows)

    def action_leave(self) -> None:
        self.screen.set_focus(self._panel, scroll_visible=False)
        self.display = False
