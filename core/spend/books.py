"""The books: the cost ledger and the spend journal together, which give the total.

Spend enters the journal call by call. It is later posted to the ledger, as a row for
each approval and target. The total counts it once, before that and after.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..base.errors import FileError
from ..base.files.lines import NumberedRow
from ..base.files.source import Source
from ..base.text import count, dollars
from ..base.values import Object
from ..config.spend import SpendSettings
from ..workspace.journal import PrivateJournal, Rewound
from ..workspace.roots import Workspace
from .cost_ledger import LEDGER, OWN_NOTE_PREFIX, CostLedger, CostRow, read_cost_ledger
from .journal import (
    JOURNAL,
    NAME_IN_PRIVATE_JOURNAL,
    PrivateSpendEvent,
    SpendEvent,
    SpendJournal,
    Tally,
    TallyKey,
)

# A posted amount has six decimals, so up to this much may be left over by rounding.
_ROUNDING_USD = 1e-6


@dataclass(frozen=True)
class Books:
    """Everything that a workspace has spent."""

    ledger: CostLedger
    journal: SpendJournal
    # Set if state/spend.jsonl has lost rows. They count all the same.
    rewound: Rewound | None = None

    def unposted(self) -> dict[TallyKey, Tally]:
        """What the journal holds and the ledger does not yet."""
        remainders = {key: tally.copy() for key, tally in self.journal.tallies.items()}
        for entry in self.ledger.entries:
            approval = entry.notes.removeprefix(OWN_NOTE_PREFIX)
            remainder = remainders.get((approval, entry.target))
            if remainder:
                remainder.usd -= entry.cost or 0
                remainder.calls -= int(entry.api_calls or 0)
        return {
            key: remainder
            for key, remainder in remainders.items()
            if remainder.calls > 0 or remainder.usd > _ROUNDING_USD
        }

    @property
    def entries(self) -> tuple[CostRow, ...]:
        """The ledger's rows, then what is being spent now or a killed run has left."""
        entries = list(self.ledger.entries)
        for (approval, target), tally in self.unposted().items():
            entry = CostRow(
                line=0,
                timestamp="not yet posted",
                target=target,
                estimate=None,
                actual=tally.usd,
                gpu_hours=None,
                api_calls=tally.calls,
                notes=OWN_NOTE_PREFIX + approval,
            )
            entries.append(entry)
        return tuple(entries)

    @property
    def total(self) -> float:
        """All spend in US dollars, but for the rows whose cost is unknown."""
        posted = sum(entry.cost or 0 for entry in self.ledger.entries)
        unposted = sum(max(0, tally.usd) for tally in self.unposted().values())
        # Rounded, so that the error of a float sum cannot carry it over a limit.
        return round(posted + unposted, 9)

    @property
    def rows_of_unknown_cost(self) -> int:
        """How many rows of the ledger have neither a cost nor an estimate."""
        return sum(entry.cost is None for entry in self.ledger.entries)

    def describe(self, limits: SpendSettings) -> str:
        """One line on the total and the limits."""
        spent = f"{dollars(self.total)} spent"
        if self.rows_of_unknown_cost:
            spent += f" and {count(self.rows_of_unknown_cost, 'row')} of unknown cost"
        soft = f"${limits.soft_limit:g} soft"
        hard = f"${limits.hard_limit:g} hard"
        return f"{spent}; limits {soft}, {hard}"

    def as_json(self, limits: SpendSettings) -> Object:
        return {
            "total_usd": self.total,
            "rows": len(self.ledger.entries),
            "rows_of_unknown_cost": self.rows_of_unknown_cost,
            "soft_limit": limits.soft_limit,
            "hard_limit": limits.hard_limit,
        }


class _EventFile(NamedTuple):
    path: Path
    rows: list[NumberedRow]
    model: type[SpendEvent]


class _JournalReader:
    """Adds up the journal over the passes of one Source, validating each row once."""

    def __init__(self) -> None:
        self._start_again()

    def _start_again(self) -> None:
        # The rows that have been counted, their sum, and those of them that were bad.
        self._rows: dict[Path, list[NumberedRow]] = {}
        self._journal = SpendJournal()
        self._errors: list[FileError] = []

    def read(self, source: Source, files: Sequence[_EventFile]) -> SpendJournal:
        now = {file.path: file.rows for file in files}
        # Unless a file was rewritten, these are the same objects and compare quickly.
        for path, counted in self._rows.items():
            if now.get(path, [])[: len(counted)] != counted:
                self._start_again()
                break
        if now != self._rows:
            # An earlier pass returned the old journal, which must stay as it was: the
            # console compares it with the new one to learn whether anything changed.
            self._journal = self._journal.copy()
            for path, rows, model in files:
                new_rows = rows[len(self._rows.get(path, [])) :]
                self._journal.add(new_rows, path, self._errors.append, model)
            self._rows = now
        for error in self._errors:
            source.report(error)
        return self._journal


def read_books(source: Source) -> Books:
    """Read the books for viewing: what cannot be read is reported and left out."""
    read_ledger = partial(read_cost_ledger, on_error=source.report)
    ledger = source.load(source.root / LEDGER, read_ledger) or CostLedger()

    private = PrivateJournal.for_reading(Workspace(source.root))
    path = private.folder / NAME_IN_PRIVATE_JOURNAL
    files = [_EventFile(path, source.rows(path), PrivateSpendEvent)]
    is_being_copied = private.is_being_copied(source, NAME_IN_PRIVATE_JOURNAL)
    path = source.root / JOURNAL
    files.append(_EventFile(path, source.rows(path), SpendEvent))
    # Making a reader depends on no file, so every pass gets the same one.
    journal = source.memo("spend journal reader", _JournalReader).read(source, files)

    lost = journal.lost_from_state(private.work_tree)
    if is_being_copied or not lost:
        return Books(ledger, journal)
    return Books(ledger, journal, Rewound(JOURNAL, count(len(lost), "row")))
