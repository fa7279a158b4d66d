"""A loop's gain: measuring it again, and merging the edits that make it."""

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.source import Source
from ..loops.confirm.actions import confirm
from ..loops.confirm.plan import plan_confirmation
from ..loops.health import LoopHealth, assess
from ..loops.read import read_domains
from ..loops.search.merging import LoopMerge, merge_loop, plan_merge
from ..workspace.actor import Actor
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace

__all__ = [
    "LoopMerge",
    "confirm",
    "merge",
    "plan_confirmation",
    "plan_merge",
    "require_confirmable",
]


def require_confirmable(loop: LoopHealth) -> None:
    """Refuse a loop that `confirm` would refuse, before a run is launched for it."""
    if loop.claim is None:
        raise Refused("It has kept no edit, so there is no gain to measure.")
    if loop.domain.settings.oracle is None:
        raise Refused(
            "To measure its gain again, set oracle under "
            f"[loops.{loop.domain.name}] in gatedeck.toml."
        )


def merge(workspace: Workspace, actor: Actor, name: str) -> LoopMerge:
    """Merge the branch of a loop's latest gain into the operator's."""
    domains = read_domains(Source(workspace.root), workspace.config())
    for domain in domains:
        if domain.name == name:
            loop = assess(domain, clock.now(), PrivateJournal.for_reading(workspace))
            return merge_loop(workspace, actor, loop)
    known = ", ".join(domain.name for domain in domains) or "none"
    raise BadInput(f"there is no loop {name}; known: {known}")
