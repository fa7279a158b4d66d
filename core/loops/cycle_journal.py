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
from ..base.files.records import FORMAT, Record, validate
from ..base.files.source import Source
from ..base.files.write import append_rows, remove, to_json, write_atomic
from ..base.git import Git
from ..base.text import count
from ..base.values import Object, as_text
from ..workspace.journal import PrivateJournal, Rewound
from ..workspace.roots import Workspace
from .layout import DomainLayout
from .models import Cycle, LedgerSummary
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


@dataclass(frozen=True)
class RecordedCycle:
    """A cycle, with what is known of where it was recorded."""

    cycle: Cycle
    # These are set only for one that the ledger lacks.
    row: Object | None = None
    head: str | None = None
    is_from_elsewhere: bool = False

    @property
    def is_lost(self) -> bool:
        """Whether this working tree's ledger should have it, and does not."""
        return self.row is not None and not self.is_from_elsewhere


def _name(domain: str) -> str:
    return f"{LEDGERS_IN_JOURNAL}/{domain}.jsonl"


def _identity(cycle: Cycle) -> object:
    """What makes two rows the same cycle, even if someone has corrected its numbers."""
    return cycle.loop_id, cycle.iteration, cycle.ts


def _time(cycle: Cycle) -> datetime:
    return cycle.ts or _LONG_AGO


def _parse_journal(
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
            present.update(map(_identity, parse_cycles(rows, ledger, ignore_error)))
    return [each for each in recorded if _identity(each.cycle) not in present]


def _not_among(
    recorded: Sequence[RecordedCycle], latest: Sequence[Cycle], *, is_whole: bool
) -> list[RecordedCycle]:
    """Those that are not among a ledger's `latest` cycles, though they should be."""
    present = set(map(_identity, latest))
    since = _LONG_AGO if is_whole or not latest else _time(latest[0])
    return [
        each
        for each in recorded
        if _identity(each.cycle) not in present and _time(each.cycle) >= since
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
    path = journal.folder / _name(layout.domain)
    recorded = _parse_journal(journal, path, source.rows(path), source.report)
    is_being_copied = journal.is_being_copied(source, _name(layout.domain))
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
    last_time = _time(last) if last else _LONG_AGO
    earlier = summarise([cycle for cycle in cycles if _time(cycle) < last_time])
    later = summarise([cycle for cycle in cycles if _time(cycle) >= last_time])
    summary = combine(combine(earlier, ledger), later)

    lost = sum(each.is_lost for each in missing)
    rewound = None
    if lost and not is_being_copied:
        rewound = Rewound(source.relative(layout.ledger), count(lost, "cycle"))
    return LedgerInFull(summary, tuple(cycles), rewound)


# For deciding.


def read_cycles(
    workspace: Workspace,
    domain: str,
    on_error: OnError = raise_error,
    *,
    only_latest: bool = False,
) -> list[RecordedCycle]:
    """Read a domain's cycles, oldest first.

    With `only_latest`, just the end of a long ledger is read, and lines are miscounted.
    """
    journal = PrivateJournal.for_reading(workspace)
    ledger = DomainLayout(workspace.root, domain).ledger

    def rows_of(path: Path) -> tuple[Iterable[NumberedRow], bool]:
        if not path.exists():
            return (), True
        tail = Tail.near_end(path) if only_latest else Tail(path)
        return tail.rows(on_error), tail.offset == 0

    path = journal.folder / _name(domain)
    journal_rows, _ = rows_of(path)
    recorded = _parse_journal(journal, path, journal_rows, on_error)
    ledger_rows, is_whole = rows_of(ledger)
    in_ledger = list(parse_cycles(ledger_rows, ledger, on_error))
    missing = _not_among(recorded, in_ledger, is_whole=is_whole)
    merged = heapq.merge(
        map(RecordedCycle, in_ledger), missing, key=lambda each: _time(each.cycle)
    )
    return list(merged)


def cycles_of_run(
    recorded: Sequence[RecordedCycle], loop_id: str | None
) -> list[Cycle]:
    """The cycles of one run. With None, of the latest in this working tree."""
    here = [each.cycle for each in recorded if not each.is_from_elsewhere]
    if loop_id is None and here:
        loop_id = here[-1].loop_id
    # Two worktrees that begin a run in the same second give it the same id.
    return [cycle for cycle in here if cycle.loop_id == loop_id] or [
        each.cycle for each in recorded if each.cycle.loop_id == loop_id
    ]


# Writing.


def _lost_cycles(journal: PrivateJournal, domain: str) -> list[RecordedCycle]:
    """The cycles that this working tree's ledger should have. None if it is damaged.

    A damaged line may well be one of them, and would be there twice once mended.
    """
    if not (journal.folder / _name(domain)).exists():
        return []
    errors: list[FileError] = []
    recorded = read_cycles(journal.workspace, domain, errors.append)
    return [] if errors else [each for each in recorded if each.is_lost]


def append_cycles(workspace: Workspace, domain: str, *rows: Object) -> None:
    """Record cycles, and put back before them any that the ledger has lost."""
    journal = PrivateJournal.for_writing(workspace)
    head = Git(workspace.work_tree).head() if rows else None
    lines = [
        {"format": FORMAT, "row": row, "head": head, "work_tree": journal.work_tree}
        for row in rows
    ]
    with journal.locked():
        lost_rows = [each.row for each in _lost_cycles(journal, domain)]
        with journal.copying(_name(domain)):
            journal.append(_name(domain), *lines)
            if lost_rows or rows:
                ledger = DomainLayout(workspace.root, domain).ledger
                append_rows(ledger, *lost_rows, *rows)


def discard_lost_cycles(
    workspace: Workspace, domain: str, loop_id: str | None = None
) -> None:
    """Make the journal forget the cycles that the ledger has lost, or one run's."""
    journal = PrivateJournal.for_writing(workspace)
    path = journal.folder / _name(domain)
    with journal.locked():
        lost_lines = {
            each.cycle.line
            for each in _lost_cycles(journal, domain)
            if loop_id in (None, each.cycle.loop_id)
        }
        if not lost_lines:
            return
        kept = [
            to_json(fields, indent=None)
            for line, fields in Tail(path).rows(raise_error)
            if line not in lost_lines
        ]
        if kept:
            write_atomic(path, "".join(kept))
        else:
            remove(path)
