"""The spend journal: the record that guards each paid call.

Before a call is sent, the most that it could cost is reserved here. Afterwards the
reservation is settled at the real cost. So a crash may overstate spend, never hide it.

Each event is written twice: to the private journal, and then to state/spend.jsonl.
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
NAME_IN_PRIVATE_JOURNAL = "spend.jsonl"
# How a command's last words end when it stops at its cap. Its log is searched for them.
CAP_REACHED = "a call could pass it"

# An approval's id, and the target that was paid for under it.
TallyKey = tuple[str, str]
# The kind of an event, its approval and its id.
EventKey = tuple[str, str, str]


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
    usd: float = Field(default=0.0, ge=0)
    # A `close` has one if the work was left unfinished, and a `settle` if the call's
    # cost is unknown.
    note: str = ""


class PrivateSpendEvent(SpendEvent):
    """A line of the private journal."""

    # The working tree whose state/spend.jsonl should have it too.
    work_tree: str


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
    # The reservation of each call that is not settled, by its id.
    unsettled: dict[str, SpendEvent] = field(default_factory=dict[str, SpendEvent])
    # The ids of the calls that were settled with an unknown cost.
    of_unknown_cost: set[str] = field(default_factory=set[str])
    # The approvals under which nothing more may be sent.
    closed: set[str] = field(default_factory=set[str])
    # The last `close` that left work unfinished, until another call is reserved.
    cut_short: SpendEvent | None = None
    # Every event that has been counted, and those of them that only one file has.
    counted: set[EventKey] = field(default_factory=set[EventKey])
    unmatched: dict[EventKey, SpendEvent] = field(
        default_factory=dict[EventKey, SpendEvent]
    )

    def copy(self) -> "SpendJournal":
        """Return a journal that can be added to without changing this one."""
        return SpendJournal(
            tallies={key: tally.copy() for key, tally in self.tallies.items()},
            unsettled=dict(self.unsettled),
            of_unknown_cost=set(self.of_unknown_cost),
            closed=set(self.closed),
            cut_short=self.cut_short,
            counted=set(self.counted),
            unmatched=dict(self.unmatched),
        )

    def add(
        self,
        rows: Iterable[NumberedRow],
        path: Path,
        on_error: OnError,
        model: type[SpendEvent] = SpendEvent,
    ) -> None:
        """Count further rows of the file at `path`. A bad one goes to `on_error`."""
        for line, row in rows:
            try:
                self._count_once(validate(model, row, path, line))
            except FileError as error:
                on_error(error)

    def _count_once(self, event: SpendEvent) -> None:
        if not event.id and event.event != "close":
            self._apply(event)  # written by hand, and so only in one place
            return
        key = (event.event, event.approval, event.id)
        if key not in self.counted:
            self._apply(event)
            self.counted.add(key)
            self.unmatched[key] = event
        elif type(self.unmatched.get(key)) is not type(event):
            self.unmatched.pop(key, None)

    def only_in_state(self) -> list[SpendEvent]:
        """The events that came with a pull, or from an older release."""
        return [
            event
            for event in self.unmatched.values()
            if not isinstance(event, PrivateSpendEvent)
        ]

    def lost_from_state(self, work_tree: str) -> list[SpendEvent]:
        """The events that a working tree's state/spend.jsonl should have, and lacks."""
        return [
            SpendEvent.model_validate(event.model_dump())
            for event in self.unmatched.values()
            if isinstance(event, PrivateSpendEvent) and event.work_tree == work_tree
        ]

    def _apply(self, event: SpendEvent) -> None:
        if event.event == "close":
            self.closed.add(event.approval)
            if event.note:
                self.cut_short = event
            return
        tally = self.tallies.setdefault((event.approval, event.target), Tally())
        if event.event == "settle":
            reservation = self.unsettled.pop(event.id, None)
            tally.usd += event.usd - (reservation.usd if reservation else 0)
            if event.note:
                self.of_unknown_cost.add(event.id)
            return
        tally.calls += 1
        self.cut_short = None
        # A merge of two files may put the settlement first.
        if ("settle", event.approval, event.id) not in self.counted:
            tally.usd += event.usd
            self.unsettled[event.id] = event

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
