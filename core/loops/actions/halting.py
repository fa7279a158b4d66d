"""Halting a loop, lifting a halt, and removing a lock that was left behind."""

import os
from contextlib import suppress
from pathlib import Path

from ...base import clock
from ...base.errors import FileError, GatedeckError, Refused
from ...base.files.read import read_text
from ...base.files.records import FORMAT
from ...base.files.source import Source
from ...base.files.write import append_rows, remove, write_atomic
from ...base.text import one_line
from ...base.values import as_text
from ...config.loops import LoopSettings
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from ...workspace.roots import Workspace
from ..halts import (
    JournalledHalt,
    active_halts,
    halt_name,
    halts_without_marker,
    read_lock,
)
from ..layout import GLOBAL_HALT, HALT_LOG, DomainLayout
from ..logs.find import logs_by_domain
from ..models import Baseline, HaltMarker
from ..read import current_baseline, domain_names, unknown_domain
from ..readers.baseline import parse_baseline


def _is_domain(workspace: Workspace, name: str) -> bool:
    source = Source(workspace.root)
    names = domain_names(source)
    if name in names:
        return True
    return name in logs_by_domain(source, workspace.config_for_brakes(), names)


def locate_domain(workspace: Workspace, name: str) -> tuple[DomainLayout, Baseline]:
    """The paths and the baseline of a domain, which must exist.

    A halt on a mistyped name would seem to work, and leave the real loop running.
    """
    if not _is_domain(workspace, name):
        raise unknown_domain(workspace, name)
    try:
        return current_baseline(workspace, name)
    except FileError:
        # A broken baseline or gatedeck.toml must not stand in the way of a halt.
        layout = DomainLayout(workspace.root, name)
        return layout, parse_baseline(layout, None, LoopSettings())


def _log(
    workspace: Workspace, actor: Actor, action: str, domain: str | None, reason: str
) -> None:
    """Record who halted or resumed, and why. The marker is gone once it is lifted."""
    row = {
        "format": FORMAT,
        "action": action,
        "domain": domain,
        "reason": reason,
        "by": actor.user,
        "host": actor.host,
        "at": clock.iso(clock.now()),
    }
    append_rows(workspace.root / HALT_LOG, row)


def _marker_path(workspace: Workspace, domain: str | None) -> Path:
    if domain is None:
        return workspace.root / GLOBAL_HALT
    _layout, baseline = locate_domain(workspace, domain)
    return baseline.domain_switch


def halt(workspace: Workspace, actor: Actor, domain: str | None, reason: str) -> Path:
    """Halt one domain, or with None every loop, and return the marker's path.

    A running loop stops before its next cycle.
    """
    actor.require_writable()
    path = _marker_path(workspace, domain)
    # Other tools read and write these same lines.
    marker = (
        f"HALTED AT: {clock.iso(clock.now())}\n"
        f"REASON: {one_line(reason)}\n"
        f"HOST: {actor.host}\n"
        f"USER: {actor.user}\n"
    )
    _write_halt(workspace, domain, path, marker)
    # The halt holds by now, so a log that cannot be written must not say otherwise.
    with suppress(FileError):
        _log(workspace, actor, "halt", domain, reason)
    return path


def _write_halt(
    workspace: Workspace, domain: str | None, path: Path, marker: str
) -> None:
    """Write a halt to the private journal, and its marker. Either one is enough."""
    try:
        journal = PrivateJournal.for_writing(workspace)
        record = JournalledHalt(
            path=workspace.relative(path), marker=marker, work_tree=journal.work_tree
        )
        with journal.copying(halt_name(domain)):
            journal.replace(halt_name(domain), record)
            write_atomic(path, marker)
    except FileError:
        write_atomic(path, marker)


def remember_halts(workspace: Workspace) -> None:
    """Copy to the private journal the halts that an older release has set.

    A marker that the log does not explain is another tool's, which lifts it by
    removing it. So that one is left out.
    """
    rows = Source(workspace.root).rows(workspace.root / HALT_LOG)
    last_action = {as_text(row.get("domain")): row.get("action") for _line, row in rows}
    journal = PrivateJournal.for_reading(workspace)
    for name, action in last_action.items():
        domain = name or None
        with suppress(GatedeckError):
            path = _marker_path(workspace, domain)
            if action == "halt" and not (journal.folder / halt_name(domain)).exists():
                _write_halt(workspace, domain, path, read_text(path))


def restore_halts(workspace: Workspace) -> None:
    """Write the markers that git has removed again, so that other tools see them."""
    for path, marker in halts_without_marker(workspace).items():
        write_atomic(path, marker)


def _workspace_markers(workspace: Workspace) -> set[Path]:
    """Each place for a marker that halts every loop: a baseline may name its own."""
    paths = {workspace.root / GLOBAL_HALT}
    for name in domain_names(Source(workspace.root)):
        _layout, baseline = locate_domain(workspace, name)
        paths.add(baseline.global_switch)
    return paths


def resume(
    workspace: Workspace, actor: Actor, domain: str | None, reason: str = ""
) -> tuple[HaltMarker, ...]:
    """Lift one domain's halt, or with None the workspace's.

    For a domain, returns the wider halts that still apply to it.
    """
    actor.require_ready(workspace)
    actor.require_operator(workspace, "lift a halt")
    journal = PrivateJournal.for_reading(workspace)
    in_journal = journal.folder / halt_name(domain)
    if domain is None:
        _remove_existing([in_journal, *_workspace_markers(workspace)])
        _log(workspace, actor, "resume", None, reason)
        return ()
    layout, baseline = locate_domain(workspace, domain)
    if _remove_existing([in_journal, layout.stop_marker, baseline.domain_switch]):
        _log(workspace, actor, "resume", domain, reason)
    return active_halts(journal, layout, baseline)


def _remove_existing(paths: list[Path]) -> bool:
    """Remove those of the files that exist, and return whether there were any."""
    existing = [path for path in paths if os.path.lexists(path)]
    for path in existing:
        remove(path)
    return bool(existing)


def unlock(
    workspace: Workspace, actor: Actor, domain: str, *, force: bool = False
) -> bool:
    """Remove a stale lock, or with `force` a live one. False when there was none."""
    actor.require_ready(workspace)
    _layout, baseline = locate_domain(workspace, domain)
    lock = read_lock(baseline.lock_file)
    if lock is None:
        return False
    if not lock.stale:
        if not force:
            raise Refused(
                f"the lock is held by {lock.holder}; "
                "stop that loop, or use --force if it is gone"
            )
        actor.require_operator(workspace, "break a live lock")
    remove(lock.path)
    return True
