"""A scrolling pane of text, Markdown or a diff."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ...core.base.text import printable
from ..text import plain

_MAX_MARKDOWN = 200_000


def markdown(text: str) -> RenderableType:
    from .markdown import Report

    cut = "\n\n… cut; press e to open the file" if len(text) > _MAX_MARKDOWN else ""
    return Report(
        printable(text[:_MAX_MARKDOWN]) + cut,
        hyperlinks=False,
        inline_code_theme="ansi_dark",
    )


def tab_title(names: Sequence[str], current: str) -> Text:
    """Tabs for a panel's border. Brackets mark the current one, and are also the keys that switch."""
    return Text(" ").join(
        plain(f"[{n}]", "bold") if n == current else plain(n, "not bold dim")
        for n in names
    )


class Detail(VerticalScroll):
    DEFAULT_CSS = "Detail { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Down", show=False),
        Binding("k", "scroll_up", "Up", show=False),
        Binding("g", "scroll_home", "Top", show=False),
        Binding("G", "scroll_end", "Bottom", show=False),
    ]

    def __init__(self, title: str = "", *, id: str = "detail") -> None:
        super().__init__(id=id, classes="panel")
        self.border_title = plain(title)
        self._body = Static(markup=False)
        self._subject: object = None
        self._content: object = None

    def compose(self) -> ComposeResult:
        yield self._body

    @property
    def text(self) -> str:
        return (
            self._content.plain
            if isinstance(self._content, Text)
            else str(getattr(self._content, "markup", ""))
        )

    def show(
        self,
        content: RenderableType | None,
        subject: object = None,
        title: Text | str | None = None,
    ) -> None:
        """The scroll position is kept for as long as `subject` stays the same."""
        content = (
            plain(content or "")
            if content is None or isinstance(content, str)
            else content
        )
        if title is not None:
            self.border_title = plain(title) if isinstance(title, str) else title
        if content != self._content:
            self._content = content
            self._body.update(content)
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)
