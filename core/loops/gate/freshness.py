"""Whether a file that an oracle wrote speaks for the candidate. If so, it is *fresh*.

For one that gatedeck had written, the record of that measurement says so. For another
tool's there are only the clocks, so it must be newer than all of the content, not be
dated in the future, and not have arrived through git.
"""

import os
import posixpath
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.files.source import Stamp, stamp_of
from ...base.git_changes import SUBMODULE_MODE
from ...base.values import digest
from ...workspace.journal import PrivateJournal
from ..measurements import BoundMeasurement, measurements_path, read_measurements
from .arrival import arrived_through_git
from .candidate import Candidate

# How far a file server's clock may be ahead of this host's.
_CLOCK_SLACK_NS = 2 * 10**9


class _PathChange(NamedTuple):
    """When a path last changed. The latest sorts last."""

    changed_ns: int
    path: str


def _changed_ns_of(path: str) -> int:
    """When a path was last changed, created or deleted.

    This is the change time, because a rename or `cp -p` keeps the modification time.
    A deleted file left its mark on the nearest folder that still exists.
    """
    # It is asked of every file of a data set, for which a Path each would be too slow.
    while path != "/":
        try:
            return os.lstat(path).st_ctime_ns
        except OSError:
            path = posixpath.dirname(path) or "/"
    return 0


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
            if self._is_of_candidate(each) and each.value is not None:
                return each
        return None

    def _is_of_candidate(self, measurement: BoundMeasurement) -> bool:
        candidate = self._candidate
        if measurement.fingerprint != candidate.fingerprint:
            return False
        return measurement.unseen_afterwards == digest(candidate.editable_stamps())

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
        if writer and self._is_of_candidate(writer):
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
        if self._last_change.changed_ns >= written_ns:
            return f"{self._last_change.path} changed after {path.name}"
        folder = self._folder_that_lost_a_file(written_ns)
        if folder:
            return f"a file was removed from {folder}/ after {path.name}"
        name = self._contract.workspace.relative_to_work_tree(path)
        if arrived_through_git(self._contract.git, name, written_ns):
            objection = f"{path.name} came from git, and not from a measurement here"
            if self._candidate.is_staged:
                objection += " (pre-commit resets it unless it is staged or ignored)"
            return objection
        return ""

    @cached_property
    def _last_change(self) -> _PathChange:
        """Of all the content, since a file that was put back is in no edit any more."""
        candidate = self._candidate
        # A submodule's folder changes whenever a cache appears in it.
        paths = {
            path
            for path in candidate.content
            if candidate.mode_of(path) != SUBMODULE_MODE
        }
        paths.update(
            candidate.paths, candidate.pins.changed, candidate.editable_unseen()
        )
        root = str(self._work_tree)
        changes = (
            _PathChange(_changed_ns_of(posixpath.join(root, path)), path)
            for path in paths
        )
        return max(changes, default=_PathChange(changed_ns=0, path=""))

    @cached_property
    def _content_folders(self) -> set[str]:
        folders = {"."}
        for path in self._candidate.content:
            folder = posixpath.dirname(path)
            while folder not in ("", "/") and folder not in folders:
                folders.add(folder)
                folder = posixpath.dirname(folder)
        return folders

    def _folder_that_lost_a_file(self, since_ns: int) -> str | None:
        """A file that was measured and then cleaned away leaves only this trace."""
        for folder in sorted(self._content_folders):
            # Locks and markers come and go in state/.
            if f"{folder}/".startswith(("state/", "/")):
                continue
            stamp = stamp_of(self._work_tree / folder)
            is_changed = stamp is not None and stamp.modified_ns > since_ns
            if stamp and is_changed and not self._gained_an_output(folder, stamp):
                return folder
        return None

    def _gained_an_output(self, folder: str, stamp: Stamp) -> bool:
        """Whether a new cache, log or the like accounts for a folder's last change."""
        for entry in (self._work_tree / folder).iterdir():
            name = posixpath.normpath(f"{folder}/{entry.name}")
            is_output = entry.name != ".git" and name not in self._content_folders
            if is_output and _changed_ns_of(str(entry)) >= stamp.modified_ns:
                return True
        return False
