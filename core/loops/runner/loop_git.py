"""What the loop does with git: committing and stashing exactly an edit's paths.

It uses git's plumbing commands. `git stash -u` would take the lock, the halt markers
and the checkpoints with it, and each step here can be repeated after a kill.
"""

import os
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from ...base.files.write import move
from ...base.git import Git

# The committer's name on any commit that a proposer makes by itself.
PROPOSER_COMMITTER = "gatedeck proposer"
# Commits that are taken off the loop's branch stay reachable under these refs.
_UNDONE_COMMITS = "refs/gatedeck/slipped"
_FALLBACK_IDENTITY = {
    "GIT_AUTHOR_NAME": "gatedeck",
    "GIT_AUTHOR_EMAIL": "gatedeck@localhost",
    "GIT_COMMITTER_NAME": "gatedeck",
    "GIT_COMMITTER_EMAIL": "gatedeck@localhost",
}
# How long a live git command gets to release its lock file.
_LOCK_WAIT_SECONDS = 1
_LOCK_POLL_SECONDS = 0.05


def short_id(commit: str) -> str:
    """A commit's id as git abbreviates it."""
    return commit[:7]


def short_stash_id(stash: str) -> str:
    """A stash's id, long enough to stay unambiguous until someone applies it."""
    return stash[:12]


class LoopGit:
    """The loop's git operations on one work tree.

    Wherever it appears, `start` is the commit that the cycle started from.
    """

    def __init__(self, git: Git, private_folder: Path) -> None:
        self._git = git
        self._set_aside = private_folder / "set-aside"

    def enter_branch(self, wanted: str, avoid: Collection[str] = ()) -> str:
        """Point a branch at HEAD, switch to it, and return its name.

        That is `wanted`, with a number added if it holds work that HEAD does not or
        is among `avoid`.
        """
        branch = wanted
        suffix = 1
        while branch in avoid or self._holds_other_work(branch):
            suffix += 1
            branch = f"{wanted}-{suffix}"
        ref = f"refs/heads/{branch}"
        self._git.run("update-ref", ref, "HEAD")
        reflog_message = f"checkout: moving to {branch}"
        self._git.run("symbolic-ref", "-m", reflog_message, "HEAD", ref)
        return branch

    def branches_checked_out_elsewhere(self) -> set[str]:
        """The branches that the repository's other work trees are on."""
        prefix = "branch refs/heads/"
        lines = self._git.run("worktree", "list", "--porcelain").splitlines()
        branches = {
            line.removeprefix(prefix) for line in lines if line.startswith(prefix)
        }
        return branches - {self._git.branch()}

    def head_contains(self, commit: str) -> bool:
        answer = self._git.try_run("merge-base", "--is-ancestor", commit, "HEAD")
        return answer is not None

    def committers_since(self, start: str) -> list[str]:
        """The committer's name of each commit that HEAD has and `start` lacks."""
        # The id keeps the line of a commit whose committer has no name.
        log = self._git.run("log", "--format=%h %cn", f"{start}..HEAD")
        committers: list[str] = []
        for line in log.splitlines():
            _, _, committer = line.partition(" ")
            committers.append(committer)
        return committers

    def write_tree(self, start: str, paths: Sequence[str]) -> str:
        """Store the tree of `start` with `paths` as they are now, and return its id."""
        # A scratch index leaves the real one as it is.
        with tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self._git.run("read-tree", start, env=env)
            self._stage(paths, env)
            return self._git.run("write-tree", env=env)

    def write_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """Store a commit and return its id. No branch moves."""
        arguments = ["commit-tree", tree]
        for parent in parents:
            arguments += ["-p", parent]
        return self._git.run(*arguments, "-m", message, env=self._identity)

    def advance_branch(self, start: str, commit: str) -> None:
        """Move the current branch to `commit`, unless it has already left `start`."""
        if self._git.head() == start:
            self._git.run("update-ref", "-m", "gatedeck loop", "HEAD", commit, start)

    def keep_reachable(self, commit: str, name: str) -> None:
        """Give a commit that is on no branch a ref, so that git never discards it."""
        self._git.run("update-ref", f"{_UNDONE_COMMITS}/{name}", commit)

    def undo_proposer_commits(self, start: str, branch: str, cycle_label: str) -> bool:
        """Turn whatever the proposer committed or staged back into a plain edit.

        Afterwards HEAD is `branch`, at `start`, so the branch holds only commits that
        passed the gate. Returns whether the proposer had committed.
        """
        head = self._git.head()
        if head and head != start:
            self.keep_reachable(head, f"{cycle_label}-{short_id(head)}")
        if self._git.branch() != branch:
            self._git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self._git.run("reset", "--quiet", "--mixed", start)
        return head != start

    def stash(self, start: str, paths: Sequence[str], message: str) -> str:
        """Save the edit to `paths` as a stash, then undo it. Returns the stash's id."""
        # `git stash apply` expects a commit whose second parent stands for the index.
        index = self.write_commit(f"{start}^{{tree}}", [start], f"index for {message}")
        edited_tree = self.write_tree(start, paths)
        stash = self.write_commit(edited_tree, [start, index], message)
        self._git.run("stash", "store", "-m", message, stash, env=self._identity)
        self._undo_edit(start, paths, stash)
        return stash

    def clear_dead_locks(self, branch: str) -> None:
        """Delete the lock files of a git command that was killed along with the loop.

        They would block every later command.
        """
        arguments = ["rev-parse"]
        lockable = ("index", "HEAD", "ORIG_HEAD", "refs/stash", f"refs/heads/{branch}")
        for name in lockable:
            arguments += ["--git-path", f"{name}.lock"]
        lock_paths = self._git.run(*arguments).splitlines()
        locks = [self._git.root / path for path in lock_paths]

        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while any(lock.exists() for lock in locks) and time.monotonic() < deadline:
            time.sleep(_LOCK_POLL_SECONDS)
        if any(lock.exists() for lock in locks) and not self._git_is_running_here():
            for lock in locks:
                lock.unlink(missing_ok=True)

    def _git_is_running_here(self) -> bool:
        import psutil

        top = self._git.run("rev-parse", "--show-toplevel")
        for process in psutil.process_iter(["name", "cwd"]):
            folder = Path(process.info["cwd"] or "/")
            if process.info["name"] == "git" and folder.is_relative_to(top):
                return True
        return False

    @cached_property
    def _identity(self) -> dict[str, str]:
        """Variables that give git an identity. Empty if the user has set one up."""
        for variable in ("GIT_COMMITTER_IDENT", "GIT_AUTHOR_IDENT"):
            if not self._git.try_run("var", variable):
                return _FALLBACK_IDENTITY
        return {}

    def _holds_other_work(self, branch: str) -> bool:
        """Whether `branch` exists, with commits that HEAD lacks."""
        ref = f"refs/heads/{branch}"
        if not self._git.try_run("rev-parse", "--verify", "--quiet", ref):
            return False
        return not self.head_contains(branch)

    def _run_on_paths(
        self,
        arguments: Sequence[str],
        paths: Sequence[str],
        env: Mapping[str, str] | None = None,
    ) -> None:
        """Run git with `paths` on stdin, each ended by NUL. With none, do nothing."""
        if not paths:
            return
        with tempfile.TemporaryFile() as listing:
            for path in paths:
                listing.write(os.fsencode(path) + b"\0")
            listing.seek(0)
            self._git.raw(*arguments, env=env, stdin=listing)

    def _is_folder(self, path: str) -> bool:
        full_path = self._git.root / path
        return full_path.is_dir() and not full_path.is_symlink()

    def _remove_from_index(
        self, paths: Sequence[str], env: Mapping[str, str] | None = None
    ) -> None:
        remove = ["update-index", "--force-remove", "-z", "--stdin"]
        self._run_on_paths(remove, paths, env)

    def _stage(self, paths: Sequence[str], env: Mapping[str, str]) -> None:
        """Make the index match the work tree for `paths`, bar nested repositories."""
        files: list[str] = []
        replaced_by_folders: list[str] = []
        for path in paths:
            if not self._is_folder(path):
                files.append(path)
            elif not (self._git.root / path / ".git").exists():
                replaced_by_folders.append(path)
        self._remove_from_index(replaced_by_folders, env)
        update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
        self._run_on_paths(update, files, env)

    def _undo_edit(self, start: str, paths: Sequence[str], stash: str) -> None:
        """Put `paths` back as they are in `start`, in the index and the work tree."""
        git = self._git
        # These names start at the top of the repository, and `paths` may start lower.
        listing = git.run_for_names(
            "ls-tree", "-r", "-z", "--name-only", "--full-tree", start
        )
        in_start = set(listing)
        tracked = {
            path for path in paths if os.path.normpath(git.prefix + path) in in_start
        }
        added = [path for path in paths if path not in tracked]

        self._remove_from_index(added)
        for path in added:
            full_path = git.root / path
            if self._is_folder(path):
                # A nested repository, which no stash can hold.
                folder = self._set_aside / short_stash_id(stash)
                move(full_path, folder / Path(path).name)
            elif os.path.lexists(full_path):
                full_path.unlink()
        restore = [
            "restore",
            f"--source={start}",
            "--staged",
            "--worktree",
            "--ignore-skip-worktree-bits",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ]
        self._run_on_paths(restore, sorted(tracked))
