"""What the loop files say, once read."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from ..base.errors import FileError
from ..base.values import JsonFields, Object
from ..config.loops import Polarity

HIGHER: Polarity = "higher-is-better"
LOWER: Polarity = "lower-is-better"
GOOD_ENDINGS = ("converged", "plateau", "max-iter")


@dataclass(frozen=True)
class Baseline:
    """A domain's contract: baseline.json with gatedeck.toml laid over it."""

    exists: bool
    metric: str | None
    value: float | None
    polarity: Polarity
    threshold: float | None
    has_scope: bool
    allow_edit: tuple[str, ...]
    protected: tuple[str, ...]
    constraints: Object
    oracle_command: str | None
    global_switch: Path
    domain_switch: Path
    lock_file: Path
    history_file: Path


@dataclass(frozen=True)
class Snapshot:
    """`value` is None when this is no measurement, and `gap` says why."""

    path: Path
    day: date
    at: datetime
    nanoseconds: int
    modified_ns: int
    value: float | None
    gap: str
    metric_name: str


class Cycle(NamedTuple):
    """One ledger row. `kept` is whether its edit stayed."""

    line: int
    loop_id: str
    iteration: int | None
    ts: datetime | None
    oracle_status: str
    metric_name: str
    metric_before: float | None
    metric_after: float | None
    metric_delta: float | None
    verdict: str
    worst_item: str
    artifact_edited: str
    commit_sha: str
    kept: bool


@dataclass(frozen=True)
class LedgerRow(JsonFields):
    """A cycle as it is written. Other tools share this format and its order of keys."""

    loop_id: str
    domain: str
    iteration: int
    ts: str
    oracle_status: str
    metric_name: str
    metric_before: float | None
    metric_after: float | None
    metric_delta: float | None
    verdict: str
    worst_item: str
    artifact_edited: str
    commit_sha: str
    roundtrip_passed: bool


@dataclass(frozen=True)
class LoopRunSummary(JsonFields):
    """How a run of a loop ended, as it is written to the domain's history."""

    timestamp: str
    domain: str
    cycles_ran: int
    metric_before: float | None
    metric_after: float | None
    exit_status: str
    # Other tools' loops open a pull request. gatedeck's never does.
    pr_url: str | None
    loop_id: str
    branch: str
    commits: int
    reason: str

    @property
    def ended_well(self) -> bool:
        return self.exit_status in GOOD_ENDINGS


@dataclass(frozen=True)
class LedgerSummary:
    """All that the rules need from a ledger of any size. It does not depend on polarity."""

    cycles: int = 0
    measurements: int = 0
    lowest_kept: float | None = None
    highest_kept: float | None = None
    last_kept: Cycle | None = None
    last_measured: Cycle | None = None
    wrong_if_higher: int = 0
    wrong_if_lower: int = 0
    recent: tuple[Cycle, ...] = ()


@dataclass(frozen=True)
class LoadedLedger:
    """A ledger that the caller has read already, with the lines that it could not."""

    summary: LedgerSummary
    errors: tuple[FileError, ...] = ()


@dataclass(frozen=True)
class HistoryEntry:
    """A gate's verdict or a run's summary. `outcome` is the verdict or the exit status."""

    line: int
    kind: str
    at: datetime | None
    outcome: str
    reason: str
    diagnostic: str
    before: float | None
    after: float | None
    row: Object = field(compare=False)


@dataclass(frozen=True)
class HaltMarker:
    path: Path
    scope: str
    reason: str


@dataclass(frozen=True)
class Measurement:
    date: date | None
    value: float
    at: datetime | None = None
