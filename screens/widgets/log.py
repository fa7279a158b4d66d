"""A run's log, followed as it grows."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Log

from ...core.base.errors import FileError
from ...core.base.files.read import read_end
from ...core.base.files.source import Stamp, stamp_of
from ...core.base.text import printable
from ..text import plain

_SHOWN_BYTES = 256 * 2**10


class LogView(Log):
    """Follows the end, until the operator scrolls up."""

    DEFAULT_CSS = (
        "LogView { height: 1fr; background: $background; overflow: auto auto; }"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Down", show=False),
        Binding("k", "scroll_up", "Up", show=False),
        Binding("g", "scroll_home", "Top", show=False),
        Binding("G", "scroll_end", "Follow the end", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(id="log", classes="panel", auto_scroll=False)
        self._seen: tuple[Path | None, Stamp | None] = (None, None)

    def follow(self, path: Path | None, title: str) -> None:
        self.border_title = plain(title)
        seen = (path, stamp_of(path) if path else None)
        if seen == self._seen or (
            path == self._seen[0] and not self.is_vertical_scroll_end
        ):
            return
        self._seen = seen
        try:
            text = read_end(path, _SHOWN_BYTES) if path and seen[1] else ""
        except FileError as error:
            text = error.message
        self.clear().write(printable(text).expandtabs().rstrip("\n"))
        self.scroll_end(animate=False, x_axis=False)
