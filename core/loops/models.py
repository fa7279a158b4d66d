"""What the loop files say, once read. The package's docstring defines the words."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from ..base.errors import FileError
from ..base.values import JsonFields, Object, as_object, as_text
from ..config.loops import Polarity

HIGHER: Polarity = "higher-is-better"
LOWER: Polarity = "lower-is-better"
# The verdict of a log's try that ended without a measurement.
CRASH = "crash"
# The reason for rejecting a try whose proposer crashed or timed out.
PROPOSER_FAILED = "proposer_failed"
# Those for an edit that could not be measured, is none, or lost on fresh seeds.
MISFIRE = "oracle_misfire"
NO_CHANGE = "no_change"
NOT_CONFIRMED = "not_confirmed"
GOOD_ENDINGS = ("converged", "plateau", "max-iter")

HaltScope = Literal["machine", "workspace", "domain"]
HistoryKind = Literal["gate", "run"]


@dataclass(frozen=True)
class Baseline:
    """What a domain is held to: baseline.json with gatedeck.toml laid over it."""

    # False when there is no baseline.json, and the rest is settings and defaults.
    exists: bool
    metric: str | None
    value: float | None
    polarity: Polarity
    # The largest loss that is not a regression. Never negative.
    threshold: float | None
    # Whether the file has a scope_boundary, without which no loop may run.
    has_scope: bool
    # Globs of the paths that a loop may edit, and of those that it must not.
    allow_edit: tuple[str, ...]
    protected: tuple[str, ...]
    # The limits on a run that the file sets. `rules.limits_for` adds the others.
    constraints: dict[str, float]
    oracle_command: str | None
    # The files whose presence halts every loop, and this one alone.
    global_switch: Path
    domain_switch: Path
    lock_file: Path
    history_file: Path


@dataclass(frozen=True)
class Snapshot:
    """One dated file in a domain's folder, which may or may not hold a measurement."""

    path: Path
    # From the file's name.
    day: date
    # The time written in the file, or else the start of `day`.
    at: datetime
    # The part of that time which is too fine for a datetime. It only breaks ties.
    nanoseconds: int
    modified_ns: int
    # None when nothing was measured, and then `gap` says why.
    value: float | None
    gap: str
    metric_name: str
    # The file's own words on why it has no value, if it has any.
    reason: str = ""


class Cycle(NamedTuple):
    """One row of a ledger, or one try in a log, as it was read.

    The names and the order of the fields must match the columns of `ledger_rows` in
    store/schema.sql: the index inserts a cycle by position, and selects it by
    `Cycle._fields`. It is a tuple because a ledger may have a million.
    """

    line: int
    loop_id: str
    iteration: int | None
    ts: datetime | None
    # Unless this is "ok", `metric_after` and `metric_delta` are None.
    oracle_status: str
    metric_name: str
    metric_before: float | None
    metric_after: float | None
    # After minus before, whatever the polarity.
    metric_delta: float | None
    # The writer's own opinion, which the numbers may contradict.
    verdict: str
    # The case that the oracle scored worst, which the edit set out to mend.
    worst_item: str
    artifact_edited: str
    commit_sha: str
    # Whether the edit stayed in the tree.
    kept: bool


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
    # The format's name for `Cycle.kept`.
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
    """All that the rules need from a ledger, in a size that does not grow with it.

    It holds the answers for both polarities, so that it stands when the baseline
    changes.
    """

    cycles: int = 0
    # How many cycles have a `metric_after`.
    measurements: int = 0
    lowest_kept: float | None = None
    highest_kept: float | None = None
    # The last cycle that was both measured and kept.
    last_kept: Cycle | None = None
    last_measured: Cycle | None = None
    # How many verdicts the numbers contradict, if higher is better and if lower is.
    wrong_if_higher: int = 0
    wrong_if_lower: int = 0
    # The last few hundred cycles, oldest first.
    recent: tuple[Cycle, ...] = ()


@dataclass(frozen=True)
class LoadedLedger:
    """A ledger that the caller has read already, with the lines that it could not."""

    summary: LedgerSummary
    errors: tuple[FileError, ...] = ()


@dataclass(frozen=True)
class HistoryEntry:
    """One line of a domain's history: a verdict of the gate, or a run's summary."""

    line: int
    kind: HistoryKind
    at: datetime | None
    # The gate's verdict, or the run's exit status.
    outcome: str
    reason: str
    diagnostic: str
    before: float | None
    after: float | None
    # The whole line, with its keys in lower case.
    row: Object = field(compare=False)

    @property
    def grounds(self) -> dict[str, str]:
        """What a verdict rested on, by label. Empty if its writer did not say."""
        written = as_object(self.row.get("grounds"))
        return {label: as_text(ground) for label, ground in written.items()}


@dataclass(frozen=True)
class HaltMarker:
    """A file that halts every loop in its scope for as long as it is there."""

    path: Path
    scope: HaltScope
    reason: str


@dataclass(frozen=True)
class Measurement:
    """A value that was really measured, from a snapshot or from the ledger."""

    date: date | None
    value: float
    at: datetime | None = None
