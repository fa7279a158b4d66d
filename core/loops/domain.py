"""A domain: all that its files say, once read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.values import as_number, as_text
from ..config.loops import LoopSettings, Polarity
from ..workspace.journal import Rewound
from .confirm.models import GainConfirmation
from .layout import DomainLayout
from .logs.models import LogReading, MetricCandidate
from .measurements import BoundMeasurement
from .models import (
    Baseline,
    Cycle,
    HistoryEntry,
    LedgerSummary,
    Measurement,
)
from .notes import OperatorNote
from .readers.snapshots import SnapshotSeries
from .search.models import UnfinishedSearch


@dataclass(frozen=True)
class Domain:
    """One thing being optimised, as its files describe it."""

    layout: DomainLayout
    settings: LoopSettings
    baseline: Baseline
    # Prefer these three to the baseline's own. They also draw on the snapshots, the
    # ledger or a log, and each is None when it cannot be known.
    metric: str | None
    polarity: Polarity | None
    baseline_value: float | None
    series: SnapshotSeries
    # Only a summary, since a ledger's rows may be too many to keep.
    ledger: LedgerSummary
    ledger_path: Path
    history: tuple[HistoryEntry, ...]
    # Sentences for the operator about what was inferred or is missing.
    notes: tuple[str, ...]
    # The log of another tool's loop, whose tries the summary counts too.
    log: LogReading | None = None
    # What last.json holds, for a domain that has neither snapshots nor cycles.
    lone_reading: Measurement | None = None
    # Where the snapshots do have numbers, if none of them has the metric.
    numeric_paths: tuple[str, ...] = ()
    # The cycles that the ledger lacks, which its summary counts all the same.
    only_in_journal: tuple[Cycle, ...] = ()
    # Set if the ledger should have some of them.
    rewound: Rewound | None = None
    # What gatedeck measured itself. It is read only where noise is to be estimated.
    measured: tuple[BoundMeasurement, ...] = ()
    # The protected files that git cannot see, and that no longer match their pins.
    changed_pins: tuple[str, ...] = ()
    # The times that its gain was measured again, the oldest first.
    confirmations: tuple[GainConfirmation, ...] = ()
    operator_notes: tuple[OperatorNote, ...] = ()
    unfinished_search: UnfinishedSearch | None = None

    @property
    def name(self) -> str:
        return self.layout.domain

    @cached_property
    def descriptions(self) -> dict[tuple[object, object], str]:
        """How the proposer described each edit, by its run and its iteration."""
        descriptions: dict[tuple[object, object], str] = {}
        for entry in self.history:
            run = as_text(entry.row.get("loop_id"))
            iteration = as_number(entry.row.get("iteration"))
            descriptions[run, iteration] = as_text(entry.row.get("description"))
        return descriptions

    @cached_property
    def _verdicts(self) -> dict[tuple[str, str], HistoryEntry]:
        verdicts: dict[tuple[str, str], HistoryEntry] = {}
        for entry in self.history:
            if entry.kind == "gate":
                run = as_text(entry.row.get("loop_id"))
                verdicts[run, as_text(entry.row.get("iteration"))] = entry
        return verdicts

    def verdict_on(self, loop_id: str, iteration: int | None) -> HistoryEntry | None:
        """The gate's last verdict on a try, if the history has one."""
        return self._verdicts.get((loop_id, str(iteration)))

    @property
    def lists_tries(self) -> bool:
        """Whether the cycles to show are a log's tries, and not a ledger's rows."""
        return self.log is not None and self.ledger_path == self.log.path

    @property
    def candidates(self) -> tuple[MetricCandidate, ...]:
        """What the operator could choose as the metric: columns, or else paths."""
        if self.log:
            return self.log.candidates
        return tuple(
            MetricCandidate(path, self.polarity) for path in self.numeric_paths
        )

    @property
    def guessed(self) -> bool:
        """Whether its metric, its direction or its kept tries could well be others."""
        return self.log is not None and self.log.guessed
