"""Keeping `ledger_rows` in step with files that grow, a slice at a time."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.base.files.lines import Tail, parse_chunk
from ..core.base.files.source import ErrorList, Source
from ..core.loops.layout import LEDGER_SUFFIX
from ..core.loops.models import HIGHER, LOWER, Cycle, LedgerSummary
from ..core.loops.readers.ledger import combine, parse_cycles, summarise
from ..core.loops.rules import contradicts
from . import bulk
from .database import Database

SLICE_CHUNKS = 6


def cycle_rows(domain: str, cycles: Sequence[Cycle]) -> list[tuple[object, ...]]:
    return [
        (domain, *cycle, contradicts(cycle, HIGHER), contradicts(cycle, LOWER))
        for cycle in cycles
    ]


@dataclass
class _Followed:
    """`ahead` is the next slice, which is parsed while this one is inserted."""

    tail: Tail
    ahead: bulk.Batch = field(default_factory=bulk.Batch)
    ledger: LedgerSummary = field(default_factory=LedgerSummary)
    errors: ErrorList = field(default_factory=ErrorList)


class LedgerLoader:
    """A `LedgerReader` that also fills the index. `unfinished` maps a domain to the share of it loaded."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._followed: dict[str, _Followed] = {}
        self.unfinished: dict[str, float] = {}

    def __call__(self, source: Source, path: Path) -> LedgerSummary:
        domain = path.name.removesuffix(LEDGER_SUFFIX)
        followed = source.load(path, lambda path: self._read_on(domain, path))
        if followed is None:
            self._forget(domain)
            return LedgerSummary()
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
        tail, on_error = followed.tail, followed.errors.add
        chunks = tail.chunks(on_error)
        batch = followed.ahead or bulk.begin(itertools.islice(chunks, SLICE_CHUNKS))
        loaded, followed.ahead = (
            tail.offset,
            bulk.begin(itertools.islice(chunks, SLICE_CHUNKS)),
        )
        bulk_from, irregular = bulk.load(self._database, domain, batch)
        for chunk in irregular:
            cycles = list(
                parse_cycles(parse_chunk(chunk, path, on_error), path, on_error)
            )
            self._database.insert("ledger_rows", cycle_rows(domain, cycles))
            if bulk_from is None or chunk.first_line < bulk_from:
                followed.ledger = combine(followed.ledger, summarise(cycles))
        if followed.ahead:
            self.unfinished[domain] = loaded / max(1, tail.offset, tail.size)
        if bulk_from:
            followed.ledger = combine(
                followed.ledger, bulk.summarise(self._database, domain, bulk_from)
            )
        return followed
