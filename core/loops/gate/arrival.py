"""Telling a file that an oracle wrote from one that git put there."""

from ...base.files.source import modified_ns_of
from ...base.git import Git
from ..layout import QUALITY

# The longest that git takes between creating a file and writing it.
_CREATION_NS = 10**8
# The longest that `git stash pop` takes between writing a file and dropping the stash.
_POP_NS = 10**9


def _modified_ns_in_git(git: Git, name: str) -> int | None:
    return modified_ns_of(git.root / git.run("rev-parse", "--git-path", name))


def _was_stored_before(git: Git, object_id: str, moment_ns: int) -> bool:
    """Whether git had an object by then. One that is packed counts as old."""
    stored_ns = _modified_ns_in_git(git, f"objects/{object_id[:2]}/{object_id[2:]}")
    return stored_ns is None or stored_ns < moment_ns


def _stash_was_dropped_just_after(git: Git, moment_ns: int) -> bool:
    # The list of stashes is rewritten, or with the last one removed, in this folder.
    changed_ns = _modified_ns_in_git(git, "logs/refs") or 0
    return 0 <= changed_ns - moment_ns < _POP_NS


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
    if git.try_run("cat-file", "-e", blob) is None:
        return False
    commits = _first_commit_with(git, blob)
    if commits:
        # Another day's snapshot may well be the same, so only this path counts.
        return name in commits and _was_stored_before(git, commits[name], written_ns)
    # It was staged or stashed. Staging it again has renewed the time of its object.
    if _was_stored_before(git, blob, written_ns):
        return True
    return _stash_was_dropped_just_after(git, written_ns)
