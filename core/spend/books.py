"""The two records of spend: the ledger that people read, and the journal that guards each call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..base.errors import FileError
from ..base.files.lines import NumberedRow, OnError
from ..base.files.read import read_text
from ..base.files.records import Record, validate
from ..base.files.source import Source
from ..base.files.table import cell_number, parse_table
from ..base.text import count, dollars
from ..base.values import Object
from ..config.spend import SpendSettings

LEDGER = "evals/cost_ledger.csv"
JOURNAL = "state/spend.jsonl"
COLUMNS = (
    "timestamp",
    "target",
    "est_cost_usd",
    "actual_cost_usd",
    "gpu_hours",
    "api_calls",
    "notes",
)
OWN_NOTE = "gatedeck approval "


@dataclass(frozen=True)
class CostRow:
    """A row of the ledger."""

    line: int
    timestamp: str
    target: str
    estimate: float | None
    actual: float | None
    gpu_hours: float | None
    api_calls: float | None
    notes: str

    @property
    def cost(self) -> float | None:
        return self.estimate if self.actual is None else self.actual


@dataclass(frozen=True)
class CostLedger:
    entries: tuple[CostRow, ...] = ()
    columns: tuple[str, ...] = COLUMNS
    separator: str = ","


class SpendEvent(Record):
    """A line of the journal. A `settle` replaces the `reserve` with the same id; `close` ends an approval.

    A `close` has a `note` when the work was left unfinished.
    """

    event: Literal["reserve", "settle", "close"]
    approval: str
    id: str = ""
    target: str = ""
    usd: float = Field(default=0, ge=0)
    note: str = ""


def _entry(line: int, cells: dict[str, str]) -> CostRow:
    amounts = [
        cell_number(cells.get(name, "").strip().removeprefix("$"))
        for name in COLUMNS[2:6]
    ]
    estimate, actual, hours, calls = amounts
    for name, amount in zip(COLUMNS[2:4], (estimate, actual), strict=True):
        if amount is None and any(map(str.isdigit, cells.get(name, ""))):
            raise ValueError(
                f"{name} is {cells[name]!r}; write a plain number of dollars"
            )
    texts = [
        cells.get(name, "").strip().removeprefix("'")
        for name in ("timestamp", "target", "notes")
    ]
    return CostRow(line, texts[0], texts[1], estimate, actual, hours, calls, texts[2])


def read_ledger(path: Path, on_error: OnError) -> CostLedger:
    text = read_text(path) if path.exists() else ""
    if not text.strip():
        return CostLedger()
    table = parse_table(text, path, COLUMNS)
    if "actual_cost_usd" not in table.columns:
        raise FileError(
            path,
            f"has no actual_cost_usd column; use {', '.join(COLUMNS)}",
            table.header_line,
        )
    entries: list[CostRow] = []
    for line, cells in table.rows:
        if table.columns[-1] == "notes" and len(cells) > len(
            table.columns
        ):  # notes with unquoted commas
            cells = [
                *cells[: len(table.columns) - 1],
                table.separator.join(cells[len(table.columns) - 1 :]),
            ]
        try:
            if len(cells) <= table.columns.index("actual_cost_usd"):
                raise ValueError("the row ends before its cost; complete it")
            entries.append(_entry(line, dict(zip(table.columns, cells, strict=False))))
        except ValueError as error:
            on_error(FileError(path, str(error), line))
    return CostLedger(tuple(entries), tuple(table.columns), table.separator)


@dataclass
class Tally:
    usd: float = 0
    calls: int = 0


@dataclass
class SpendJournal:
    """Running totals by approval and target. A reservation counts in full until it is settled."""

    tallies: dict[tuple[str, str], Tally] = field(
        default_factory=dict[tuple[str, str], Tally]
    )
    unsettled: dict[str, float] = field(default_factory=dict[str, float])
    closed: set[str] = field(default_factory=set[str])
    cut_short: SpendEvent | None = None  # until something is sent again

    def add(self, rows: Iterable[NumberedRow], path: Path, on_error: OnError) -> None:
        for line, row in rows:
            try:
                self._apply(validate(SpendEvent, row, path, line))
            except FileError as error:
                on_error(error)

    def _apply(self, event: SpendEvent) -> None:
        if event.event == "close":
            self.closed.add(event.approval)
            self.cut_short = event if event.note else self.cut_short
            return
        tally = self.tallies.setdefault((event.approval, event.target), Tally())
        tally.usd += event.usd - self.unsettled.pop(event.id, 0)
        if event.event == "reserve":
            self.unsettled[event.id] = event.usd
            tally.calls, self.cut_short = tally.calls + 1, None

    def under(self, approval: str) -> Tally:
        own = [tally for (owner, _), tally in self.tallies.items() if owner == approval]
        return Tally(sum(tally.usd for tally in own), sum(tally.calls for tally in own))


@dataclass(frozen=True)
class Books:
    ledger: CostLedger
    journal: SpendJournal

    def unposted(self) -> dict[tuple[str, str], Tally]:
        """What the journal holds and the ledger does not yet."""
        rest = {
            key: Tally(tally.usd, tally.calls)
            for key, tally in self.journal.tallies.items()
        }
        for entry in self.ledger.entries:
            if tally := rest.get((entry.notes.removeprefix(OWN_NOTE), entry.target)):
                tally.usd, tally.calls = (
                    tally.usd - (entry.cost or 0),
                    tally.calls - int(entry.api_calls or 0),
                )
        return {
            key: tally
            for key, tally in rest.items()
            if tally.calls > 0 or tally.usd > 1e-6
        }

    @property
    def entries(self) -> tuple[CostRow, ...]:
        """The ledger, and then what is being spent now or was left by a killed run."""
        open_entries = (
            CostRow(
                0,
                "not yet posted",
                target,
                None,
                tally.usd,
                None,
                tally.calls,
                OWN_NOTE + approval,
            )
            for (approval, target), tally in self.unposted().items()
        )
        return *self.ledger.entries, *open_entries

    @property
    def total(self) -> float:
        posted = sum(entry.cost or 0 for entry in self.ledger.entries)
        return round(
            posted + sum(max(0, tally.usd) for tally in self.unposted().values()), 9
        )

    @property
    def unknown(self) -> int:
        return sum(entry.cost is None for entry in self.ledger.entries)

    def describe(self, limits: SpendSettings) -> str:
        unknown = (
            f" and {count(self.unknown, 'row')} of unknown cost" if self.unknown else ""
        )
        return f"{dollars(self.total)} spent{unknown}; limits ${limits.soft_limit:g} soft, ${limits.hard_limit:g} hard"

    def as_json(self, limits: SpendSettings) -> Object:
        return {
            "total_usd": self.total,
            "rows": len(self.ledger.entries),
            "rows_of_unknown_cost": self.unknown,
            "soft_limit": limits.soft_limit,
            "hard_limit": limits.hard_limit,
        }


def read_books(source: Source) -> Books:
    """For viewing: what cannot be read is reported and left out."""
    ledger = source.load(
        source.root / LEDGER, partial(read_ledger, on_error=source.report)
    )
    journal = SpendJournal()
    journal.add(
        source.rows(source.root / JOURNAL), source.root / JOURNAL, source.report
    )
    return Books(ledger or CostLedger(), journal)
