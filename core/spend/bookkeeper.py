"""Reading and writing the books in order to spend, which allows for no doubt."""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from functools import cached_property

from ..base.errors import FileError
from ..base.files.lines import Tail, raise_error
from ..base.files.locks import hold
from ..base.files.source import Stamp, settled_stamp, stamp_of
from ..base.files.write import append_rows
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace
from .books import Books
from .cost_ledger import LEDGER, CostLedger, read_cost_ledger
from .journal import (
    JOURNAL,
    NAME_IN_PRIVATE_JOURNAL,
    PrivateSpendEvent,
    SpendEvent,
    SpendJournal,
)


def _was_rewound(tail: Tail) -> bool:
    if not tail.path.exists():
        return tail.offset > 0
    return tail.was_rewritten()


class Bookkeeper:
    """Reads the books, and on later reads only what has changed.

    Unlike `read_books`, it raises at an unreadable line, which might hide spend.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._ledger = CostLedger()
        self._ledger_stamp: Stamp | None = None
        self._start_again()

    def read(self) -> Books:
        """Return the books as they are now. The next read updates their journal."""
        self._update_ledger()
        try:
            self._update_journal()
        except FileError:
            # The bad line counts as read, so a later read would pass over it.
            self._start_again()
            raise
        return Books(self._ledger, self._journal)

    @contextmanager
    def locked(self) -> Generator[Books]:
        """Yield the books, and keep every other spender from writing meanwhile."""
        with self._lock():
            yield self.read()

    def write(self, *events: SpendEvent) -> None:
        """Within `locked`: record events, and give each file what it lacks."""
        private = self._private
        for_state = [*self._journal.lost_from_state(private.work_tree), *events]
        with private.copying(NAME_IN_PRIVATE_JOURNAL):
            private.append(NAME_IN_PRIVATE_JOURNAL, *self._for_private(*events))
            if for_state:
                append_rows(self.workspace.root / JOURNAL, *for_state)

    def remember(self) -> Books:
        """Read the books, and copy to the private journal what only state/ has."""
        with self.locked() as books:
            self._private.append(NAME_IN_PRIVATE_JOURNAL, *self._for_private())
            return books

    def _for_private(self, *events: SpendEvent) -> list[PrivateSpendEvent]:
        return [
            PrivateSpendEvent(**dict(event), work_tree=self._private.work_tree)
            for event in (*self._journal.only_in_state(), *events)
        ]

    def close(self, approval: str, note: str = "") -> None:
        """End an approval for every process, even if the books are damaged."""
        with self._lock():
            with suppress(FileError):
                self.read()
            if approval not in self._journal.closed:
                self.write(SpendEvent(event="close", approval=approval, note=note))

    @cached_property
    def _private(self) -> PrivateJournal:
        return PrivateJournal.for_writing(self.workspace)

    @contextmanager
    def _lock(self) -> Generator[None]:
        self.workspace.hide_runs_from_git()
        # The first is for a process that cannot write the private journal.
        with (
            hold(self.workspace.private("spend.lock"), wait=True),
            self._private.locked(),
        ):
            yield

    def _start_again(self) -> None:
        self._journal = SpendJournal()
        self._tails: dict[type[SpendEvent], Tail] = {}

    def _update_ledger(self) -> None:
        path = self.workspace.root / LEDGER
        stamp = stamp_of(path)
        if stamp != self._ledger_stamp:
            self._ledger = read_cost_ledger(path, raise_error)
            self._ledger_stamp = settled_stamp(stamp)

    def _update_journal(self) -> None:
        private = PrivateJournal.for_reading(self.workspace)
        paths = {
            PrivateSpendEvent: private.folder / NAME_IN_PRIVATE_JOURNAL,
            SpendEvent: self.workspace.root / JOURNAL,
        }
        for model, tail in self._tails.items():
            if tail.path != paths[model] or _was_rewound(tail):
                self._start_again()
                break
        for model, path in paths.items():
            tail = self._tails.setdefault(model, Tail(path))
            if path.exists():
                self._journal.add(tail.rows(raise_error), path, raise_error, model)
