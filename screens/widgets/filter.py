"""The line that `/` opens, for typing words that a table's rows must hold."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input


def matches_filter(filter_text: str, *values: object) -> bool:
    """Whether each word of a filter occurs in one of `values`, whatever its case."""
    searched = " ".join(str(value) for value in values).lower()
    return all(word in searched for word in filter_text.lower().split())


class Filter(Input):
    """An input that is hidden while empty. Enter keeps its text, and Esc clears it."""

    DEFAULT_CSS = "Filter { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "clear_and_leave", "Clear"),
        Binding("enter", "leave", "Keep"),
    ]

    def __init__(self, hint: str) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._focused_before: Widget | None = None

    def open(self) -> None:
        self._focused_before = self.screen.focused
        self.display = True
        self.screen.set_focus(self)

    def action_leave(self) -> None:
        self.screen.set_focus(self._focused_before)
        self.display = bool(self.value)

    def action_clear_and_leave(self) -> None:
        self.value = ""
        self.action_leave()
