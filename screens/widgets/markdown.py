"""Markdown whose tables stay readable in a narrow terminal."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table
from rich.text import Text


class _FoldingTable(TableElement):
    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> RenderResult:
        """When its words would be cut, each row becomes a list of heading and value."""
        header = (
            [cell.content for cell in self.header.row.cells]
            if self.header and self.header.row
            else []
        )
        rows = [
            [cell.content for cell in row.cells]
            for row in (self.body.rows if self.body else [])
        ]
        columns = zip(header, *rows, strict=False)
        needed = sum(max(_narrowest(text) for text in column) + 3 for column in columns)
        if needed <= options.max_width:
            yield from super().__rich_console__(console, options)
            return
        for row in rows:
            record = Table.grid(padding=(0, 2))
            record.add_column(
                style="bold", max_width=options.max_width // 3, overflow="fold"
            )
            record.add_column(overflow="fold")
            for name, value in zip(header, row, strict=False):
                record.add_row(name, value)
            yield record
            yield Text()


def _narrowest(text: Text) -> int:
    """A column must hold its longest word, and prose needs more than a word a line."""
    return max(*map(len, text.plain.split()), min(len(text) // 3, 24), 1)


class Report(Markdown):
    elements = Markdown.elements | {"table_open": _FoldingTable}
