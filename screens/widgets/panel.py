"""The base of the framed panels: a list, a text or a chart."""

from collections.abc import Sequence
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import App
from textual.binding import BindingType
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ...core.base.text import one_line
from .. import keys, theme
from ..arrangement import HeightWish
from ..text import joined, plain

FRAME_LINES = 2
# The frame and a column of padding on each side.
FRAME_COLUMNS = 4


def clickable(text: Text, action: str) -> Text:
    """Text that runs an action when it is clicked, even in a panel's title."""
    text.stylize(Style(meta={"@click": action}))
    return text


def tab_title(names: Sequence[str], current: str) -> Text:
    """Tabs for a panel's title. The brackets round the current one are their keys."""
    tabs: list[Text] = []
    for position, name in enumerate(names):
        tab = plain(name, f"not bold {theme.MUTED}")
        if name == current:
            tab = plain(f"[{name}]", theme.STRONG)
        tabs.append(clickable(tab, f"screen.show_tab({position})"))
    return Text(" ").join(tabs)


class Panel(ScrollView, can_focus=True, inherit_bindings=False):
    """A titled frame round lines that a subclass draws. All have the same keys."""

    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*keys.WITHIN_A_PANEL]

    def __init__(self, title: str, *, id: str, grows: bool = False) -> None:
        super().__init__(id=id, classes="panel")
        # Textual would underline whatever can be clicked.
        self.auto_links = False
        self.grows = grows
        # What was typed after `/`.
        self.filter_text = ""
        self._title = Text()
        self._drawn_title = Text()
        self._remark = Text()
        self.set_title(title)

    def height_wish(self, width: int) -> HeightWish:
        """The lines that it would like at this width, with its frame."""
        raise NotImplementedError

    def set_title(self, title: str | Text) -> None:
        self._title = plain(one_line(title)) if isinstance(title, str) else title
        sought = plain(f"/{self.filter_text}", theme.ACTIVE)
        title = joined(self._title, sought if self.filter_text else None, separator=" ")
        if title != self._drawn_title:
            self._drawn_title = title
            self.border_title = title

    def set_remark(self, remark: Text) -> None:
        """Say something in the bottom of the frame."""
        if remark != self._remark:
            self._remark = remark
            self.border_subtitle = remark

    def set_filter(self, text: str) -> None:
        self.filter_text = text
        self.set_title(self._title)

    def blank_strip(self) -> Strip:
        """A line below the content, as most of a panel's often are."""
        return Strip.blank(self.size.width, self.rich_style)

    def strip_of(self, line: Text, style: Style | None = None) -> Strip:
        """A line of text, ready to draw."""
        # Joined, because `render` ignores the style of a text that has no spans.
        segments = Text.assemble(line).render(self.app.console, end="")
        return Strip(segments).apply_style(style or self.rich_style)
