"""Running, halting and resuming loops, and serving one that another tool drives."""

from ..base.errors import FileError, GatedeckError, Refused
from ..base.progress import Inform, ignore
from ..loops.actions import decide, halt, record, resume
from ..loops.actions.choosing import choose_metric, find_domain
from ..loops.actions.halting import locate_domain
from ..loops.gate.contract import read_contract
from ..loops.health import LoopHealth
from ..loops.logs.models import MetricCandidate
from ..loops.models import HaltMarker, LoopRunSummary
from ..loops.notes import append_note
from ..loops.runner import loop as repair
from ..loops.search.loop import SearchOutcome, abandon_search, run_search, search_rules
from ..loops.search.starting import require_searchable, starting_point
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .preconditions import RefusedWithRemedy
from .results import Listing

__all__ = [
    "SearchOutcome",
    "add_note",
    "can_measure",
    "choose_metric",
    "decide",
    "halt",
    "halt_to_lift",
    "metric_candidates",
    "preview_start",
    "record",
    "require_startable",
    "resume",
    "run_loop",
    "unlock",
]


def _is_committed_as_repair(workspace: Workspace, domain: str) -> bool:
    try:
        return not read_contract(workspace, domain).settings.is_search
    except GatedeckError:
        return False


def _is_search(workspace: Workspace, domain: str) -> bool:
    try:
        config = workspace.config()
    except FileError:
        # A repair goes by the committed config. It refuses an edit to the file itself,
        # or undoes one that was left when it was killed.
        is_repair_unfinished = repair.interrupted_journal(workspace) is not None
        if not is_repair_unfinished and not _is_committed_as_repair(workspace, domain):
            raise
        config = workspace.config_for_brakes()
    return config.loop(domain).is_search


def run_loop(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    max_cycles: int | None = None,
    inform: Inform = ignore,
    *,
    fresh: bool = False,
) -> LoopRunSummary | SearchOutcome:
    """Run a domain's loop by its strategy, until something ends it."""
    if _is_search(workspace, domain):
        return run_search(workspace, actor, domain, max_cycles, inform, fresh=fresh)
    return repair.run_loop(workspace, actor, domain, max_cycles, inform)


def unlock(workspace: Workspace, actor: Actor, domain: str, *, force: bool) -> bool:
    """Remove a stale lock. `force` also abandons a run that was interrupted."""
    removed = repair.unlock(workspace, actor, domain, force=force)
    abandoned = force and abandon_search(workspace, actor, domain)
    return removed or abandoned


def add_note(
    workspace: Workspace, actor: Actor, domain: str, text: str, *, clears: bool = False
) -> None:
    """Tell a loop's proposer something. With `clears`, take back the earlier notes."""
    actor.require_ready(workspace)
    actor.require_operator(workspace, "steer a loop")
    layout, _baseline = locate_domain(workspace, domain)
    append_note(layout, actor, text, clears=clears)


def can_measure(loop: LoopHealth) -> bool:
    """Whether the gate can run this loop's oracle, to find the value after an edit."""
    return bool(loop.domain.settings.oracle)


def require_startable(loop: LoopHealth) -> None:
    """Refuse a loop that `run_loop` would refuse, before a run is launched for it."""
    settings = loop.domain.settings
    if not (settings.oracle and (settings.propose or settings.agent)):
        raise Refused(
            "To run this loop here, it needs a command that measures and one that "
            "edits: set oracle and propose under "
            f"[loops.{loop.domain.name}] in gatedeck.toml."
        )
    if loop.halts:
        raise RefusedWithRemedy("It is halted", "lift-halt")
    if loop.running:
        raise Refused("It is running already.")


def preview_start(workspace: Workspace, loop: LoopHealth) -> str:
    """What to know of where a search would start. Refuses one that could not."""
    if not loop.domain.settings.is_search:
        return ""
    rules = search_rules(workspace, loop.domain.name)
    require_searchable(rules)
    if loop.domain.unfinished_search:
        return "it was interrupted, and carries on where it stopped"
    return starting_point(rules).remark


def halt_to_lift(loop: LoopHealth) -> HaltMarker | None:
    """The narrowest halt on a loop, or None. Refuses one that gatedeck cannot lift."""
    if not loop.halts:
        return None
    marker = loop.halts[-1]
    if marker.scope == "machine":
        raise Refused(
            f"{marker.path} halts this whole machine and belongs to another tool; "
            "remove it there."
        )
    return marker


def metric_candidates(workspace: Workspace, domain: str) -> Listing[MetricCandidate]:
    """What could be a loop's metric, the likeliest first."""
    return Listing(list(find_domain(workspace, domain).candidates))
