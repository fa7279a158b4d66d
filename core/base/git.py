"""Git, through GitPython.

Paths are relative to the workspace, which may lie inside a larger repository.
"""

import os
import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from .errors import Unchecked

_ENVIRONMENT = {
    # Polling must never take the index lock from a running loop.
    "GIT_OPTIONAL_LOCKS": "0",
    # A file's name is never a pattern, even if it holds `*` or starts with `:`.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# As in "1a2b3c4 Lower the learning rate (Ada, 2026-06-15)".
_ONE_LINE_FORMAT = "--format=%h %s (%an, %as)"
_MAX_DIFF_BYTES = 400_000
# Before each path, `git status --porcelain` prints two letters and a space.
_STATUS_WIDTH = 3


class GitError(Unchecked):
    """Git is missing, this is no repository, or a git command failed."""


class Git:
    """Runs git commands in one folder.

    Each is a process of its own, so there is no long-lived child to close.
    """

    def __init__(self, root: Path) -> None:
        self.root = root

    def raw(
        self,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
    ) -> bytes:
        """Run a command and return its exact output. Raises GitError if it fails."""
        try:
            # GitPython looks for git when it is imported, and fails without one.
            from git.cmd import Git as GitPython
        except ImportError as error:
            message = "git was not found; install it and put it on PATH"
            raise GitError(message) from error
        runner: Any = GitPython(self.root)
        exit_code, stdout, stderr = runner.execute(
            ["git", *arguments],
            istream=stdin,
            env={**_ENVIRONMENT, **(env or {})},
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        if exit_code:
            subcommand = arguments[0]
            raise GitError(f"git {subcommand} failed in {self.root}: {stderr.strip()}")
        return stdout

    def run(self, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        """Run a command and return its output as text, without the last newline."""
        return os.fsdecode(self.raw(*arguments, env=env)).rstrip("\n")

    def run_for_names(self, *arguments: str) -> list[str]:
        """Run a command that has `-z` among its arguments, and return its entries."""
        output = os.fsdecode(self.raw(*arguments))
        return [name for name in output.split("\0") if name]

    def try_run(self, *arguments: str) -> str | None:
        """Run a command as `run` does, but return None if it fails."""
        try:
            return self.run(*arguments)
        except GitError:
            return None

    @cached_property
    def prefix(self) -> str:
        """The path from the top of the repository to `root`: empty, or ending in /."""
        if (self.root / ".git").exists():
            return ""
        return self.run("rev-parse", "--show-prefix")

    def head(self) -> str | None:
        """The current commit's id. None outside a repository, or in an empty one."""
        return self.try_run("rev-parse", "--verify", "--quiet", "HEAD")

    def branch(self) -> str | None:
        """The current branch. None outside a repository, or if HEAD is detached."""
        return self.try_run("symbolic-ref", "--short", "--quiet", "HEAD")

    def file_at(self, commit: str, path: str) -> bytes | None:
        """A file's content in a commit, or None if it is not there."""
        try:
            # With "./", the path starts at `root` and not at the repository's top.
            return self.raw("cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None

    def last_change(self, path: str) -> str | None:
        """One line on the last commit that changed `path`."""
        options = ["-1", "--no-show-signature", _ONE_LINE_FORMAT]
        return self.try_run("log", *options, "--", path)

    def changed_paths(self) -> list[str]:
        """List the files that differ from HEAD.

        Staged, unstaged, deleted and untracked files count, as do both names of a
        rename. A file elsewhere in a larger repository starts with "../".
        """
        entries = self.run_for_names(
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
            "--ignore-submodules=none",
        )
        from_top = [entry[_STATUS_WIDTH:] for entry in entries]
        # The leading slashes keep the current folder out of the calculation.
        paths = {posixpath.relpath(f"/{path}", f"/{self.prefix}") for path in from_top}
        paths.update(self._hidden_changes())
        return sorted(paths)

    def _hidden_changes(self) -> list[str]:
        """List the changed files that `git status` was told to overlook.

        `ls-files -v` tags a file marked skip-worktree with an S, and puts the tag of
        one marked assume-unchanged in lower case.
        """
        changed: list[str] = []
        for entry in self.run_for_names("ls-files", "-z", "-v", "--stage"):
            tag = entry[0]
            if tag != "S" and not tag.islower():
                continue
            details, _, path = entry.partition("\t")
            _tag, _mode, indexed_hash, _stage = details.split()
            if (self.root / path).is_file():
                if self.run("hash-object", "--", path) != indexed_hash:
                    changed.append(path)
            elif tag.upper() != "S":  # a sparse checkout leaves files out on purpose
                changed.append(path)
        return changed

    def ignored_paths(self) -> list[str]:
        """List the untracked files that git's ignore rules cover."""
        options = ["-z", "--others", "--ignored", "--exclude-standard"]
        return self.run_for_names("ls-files", *options)

    def show(self, commit: str) -> str:
        """Return a commit's subject and diff, cut short if that is huge."""
        # The id comes from a file, and anything but hex could be read as an option.
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
            raise GitError(f"{commit!r} is not a commit id")
        output = self.raw(
            "show",
            # Diff drivers and signature checks are commands that the repository's
            # config names. Looking at a workspace must not run them.
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--no-show-signature",
            _ONE_LINE_FORMAT,
            "--diff-merges=first-parent",
            "--patch",
            commit,
            "--",
        )
        text = output[:_MAX_DIFF_BYTES].decode(errors="replace")
        if len(output) > _MAX_DIFF_BYTES:
            text += "\n… cut"
        return text
