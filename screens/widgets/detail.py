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
from ..keys import SCROLL_DOWN, SCROLL_TO_TOP, SCROLL_UP
from ..text import plain

_LONGEST_MARKDOWN = 200_000


def markdown(text: str) -> RenderableType:
    """Markdown rendered for a `Detail`, and cut if it is very long."""
    # The Markdown parser is slow to import, and the first screen does not need it.
    from .markdown import FoldingMarkdown

    source = printable(text[:_LONGEST_MARKDOWN])
    if len(text) > _LONGEST_MARKDOWN:
        source += "\n\n… cut; press e to open the file"
    return FoldingMarkdown(source, hyperlinks=False, inline_code_theme="ansi_dark")


def tab_title(names: Sequence[str], current: str) -> Text:
    """Tabs for a panel's border, with the current one in brackets.

    The brackets are also the keys that switch tabs.
    """
    tabs: list[Text] = []
    for name in names:
        if name == current:
            tabs.append(plain(f"[{name}]", "bold"))
        else:
            tabs.append(plain(name, "not bold dim"))
    return Text(" ").join(tabs)


class Detail(VerticalScroll):
    """A panel that says more about the selected row."""

    DEFAULT_CSS = "Detail { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        SCROLL_DOWN,
        SCROLL_UP,
        SCROLL_TO_TOP,
        Binding("G", "scroll_end", "Bottom", show=False),
    ]

    def __init__(self, title: str = "", *, id: str = "detail") -> None:
        super().__init__(id=id, classes="panel")
        self.border_title = plain(title)
        self._body = Static(markup=False)
        self._subject: object = None
        self._content: RenderableType | None = None

    def compose(self) -> ComposeResult:
        yield self._body

    @property
    def text(self) -> str:
        """The content for the clipboard: plain text, or the source of Markdown."""
        if isinstance(self._content, Text):
            return self._content.plain
        return str(getattr(self._content, "markup", ""))

    def show(
        self,
        content: RenderableType | None,
        *,
        subject: object = None,
        title: Text | str | None = None,
    ) -> None:
        """Replace the content, and the title if one is given.

        `subject` is any value that says what the content is about. The scroll position
        is kept for as long as that stays the same.
        """
        if content is None or isinstance(content, str):
            content = plain(content or "")
        if isinstance(title, str):
            title = plain(title)

        if title is not None:
            self.border_title = title
        if content != self._content:
            self._content = content
            self._body.update(content)
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)
