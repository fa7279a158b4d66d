"""A log as a reader gives it, and as it is understood afterwards."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from ...base.files.lines import OnError
from ...base.values import JsonFields
from ...config.loops import LoopSettings, Polarity
from ..models import Baseline, Cycle

# What a choice of column or direction rests on.
ChoiceBasis = Literal[
    "config", "stated", "default", "verdicts", "name", "trend", "none"
]
# A number for each row of a log, or None where the row has none.
ColumnValues = tuple[float | None, ...]


class TryOutcome(Enum):
    """What a loop did with one try."""

    KEPT = "kept"
    # It was measured, and found no better.
    DISCARDED = "discarded"
    # It was put aside on other grounds, so its numbers need not explain that.
    FAILED = "failed"
    # Its result was wrong, so whatever it logged is no measurement.
    INCORRECT = "incorrect"
    # Its status is empty, or a word that is not known. It does not count as kept.
    UNKNOWN = "unknown"


class LogRow(NamedTuple):
    """One try, as text by column."""

    line: int
    cells: dict[str, str]
    # What to report if the row turns out to lack its metric or its status.
    cut_short: str = ""


@dataclass
class LogSegment:
    """A stretch of a log whose tries all have the same goal."""

    # In the file's order.
    columns: list[str] = field(default_factory=list[str])
    rows: list[LogRow] = field(default_factory=list[LogRow])
    # These three are what the file states, if it does.
    name: str = ""
    metric: str | None = None
    polarity: Polarity | None = None
    # The format's own direction, which holds unless another is stated.
    default_polarity: Polarity | None = None
    # False if the columns' names had to be made up.
    has_header: bool = True
    # Why the columns' names may not be those of their cells.
    doubt: str = ""
    # Whether a row is a try only if it has a metric or a status.
    has_other_events: bool = False

    def add_columns(self, names: list[str]) -> None:
        self.columns = list(dict.fromkeys([*self.columns, *names]))

    def texts(self, column: str) -> list[str]:
        """A column's cell in each row, which is empty where the row has none."""
        return [row.cells.get(column, "") for row in self.rows]


class LogRequest(NamedTuple):
    """A log to read, and what the operator has settled about it."""

    path: Path
    domain: str
    settings: LoopSettings
    # The domain's baseline.json, whose metric and direction count as stated.
    baseline: Baseline | None = None


class LogReader(Protocol):
    """A module that reads one format of log."""

    def recognises(self, path: Path, start: str) -> bool:
        """Whether the file is in this format, going by its name and first lines."""
        ...

    def parse(self, text: str, path: Path, on_error: OnError) -> list[LogSegment]:
        """The file's segments, the current one last. Bad rows go to `on_error`."""
        ...


@dataclass(frozen=True)
class MetricCandidate(JsonFields):
    """A column that could be the metric, in the direction that fits it best."""

    column: str
    polarity: Polarity | None
    # In natural-log odds. Only the differences between candidates mean anything.
    score: float = 0
    # Of the tries that could be replayed, how many got the verdict that it predicts.
    explained: int = 0
    replayed: int = 0
    # Whether it has one value throughout, and so explains nothing.
    constant: bool = False


@dataclass(frozen=True)
class SegmentSummary:
    """A segment that a later one has replaced."""

    name: str
    metric: str | None
    tries: int


@dataclass(frozen=True)
class LogReading:
    """The current segment of a log, and how sure its reading is."""

    path: Path
    columns: tuple[str, ...] = ()
    # The column that was taken for the metric, and its name. Without a header it has
    # only a made-up one, so `metric` is None.
    column: str | None = None
    metric: str | None = None
    polarity: Polarity | None = None
    status_column: str | None = None
    metric_basis: ChoiceBasis = "none"
    polarity_basis: ChoiceBasis = "none"
    # A sentence for each thing that could well be otherwise.
    doubts: tuple[str, ...] = ()
    # The chosen one first, and then the likeliest.
    candidates: tuple[MetricCandidate, ...] = ()
    tries: tuple[Cycle, ...] = ()
    # Every numeric column, with a value for each of `tries`.
    numbers: dict[str, ColumnValues] = field(default_factory=dict[str, ColumnValues])
    earlier: tuple[SegmentSummary, ...] = ()
    # Further sentences for the operator.
    notes: tuple[str, ...] = ()

    @property
    def guessed(self) -> bool:
        return bool(self.doubts)
