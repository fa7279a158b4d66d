"""The loop's branch: choosing one, moving it, and noticing when someone else has."""

from ...base.files.locks import hold
from ...base.git import Git
from ...base.text import short_id

# The committer's name on whatever a proposer does with git, commits and switches alike.
PROPOSER_COMMITTER = "gatedeck proposer"
# Commits that are taken off the loop's branch stay reachable under these refs.
_UNDONE_COMMITS = "refs/gatedeck/slipped"
_REFLOG_ENTRIES = 1000


def keep_reachable(git: Git, commit: str, name: str) -> None:
    """Give a commit that is on no branch a ref, so that git never discards it."""
    git.run("update-ref", f"{_UNDONE_COMMITS}/{name}", commit)


def checked_out_branches(git: Git) -> list[str]:
    """The branch of each of the repository's work trees that is on one."""
    prefix = "branch refs/heads/"
    lines = git.run("worktree", "list", "--porcelain").splitlines()
    return [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]


def _checked_out_elsewhere(git: Git) -> set[str]:
    branches = checked_out_branches(git)
    own = git.branch()
    if own in branches:
        branches.remove(own)
    return set(branches)


def enter_branch(git: Git, wanted: str) -> str:
    """Point a branch at HEAD, switch to it, and return its name.

    That is `wanted`, with a number added if it holds work that HEAD does not or if
    another work tree is on it.
    """
    common_folder = git.root / git.run("rev-parse", "--git-common-dir")
    # Two loops that start at once must not both find one name free.
    with hold(common_folder / "gatedeck" / "branches.lock", wait=True):
        in_use = _checked_out_elsewhere(git)
        branch = LoopBranch(git, wanted)
        suffix = 1
        while branch.name in in_use or branch.holds_other_work():
            suffix += 1
            branch = LoopBranch(git, f"{wanted}-{suffix}")
        git.run("update-ref", branch.ref, "HEAD", branch.tip() or "")
        reflog_message = f"checkout: moving to {branch.name}"
        git.run("symbolic-ref", "-m", reflog_message, "HEAD", branch.ref)
    return branch.name


class LoopBranch:
    """One branch, which is only ever moved by name and from where it is known to be.

    Wherever it appears, `start` is the commit that the cycle started from.
    """

    def __init__(self, git: Git, name: str) -> None:
        self._git = git
        self.name = name
        self.ref = f"refs/heads/{name}"

    def tip(self) -> str | None:
        return self._git.resolve(self.ref)

    def is_checked_out(self) -> bool:
        return self._git.try_run("symbolic-ref", "--quiet", "HEAD") == self.ref

    def contains(self, commit: str) -> bool:
        return self._git.is_ancestor(commit, self.ref)

    def holds_other_work(self) -> bool:
        """Whether it exists, with commits that HEAD lacks."""
        return self.tip() is not None and not self._git.is_ancestor(self.ref, "HEAD")

    def committers_since(self, start: str) -> set[str]:
        """The committers of what the branch has and `start` lacks."""
        # The id keeps the line of a commit whose committer has no name.
        log = self._git.run("log", "--format=%h %cn", f"{start}..{self.ref}")
        return {line.partition(" ")[2] for line in log.splitlines()}

    def interference(self, start: str) -> str:
        """What someone other than the proposer has done to it. Empty if nothing."""
        if not self.is_checked_out() and not self._proposer_switched():
            where = self._git.branch() or "a detached HEAD"
            return f"someone switched the working tree from {self.name} to {where}"
        if self.tip() != start and not self._only_proposer_moved_it_from(start):
            return f"someone moved {self.name} away from {short_id(start)}"
        return ""

    def advance(self, start: str, commit: str) -> None:
        """Move it from `start` to `commit`, unless it has moved or is left."""
        if self.is_checked_out() and self.tip() == start:
            self._git.run("update-ref", "-m", "gatedeck loop", self.ref, commit, start)

    def undo_proposer_commits(self, start: str, cycle_label: str) -> bool:
        """Check the branch out at `start` again, leaving the files and the index alone.

        It then holds only commits that passed the gate. Returns whether the proposer
        had committed.
        """
        tip = self.tip()
        commits = {self._git.head(), tip} - {start, None}
        for commit in filter(None, commits):
            keep_reachable(self._git, commit, f"{cycle_label}-{short_id(commit)}")
        if tip != start:
            self._git.run(
                "update-ref", "-m", "gatedeck loop", self.ref, start, tip or ""
            )
        if not self.is_checked_out():
            self._git.run("symbolic-ref", "HEAD", self.ref)
        return bool(commits)

    def _reflog(self, ref: str) -> list[list[str]]:
        """The commit, the mover and the message of each of its moves, newest first."""
        options = [
            f"-{_REFLOG_ENTRIES}",
            "--no-show-signature",
            "--format=%H%x00%gn%x00%gs",
        ]
        log = self._git.try_run("log", "--walk-reflogs", *options, ref, "--") or ""
        return [line.split("\0", 2) for line in log.split("\n") if line]

    def _proposer_switched(self) -> bool:
        for _commit, mover, message in self._reflog("HEAD"):
            if message.startswith("checkout:"):
                return mover == PROPOSER_COMMITTER
        return False

    def _only_proposer_moved_it_from(self, start: str) -> bool:
        for commit, mover, _message in self._reflog(self.ref):
            if commit == start:
                return True
            if mover != PROPOSER_COMMITTER:
                return False
        return False
