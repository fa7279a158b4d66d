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
from ..layout import GLOBAL_HALT, HALT_LOG, RESULTS_DOMAIN, DomainLayout
from ..models import Baseline, HaltMarker
from ..read import current_baseline, domain_names, unknown_domain
from ..readers.baseline import parse_baseline


def _known(workspace: Workspace, domain: str) -> tuple[DomainLayout, Baseline]:
    """A halt on a mistyped name would leave the real loop running."""
    is_results = domain == RESULTS_DOMAIN and (workspace.root / "results.tsv").exists()
    if not is_results and domain not in domain_names(Source(workspace.root)):
        raise unknown_domain(workspace, domain)
    try:
        return current_baseline(workspace, domain)
    except FileError:  # a broken baseline or config must not stand in the way of a halt
        layout = DomainLayout(workspace.root, domain)
        return layout, parse_baseline(layout, None, LoopSettings())


def halt(workspace: Workspace, actor: Actor, domain: str | None, reason: str) -> Path:
    """Halt one domain, or with None every loop. A running loop stops before its next cycle."""
    actor.require_writable()
    path = (
        _known(workspace, domain)[1].domain_switch
        if domain
        else workspace.root / GLOBAL_HALT
    )
    lines = {
        "HALTED AT": clock.iso(clock.now()),
        "REASON": one_line(reason),
        "HOST": actor.host,
        "USER": actor.user,
    }
    write_atomic(path, "".join(f"{name}: {value}\n" for name, value in lines.items()))
    _log(workspace, actor, "halt", domain, reason)
    return path


def _log(
    workspace: Workspace, actor: Actor, action: str, domain: str | None, reason: str
) -> None:
    """A marker is gone once lifted, so who halted and resumed, and why, is kept here."""
    who = {"by": actor.user, "host": actor.host, "at": clock.iso(clock.now())}
    append_rows(
        workspace.root / HALT_LOG,
        {"format": FORMAT, "action": action, "domain": domain, "reason": reason, **who},
    )


def resume(
    workspace: Workspace, actor: Actor, domain: str | None, reason: str = ""
) -> tuple[HaltMarker, ...]:
    """Lift one domain's halt, or with None the workspace's. Returns the halts that still apply."""
    actor.require_writable()
    actor.require_operator(workspace, "lift a halt")
    if domain is None:
        remove(workspace.root / GLOBAL_HALT)
        _log(workspace, actor, "resume", None, reason)
        return ()
    layout, baseline = _known(workspace, domain)
    for found in active_halts(layout, baseline):
        if found.scope == "domain":
            remove(found.path)
            _log(workspace, actor, "resume", domain, reason)
    return active_halts(layout, baseline)


def unlock(
    workspace: Workspace, actor: Actor, domain: str, *, force: bool = False
) -> bool:
    """Remove a stale lock. False when there was none."""
    actor.require_writable()
    lock = read_lock(_known(workspace, domain)[1].lock_file)
    if lock is None:
        return False
    if not lock.stale:
        if not force:
            raise Refused(
                f"the lock is held by {lock.holder}; stop that loop, or use --force if it is gone"
            )
        actor.require_operator(workspace, "break a live lock")
    remove(lock.path)
    return True
