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
from ..base.files.records import Record, read_record, validate
from ..base.files.source import Source, stamp_of
from ..base.identity import ProcessIdentity
from ..base.text import one_line
from ..base.values import Object, as_text, as_texts
from ..workspace.journal import PrivateJournal, Rewound
from ..workspace.roots import Workspace
from .layout import GLOBAL_HALT, DomainLayout
from .models import Baseline, HaltMarker, HaltScope

# Another tool's marker, under the home folder, which halts every agent on the machine.
_MACHINE_HALT = ".demerzel/HALT-ALL"
# The name by which that marker can exempt optimising loops.
_AGENT_NAME = "auto-optimize"
_REASON_LINE = re.compile(r"^REASON:(.*)$", re.MULTILINE | re.IGNORECASE)
_LONGEST_REASON = 300
_HALTS = "halts"
_MAX_FILE_BYTES = 2**20
# The age at which other tools, too, take a lock for abandoned.
_LOCK_LIFETIME = timedelta(hours=8)


def _halt_marker(path: Path, scope: HaltScope, reason: str) -> HaltMarker:
    reason = one_line(reason, _LONGEST_REASON) or "no reason given"
    return HaltMarker(path, scope, reason)


def _reason_in(marker: str) -> str:
    reason_line = _REASON_LINE.search(marker)
    return reason_line[1] if reason_line else marker


def _read_text_marker(path: Path, scope: HaltScope) -> HaltMarker | None:
    """Read a marker that has a REASON line, or is free text. Any file at all halts."""
    if not os.path.lexists(path):
        return None
    try:
        text = read_text(path, _MAX_FILE_BYTES)
    except FileError as error:
        return HaltMarker(path, scope, f"the marker {error.message}")
    return _halt_marker(path, scope, _reason_in(text))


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


class JournalledHalt(Record):
    """A file under halts/ in the private journal, there until the halt is lifted."""

    # The marker's path from the workspace's root, and what it says.
    path: str
    marker: str
    # The working tree in which the marker was written.
    work_tree: str


def halt_name(domain: str | None) -> str:
    """The private journal's name for a domain's halt, or with None the workspace's."""
    return f"{_HALTS}/domain-{domain}.json" if domain else f"{_HALTS}/all.json"


def _journalled_marker(
    journal: PrivateJournal, domain: str | None, path: Path
) -> HaltMarker | None:
    """The private journal's halt, as the marker at `path` would give it."""
    scope: HaltScope = "domain" if domain else "workspace"
    try:
        halt = read_record(JournalledHalt, journal.folder / halt_name(domain))
    except FileError as error:
        return HaltMarker(path, scope, f"its record {error.message}")
    return _halt_marker(path, scope, _reason_in(halt.marker)) if halt else None


def active_halts(
    journal: PrivateJournal, layout: DomainLayout, baseline: Baseline
) -> tuple[HaltMarker, ...]:
    """The halts of a domain now, the widest in scope first.

    One that gatedeck set holds until it is lifted, whatever has become of its marker.
    """
    markers = [_read_machine_marker()]
    # The usual places count even when the baseline names others.
    places: list[tuple[str | None, HaltScope, list[Path]]] = [
        (None, "workspace", [layout.root / GLOBAL_HALT, baseline.global_switch]),
        (layout.domain, "domain", [layout.stop_marker, baseline.domain_switch]),
    ]
    for domain, scope, paths in places:
        in_files = [_read_text_marker(path, scope) for path in dict.fromkeys(paths)]
        markers += in_files
        if not any(in_files):
            markers.append(_journalled_marker(journal, domain, paths[0]))
    return tuple(marker for marker in markers if marker)


def halts_without_marker(workspace: Workspace) -> dict[Path, str]:
    """The text of each marker that was written in this working tree and is gone."""
    journal = PrivateJournal.for_reading(workspace)
    source = Source(workspace.root)
    layout = DomainLayout(workspace.root, domain="")
    missing: dict[Path, str] = {}
    for file in source.files(journal.folder / _HALTS):
        halt = source.record(JournalledHalt, file)
        if halt is None or halt.work_tree != journal.work_tree:
            continue
        if journal.is_being_copied(source, f"{_HALTS}/{file.name}"):
            continue
        path = layout.declared(halt.path, default=workspace.root / GLOBAL_HALT)
        if not os.path.lexists(path):
            missing[path] = halt.marker
    return missing


def rewound_halts(workspace: Workspace) -> list[Rewound]:
    paths = halts_without_marker(workspace)
    return [Rewound(workspace.relative(path), "a halt") for path in paths]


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
    modified = clock.from_ns(stamp.modified_ns)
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
