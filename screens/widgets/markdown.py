"""Markdown whose tables stay readable in a narrow terminal."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table
from rich.text import Text

_COLUMN_PADDING = 3
# Prose is hard to read at one word to a line. It gets the width for about three lines,
# up to a limit.
_PROSE_LINES = 3
_PROSE_WIDTH = 24


def _narrowest_width(cell: Text) -> int:
    """The fewest columns in which a cell is readable, with none of its words cut."""
    longest_word = max((len(word) for word in cell.plain.split()), default=1)
    for_prose = min(len(cell) // _PROSE_LINES, _PROSE_WIDTH)
    return max(longest_word, for_prose)


def _row_as_list(header: list[Text], row: list[Text], width: int) -> Table:
    listing = Table.grid(padding=(0, 2))
    listing.add_column(style="bold", max_width=width // 3, overflow="fold")
    listing.add_column(overflow="fold")
    for heading, value in zip(header, row, strict=False):
        listing.add_row(heading, value)
    return listing


class _FoldingTable(TableElement):
    """A table that, if too wide, shows each row as a list of headings and values."""

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> RenderResult:
        header: list[Text] = []
        if self.header and self.header.row:
            header = [cell.content for cell in self.header.row.cells]
        rows: list[list[Text]] = []
        if self.body:
            rows = [[cell.content for cell in row.cells] for row in self.body.rows]

        needed_width = 0
        for column in zip(header, *rows, strict=False):
            needed_width += max(map(_narrowest_width, column)) + _COLUMN_PADDING
        if needed_width <= options.max_width:
            yield from super().__rich_console__(console, options)
            return
        for row in rows:
            yield _row_as_list(header, row, options.max_width)
            yield Text()


class FoldingMarkdown(Markdown):
    """Rich's Markdown, with tables that fold instead of cutting their words."""

    elements = Markdown.elements | {"table_open": _FoldingTable}
