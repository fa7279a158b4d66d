"""Halt markers and the per-domain lock."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..base import clock
from ..base.errors import FileError
from ..base.files.locks import is_held
from ..base.files.read import parse_object, read_object, read_text
from ..base.files.records import Record, validate
from ..base.files.source import stamp_of
from ..base.process import ProcessIdentity
from ..base.text import one_line
from ..base.values import as_text, as_texts
from .layout import GLOBAL_HALT, DomainLayout
from .models import Baseline, HaltMarker

AGENT_NAME = "auto-optimize"
LOCK_STALE_MINUTES = 480


def _text_marker(path: Path, scope: str) -> HaltMarker | None:
    if not os.path.lexists(path):
        return None
    try:
        text = read_text(path, 2**20)
    except FileError as error:
        return HaltMarker(path, scope, f"the marker {error.message}")
    reason = re.search(r"^REASON:(.*)$", text, re.MULTILINE | re.IGNORECASE)
    return HaltMarker(
        path, scope, one_line(reason[1] if reason else text, 300) or "no reason given"
    )


def _halt_all() -> HaltMarker | None:
    path = Path.home() / ".demerzel" / "HALT-ALL"
    if not os.path.lexists(path):
        return None
    try:
        marker = read_object(path)
    except FileError as error:
        return HaltMarker(
            path, "machine", f"an unreadable marker halts: it {error.message}"
        )
    expires = clock.parse_time(marker.get("expires_at"))
    understood = marker.get("schema_version") == 1
    if understood and (
        AGENT_NAME in as_texts(marker.get("exempt_agents"))
        or (expires and expires <= clock.now())
    ):
        return None
    return HaltMarker(
        path,
        "machine",
        one_line(as_text(marker.get("reason")), 300) or "no reason given",
    )


def active_halts(layout: DomainLayout, baseline: Baseline) -> tuple[HaltMarker, ...]:
    markers = {
        layout.root / GLOBAL_HALT: "workspace",
        baseline.global_switch: "workspace",
        layout.folder / ".STOP": "domain",
        baseline.domain_switch: "domain",
    }
    return tuple(
        filter(
            None,
            [
                _halt_all(),
                *(_text_marker(path, scope) for path, scope in markers.items()),
            ],
        )
    )


class LockHolder(Record):
    process: ProcessIdentity
    user: str
    loop_id: str
    since: datetime


@dataclass(frozen=True)
class DomainLock:
    path: Path
    holder: str
    stale: bool


def read_lock(path: Path) -> DomainLock | None:
    stamp = stamp_of(path)
    if stamp is None:
        return None
    since = clock.from_ns(stamp[2])
    expired = (
        clock.now() - since
    ).total_seconds() > LOCK_STALE_MINUTES * 60 and not is_held(path)
    try:
        holder = validate(LockHolder, parse_object(read_text(path, 2**20), path), path)
    except FileError:
        return DomainLock(path, f"another tool, since {clock.iso(since)}", expired)
    process = holder.process
    who = f"{holder.user} on {process.host}, pid {process.pid}, since {clock.iso(holder.since)}"
    return DomainLock(
        path, who, not process.is_alive_here() if process.is_local() else expired
    )
