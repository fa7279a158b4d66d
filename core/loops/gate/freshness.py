"""Whether a file that an oracle wrote speaks for the candidate. If so, it is *fresh*.

For one that gatedeck had written, the record of that measurement says so. For another
tool's there are only the clocks, so it must be newer than all of the content, not be
dated in the future, and not have arrived through git.
"""

import os
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.files.source import Stamp, stamp_of
from ...base.git import Git
from ...workspace.journal import PrivateJournal
from ..layout import QUALITY
from ..measurements import BoundMeasurement, measurements_path, read_measurements
from .candidate import Candidate

# How far a file server's clock may be ahead of this host's.
_CLOCK_SLACK_NS = 2 * 10**9
# The longest that git takes between creating a file and writing it.
_CREATION_SLACK_NS = 10**8


class _PathChange(NamedTuple):
    """When a path last changed. The latest sorts last."""

    changed_ns: int
    path: str


def _changed_ns_of(path: Path) -> int:
    """When a path was last changed, created or deleted.

    This is the change time, because a rename or `cp -p` keeps the modification time.
    A deleted file left its mark on the nearest folder that still exists.
    """
    for place in (path, *path.parents):
        try:
            return place.lstat().st_ctime_ns
        except OSError:
            continue
    return 0


def _was_stored_before(git: Git, object_id: str, moment_ns: int) -> bool:
    """Whether git had an object by then. One that is packed counts as old."""
    name = f"objects/{object_id[:2]}/{object_id[2:]}"
    loose = stamp_of(git.root / git.run("rev-parse", "--git-path", name))
    return loose is None or loose.modified_ns < moment_ns


def _arrived_through_git(git: Git, name: str, written_ns: int) -> bool:
    """Whether a pull, checkout, restore or stash seems to have put a file there.

    Git replaces a file with a new one, which leaves a mark on the folder. And it can
    only write what it had before.
    """
    folder = stamp_of((git.root / name).parent)
    if folder and folder.modified_ns < written_ns - _CREATION_SLACK_NS:
        return False
    blob = git.hash_files([name])[name]
    if git.try_run("cat-file", "-e", blob) is None:
        return False
    log = git.run_for_names(
        *("log", "--all", "--no-show-signature", "-z", "--relative", "--no-renames"),
        *("--format=%H", "--name-only", f"--find-object={blob}", "--", QUALITY),
    )
    if not log:
        return _was_stored_before(git, blob, written_ns)  # staged, or in a stash
    # Another day's snapshot may well be the same, so only this path counts.
    commit = ""
    oldest = None
    for entry in map(str.strip, log):
        if entry == name:
            oldest = commit
        elif "/" not in entry:
            commit = entry
    return oldest is not None and _was_stored_before(git, oldest, written_ns)


class Freshness:
    """Judges the oracle's files against one candidate."""

    def __init__(self, candidate: Candidate) -> None:
        self._candidate = candidate
        self._contract = candidate.contract
        self._work_tree = candidate.contract.workspace.work_tree

    @cached_property
    def all_measurements(self) -> list[BoundMeasurement]:
        """The latest that gatedeck took in any working tree, oldest first."""
        journal = PrivateJournal.for_reading(self._contract.workspace)
        return read_measurements(measurements_path(journal, self._contract.domain))

    @cached_property
    def _measurements_here(self) -> list[BoundMeasurement]:
        here = str(self._work_tree.resolve())
        return [each for each in self.all_measurements if each.path == here]

    @property
    def measurement(self) -> BoundMeasurement | None:
        """The latest value that gatedeck measured on this very candidate."""
        for each in reversed(self._measurements_here):
            is_of_candidate = each.fingerprint == self._candidate.fingerprint
            if is_of_candidate and each.value is not None:
                return each
        return None

    def writer_of(self, path: Path) -> BoundMeasurement | None:
        """The measurement of gatedeck's that left a file as it is now, if one did."""
        name = self._contract.workspace.relative_to_work_tree(path)
        stamp = stamp_of(path)
        for each in reversed(self._measurements_here):
            if stamp and each.written.get(name) == stamp.modified_ns:
                return each
        return None

    def is_fresh(self, path: Path) -> bool:
        return not self.objection_to(path)

    def objection_to(self, path: Path) -> str:
        """Why a file does not speak for the candidate. Empty if it does."""
        stamp = stamp_of(path)
        if stamp is None:
            return f"there is no {path.name}"
        writer = self.writer_of(path)
        if writer and writer.fingerprint == self._candidate.fingerprint:
            return ""
        if self._candidate.unstaged:
            return f"{self._candidate.unstaged[0]} is not as it is staged"
        objection = self._objection_by_the_clocks(path, stamp)
        if writer and not objection:
            return f"{path.name} was measured on other content"
        return objection

    def _objection_by_the_clocks(self, path: Path, stamp: Stamp) -> str:
        # A program can set the modification time, but that sets the change time to now.
        written_ns = min(stamp.modified_ns, stamp.changed_ns)
        if stamp.modified_ns > min(time.time_ns(), stamp.changed_ns) + _CLOCK_SLACK_NS:
            return f"{path.name} is dated in the future"
        last_change = max(self._last_change, self._last_removal_by_git(written_ns))
        if last_change.changed_ns >= written_ns:
            return f"{last_change.path} changed after {path.name}"
        name = self._contract.workspace.relative_to_work_tree(path)
        if _arrived_through_git(self._contract.git, name, written_ns):
            return f"{path.name} came from git, and not from a measurement here"
        return ""

    def _latest_among(self, paths: set[str]) -> _PathChange:
        changes = (
            _PathChange(_changed_ns_of(self._work_tree / path), path) for path in paths
        )
        return max(changes, default=_PathChange(changed_ns=0, path=""))

    @cached_property
    def _last_change(self) -> _PathChange:
        """Of all the content, since a file that was put back is in no edit any more."""
        candidate = self._candidate
        # A folder changes whenever a cache appears in it, so its files stand for it.
        files = {
            path
            for path in candidate.content
            if os.path.isfile(self._work_tree / path)  # noqa: PTH113
        }
        return self._latest_among(files.union(candidate.paths, candidate.pins.changed))

    def _last_removal_by_git(self, since_ns: int) -> _PathChange:
        """Of the files that a pull or a switch has deleted since about then."""
        then = f"HEAD@{{{since_ns // 10**9 - 1} +0000}}"
        git = self._contract.git
        earlier = git.try_run("rev-parse", "--verify", "--quiet", then)
        if not earlier:
            return _PathChange(changed_ns=0, path="")
        diff = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=D"]
        removed = git.run_for_names(*diff, earlier, "HEAD")
        return self._latest_among(set(filter(self._contract.is_content, removed)))
