"""Reading what keeps a loop from running: halt markers, and the domain's lock."""

import os
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from ..base import clock
from ..base.errors import FileError
from ..base.files.locks import is_held
from ..base.files.read import parse_object, read_object, read_text
from ..base.files.records import Record, validate
from ..base.files.source import stamp_of
from ..base.identity import ProcessIdentity
from ..base.text import one_line
from ..base.values import Object, as_text, as_texts
from .layout import GLOBAL_HALT, DomainLayout
from .models import Baseline, HaltMarker, HaltScope

# Another tool's marker, under the home folder, which halts every agent on the machine.
_MACHINE_HALT = ".demerzel/HALT-ALL"
# The name by which that marker can exempt optimising loops.
_AGENT_NAME = "auto-optimize"
_REASON_LINE = re.compile(r"^REASON:(.*)$", re.MULTILINE | re.IGNORECASE)
_LONGEST_REASON = 300
_MAX_FILE_BYTES = 2**20
# The age at which other tools, too, take a lock for abandoned.
_LOCK_LIFETIME = timedelta(hours=8)


def _halt_marker(path: Path, scope: HaltScope, reason: str) -> HaltMarker:
    reason = one_line(reason, _LONGEST_REASON) or "no reason given"
    return HaltMarker(path, scope, reason)


def _read_text_marker(path: Path, scope: HaltScope) -> HaltMarker | None:
    """Read a marker that has a REASON line, or is free text. Any file at all halts."""
    if not os.path.lexists(path):
        return None
    try:
        text = read_text(path, _MAX_FILE_BYTES)
    except FileError as error:
        return HaltMarker(path, scope, f"the marker {error.message}")
    reason_line = _REASON_LINE.search(text)
    if reason_line:
        return _halt_marker(path, scope, reason_line[1])
    return _halt_marker(path, scope, text)


def _spares_loops(marker: Object) -> bool:
    """Whether the machine's marker exempts loops, or has expired."""
    # The fields may mean something else in another version, so that always halts.
    if marker.get("schema_version") != 1:
        return False
    if _AGENT_NAME in as_texts(marker.get("exempt_agents")):
        return True
    expires = clock.parse_time(marker.get("expires_at"))
    return expires is not None and expires <= clock.now()


def _read_machine_marker() -> HaltMarker | None:
    path = Path.home() / _MACHINE_HALT
    if not os.path.lexists(path):
        return None
    try:
        marker = read_object(path)
    except FileError as error:
        reason = f"an unreadable marker halts: it {error.message}"
        return HaltMarker(path, "machine", reason)
    if _spares_loops(marker):
        return None
    return _halt_marker(path, "machine", as_text(marker.get("reason")))


def active_halts(layout: DomainLayout, baseline: Baseline) -> tuple[HaltMarker, ...]:
    """The markers that halt a domain now, the widest in scope first."""
    # The usual places count even when the baseline names others. Mostly they are the
    # same paths, which the dict makes one.
    scopes: dict[Path, HaltScope] = {
        layout.root / GLOBAL_HALT: "workspace",
        baseline.global_switch: "workspace",
        layout.stop_marker: "domain",
        baseline.domain_switch: "domain",
    }
    markers = [_read_machine_marker()]
    markers += [_read_text_marker(path, scope) for path, scope in scopes.items()]
    return tuple(marker for marker in markers if marker)


class LockHolder(Record):
    """What gatedeck writes in a domain's lock file. Other tools leave theirs empty."""

    process: ProcessIdentity
    user: str
    loop_id: str
    since: datetime


@dataclass(frozen=True)
class DomainLock:
    """The lock file that lets only one loop work on a domain."""

    path: Path
    # Who took it and when, in words for the operator.
    holder: str
    # Whether its holder is known or presumed to be gone.
    stale: bool


def read_lock(path: Path) -> DomainLock | None:
    """The lock at `path`, or None when there is none.

    A holder on this machine is looked up. Any other is judged by the lock's age.
    """
    stamp = stamp_of(path)
    if stamp is None:
        return None
    _inode, _size, modified_ns, _changed_ns = stamp
    modified = clock.from_ns(modified_ns)
    # A kernel lock on the file shows that its holder lives, however old it is.
    expired = clock.now() - modified > _LOCK_LIFETIME and not is_held(path)
    try:
        fields = parse_object(read_text(path, _MAX_FILE_BYTES), path)
        holder = validate(LockHolder, fields, path)
    except FileError:
        description = f"another tool, since {clock.iso(modified)}"
        return DomainLock(path, description, stale=expired)
    process = holder.process
    since = clock.iso(holder.since)
    description = f"{holder.user} on {process.host}, pid {process.pid}, since {since}"
    if process.is_local():
        return DomainLock(path, description, stale=not process.is_alive_here())
    return DomainLock(path, description, stale=expired)
