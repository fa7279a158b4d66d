"""Sections and tables of Markdown that agents wrote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_MARKDOWN_BYTES = 8 * 2**20

_UNESCAPED_PIPE = r"(?<!\\)\|"


class MarkdownTable(NamedTuple):
    """A table's cells, as plain text."""

    header: list[str]
    # A row has more cells than the header where a cell holds an unescaped pipe.
    rows: list[list[str]]

    def surplus(self, row: Sequence[str]) -> int:
        """Return how many more cells a row has than the header."""
        return max(0, len(row) - len(self.header))


@dataclass
class MarkdownSection:
    """A heading, with what follows it up to the next heading of any level."""

    title: str
    level: int
    # The lines of its paragraphs and lists. Code blocks are left out.
    lines: list[str] = field(default_factory=list[str])
    # The same lines as they were written, with their marks of emphasis.
    written: list[str] = field(default_factory=list[str])
    tables: list[MarkdownTable] = field(default_factory=list[MarkdownTable])


@cache
def _parser() -> "MarkdownIt":
    # It is slow to import, and many workspaces have no Markdown to read.
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    # Only the blocks are needed. The other three rules would take a line above `---`
    # for a heading, and would hide text that is indented or follows an HTML tag.
    return parser.disable(["inline", "lheading", "code", "html_block"])


def plain(text: str) -> str:
    """Remove bold and code marks, struck-out text, and the backslashes of escapes."""
    return re.sub(r"\\(.)|\*\*|`|~~[^~]+~~", lambda match: match[1] or "", text).strip()


def cells_of(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [plain(cell) for cell in re.split(_UNESCAPED_PIPE, inner)]


def _table(lines: Sequence[str]) -> MarkdownTable:
    # The cells are split here because the parser drops a row's surplus ones.
    header, _delimiter, *rows = lines
    return MarkdownTable(cells_of(header), [cells_of(row) for row in rows])


def sections(text: str) -> list[MarkdownSection]:
    """Split a document at its headings. The first section is what precedes them all."""
    lines = text.split("\n")
    tokens = _parser().parse(text)
    current = MarkdownSection(title="", level=0)
    parsed = [current]
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            title = plain(tokens[index + 1].content)
            current = MarkdownSection(title, level=int(token.tag.removeprefix("h")))
            parsed.append(current)
        elif token.type == "table_open":
            current.tables.append(_table(lines[start:end]))
        elif token.type == "paragraph_open":
            current.lines += [plain(line) for line in lines[start:end]]
            current.written += lines[start:end]
    return parsed


def with_subsections(
    all_sections: list[MarkdownSection], index: int
) -> list[MarkdownSection]:
    """Return the section at `index`, and the deeper ones that follow it."""
    level = all_sections[index].level
    end = index + 1
    while end < len(all_sections) and all_sections[end].level > level:
        end += 1
    return all_sections[index:end]
