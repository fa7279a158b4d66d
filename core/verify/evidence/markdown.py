"""Sections and tables of Markdown that agents wrote."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_MARKDOWN = 8 * 2**20


@dataclass(frozen=True)
class MarkdownTable:
    """A row may have more cells than the header, where a cell holds an unescaped pipe."""

    header: list[str]
    rows: list[list[str]]


@dataclass
class MarkdownSection:
    """A heading with the lines up to the next heading of any level. Code blocks are left out."""

    title: str
    level: int
    lines: list[str] = field(default_factory=list[str])
    tables: list[MarkdownTable] = field(default_factory=list[MarkdownTable])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark")
        .enable("table")
        .disable(["inline", "lheading", "code", "html_block"])
    )


def plain(text: str) -> str:
    """Without emphasis, code marks and escapes."""
    return re.sub(r"\\(.)|\*\*|`", lambda found: found[1] or "", text).strip()


def _cells(line: str) -> list[str]:
    return [
        plain(cell)
        for cell in re.split(
            r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")
        )
    ]


def sections(text: str) -> list[MarkdownSection]:
    lines, result = text.split("\n"), [MarkdownSection("", 0)]
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            result.append(
                MarkdownSection(plain(tokens[index + 1].content), int(token.tag[1]))
            )
        elif token.type == "table_open":
            result[-1].tables.append(
                MarkdownTable(
                    _cells(lines[start]),
                    [_cells(line) for line in lines[start + 2 : end]],
                )
            )
        elif token.type == "paragraph_open":
            result[-1].lines += [plain(line) for line in lines[start:end]]
    return result


def with_subsections(found: list[MarkdownSection], index: int) -> list[MarkdownSection]:
    end = next(
        (
            i
            for i in range(index + 1, len(found))
            if found[i].level <= found[index].level
        ),
        len(found),
    )
    return found[index:end]
