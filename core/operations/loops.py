"""Running, halting and resuming loops, and serving one that another tool drives."""

from ..base.errors import Refused
from ..loops.actions import decide, halt, record, resume
from ..loops.actions.choosing import choose_metric, find_domain
from ..loops.health import LoopHealth
from ..loops.logs.models import MetricCandidate
from ..loops.models import HaltMarker
from ..loops.runner.loop import run_loop, unlock
from ..workspace.roots import Workspace
from .preconditions import RefusedWithRemedy
from .results import Listing

__all__ = [
    "can_measure",
    "choose_metric",
    "decide",
    "halt",
    "halt_to_lift",
    "metric_candidates",
    "record",
    "require_startable",
    "resume",
    "run_loop",
    "unlock",
]


def can_measure(loop: LoopHealth) -> bool:
    """Whether the gate can run this loop's oracle, to find the value after an edit."""
    return bool(loop.domain.settings.oracle)


def require_startable(loop: LoopHealth) -> None:
    """Refuse a loop that `run_loop` would refuse, before a run is launched for it."""
    settings = loop.domain.settings
    if not (settings.oracle and settings.propose):
        raise Refused(
            "To run this loop here, set oracle and propose under "
            f"[loops.{loop.domain.name}] in gatedeck.toml."
        )
    if loop.halts:
        raise RefusedWithRemedy("It is halted", "lift-halt")
    if loop.running:
        raise Refused("It is running already.")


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
