"""Looking at what has been spent, and ending an approval."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import Problem
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.values import Object
from ..config.spend import SpendSettings
from ..spend.approval import stop as stop
from ..spend.books import Books, read_books
from ..workspace.roots import Workspace


@dataclass(frozen=True)
class SpendReport:
    """The books against the limits. `problems` are the lines that were left out."""

    books: Books
    limits: SpendSettings
    problems: Sequence[Problem]

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            **self.books.as_json(self.limits),
            "ledger": self.books.entries,
        }


def report(workspace: Workspace) -> SpendReport:
    limits = workspace.config().spend
    source = Source(workspace.root)
    books = read_books(source)
    return SpendReport(books, limits, source.problems)
