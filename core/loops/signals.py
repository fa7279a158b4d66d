"""Signals: the alarms that loops and pollers append to one shared inbox.

The format calls them algedonic signals. A row is never edited: to change a signal, a
writer appends a whole new row with the same id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ..base import clock
from ..base.errors import FileError
from ..base.files.source import Source
from ..base.values import (
    Object,
    as_flag,
    as_number,
    as_object,
    as_text,
    as_texts,
    grouped,
)
from ..workspace.roots import Workspace
from .layout import SIGNALS

# The most severe first.
SEVERITIES = ("critical", "fail", "warn", "info")
# The `source` of the only signal that gatedeck raises: that a loop halted itself.
OWN_SOURCE = "gatedeck-loop"
_SECONDS_PER_HOUR = 3600

SignalState = Literal["open", "expired", "acknowledged", "superseded"]


def halt_details(loop_id: str, reason: str) -> str:
    """The `details` of the signal that a loop halted itself.

    The format is shared with other tools and has no field for a loop id, so the id
    leads the text, from where `_loop_id_in` reads it back.
    """
    return f"{loop_id}: {reason}"


def _loop_id_in(details: str) -> str:
    loop_id, _, _reason = details.partition(": ")
    return loop_id


@dataclass(frozen=True)
class Signal:
    """One alarm, as the latest row with its id describes it."""

    id: str
    line: int
    at: datetime | None
    severity: str
    # The loop or poller that raised it.
    source: str
    summary: str
    details: str
    # How long after `at` it expires. With None or 0 it never does.
    ttl_hours: float | None
    acked: bool
    # Whether another signal says that it replaces this one.
    superseded: bool
    # The whole row, so that an acknowledgement can copy fields that we do not read.
    row: Object

    @property
    def halted_loop_id(self) -> str | None:
        """The run whose halt this announces. None for any other tool's signal."""
        if self.source != OWN_SOURCE:
            return None
        return _loop_id_in(self.details)

    def state(self, now: datetime) -> SignalState:
        if self.acked:
            return "acknowledged"
        if self.superseded:
            return "superseded"
        if self.at and self.ttl_hours:
            age_seconds = (now - self.at).total_seconds()
            if age_seconds > self.ttl_hours * _SECONDS_PER_HOUR:
                return "expired"
        return "open"


def _parse_signal(signal_id: str, line: int, row: Object, superseded: bool) -> Signal:
    ack = as_object(row.get("ack"))
    return Signal(
        id=signal_id,
        line=line,
        at=clock.parse_time(row.get("emitted_at")),
        severity=as_text(row.get("severity")).strip().lower(),
        source=as_text(row.get("source")),
        summary=as_text(row.get("summary")),
        details=as_text(row.get("details")),
        ttl_hours=as_number(row.get("ttl_hours")),
        acked=bool(as_flag(ack.get("acked"))),
        superseded=superseded,
        row=row,
    )


def read_signals(workspace: Workspace, source: Source) -> tuple[Signal, ...]:
    """Every signal in the inbox, in the order in which they were first raised."""
    path = workspace.root / SIGNALS
    latest: dict[str, tuple[int, Object]] = {}
    for line, row in source.rows(path):
        signal_id = as_text(row.get("id"))
        if signal_id:
            latest[signal_id] = (line, row)
        else:
            source.report(FileError(path, "the signal has no id; give it one", line))
    superseded_ids: set[str] = set()
    for _line, row in latest.values():
        superseded_ids.update(as_texts(row.get("supersedes")))
    return tuple(
        _parse_signal(signal_id, line, row, signal_id in superseded_ids)
        for signal_id, (line, row) in latest.items()
    )


def _urgency(repeats: Sequence[Signal]) -> tuple[int, int]:
    """The sort key that puts the most severe group first, and then the newest."""
    latest = repeats[-1]
    # A severity that we do not know could be anything, so it ranks with the worst.
    rank = 0
    if latest.severity in SEVERITIES:
        rank = SEVERITIES.index(latest.severity)
    return rank, -latest.line


def group_repeats(signals: Sequence[Signal], state: SignalState) -> list[list[Signal]]:
    """Group the signals in `state` that say the same thing, the most severe first."""
    now = clock.now()
    in_state = [signal for signal in signals if signal.state(now) == state]
    groups = grouped(
        in_state, lambda signal: (signal.severity, signal.source, signal.summary)
    )
    return sorted(groups.values(), key=_urgency)
