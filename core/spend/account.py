"""Spending under one approval. Every call is reserved on disk first, so no race or crash can pass the cap."""

import csv
import io
import os
from collections.abc import Generator
from contextlib import contextmanager

from ..base import clock
from ..base.errors import Refused
from ..base.files.lines import Tail, raise_error
from ..base.files.locks import hold
from ..base.files.source import stamp_of
from ..base.files.write import append_lines, append_rows
from ..base.text import csv_cell, dollars
from ..workspace.roots import Workspace
from .books import (
    COLUMNS,
    JOURNAL,
    LEDGER,
    OWN_NOTE,
    Books,
    CostLedger,
    SpendEvent,
    SpendJournal,
    read_ledger,
)


class CapReached(Refused):
    """The next call might pass the approved cap, so it was not sent."""


class Bookkeeper:
    """Reads strictly: a line that cannot be read might hide spend, so it stops everything."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._tail, self._journal = Tail(workspace.root / JOURNAL), SpendJournal()
        self._ledger: tuple[object, CostLedger] = (None, CostLedger())

    def read(self) -> Books:
        ledger = self.workspace.root / LEDGER
        if (stamp := stamp_of(ledger)) != self._ledger[0]:
            self._ledger = stamp, read_ledger(ledger, raise_error)
        if self._tail.path.exists():
            if self._tail.was_rewritten():
                self._tail, self._journal = Tail(self._tail.path), SpendJournal()
            self._journal.add(
                self._tail.rows(raise_error), self._tail.path, raise_error
            )
        return Books(self._ledger[1], self._journal)

    @contextmanager
    def locked(self) -> Generator[Books]:
        self.workspace.hide_runs_from_git()
        with hold(self.workspace.private("spend.lock"), wait=True):
            yield self.read()


class Account:
    def __init__(self, workspace: Workspace, approval: str, cap: float) -> None:
        self.approval, self.cap = approval, cap
        self._root, self._keeper = workspace.root, Bookkeeper(workspace)
        self._hard_limit = workspace.config().spend.hard_limit

    def reserve(self, target: str, worst_case: float) -> SpendEvent:
        with self._keeper.locked() as books:
            spent = books.journal.under(self.approval).usd
            if books.total + worst_case > self._hard_limit:
                raise Refused(
                    f"{dollars(books.total)} is spent in all, and the next call could pass the hard limit of "
                    f"{dollars(self._hard_limit)}; nothing more is sent until [spend] hard_limit is raised"
                )
            if self.approval in books.journal.closed:
                raise CapReached(
                    f"{self.approval} was stopped, with {dollars(spent)} spent"
                )
            if spent + worst_case > self.cap + 1e-12:
                raise CapReached(
                    f"{dollars(spent)} of the cap of {dollars(self.cap)} is spent; a call could pass it"
                )
            event = SpendEvent(
                event="reserve",
                approval=self.approval,
                id=os.urandom(8).hex(),
                target=target,
                usd=worst_case,
            )
            append_rows(self._root / JOURNAL, event)
        return event

    def settle(self, reservation: SpendEvent, usd: float) -> None:
        with self._keeper.locked():
            append_rows(
                self._root / JOURNAL,
                reservation.model_copy(update={"event": "settle", "usd": usd}),
            )

    def spent(self) -> float:
        with self._keeper.locked() as books:
            return books.journal.under(self.approval).usd

    def post(self, estimates: dict[str, float] | None = None) -> None:
        """Bring the ledger up to date with this approval. Doing it twice adds nothing."""
        with self._keeper.locked() as books:
            if not {"target", "api_calls", "notes"} <= set(books.ledger.columns):
                return  # our rows could not be told apart there, so they go on counting from the journal
            text = io.StringIO()
            writer = csv.writer(
                text, delimiter=books.ledger.separator, lineterminator="\n"
            )
            for (approval, target), tally in books.unposted().items():
                if approval == self.approval:
                    estimate = (estimates or {}).get(target)
                    cells = (
                        clock.iso(clock.now()),
                        target,
                        "" if estimate is None else f"{estimate:.6f}",
                        f"{max(0, tally.usd):.6f}",
                        0,
                        tally.calls,
                        OWN_NOTE + approval,
                    )
                    row: dict[str, object] = dict(zip(COLUMNS, cells, strict=True))
                    writer.writerow(
                        [csv_cell(row.get(name, "")) for name in books.ledger.columns]
                    )
            if text.getvalue():
                append_lines(
                    self._root / LEDGER,
                    text.getvalue(),
                    header=",".join(COLUMNS) + "\n",
                )

    def stop(self, note: str = "") -> None:
        """End the approval, for every process. What is left of its cap cannot be used later."""
        with self._keeper.locked() as books:
            if self.approval not in books.journal.closed:
                append_rows(
                    self._root / JOURNAL,
                    SpendEvent(event="close", approval=self.approval, note=note),
                )

    def close(self, estimates: dict[str, float] | None = None, note: str = "") -> None:
        self.post(estimates)
        self.stop(note)
