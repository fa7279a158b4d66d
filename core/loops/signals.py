"""The algedonic inbox: pain signals that loops and pollers raise."""

import os
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..base import clock
from ..base.errors import BadInput, FileError
from ..base.files.source import Source
from ..base.files.write import append_rows
from ..base.text import one_line
from ..base.values import Object, as_flag, as_number, as_object, as_text, as_texts
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .layout import SIGNALS

OWN_SOURCE = "gatedeck-loop"
SEVERITIES = ("critical", "fail", "warn", "info")


@dataclass(frozen=True)
class Signal:
    id: str
    line: int
    at: datetime | None
    severity: str
    source: str
    summary: str
    details: str
    ttl_hours: float | None
    acked: bool
    superseded: bool
    row: Object

    def state(self, now: datetime) -> str:
        if self.acked or self.superseded:
            return "acknowledged" if self.acked else "superseded"
        expired = (
            self.at
            and self.ttl_hours
            and (now - self.at).total_seconds() > self.ttl_hours * 3600
        )
        return "expired" if expired else "open"


def read_signals(workspace: Workspace, source: Source) -> tuple[Signal, ...]:
    """The latest row for each id."""
    path = workspace.root / SIGNALS
    latest: dict[str, tuple[int, Object]] = {}
    for line, row in source.rows(path):
        if signal_id := as_text(row.get("id")):
            latest[signal_id] = line, row
        else:
            source.report(FileError(path, "the signal has no id; give it one", line))
    superseded = {
        old for _, row in latest.values() for old in as_texts(row.get("supersedes"))
    }
    return tuple(
        Signal(
            id=signal_id,
            line=line,
            at=clock.parse_time(row.get("emitted_at")),
            severity=as_text(row.get("severity")).strip().lower(),
            source=as_text(row.get("source")),
            summary=as_text(row.get("summary")),
            details=as_text(row.get("details")),
            ttl_hours=as_number(row.get("ttl_hours")),
            acked=bool(as_flag(as_object(row.get("ack")).get("acked"))),
            superseded=signal_id in superseded,
            row=row,
        )
        for signal_id, (line, row) in latest.items()
    )


def group_repeats(signals: Sequence[Signal], state: str) -> list[list[Signal]]:
    """Repeats together, the most severe group first."""
    now, groups = clock.now(), dict[tuple[str, str, str], list[Signal]]()
    for signal in signals:
        if signal.state(now) == state:
            groups.setdefault(
                (signal.severity, signal.source, signal.summary), []
            ).append(signal)
    rank = {severity: index for index, severity in enumerate(SEVERITIES)}
    return sorted(
        groups.values(),
        key=lambda group: (rank.get(group[0].severity, 0), -group[-1].line),
    )


def acknowledge(
    workspace: Workspace, actor: Actor, signal_ids: Sequence[str], resolution: str
) -> int:
    actor.require_writable()
    known = {
        signal.id: signal for signal in read_signals(workspace, Source(workspace.root))
    }
    if unknown := [signal_id for signal_id in signal_ids if signal_id not in known]:
        raise BadInput(
            f"there is no signal {unknown[0]}; `gatedeck signals` lists them"
        )
    now = clock.iso(clock.now())
    ack = {
        "acked": True,
        "acked_by": actor.user,
        "acked_at": now,
        "resolution": resolution or None,
    }
    rows = [
        {**known[i].row, "emitted_at": now, "ack": ack}
        for i in dict.fromkeys(signal_ids)
        if not known[i].acked
    ]
    if rows:
        append_rows(workspace.root / SIGNALS, *rows)
    return len(rows)


def _uuid7() -> str:
    bits = (time.time_ns() // 10**6) << 80 | int.from_bytes(os.urandom(10))
    return str(uuid.UUID(int=bits & ~(0xF << 76 | 0x3 << 62) | 0x7 << 76 | 0x2 << 62))


def emit_once(
    workspace: Workspace, source_name: str, summary: str, details: str, artifact: str
) -> None:
    """Raise a warning, unless this very one is in the inbox already."""
    summary = one_line(summary, 140)
    if any(
        (s.summary, s.details) == (summary, details)
        for s in read_signals(workspace, Source(workspace.root))
    ):
        return
    row: Object = {
        "id": _uuid7(),
        "schema": "algedonic-signal-v0.1.0",
        "emitted_at": clock.iso(clock.now()),
        "repo": workspace.root.name,
        "source": source_name,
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
