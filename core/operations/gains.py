"""A loop's gain: measuring it again, and merging the edits that make it."""

from ..base import clock
from ..base.errors import Refused
from ..loops.confirm.actions import confirm
from ..loops.confirm.plan import plan_confirmation
from ..loops.health import LoopHealth, assess
from ..loops.read import read_named_domain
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
            "To measure its gain again, set oracle (the measurement command) under "
            f"[loops.{loop.domain.name}] in gatedeck.toml."
        )


def merge(workspace: Workspace, actor: Actor, name: str) -> LoopMerge:
    """Merge the branch of a loop's latest gain into the operator's."""
    domain = read_named_domain(workspace, workspace.config(), name)
    loop = assess(domain, clock.now(), PrivateJournal.for_reading(workspace))
    return merge_loop(workspace, actor, loop)
