"""The `/` line."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input


class Filter(Input):
    """Hidden while empty. Enter keeps the filter and Esc clears it; both go back to the table."""

    DEFAULT_CSS = "Filter { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave(True)", "Clear"),
        Binding("enter", "leave(False)", "Keep"),
    ]

    def __init__(self, hint: str) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._back: Widget | None = None

    def open(self) -> None:
        self._back, self.display = self.screen.focused, True
        self.screen.set_focus(self)

    def action_leave(self, clear: bool) -> None:
        if clear:
            self.value = ""
        self.screen.set_focus(self._back)
        self.display = bool(self.value)

    def matches(self, *texts: object) -> bool:
        haystack = " ".join(map(str, texts)).lower()
        return all(word in haystack for word in self.value.lower().split())
