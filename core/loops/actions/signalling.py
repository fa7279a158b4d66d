"""Raising a signal, and acknowledging some."""

import os
import time
import uuid
from collections.abc import Sequence

from ...base import clock
from ...base.errors import BadInput
from ...base.files.source import Source
from ...base.files.write import append_rows
from ...base.text import one_line
from ...base.values import (
    Object,
)
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..layout import SIGNALS
from ..signals import OWN_SOURCE, read_signals

# The format's own limit.
_LONGEST_SUMMARY = 140


def acknowledge(
    workspace: Workspace, actor: Actor, signal_ids: Sequence[str], resolution: str
) -> int:
    """Acknowledge signals, and return how many had not been acknowledged before.

    If any id is unknown, nothing is written.
    """
    actor.require_ready(workspace)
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


def raise_once(workspace: Workspace, summary: str, details: str, artifact: str) -> None:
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
        "source": OWN_SOURCE,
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
