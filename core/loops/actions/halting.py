"""Halting a loop, lifting a halt, and removing a lock that was left behind."""

from pathlib import Path

from ...base import clock
from ...base.errors import FileError, Refused
from ...base.files.records import FORMAT
from ...base.files.source import Source
from ...base.files.write import append_rows, remove, write_atomic
from ...base.text import one_line
from ...config.loops import LoopSettings
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..halts import active_halts, read_lock
from ..layout import GLOBAL_HALT, HALT_LOG, RESULTS_DOMAIN, RESULTS_FILE, DomainLayout
from ..models import Baseline, HaltMarker
from ..read import current_baseline, domain_names, unknown_domain
from ..readers.baseline import parse_baseline


def _is_domain(workspace: Workspace, name: str) -> bool:
    if name == RESULTS_DOMAIN and (workspace.root / RESULTS_FILE).exists():
        return True
    return name in domain_names(Source(workspace.root))


def _find_domain(workspace: Workspace, name: str) -> tuple[DomainLayout, Baseline]:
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


def halt(workspace: Workspace, actor: Actor, domain: str | None, reason: str) -> Path:
    """Halt one domain, or with None every loop, and return the marker's path.

    A running loop stops before its next cycle.
    """
    actor.require_writable()
    if domain:
        _layout, baseline = _find_domain(workspace, domain)
        path = baseline.domain_switch
    else:
        path = workspace.root / GLOBAL_HALT
    # Other tools read and write these same lines.
    marker = (
        f"HALTED AT: {clock.iso(clock.now())}\n"
        f"REASON: {one_line(reason)}\n"
        f"HOST: {actor.host}\n"
        f"USER: {actor.user}\n"
    )
    write_atomic(path, marker)
    _log(workspace, actor, "halt", domain, reason)
    return path


def resume(
    workspace: Workspace, actor: Actor, domain: str | None, reason: str = ""
) -> tuple[HaltMarker, ...]:
    """Lift one domain's halt, or with None the workspace's.

    For a domain, returns the wider halts that still apply to it.
    """
    actor.require_writable()
    actor.require_operator(workspace, "lift a halt")
    if domain is None:
        remove(workspace.root / GLOBAL_HALT)
        _log(workspace, actor, "resume", None, reason)
        return ()
    layout, baseline = _find_domain(workspace, domain)
    for marker in active_halts(layout, baseline):
        if marker.scope == "domain":
            remove(marker.path)
            _log(workspace, actor, "resume", domain, reason)
    return active_halts(layout, baseline)


def unlock(
    workspace: Workspace, actor: Actor, domain: str, *, force: bool = False
) -> bool:
    """Remove a stale lock, or with `force` a live one. False when there was none."""
    actor.require_writable()
    _layout, baseline = _find_domain(workspace, domain)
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
