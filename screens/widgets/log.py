"""A run's log, followed as it grows."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Log

from ...core.base.errors import FileError
from ...core.base.files.read import read_end
from ...core.base.files.source import Stamp, stamp_of
from ...core.base.text import printable
from ..keys import SCROLL_DOWN, SCROLL_TO_TOP, SCROLL_UP
from ..text import plain

_TAIL_BYTES = 256 * 2**10


def _read_tail(path: Path) -> str:
    """The end of a log, or the reason why it cannot be read."""
    try:
        return read_end(path, _TAIL_BYTES)
    except FileError as error:
        return error.message


class LogView(Log):
    """Shows the end of a log file, and follows it until the operator scrolls up."""

    DEFAULT_CSS = """
    LogView { height: 1fr; background: $background; overflow: auto auto; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        SCROLL_DOWN,
        SCROLL_UP,
        SCROLL_TO_TOP,
        Binding("G", "scroll_end", "Follow the end", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(id="log", classes="panel", auto_scroll=False)
        self._path: Path | None = None
        # The file's stamp when it was last read. None if it did not exist.
        self._stamp: Stamp | None = None

    def follow(self, path: Path | None, title: str) -> None:
        """Show the log at `path`. Call it again to show what has been added."""
        self.border_title = plain(title)
        stamp = stamp_of(path) if path else None
        if path == self._path:
            is_scrolled_up = not self.is_vertical_scroll_end
            if stamp == self._stamp or is_scrolled_up:
                return
        self._path = path
        self._stamp = stamp
        text = _read_tail(path) if path and stamp else ""
        self.clear()
        self.write(printable(text).expandtabs().rstrip("\n"))
        self.scroll_end(animate=False, x_axis=False)
