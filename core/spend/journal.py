"""The spend journal: the record that guards each paid call.

Before a call is sent, the most that it could cost is reserved here. Afterwards the
reservation is settled at the real cost. So a crash may overstate spend, never hide it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..base.errors import FileError
from ..base.files.lines import NumberedRow, OnError
from ..base.files.records import Record, validate

JOURNAL = "state/spend.jsonl"

# An approval's id, and the target that was paid for under it.
TallyKey = tuple[str, str]


class SpendEvent(Record):
    """A line of the journal.

    A `settle` replaces the `reserve` with the same `id`. A `close` ends an approval.
    """

    event: Literal["reserve", "settle", "close"]
    # The id of the spend checkpoint.
    approval: str
    id: str = ""
    # What is paid for, such as a scorer.
    target: str = ""
    usd: float = Field(default=0, ge=0)
    # Only on a `close`, and only if the work was left unfinished.
    note: str = ""


@dataclass
class Tally:
    """An amount of spend, and the number of calls that it paid for."""

    usd: float = 0
    calls: int = 0

    def copy(self) -> "Tally":
        return Tally(self.usd, self.calls)


@dataclass
class SpendJournal:
    """The journal, added up. A reservation counts in full until it is settled."""

    tallies: dict[TallyKey, Tally] = field(default_factory=dict[TallyKey, Tally])
    # The dollars reserved for each call that is not settled, by the event's id.
    unsettled: dict[str, float] = field(default_factory=dict[str, float])
    # The approvals under which nothing more may be sent.
    closed: set[str] = field(default_factory=set[str])
    # The last `close` that left work unfinished, until another call is reserved.
    cut_short: SpendEvent | None = None

    def copy(self) -> "SpendJournal":
        """Return a journal that can be added to without changing this one."""
        return SpendJournal(
            tallies={key: tally.copy() for key, tally in self.tallies.items()},
            unsettled=dict(self.unsettled),
            closed=set(self.closed),
            cut_short=self.cut_short,
        )

    def add(self, rows: Iterable[NumberedRow], path: Path, on_error: OnError) -> None:
        """Count further rows of the file at `path`. A bad one goes to `on_error`."""
        for line, row in rows:
            try:
                self._apply(validate(SpendEvent, row, path, line))
            except FileError as error:
                on_error(error)

    def _apply(self, event: SpendEvent) -> None:
        if event.event == "close":
            self.closed.add(event.approval)
            if event.note:
                self.cut_short = event
            return
        tally = self.tallies.setdefault((event.approval, event.target), Tally())
        reserved = self.unsettled.pop(event.id, 0)
        tally.usd += event.usd - reserved
        if event.event == "reserve":
            self.unsettled[event.id] = event.usd
            tally.calls += 1
            self.cut_short = None

    def under(self, approval: str) -> Tally:
        """Add up what was spent under one approval, on all of its targets."""
        tallies = [
            tally
            for (its_approval, _target), tally in self.tallies.items()
            if its_approval == approval
        ]
        return Tally(
            usd=sum(tally.usd for tally in tallies),
            calls=sum(tally.calls for tally in tallies),
        )
