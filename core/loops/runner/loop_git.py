"""Committing and stashing exactly an edit's paths.

Plumbing throughout: `git stash -u` would take the lock, halts and receipts with it, and each step here
can be repeated after a kill.
"""

import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from ...base.files.write import move
from ...base.git import Git

PROPOSER = "gatedeck proposer"


class Worktree:
    def __init__(self, git: Git, folder: Path) -> None:
        self.git = git
        self.folder = folder

    def _with_paths(
        self,
        paths: Sequence[str],
        *arguments: str,
        env: Mapping[str, str] | None = None,
    ) -> None:
        if paths:
            with tempfile.TemporaryFile() as listing:
                listing.write(b"\0".join(map(os.fsencode, paths)) + b"\0")
                listing.seek(0)
                self.git.raw(*arguments, env=env, stdin=listing)

    def _is_folder(self, path: str) -> bool:
        return (self.git.root / path).is_dir() and not (
            self.git.root / path
        ).is_symlink()

    def stage(self, paths: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        folders = [
            path
            for path in paths
            if self._is_folder(path) and not (self.git.root / path / ".git").exists()
        ]
        files = [path for path in paths if not self._is_folder(path)]
        self._with_paths(
            folders, "update-index", "--force-remove", "-z", "--stdin", env=env
        )
        self._with_paths(
            files,
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
            env=env,
        )

    def tree_of(self, start: str, paths: Sequence[str]) -> str:
        """The tree of `start`, with `paths` as they are in the working tree."""
        with tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.git.run("read-tree", start, env=env)
            self.stage(paths, env)
            return self.git.run("write-tree", env=env)

    @cached_property
    def _identity(self) -> dict[str, str]:
        if self.git.attempt("var", "GIT_COMMITTER_IDENT") and self.git.attempt(
            "var", "GIT_AUTHOR_IDENT"
        ):
            return {}
        names = {"NAME": "gatedeck", "EMAIL": "gatedeck@localhost"}
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            for part, value in names.items()
        }

    def make_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """A commit that no branch has yet."""
        flags = [part for parent in parents for part in ("-p", parent)]
        return self.git.run(
            "commit-tree", tree, *flags, "-m", message, env=self._identity
        )

    def stash(self, start: str, paths: Sequence[str], name: str) -> str:
        """Keep the edit where `git stash apply` finds it, and only then undo it."""
        index = self.make_commit(f"{start}^{{tree}}", [start], f"index for {name}")
        stash = self.make_commit(self.tree_of(start, paths), [start, index], name)
        self.git.run("stash", "store", "-m", name, stash, env=self._identity)
        self._restore(start, paths, stash)
        return stash

    def _restore(self, start: str, paths: Sequence[str], stash: str) -> None:
        root, prefix = self.git.root, self.git.prefix
        tracked = set(
            self.git.names("ls-tree", "-r", "-z", "--name-only", "--full-tree", start)
        )
        old = {path for path in paths if os.path.normpath(prefix + path) in tracked}
        new = [path for path in paths if path not in old]
        self._with_paths(new, "update-index", "--force-remove", "-z", "--stdin")
        for path in new:
            if self._is_folder(path):  # a nested repository, which no stash can hold
                move(
                    root / path,
                    self.folder / "set-aside" / stash[:12] / Path(path).name,
                )
            elif os.path.lexists(root / path):
                (root / path).unlink()
        listed = (
            "--ignore-skip-worktree-bits",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        )
        self._with_paths(
            sorted(old),
            "restore",
            f"--source={start}",
            "--staged",
            "--worktree",
            *listed,
        )

    def unslip(self, start: str, branch: str, label: str) -> bool:
        """Turn whatever the proposer committed or staged back into a plain edit. True if it had committed.

        Its commits stay reachable under refs/gatedeck/, and the branch holds only gated ones.
        """
        head = self.git.head()
        if head and head != start:
            self.git.run(
                "update-ref", f"refs/gatedeck/slipped/{label}-{head[:7]}", head
            )
        if self.git.branch() != branch:
            self.git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self.git.run("reset", "--quiet", "--mixed", start)
        return head != start

    def foreign_commits(self, start: str) -> tuple[list[str], int]:
        """Among the commits after `start`: those that the proposer did not make, and how many there are."""
        lines = self.git.run("log", "--format=%h %cn", f"{start}..HEAD").splitlines()
        return [
            line.partition(" ")[0]
            for line in lines
            if line.partition(" ")[2] != PROPOSER
        ], len(lines)

    def clear_dead_locks(self, branch: str) -> None:
        """A git command killed along with the loop leaves its lock file, which would block every later one."""
        import psutil

        names = ("index", "HEAD", "ORIG_HEAD", "refs/stash", f"refs/heads/{branch}")
        places = self.git.run(
            "rev-parse",
            *(part for name in names for part in ("--git-path", f"{name}.lock")),
        )
        locks = [self.git.root / place for place in places.splitlines()]
        deadline = time.monotonic() + 1
        while any(lock.exists() for lock in locks) and time.monotonic() < deadline:
            time.sleep(0.05)
        if any(lock.exists() for lock in locks):
            top = self.git.run("rev-parse", "--show-toplevel")
            processes = (
                process.info for process in psutil.process_iter(["name", "cwd"])
            )
            if not any(
                info["name"] == "git" and Path(info["cwd"] or "/").is_relative_to(top)
                for info in processes
            ):
                for lock in locks:
                    lock.unlink(missing_ok=True)

    def enter_branch(self, wanted: str) -> str:
        """Today's loop branch, unless that one holds work that HEAD does not."""
        branch, repeat = wanted, 1
        while self.git.attempt(
            "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}"
        ) and not self.contains(branch):
            repeat += 1
            branch = f"{wanted}-{repeat}"
        self.git.run("update-ref", f"refs/heads/{branch}", "HEAD")
        self.git.run(
            "symbolic-ref",
            "-m",
            f"checkout: moving to {branch}",
            "HEAD",
            f"refs/heads/{branch}",
        )
        return branch

    def contains(self, commit: str) -> bool:
        return (
            self.git.attempt("merge-base", "--is-ancestor", commit, "HEAD") is not None
        )
