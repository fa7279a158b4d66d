"""Keeping `ledger_rows` in step with files that grow, a slice of time at a go."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.files.lines import Tail, parse_chunk
from ..core.files.source import ErrorList, Source
from ..core.loops.layout import LEDGER_SUFFIX
from ..core.loops.ledger import combine, parse_cycles, summarise
from ..core.loops.models import HIGHER, LOWER, Cycle, Ledger
from ..core.loops.rules import contradicts
from . import bulk
from .database import Database

BULK_BYTES = 2**20  # below this, importing Arrow costs more than it saves
SLICE_SECONDS = 0.5


def cycle_rows(domain: str, cycles: Sequence[Cycle]) -> list[tuple[object, ...]]:
    return [(domain, *cycle, contradicts(cycle, HIGHER), contradicts(cycle, LOWER)) for cycle in cycles]


@dataclass
class _Followed:
    tail: Tail
    ledger: Ledger = field(default_factory=Ledger)
    errors: ErrorList = field(default_factory=ErrorList)


class LedgerLoader:
    """A `LedgerReader` that also fills the index. `unfinished` maps a domain to the share of it loaded."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._followed: dict[str, _Followed] = {}
        self.unfinished: dict[str, float] = {}

    def __call__(self, source: Source, path: Path) -> Ledger:
        domain = path.name.removesuffix(LEDGER_SUFFIX)
        followed = source.load(path, lambda path: self._read_on(domain, path))
        if followed is None:
            self._forget(domain)
            return Ledger()
        for error in followed.errors:
            source.report(error)
        if domain in self.unfinished:
            source.read_again(path)
        return followed.ledger

    def keep_only(self, domains: Collection[str], source: Source) -> None:
        for domain in [name for name in self._followed if name not in domains]:
            self._forget(domain)
            source.forget(("domain", domain))

    def _forget(self, domain: str) -> None:
        self.unfinished.pop(domain, None)
        if self._followed.pop(domain, None):
            self._database.delete("ledger_rows", [domain])

    def _read_on(self, domain: str, path: Path) -> _Followed:
        if domain in self._followed and self._followed[domain].tail.was_rewritten():
            self._forget(domain)
        followed = self._followed.setdefault(domain, _Followed(Tail(path)))
        self.unfinished.pop(domain, None)
        deadline, bulk_from = time.monotonic() + SLICE_SECONDS, None
        for chunk in followed.tail.chunks(followed.errors.add):
            if len(chunk.data) >= BULK_BYTES and bulk.load(self._database, domain, chunk):
                bulk_from = bulk_from or chunk.first_line
            else:
                rows = parse_chunk(chunk, path, followed.errors.add)
                cycles = list(parse_cycles(rows, path, followed.errors.add))
                self._database.insert("ledger_rows", cycle_rows(domain, cycles))
                if bulk_from is None:
                    followed.ledger = combine(followed.ledger, summarise(cycles))
            if time.monotonic() > deadline:
                self.unfinished[domain] = followed.tail.offset / max(1, followed.tail.size)
                break
        if bulk_from:
            followed.ledger = combine(followed.ledger, bulk.summarise(self._database, domain, bulk_from))
        return followed
