"""Spending under one approval.

Every call is first reserved on disk, under a lock that all processes share. So neither
a race nor a crash can take spend past the cap.
"""

import csv
import io
import os

from ..base import clock
from ..base.errors import Refused
from ..base.files.write import append_lines
from ..base.text import csv_cell, dollars
from ..base.values import digest
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace
from .bookkeeper import Bookkeeper
from .books import Books
from .cost_ledger import COLUMNS, LEDGER, OWN_NOTE_PREFIX, CostLedger
from .journal import CAP_REACHED, SpendEvent, Tally

# A call that exactly uses up the cap is allowed, whatever the error of a float sum.
_CAP_SLACK_USD = 1e-12
# The ledger's columns by which a posted row is matched with the journal.
_MATCHING_COLUMNS = {"target", "api_calls", "notes"}
# The note of a row for a call whose cost is unknown is this, and then the call's id.
_UNKNOWN_NOTE_PREFIX = "cost unknown: gatedeck call "


class CapReached(Refused):
    """The next call might pass the approved cap, so it was not sent."""


class Account:
    """The right to spend up to `cap` US dollars, given by the checkpoint `approval`.

    `reserve` before each call and `settle` after it. When the work is over, `close`.
    """

    def __init__(self, workspace: Workspace, approval: str, cap: float) -> None:
        self.approval = approval
        self.cap = cap
        self._id_prefix = f"{digest(approval)[:8]}-"
        self._ledger_path = workspace.root / LEDGER
        self._bookkeeper = Bookkeeper(workspace)
        self._hard_limit = workspace.config().spend.hard_limit

    def reserve(self, target: str, worst_case: float) -> SpendEvent:
        """Set aside the most that a call can cost. If this raises, do not send it."""
        with self._bookkeeper.locked() as books:
            self._require_room(books, worst_case)
            reservation = SpendEvent(
                event="reserve",
                approval=self.approval,
                id=f"{self._id_prefix}{os.urandom(8).hex()}",
                target=target,
                usd=worst_case,
            )
            self._bookkeeper.write(reservation)
        return reservation

    def _require_room(self, books: Books, worst_case: float) -> None:
        if books.total + worst_case > self._hard_limit:
            raise Refused(
                f"{dollars(books.total)} is spent in all, and the next call could pass "
                f"the hard limit of {dollars(self._hard_limit)}; "
                "nothing more is sent until [spend] hard_limit is raised"
            )
        spent = books.journal.under(self.approval).usd
        if self.approval in books.journal.closed:
            message = f"{self.approval} was stopped, with {dollars(spent)} spent"
            raise CapReached(message)
        if spent + worst_case > self.cap + _CAP_SLACK_USD:
            raise CapReached(
                f"{dollars(spent)} of the cap of {dollars(self.cap)} is spent; "
                f"{CAP_REACHED}"
            )

    def settle(self, reservation: SpendEvent, usd: float, note: str = "") -> None:
        """Replace a reservation with what the call really cost."""
        settlement = reservation.model_copy(
            update={"event": "settle", "usd": usd, "note": note}
        )
        with self._bookkeeper.locked():
            self._bookkeeper.write(settlement)

    def settle_as_unknown(self, reservation: SpendEvent) -> None:
        """Replace a reservation with a row of the ledger that has no cost."""
        note = f"{_UNKNOWN_NOTE_PREFIX}{reservation.id}"
        row: dict[str, object] = {
            "timestamp": clock.iso(clock.now()),
            "target": reservation.target,
            "notes": note,
        }
        with self._bookkeeper.locked() as books:
            # A kill may have come between the row and the settlement.
            if all(entry.notes != note for entry in books.ledger.entries):
                self._append([row], books.ledger)
        # The ledger may have no column for the note, and git may rewind it.
        self.settle(reservation, 0, note)

    def unknown_calls(self) -> int:
        """How many of this approval's calls are settled with an unknown cost."""
        with self._bookkeeper.locked() as books:
            call_ids = books.journal.of_unknown_cost
            return sum(call_id.startswith(self._id_prefix) for call_id in call_ids)

    def open_reservations(self) -> list[SpendEvent]:
        """This approval's reservations that nobody has settled, as after a kill."""
        with self._bookkeeper.locked() as books:
            return [
                # Without the field that only the private journal's copy has.
                SpendEvent.model_validate(reservation.model_dump())
                for reservation in books.journal.unsettled.values()
                if reservation.approval == self.approval
            ]

    def spent(self) -> float:
        """The dollars spent or reserved under this approval, by any process."""
        with self._bookkeeper.locked() as books:
            return books.journal.under(self.approval).usd

    def post(self, estimates: dict[str, float] | None = None) -> None:
        """Bring the ledger up to date with this approval. Doing it twice adds nothing.

        `estimates` has what each target was expected to cost, to record beside it.
        """
        estimates = estimates or {}
        with self._bookkeeper.locked() as books:
            if not _MATCHING_COLUMNS.issubset(books.ledger.columns):
                # In a ledger without them, a posted row would be counted twice. The
                # spend goes on counting from the journal instead.
                return
            rows = [
                self._ledger_row(target, tally, estimates.get(target))
                for (approval, target), tally in books.unposted().items()
                if approval == self.approval
            ]
            if rows:
                self._append(rows, books.ledger)

    def _append(self, rows: list[dict[str, object]], ledger: CostLedger) -> None:
        text = _format_rows(rows, ledger)
        append_lines(self._ledger_path, text, header=",".join(COLUMNS) + "\n")

    def _ledger_row(
        self, target: str, tally: Tally, estimate: float | None
    ) -> dict[str, object]:
        return {
            "timestamp": clock.iso(clock.now()),
            "target": target,
            "est_cost_usd": "" if estimate is None else f"{estimate:.6f}",
            "actual_cost_usd": f"{max(0, tally.usd):.6f}",
            "gpu_hours": 0,
            "api_calls": tally.calls,
            "notes": OWN_NOTE_PREFIX + self.approval,
        }

    def stop(self, note: str = "") -> None:
        """End the approval for every process. The rest of its cap cannot be used.

        A `note` says that the work was left unfinished, and is shown to the operator.
        """
        self._bookkeeper.close(self.approval, note)

    def close(self, estimates: dict[str, float] | None = None, note: str = "") -> None:
        """Post the spend to the ledger, and end the approval."""
        # In this order, a crash in between leaves it open for the next try to finish.
        self.post(estimates)
        self.stop(note)


def _format_rows(rows: list[dict[str, object]], ledger: CostLedger) -> str:
    """Format rows with the columns and the separator that the ledger has."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=ledger.separator, lineterminator="\n")
    for row in rows:
        writer.writerow([csv_cell(row.get(column, "")) for column in ledger.columns])
    return text.getvalue()


def restore_books(workspace: Workspace) -> None:
    """Put back the spend that git has taken out of state/ and of the cost ledger."""
    bookkeeper = Bookkeeper(workspace)
    work_tree = PrivateJournal.for_reading(workspace).work_tree
    with bookkeeper.locked() as books:
        lost = books.journal.lost_from_state(work_tree)
        bookkeeper.write()
    for event in lost:
        if event.event == "close":
            Account(workspace, event.approval, cap=0).post()
