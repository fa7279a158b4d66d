"""A domain's cycles, from its ledger and from the private journal together.

Each cycle that gatedeck records goes to the journal first. So one that git has taken
out of the ledger still counts, and so does one that another worktree recorded.
"""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ..base.errors import FileError
from ..base.files.lines import (
    NumberedRow,
    OnError,
    Tail,
    ignore_error,
    parse_chunk,
    raise_error,
)
from ..base.files.records import Record, validate
from ..base.files.source import Source
from ..base.text import count
from ..base.values import Object, as_text
from ..workspace.journal import PrivateJournal, Rewound
from ..workspace.roots import Workspace
from .layout import DomainLayout
from .models import Cycle, LedgerSummary, RecordedCycle
from .readers.ledger import combine, parse_cycle, parse_cycles, summarise

LEDGERS_IN_JOURNAL = "ledgers"
_UP_TO_THE_HOUR = len("YYYY-MM-DDTHH")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class _JournalLine(Record):
    """A line of ledgers/<domain>.jsonl in the private journal."""

    row: Object
    # The commit that was checked out when it was recorded, and in which working tree.
    head: str | None
    work_tree: str


def name_in_journal(domain: str) -> str:
    return f"{LEDGERS_IN_JOURNAL}/{domain}.jsonl"


def identity_of(cycle: Cycle) -> object:
    """What makes two rows the same cycle, even if someone has corrected its numbers."""
    return cycle.loop_id, cycle.iteration, cycle.ts


def time_of(cycle: Cycle) -> datetime:
    return cycle.ts or _LONG_AGO


def parse_journal(
    journal: PrivateJournal, path: Path, rows: Iterable[NumberedRow], on_error: OnError
) -> list[RecordedCycle]:
    recorded: list[RecordedCycle] = []
    for line, fields in rows:
        try:
            entry = validate(_JournalLine, fields, path, line)
            cycle = parse_cycle(entry.row, path, line)
        except FileError as error:
            on_error(error)
            continue
        if cycle:
            is_from_elsewhere = entry.work_tree != journal.work_tree
            recorded.append(
                RecordedCycle(cycle, entry.row, entry.head, is_from_elsewhere)
            )
    return recorded


def _absent_from(
    ledger: Path, recorded: Sequence[RecordedCycle]
) -> list[RecordedCycle]:
    """Those of the journal's cycles that are nowhere in the ledger."""
    if not recorded or not ledger.exists():
        return list(recorded)
    # In a long ledger, most chunks mention none of their times and need no parsing.
    times = (as_text((each.row or {}).get("ts")) for each in recorded)
    hours = {time[:_UP_TO_THE_HOUR].encode() for time in times}
    present: set[object] = set()
    for chunk in Tail(ledger).chunks(ignore_error):
        if any(hour in chunk.data for hour in hours):
            rows = parse_chunk(chunk, ledger, ignore_error)
            present.update(map(identity_of, parse_cycles(rows, ledger, ignore_error)))
    return [each for each in recorded if identity_of(each.cycle) not in present]


def _not_among(
    recorded: Sequence[RecordedCycle], latest: Sequence[Cycle], *, is_whole: bool
) -> list[RecordedCycle]:
    """Those that are not among a ledger's `latest` cycles, though they should be."""
    present = set(map(identity_of, latest))
    since = _LONG_AGO if is_whole or not latest else time_of(latest[0])
    return [
        each
        for each in recorded
        if identity_of(each.cycle) not in present and time_of(each.cycle) >= since
    ]


# For viewing.


@dataclass(frozen=True)
class LedgerInFull:
    """A ledger together with what the private journal adds to it."""

    summary: LedgerSummary
    only_in_journal: tuple[Cycle, ...] = ()
    # Set if some of those were recorded in this working tree.
    rewound: Rewound | None = None


def add_to_summary(
    source: Source, journal: PrivateJournal, layout: DomainLayout, ledger: LedgerSummary
) -> LedgerInFull:
    """Count in the cycles that only the journal has, and say if the ledger lost any."""
    path = journal.folder / name_in_journal(layout.domain)
    recorded = parse_journal(journal, path, source.rows(path), source.report)
    is_being_copied = journal.is_being_copied(source, name_in_journal(layout.domain))
    is_whole = ledger.cycles == len(ledger.recent)
    missing = _not_among(recorded, ledger.recent, is_whole=is_whole)
    # The ledger was summed up before the journal was read, so look at it again.
    confirmed = source.load(layout.ledger, lambda path: _absent_from(path, missing))
    missing = missing if confirmed is None else confirmed
    if not missing:
        return LedgerInFull(ledger)

    last = ledger.recent[-1] if ledger.recent else None
    # They are on no line, and the screens take the last cycle's for the ledger's end.
    cycles = [each.cycle._replace(line=last.line if last else 0) for each in missing]
    last_time = time_of(last) if last else _LONG_AGO
    earlier = summarise([cycle for cycle in cycles if time_of(cycle) < last_time])
    later = summarise([cycle for cycle in cycles if time_of(cycle) >= last_time])
    summary = combine(combine(earlier, ledger), later)

    lost = sum(each.is_lost for each in missing)
    rewound = None
    if lost and not is_being_copied:
        rewound = Rewound(source.relative(layout.ledger), count(lost, "cycle"))
    return LedgerInFull(summary, tuple(cycles), rewound)


# For the gate, which looks back over all runs. `cycles_on_record` answers the rest.


def read_cycles(
    workspace: Workspace, domain: str, *, only_latest: bool = False
) -> list[RecordedCycle]:
    """Read a domain's cycles, oldest first. Raises at a damaged line.

    With `only_latest`, just the end of a long ledger is read, and lines are miscounted.
    """
    journal = PrivateJournal.for_reading(workspace)
    ledger = DomainLayout(workspace.root, domain).ledger

    def rows_of(path: Path) -> tuple[Iterable[NumberedRow], bool]:
        if not path.exists():
            return (), True
        tail = Tail.near_end(path) if only_latest else Tail(path)
        return tail.rows(raise_error), tail.offset == 0

    path = journal.folder / name_in_journal(domain)
    journal_rows, _ = rows_of(path)
    recorded = parse_journal(journal, path, journal_rows, raise_error)
    ledger_rows, is_whole = rows_of(ledger)
    in_ledger = list(parse_cycles(ledger_rows, ledger, raise_error))
    missing = _not_among(recorded, in_ledger, is_whole=is_whole)
    merged = heapq.merge(
        map(RecordedCycle, in_ledger), missing, key=lambda each: time_of(each.cycle)
    )
    return list(merged)
