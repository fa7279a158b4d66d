"""Telling a file that an oracle wrote from one that git put there."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_bytes
from ...base.files.source import modified_ns_of
from ...base.git import Git
from ..layout import QUALITY

# The longest that git takes between creating a file and writing it.
_CREATION_NS = 10**8
# The longest that `git stash pop` takes between writing a file and dropping the stash.
_POP_NS = 10**9
# The longest that pre-commit's hooks are taken to run.
_HOOKS_NS = 3600 * 10**9


def _modified_ns_in_git(git: Git, name: str) -> int | None:
    return modified_ns_of(git.own_path(name))


def _was_stored_before(git: Git, object_id: str, moment_ns: int) -> bool:
    """Whether git had an object by then. One that is packed counts as old."""
    folder = f"objects/{object_id[:2]}"
    # Storing an object again renews its own time, but not that of its folder.
    times = [
        _modified_ns_in_git(git, name) for name in (f"{folder}/{object_id[2:]}", folder)
    ]
    return any(stored_ns is None or stored_ns < moment_ns for stored_ns in times)


def _stash_was_dropped_just_after(git: Git, moment_ns: int) -> bool:
    # The list of stashes is rewritten, or with the last one removed, in this folder.
    changed_ns = _modified_ns_in_git(git, "logs/refs") or 0
    if not 0 <= changed_ns - moment_ns < _POP_NS:
        return False
    # The very first commit creates that folder, and one for the branches in it.
    branches_ns = _modified_ns_in_git(git, "logs/refs/heads") or 0
    return not 0 <= branches_ns - changed_ns < _CREATION_NS or bool(
        git.resolve("HEAD~")
    )


def _pre_commit_restored(blob: str, moment_ns: int) -> bool:
    """Whether pre-commit had set this content aside as unstaged, shortly before.

    It keeps such changes as a patch in its cache, and applies that after the hooks.
    """
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    home = Path(os.environ.get("PRE_COMMIT_HOME") or Path(cache, "pre-commit"))
    names_blob = re.compile(rb"^index \w+\.\.%b" % blob[:7].encode(), re.MULTILINE)
    for patch in home.glob("patch*"):
        if 0 <= moment_ns - (modified_ns_of(patch) or 0) < _HOOKS_NS:
            with suppress(FileError):
                if names_blob.search(read_bytes(patch)):
                    return True
    return False


def _first_commit_with(git: Git, blob: str) -> dict[str, str]:
    """For each path that has held a blob, the commit or stash in which it first did."""
    log = git.run_for_names(
        *("log", "--all", "--reflog", "--full-history", "--diff-merges=first-parent"),
        *("--no-show-signature", "-z", "--relative", "--no-renames", "--name-only"),
        *("--format=%H", f"--find-object={blob}", "--", QUALITY),
    )
    commits: dict[str, str] = {}
    commit = ""
    for entry in map(str.strip, log):
        if "/" in entry:
            commits[entry] = commit
        else:
            commit = entry
    return commits


def arrived_through_git(git: Git, name: str, written_ns: int) -> bool:
    """Whether a pull, checkout, restore or stash seems to have written a file.

    Git replaces a file with a new one, which leaves a mark on the folder. And it can
    only write what it had before.
    """
    folder_ns = modified_ns_of((git.root / name).parent) or 0
    if folder_ns < written_ns - _CREATION_NS:
        return False
    blob = git.hash_files([name])[name]
    if _pre_commit_restored(blob, written_ns):
        return True
    if git.try_run("cat-file", "-e", blob) is None:
        return False
    earlier_paths = [
        path
        for path, commit in _first_commit_with(git, blob).items()
        if _was_stored_before(git, commit, written_ns)
    ]
    if earlier_paths:
        return name in earlier_paths  # another day's snapshot may well be the same
    # It may have been staged, or in a stash that is gone.
    if _was_stored_before(git, blob, written_ns):
        return True
    return _stash_was_dropped_just_after(git, written_ns)
