"""What a deciding command needs of a domain's cycles, however many there are.

It asks about one run, or about the cycles that the ledger has lost. Neither takes
reading the whole ledger or the whole journal, since each has an index.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from ..base.files.lines import Chunk, NumberedRow, OnError, Tail, raise_error
from ..base.files.records import FORMAT
from ..base.files.write import append_rows, remove, to_json, write_atomic
from ..base.git import Git
from ..base.values import Object
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace
from .cycle_file import CycleFile, LedgerBlock
from .cycle_journal import identity_of, name_in_journal, parse_journal, time_of
from .layout import DomainLayout
from .models import Cycle, RecordedCycle
from .readers.ledger import parse_cycles

# For fewer blocks, importing Arrow costs more than it saves.
_BLOCKS_WORTH_ARROW = 8


def _parse_ledger(
    path: Path, rows: Iterable[NumberedRow], on_error: OnError
) -> list[RecordedCycle]:
    return [RecordedCycle(cycle) for cycle in parse_cycles(rows, path, on_error)]


def _count_runs(chunks: list[Chunk]) -> list[Mapping[str, int] | None]:
    if len(chunks) < _BLOCKS_WORTH_ARROW:
        return [None] * len(chunks)
    from .readers.ledger_table import PARSERS, count_runs

    return list(PARSERS.map(count_runs, chunks))


def _in_order(*sequences: Sequence[RecordedCycle]) -> list[Cycle]:
    cycles = ([each.cycle for each in sequence] for sequence in sequences)
    return list(heapq.merge(*cycles, key=time_of))


def _own(recorded: Iterable[RecordedCycle]) -> list[RecordedCycle]:
    return [each for each in recorded if not each.is_from_elsewhere]


class CyclesOnRecord:
    """A domain's ledger and its private journal, as they are now."""

    def __init__(self, journal: PrivateJournal, domain: str) -> None:
        path = DomainLayout(journal.workspace.root, domain).ledger
        self.ledger = CycleFile(path, partial(_parse_ledger, path), _count_runs)
        path = journal.folder / name_in_journal(domain)
        parse = partial(parse_journal, journal, path)
        self.journal = CycleFile(path, parse, owner=journal.work_tree)

    @classmethod
    def of(cls, workspace: Workspace, domain: str) -> "CyclesOnRecord":
        """Passes over damaged lines, and so is not for deciding."""
        return cls(PrivateJournal.for_reading(workspace), domain)

    @classmethod
    def checked(cls, workspace: Workspace, domain: str) -> "CyclesOnRecord":
        """Raises at a damaged line, in whichever run."""
        record = cls.of(workspace, domain)
        record.journal.require_readable()
        record.ledger.require_readable()
        return record

    # Runs.

    def latest_loop_id(self) -> str | None:
        """The run of the last cycle that was recorded in this working tree."""
        cycles = _in_order(self.ledger.latest_cycles(), self.lost)
        return cycles[-1].loop_id if cycles else None

    def cycles_of_run(self, loop_id: str | None) -> list[Cycle]:
        """The cycles of one run. With None, of the latest in this working tree."""
        if loop_id is None:
            loop_id = self.latest_loop_id()
        if loop_id is None:
            return []
        here = _in_order(self.ledger.cycles_of(loop_id), self._lost_of(loop_id))
        # Two worktrees that begin a run in the same second give it the same id.
        return here or _in_order(self.journal.cycles_of(loop_id))

    def length_of_run(self, loop_id: str) -> int:
        here = self.ledger.count_of(loop_id) + len(self._lost_of(loop_id))
        return here or self.journal.count_of(loop_id)

    def _lost_of(self, loop_id: str) -> list[RecordedCycle]:
        return [each for each in self.lost if each.cycle.loop_id == loop_id]

    # Lost cycles.

    @cached_property
    def lost(self) -> list[RecordedCycle]:
        """The cycles that were recorded in this working tree, and are in no row.

        Once all those of a journal's block are found, the journal's index keeps the
        checksum of the ledger up to the last of them. While the ledger still has a
        block with that checksum, it has them all, and they are not looked for again.
        """
        intact = {block.checksum for block in self.ledger.blocks}
        in_doubt = {
            block.checksum: _own(self.journal.cycles_in(block))
            for block in self.journal.blocks
            if self.journal.findings.get(block.checksum) not in intact
        }
        wanted = [each for stretch in in_doubt.values() for each in stretch]
        wanted += _own(self.journal.cycles_at_end)
        places = self._places_in_ledger(wanted)
        for checksum, stretch in in_doubt.items():
            last_block = self._last_block_with(stretch, places)
            if last_block:
                self.journal.findings[checksum] = last_block.checksum
        self.journal.save_findings()
        return [each for each in wanted if identity_of(each.cycle) not in places]

    def _places_in_ledger(
        self, wanted: Sequence[RecordedCycle]
    ) -> dict[object, LedgerBlock | None]:
        """The block of each cycle that the ledger has. None stands for its end."""
        missing = {identity_of(each.cycle) for each in wanted}
        places: dict[object, LedgerBlock | None] = {}
        blocks = self.ledger.blocks_of({each.cycle.loop_id for each in wanted})
        for block in [None, *reversed(blocks)]:
            if not missing:
                break
            cycles = (
                self.ledger.cycles_in(block) if block else self.ledger.cycles_at_end
            )
            found = missing.intersection(identity_of(each.cycle) for each in cycles)
            places.update(dict.fromkeys(found, block))
            missing -= found
        return places

    def _last_block_with(
        self,
        cycles: Sequence[RecordedCycle],
        places: Mapping[object, LedgerBlock | None],
    ) -> LedgerBlock | None:
        """The ledger's block by which all these have come. None unless they have."""
        blocks = self.ledger.blocks[:1]
        for each in cycles:
            block = places.get(identity_of(each.cycle))
            if block is None:
                return None
            blocks.append(block)
        return max(blocks, key=lambda block: block.offset, default=None)

    @property
    def to_put_back(self) -> list[RecordedCycle]:
        """The lost cycles, or none while either file is damaged.

        A damaged line may well be one of them, and would be there twice once mended.
        """
        if not self.lost or self.ledger.is_damaged or self.journal.is_damaged:
            return []
        return self.lost


def append_cycles(workspace: Workspace, domain: str, *rows: Object) -> None:
    """Record cycles, and put back before them any that the ledger has lost."""
    journal = PrivateJournal.for_writing(workspace)
    name = name_in_journal(domain)
    head = Git(workspace.work_tree).head() if rows else None
    lines = [
        {"format": FORMAT, "row": row, "head": head, "work_tree": journal.work_tree}
        for row in rows
    ]
    with journal.locked():
        record = CyclesOnRecord(journal, domain)
        lost_rows = [each.row for each in record.to_put_back]
        with journal.copying(name):
            with record.journal.being_appended_to():
                journal.append(name, *lines)
            if lost_rows or rows:
                with record.ledger.being_appended_to():
                    append_rows(record.ledger.path, *lost_rows, *rows)


def discard_lost_cycles(
    workspace: Workspace, domain: str, loop_id: str | None = None
) -> None:
    """Make the journal forget the cycles that the ledger has lost, or one run's."""
    journal = PrivateJournal.for_writing(workspace)
    with journal.locked():
        record = CyclesOnRecord(journal, domain)
        lost_lines = {
            each.cycle.line
            for each in record.to_put_back
            if loop_id in (None, each.cycle.loop_id)
        }
        if not lost_lines:
            return
        path = record.journal.path
        kept = [
            to_json(fields, indent=None)
            for line, fields in Tail(path).rows(raise_error)
            if line not in lost_lines
        ]
        if kept:
            write_atomic(path, "".join(kept))
        else:
            remove(path)
