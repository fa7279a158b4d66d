"""Git, through GitPython. Paths are relative to the workspace, which may lie inside a larger repository."""

import os
import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from .errors import Unchecked

# Polling must never take the index lock from a running loop, and a file's name is never a pattern.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_MAX_DIFF = 400_000


class GitError(Unchecked):
    """Git is missing, this is no repository, or a git command failed."""


class Git:
    """Runs one-off commands only, so there is no long-lived child process to close."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def raw(
        self,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
    ) -> bytes:
        try:
            from git.cmd import Git as Command
        except ImportError as error:
            raise GitError(
                "git was not found; install it and put it on PATH"
            ) from error
        command: Any = Command(self.root)
        status, output, complaint = command.execute(
            ["git", *arguments],
            istream=stdin,
            env={**_ENVIRONMENT, **(env or {})},
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        if status:
            raise GitError(
                f"git {arguments[0]} failed in {self.root}: {complaint.strip()}"
            )
        return output

    def run(self, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.raw(*arguments, env=env)).rstrip("\n")

    def names(self, *arguments: str) -> list[str]:
        """The entries of a command's -z output."""
        return [name for name in os.fsdecode(self.raw(*arguments)).split("\0") if name]

    def attempt(self, *arguments: str) -> str | None:
        try:
            return self.run(*arguments)
        except GitError:
            return None

    @cached_property
    def prefix(self) -> str:
        return (
            ""
            if (self.root / ".git").exists()
            else self.run("rev-parse", "--show-prefix")
        )

    def head(self) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "HEAD")

    def branch(self) -> str | None:
        return self.attempt("symbolic-ref", "--short", "--quiet", "HEAD")

    def file_at(self, commit: str, path: str) -> bytes | None:
        try:
            return self.raw("cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None

    def last_change(self, path: str) -> str | None:
        return self.attempt(
            "log", "-1", "--no-show-signature", "--format=%h %s (%an, %as)", "--", path
        )

    def changed_paths(self, since: str | None = None) -> list[str]:
        """Staged, unstaged, deleted and untracked files and both names of a rename; and commits `since`."""
        status = self.names(
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
            "--ignore-submodules=none",
        )
        paths = [entry[3:] for entry in status]
        if since:
            paths += self.names(
                "diff-tree", "-r", "-z", "--name-only", "--no-renames", since, "HEAD"
            )
        relative = {posixpath.relpath(f"/{path}", f"/{self.prefix}") for path in paths}
        return sorted(relative.union(self._hidden_changes()))

    def _hidden_changes(self) -> list[str]:
        """Edits that `git status` was told to overlook, by assume-unchanged or skip-worktree."""
        changed: list[str] = []
        for entry in self.names("ls-files", "-z", "-v", "--stage"):
            if entry[0] == "S" or entry[0].islower():
                details, _, path = entry.partition("\t")
                if (self.root / path).is_file():
                    changed += (
                        [path]
                        if self.run("hash-object", "--", path) != details.split()[2]
                        else []
                    )
                elif (
                    entry[0].upper() != "S"
                ):  # a sparse checkout leaves files out on purpose
                    changed.append(path)
        return changed

    def ignored_paths(self) -> list[str]:
        return self.names(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard"
        )

    def show(self, commit: str) -> str:
        """A commit's message and diff. The id comes from a file, so only hex is accepted."""
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
            raise GitError(f"{commit!r} is not a commit id")
        # No diff drivers or signature checks: looking must not run the workspace's commands.
        passive = (
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--no-show-signature",
        )
        brief = "--format=%h %s (%an, %as)"
        shown = self.raw(
            "show",
            *passive,
            brief,
            "--diff-merges=first-parent",
            "--patch",
            commit,
            "--",
        )
        return shown[:_MAX_DIFF].decode(errors="replace") + (
            "\n… cut" if len(shown) > _MAX_DIFF else ""
        )
