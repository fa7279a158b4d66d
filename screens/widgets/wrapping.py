"""Breaking a pane's content into the lines of the screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console, RenderableType
from rich.text import Text

from ..links import Link, link_in
from ..text import LEAD, RIGID

# One thing to show, or several from the top down.
PaneContent = RenderableType | list[RenderableType] | list[Text]


@dataclass(frozen=True)
class LinkPlace:
    """A link, and the first and last line of the screen that it is on."""

    link: Link
    first: int
    last: int


def parts_of(content: PaneContent) -> Sequence[RenderableType]:
    return content if isinstance(content, list) else [content]


def _lead_length(line: Text) -> int:
    """The characters under whose end the rest of a wrapped line starts."""
    ends = [span.end for span in line.spans if span.style == LEAD]
    return max(ends, default=len(line.plain) - len(line.plain.lstrip(" ")))


def _wrapped_line(console: Console, line: Text, width: int) -> list[Text]:
    if "\t" in line.plain:
        line = line.copy()
        line.expand_tabs(4)
    if line.cell_len <= width or any(span.style == RIGID for span in line.spans):
        return [line]
    lead = _lead_length(line)
    if lead > width // 2:
        lead = 0
    first, *others = line[lead:].wrap(console, width - lead, overflow="fold")
    lines = [Text.assemble(line[:lead], first)]
    lines += [Text.assemble(" " * lead, other) for other in others]
    for each in lines:
        each.rstrip()
    return lines


def wrapped(console: Console, part: RenderableType, width: int) -> list[Text]:
    """The lines of one part of a pane's content."""
    if isinstance(part, Text):
        lines = part.split(allow_blank=True) if "\n" in part.plain else [part]
        return [each for line in lines for each in _wrapped_line(console, line, width)]
    options = console.options.update(width=width, height=None)
    return [
        Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        for segments in console.render_lines(part, options, pad=False)
    ]


def links_in(lines: Sequence[Text]) -> list[LinkPlace]:
    places: list[LinkPlace] = []
    for number, line in enumerate(lines):
        for span in line.spans:
            link = None if span.style in (LEAD, RIGID) else link_in(span.style)
            if link is None:
                continue
            if places and places[-1].link == link and places[-1].last >= number - 1:
                places[-1] = LinkPlace(link, places[-1].first, number)
            else:
                places.append(LinkPlace(link, number, number))
    return places
