"""The panel of text: a preview, a file or a log, with links and a search."""

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.geometry import Size, clamp
from textual.strip import Strip

from ...core.base.text import printable
from .. import theme
from ..arrangement import HeightWish
from ..links import Link, OpenLink, link_in
from ..text import muted, plain
from .panel import FRAME_COLUMNS, FRAME_LINES, Panel
from .wrapping import LinkPlace, PaneContent, links_in, parts_of, wrapped

_LONGEST_MARKDOWN = 200_000
_SIDEWAYS_STEP = 12
_FEWEST_LINES = 4


def markdown(text: str) -> RenderableType:
    """Markdown rendered for a `Detail`, and cut if it is very long."""
    # The Markdown parser is slow to import, and the first screen does not need it.
    from .markdown import FoldingMarkdown

    source = printable(text[:_LONGEST_MARKDOWN])
    if len(text) > _LONGEST_MARKDOWN:
        source += "\n\n… cut; press e to open the file"
    return FoldingMarkdown(source, hyperlinks=False, code_theme="ansi_dark")


class Detail(Panel):
    """Text to read. Up and down go from link to link, and scroll where there is none.

    With `follows_end` it stays at its last line, until the operator scrolls up.
    """

    DEFAULT_CSS = "Detail { overflow-x: hidden; overflow-y: auto; }"

    def __init__(
        self,
        title: str = "",
        *,
        id: str = "detail",
        grows: bool = True,
        follows_end: bool = False,
    ) -> None:
        super().__init__(title, id=id, grows=grows)
        self._follows_end = follows_end
        self._subject: object = None
        self._content: PaneContent = Text()
        self._lines: list[Text] = []
        # The line at which each part of the content starts.
        self._starts: list[int] = []
        self._links: list[LinkPlace] = []
        # The width that those three were made for. None has them made again.
        self._wrapped_at: int | None = None
        self._link_cursor = 0
        self._found_line = -1
        self._shift = 0
        # The part of the content to scroll to, as soon as the panel has a size.
        self._wanted_part: int | None = None
        self._is_at_end = follows_end
        # Newer content, which waits until the operator is back at the end.
        self._held_back: PaneContent | None = None
        # So that the panel does not shrink and grow as a list's cursor moves.
        self._most_lines_seen = 0

    # The content.

    def show(
        self,
        content: PaneContent | None,
        *,
        subject: object = None,
        title: Text | str | None = None,
        at_part: int = 0,
    ) -> None:
        """Replace the content, and the title if one is given.

        `subject` is any value that says what the content is about. The scroll position
        is kept for as long as that stays the same, and otherwise goes to `at_part`.
        """
        if content is None or isinstance(content, str):
            content = plain(content or "")
        if title is not None:
            self.set_title(title)
        if subject != self._subject:
            self._subject = subject
            self._link_cursor = 0
            self._shift = 0
            self._wanted_part = at_part
            self._is_at_end = self._follows_end
        elif content == self._content:
            return
        elif self._follows_end and not self._is_at_end:
            # The end of a log loses its first lines as it grows, so it would slide.
            self._held_back = content
            return
        self._held_back = None
        self._content = content
        self._wrapped_at = None
        self._settle()

    def forget_height(self) -> None:
        """Let it shrink again, before content of quite another kind."""
        self._most_lines_seen = 0

    @property
    def text(self) -> str:
        """The content for the clipboard: plain text, or the source of Markdown."""
        parts = parts_of(self._content)
        return "\n".join(str(getattr(part, "markup", part)) for part in parts)

    def _wrap(self, width: int) -> None:
        """`width` is that of the whole panel."""
        room = max(1, width - FRAME_COLUMNS)
        if room == self._wrapped_at:
            return
        self._wrapped_at = room
        self._lines = []
        self._starts = []
        for part in parts_of(self._content):
            self._starts.append(len(self._lines))
            self._lines += wrapped(self.app.console, part, room)
        self._links = links_in(self._lines)

    def height_wish(self, width: int) -> HeightWish:
        self._wrap(width)
        lines = len(self._lines)
        if self.grows:
            self._most_lines_seen = max(self._most_lines_seen, lines)
            lines = self._most_lines_seen
        return HeightWish(FRAME_LINES + _FEWEST_LINES, FRAME_LINES + lines, self.grows)

    def _settle(self) -> None:
        """Fit the content to the panel, and scroll to where it should be."""
        if not self.size:
            return
        self._wrap(self.outer_size.width)
        self.virtual_size = Size(0, len(self._lines))
        if self._is_at_end:
            self._scroll_to_line(len(self._lines))
        elif self._wanted_part is not None and self._starts:
            line = self._starts[min(self._wanted_part, len(self._starts) - 1)]
            self._scroll_to_line(line - self.size.height // 3)
        self._wanted_part = None
        self._show_remark()
        self.refresh()

    def on_resize(self) -> None:
        self._settle()

    # Drawing.

    def _is_in_sight(self, place: LinkPlace) -> bool:
        top = int(self.scroll_y)
        return top <= place.last and place.first < top + self.size.height

    @property
    def _selected_place(self) -> LinkPlace | None:
        """The link under the cursor or, if that is scrolled away, the nearest shown."""
        in_sight = [
            position
            for position, place in enumerate(self._links)
            if self._is_in_sight(place)
        ]
        if not in_sight:
            return None
        return self._links[clamp(self._link_cursor, in_sight[0], in_sight[-1])]

    @property
    def has_links(self) -> bool:
        return bool(self._links)

    @property
    def selected_link(self) -> Link | None:
        place = self._selected_place
        return place.link if place else None

    def render_line(self, y: int) -> Strip:
        number = int(self.scroll_y) + y
        if number >= len(self._lines):
            return self.blank_strip()
        line = self._lines[number].copy()
        if self.filter_text:
            style = "reverse" if number == self._found_line else theme.MARKED
            line.highlight_words([self.filter_text], style, case_sensitive=False)
        place = self._selected_place if self.has_focus else None
        if place and place.first <= number <= place.last:
            for span in list(line.spans):
                if link_in(span.style) == place.link:
                    line.stylize("reverse", span.start, span.end)
        width = self.size.width
        strip = self.strip_of(Text.assemble(" ", line[self._shift :]))
        return strip.adjust_cell_length(width, self.rich_style)

    def _matching_lines(self) -> list[int]:
        sought = self.filter_text.lower()
        return [
            number
            for number, line in enumerate(self._lines)
            if sought and sought in line.plain.lower()
        ]

    @property
    def _columns_too_many(self) -> int:
        widest = max((line.cell_len for line in self._lines), default=0)
        return max(0, widest - (self._wrapped_at or 0))

    def _show_remark(self) -> None:
        remark = ""
        if self.filter_text:
            matches = self._matching_lines()
            reached = sum(line <= self._found_line for line in matches)
            remark = f"match {reached} of {len(matches)}" if matches else "no match"
        elif self._columns_too_many:
            remark = "← → for more"
        self.set_remark(muted(remark))

    # Searching.

    def set_filter(self, text: str) -> None:
        super().set_filter(text)
        self._found_line = int(self.scroll_y) - 1
        self.go_to_match(1)

    def go_to_match(self, direction: int) -> None:
        """Show the next line that has what is sought, going round at the end."""
        matches = self._matching_lines()[::direction]
        onward = [each for each in matches if (each - self._found_line) * direction > 0]
        if matches:
            self._found_line = (onward or matches)[0]
            if not 0 <= self._found_line - self.scroll_y < self.size.height:
                self._scroll_to_line(self._found_line - self.size.height // 3)
        self._show_remark()
        self.refresh()

    # Moving.

    def _scroll_to_line(self, line: float) -> None:
        self.scroll_to(y=max(0, line), animate=False, immediate=True, force=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._is_at_end = self._follows_end and new_value >= self.max_scroll_y
        if self._is_at_end and self._held_back is not None:
            self.show(self._held_back, subject=self._subject)

    def action_move(self, lines: int) -> None:
        place = self._selected_place
        position = self._links.index(place) + lines if place else -1
        if 0 <= position < len(self._links) and self._is_in_sight(
            self._links[position]
        ):
            self._link_cursor = position
            self.refresh()
        else:
            self._scroll_to_line(self.scroll_y + lines)

    def action_page(self, direction: int) -> None:
        self._scroll_to_line(self.scroll_y + direction * max(1, self.size.height - 1))

    def action_end(self, direction: int) -> None:
        self._link_cursor = len(self._links) if direction > 0 else 0
        self._scroll_to_line(direction * len(self._lines))
        self.refresh()

    def action_shift(self, steps: int) -> None:
        shift = self._shift + steps * _SIDEWAYS_STEP
        self._shift = clamp(shift, 0, self._columns_too_many)
        self.refresh()

    def action_choose(self) -> None:
        if self.selected_link:
            self.post_message(OpenLink(self.selected_link))

    def on_click(self, event: events.Click) -> None:
        link = link_in(event.style)
        if link:
            self.post_message(OpenLink(link))
