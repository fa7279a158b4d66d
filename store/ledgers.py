"""Keeping `ledger_rows` in step with ledgers that grow, a slice at a time."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from ..core.base.errors import FileError
from ..core.base.files.lines import Chunk, Tail, parse_chunk
from ..core.base.files.source import ErrorList, Source, Stamp, settled_stamp, stamp_of
from ..core.loops.models import HIGHER, LOWER, Cycle, LedgerSummary, LoadedLedger
from ..core.loops.read import ledger_paths
from ..core.loops.readers.ledger import combine, parse_cycles, summarise
from ..core.loops.rules import contradicts
from . import bulk
from .database import Database, SqlRow

# A slice is what one refresh loads. The console redraws between slices.
SLICE_CHUNKS = 6


def cycle_rows(domain: str, cycles: Sequence[Cycle]) -> list[SqlRow]:
    """The rows of `ledger_rows` for these cycles."""
    return [
        (domain, *cycle, contradicts(cycle, HIGHER), contradicts(cycle, LOWER))
        for cycle in cycles
    ]


class _FollowedLedger:
    """One ledger file, and how much of it is in the index."""

    def __init__(self, database: Database, domain: str, path: Path) -> None:
        self._database = database
        self._domain = domain
        self._errors = ErrorList()
        self._summary = LedgerSummary()
        self._stamp: Stamp | None = None
        # The next slice is parsed in the background while this one is inserted.
        self._next_slice: bulk.Batch = []
        self.tail = Tail(path)
        # The share of the file that is loaded, or None when all of it is.
        self.progress: float | None = None

    @property
    def loaded(self) -> LoadedLedger:
        return LoadedLedger(self._summary, tuple(self._errors))

    def is_up_to_date(self) -> bool:
        return self.progress is None and self._stamp == stamp_of(self.tail.path)

    def load_slice(self) -> None:
        tail = self.tail
        self._stamp = settled_stamp(stamp_of(tail.path))
        chunks = tail.chunks(self._errors.add)
        batch = self._next_slice or bulk.begin(itertools.islice(chunks, SLICE_CHUNKS))
        end_of_batch = tail.offset
        self._next_slice = bulk.begin(itertools.islice(chunks, SLICE_CHUNKS))
        self._insert(batch)
        if self._next_slice:
            self.progress = end_of_batch / max(1, tail.offset, tail.size)
        else:
            self.progress = None

    def _insert(self, batch: bulk.Batch) -> None:
        first_bulk_line, irregular = bulk.load(self._database, self._domain, batch)
        for chunk in irregular:
            cycles = self._parse(chunk)
            self._database.insert("ledger_rows", cycle_rows(self._domain, cycles))
            # The summary made in SQL below covers every row from its first line on.
            if first_bulk_line is None or chunk.first_line < first_bulk_line:
                self._summary = combine(self._summary, summarise(cycles))
        if first_bulk_line:
            rest = bulk.summarise(self._database, self._domain, first_bulk_line)
            self._summary = combine(self._summary, rest)

    def _parse(self, chunk: Chunk) -> list[Cycle]:
        path = self.tail.path
        rows = parse_chunk(chunk, path, self._errors.add)
        return list(parse_cycles(rows, path, self._errors.add))


class LedgerLoader:
    """Loads every ledger into the index, and sums each up so that core need not."""

    def __init__(self, root: Path, database: Database) -> None:
        self._root = root
        self._database = database
        self._followed: dict[str, _FollowedLedger] = {}

    @property
    def progress(self) -> float | None:
        """How far the slowest ledger has loaded. None when all of them have."""
        # A copy, since a screen asks while the watcher's thread is refreshing.
        shares = [ledger.progress for ledger in list(self._followed.values())]
        return min((share for share in shares if share is not None), default=None)

    def refresh(self) -> dict[str, LoadedLedger]:
        """Load one more slice of each ledger that has more, and return them all."""
        paths = ledger_paths(Source(self._root))
        for domain in self._followed.keys() - paths.keys():
            self._forget(domain)
        return {domain: self._load(domain, path) for domain, path in paths.items()}

    def _load(self, domain: str, path: Path) -> LoadedLedger:
        try:
            return self._read_on(domain, path).loaded
        except FileError as error:
            self._forget(domain)
            # One that vanished while it was being read is simply gone.
            errors = (error,) if os.path.lexists(path) else ()
            return LoadedLedger(LedgerSummary(), errors)

    def _read_on(self, domain: str, path: Path) -> _FollowedLedger:
        ledger = self._followed.get(domain)
        if ledger and ledger.is_up_to_date():
            return ledger
        if ledger is None or ledger.tail.was_rewritten():
            self._forget(domain)
            ledger = _FollowedLedger(self._database, domain, path)
            self._followed[domain] = ledger
        ledger.load_slice()
        return ledger

    def _forget(self, domain: str) -> None:
        if self._followed.pop(domain, None):
            self._database.delete("ledger_rows", [domain])
