"""A search's refs: the branch that holds its kept edits, and a ref for every try."""

from itertools import count

from ...base.git import Git
from ...base.text import slug
from ...base.values import digest
from ..runner.branch import LoopBranch, checked_out_branches


def try_ref(loop_id: str, number: int) -> str:
    """The ref that keeps a try's commit, which may be on no branch."""
    name = loop_id
    if not loop_id.replace("-", "").replace("_", "").isalnum():
        name = f"{slug(loop_id)}-{digest(loop_id)[:6]}"
    return f"refs/gatedeck/{name}/{number}"


def unused_branch(git: Git, wanted: str) -> str:
    """`wanted`, with a number added if there is such a branch already."""
    names = (wanted if suffix == 1 else f"{wanted}-{suffix}" for suffix in count(1))
    return next(name for name in names if LoopBranch(git, name).tip() is None)


def move_branch(git: Git, name: str, commit: str) -> bool:
    """Bring a branch forward to `commit`. False if it has become someone else's.

    That is so if it has other commits, or is checked out: moving it then would change
    what that checkout takes for uncommitted work.
    """
    branch = LoopBranch(git, name)
    tip = branch.tip()
    if tip == commit:
        return True
    if tip and (name in checked_out_branches(git) or not git.is_ancestor(tip, commit)):
        return False
    git.run("update-ref", "-m", "gatedeck search", branch.ref, commit, tip or "")
    return True
