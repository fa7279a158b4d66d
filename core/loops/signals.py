"""Signals: the alarms that loops and pollers append to one shared inbox.

The format calls them algedonic signals. A row is never edited: to change a signal, a
writer appends a whole new row with the same id.
"""

import os
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ..base import clock
from ..base.errors import BadInput, FileError
from ..base.files.source import Source
from ..base.files.write import append_rows
from ..base.text import one_line
from ..base.values import (
    Object,
    as_flag,
    as_number,
    as_object,
    as_text,
    as_texts,
    grouped,
)
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .layout import SIGNALS

# The most severe first.
SEVERITIES = ("critical", "fail", "warn", "info")
# The `source` of the only signal that gatedeck raises: that a loop halted itself.
_OWN_SOURCE = "gatedeck-loop"
# The format's own limit.
_LONGEST_SUMMARY = 140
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
        if self.source != _OWN_SOURCE:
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


def acknowledge(
    workspace: Workspace, actor: Actor, signal_ids: Sequence[str], resolution: str
) -> int:
    """Acknowledge signals, and return how many had not been acknowledged before.

    If any id is unknown, nothing is written.
    """
    actor.require_writable()
    inbox = read_signals(workspace, Source(workspace.root))
    by_id = {signal.id: signal for signal in inbox}
    now = clock.iso(clock.now())
    ack = {
        "acked": True,
        "acked_by": actor.user,
        "acked_at": now,
        "resolution": resolution or None,
    }
    rows: list[Object] = []
    for signal_id in dict.fromkeys(signal_ids):
        signal = by_id.get(signal_id)
        if signal is None:
            raise BadInput(
                f"there is no signal {signal_id}; `gatedeck signals` lists them"
            )
        if not signal.acked:
            rows.append({**signal.row, "emitted_at": now, "ack": ack})
    if rows:
        append_rows(workspace.root / SIGNALS, *rows)
    return len(rows)


def _uuid7() -> str:
    """A version 7 UUID, as the format asks. `uuid` has them only from Python 3.14."""
    milliseconds = time.time_ns() // 1_000_000
    octets = bytearray(milliseconds.to_bytes(6) + os.urandom(10))
    octets[6] = 0x70 | (octets[6] & 0x0F)  # the version
    octets[8] = 0x80 | (octets[8] & 0x3F)  # the variant
    return str(uuid.UUID(bytes=bytes(octets)))


def emit_once(workspace: Workspace, summary: str, details: str, artifact: str) -> None:
    """Raise a warning about the file `artifact`, unless it is in the inbox already."""
    summary = one_line(summary, _LONGEST_SUMMARY)
    for signal in read_signals(workspace, Source(workspace.root)):
        if signal.summary == summary and signal.details == details:
            return
    # Other tools write these keys, in this order.
    row: Object = {
        "id": _uuid7(),
        "schema": "algedonic-signal-v0.1.0",
        "emitted_at": clock.iso(clock.now()),
        "repo": workspace.root.name,
        "source": _OWN_SOURCE,
        "severity": "warn",
        "summary": summary,
        "details": details,
        "evidence_url": None,
        "affected_artifacts": [artifact],
        "ttl_hours": 24,
        "escalation": {"on_unack_after_hours": None, "route_to": "operator"},
        "ack": {"acked": False, "acked_by": None, "acked_at": None, "resolution": None},
        "supersedes": [],
    }
    append_rows(workspace.root / SIGNALS, row)
