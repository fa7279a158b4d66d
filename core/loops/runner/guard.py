"""Noticing and undoing a proposer's changes to files that git does not report.

Those are the loop's own records, and the unseen files that are protected or in scope.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...base.errors import FileError, Refused
from ...base.files.read import read_bytes, sha256_of
from ...base.files.source import stamp_of
from ...base.files.write import writing
from ...base.git_changes import LINK_MODE
from ..gate.candidate import Candidate
from ..gate.contract import Contract
from ..layout import SIGNALS, SNAPSHOT_NAME

# How much may be copied of the unseen files that a proposer is allowed to edit.
_MAX_EDITABLE_BYTES = 2**30
# A protected data set is only pinned. Just small files, such as labels, get a copy.
_MAX_PROTECTED_FILE_BYTES = 2**20
_MAX_PROTECTED_BYTES = 4 * 2**20
_MAX_PROTECTED_FILES = 100
# The fingerprint of a file that is missing or cannot be read.
_UNREADABLE = "unreadable"


def _fingerprint(path: Path) -> str:
    try:
        return sha256_of(path)
    except FileError:
        return _UNREADABLE


def _size(path: Path) -> int:
    stamp = stamp_of(path)
    return stamp.size if stamp else 0


def require_undoable(candidate: Candidate) -> None:
    """Refuse a scope in which an edit could not be put back."""
    work_tree = candidate.contract.workspace.work_tree
    sizes = {path: _size(work_tree / path) for path in candidate.editable_unseen()}
    if sum(sizes.values()) > _MAX_EDITABLE_BYTES:
        largest = max(sizes, key=lambda path: sizes[path])
        raise Refused(
            f"allow_edit covers over 1 GiB that git cannot see, such as {largest}, so "
            "an edit could not be undone; narrow allow_edit, or protect those files"
        )


def _small_protected(candidate: Candidate) -> list[str]:
    """The pinned files that are worth a copy."""
    if len(candidate.pins.digests) > _MAX_PROTECTED_FILES:
        return []
    work_tree = candidate.contract.workspace.work_tree
    chosen: list[str] = []
    room = _MAX_PROTECTED_BYTES
    for path in sorted(candidate.pins.digests, key=lambda p: _size(work_tree / p)):
        size = _size(work_tree / path)
        room -= size
        if size <= _MAX_PROTECTED_FILE_BYTES and room >= 0:
            chosen.append(path)
    return chosen


class TamperGuard:
    """Fingerprints and copies the watched files, to compare with and restore later.

    A fingerprint is a SHA-256, filed under the file's name. That name is its path from
    the root, or, for a file in a separate work tree, "work-tree:" and its path there.
    """

    def __init__(self, contract: Contract, private_folder: Path) -> None:
        self._contract = contract
        self._workspace = contract.workspace
        # Each copy is named after its fingerprint, so it is made only once.
        self._copies = private_folder / "copies"
        self._set_aside = private_folder / "set-aside"
        is_separate = contract.workspace.has_separate_work_tree
        self._tree_prefix = "work-tree:" if is_separate else ""

    def take_fingerprints(
        self, candidate: Candidate, *, with_records: bool = True
    ) -> dict[str, str]:
        """Fingerprint the watched files as they are now, and keep a copy of each.

        Only a proposer's changes to the records are ever undone. Where none runs, they
        can be left out, which spares copying a ledger that may be very long.
        """
        names = self._frozen_names(candidate)
        if with_records:
            names |= self._operator_names()
        else:
            names = {name for name in names if not self.is_record(name)}
        names.update(self.names_of(_small_protected(candidate)))
        fingerprints = {
            name: _fingerprint(self._path_of(name)) for name in sorted(names)
        }
        self._keep_copies(fingerprints)
        return fingerprints

    def names_of(self, paths: Iterable[str]) -> set[str]:
        """The names of paths from the work tree. An absolute one is in the root."""
        return {
            self._workspace.relative(Path(path))
            if Path(path).is_absolute()
            else self._tree_prefix + path
            for path in paths
        }

    def is_record(self, name: str) -> bool:
        """Whether a file is one that others may write too, and no oracle does."""
        path = self._path_of(name)
        is_checkpoint = path.is_relative_to(self._workspace.state / "checkpoints")
        return is_checkpoint or name == SIGNALS or path in self._own_records()

    def is_measurement(self, name: str) -> bool:
        return self._path_of(name).is_relative_to(self._contract.tree_layout.folder)

    def changed_since(
        self, fingerprints: Mapping[str, str], candidate: Candidate
    ) -> list[str]:
        """The names of the watched files that have been changed, removed or added."""
        changed: set[str] = set()
        for name, fingerprint in fingerprints.items():
            if _fingerprint(self._path_of(name)) == fingerprint:
                continue
            # Anyone may raise or acknowledge a signal meanwhile, by appending a row.
            if name == SIGNALS and self._was_only_appended_to(name, fingerprint):
                continue
            changed.add(name)
        added = self._frozen_names(candidate) | self.names_of(candidate.pins.added)
        return sorted(changed | (added - fingerprints.keys()))

    def restore(
        self,
        fingerprints: Mapping[str, str],
        names: Iterable[str],
        candidate: Candidate,
        cycle_label: str,
    ) -> Path:
        """Put files back as they were. Returns where their present content went."""
        folder = self._set_aside / cycle_label
        for name in names:
            path = self._path_of(name)
            if candidate.mode_of(name.removeprefix(self._tree_prefix)) == LINK_MODE:
                path = path.resolve()  # git looks after the link itself
            copy = self._copies / fingerprints[name] if name in fingerprints else None
            if copy and not copy.exists():
                continue  # it could not be read then either
            aside = folder / name
            with writing(aside), writing(path):
                if os.path.lexists(path):
                    shutil.move(path, aside)
                if copy:
                    shutil.copy(copy, path)
        return folder

    def _path_of(self, name: str) -> Path:
        if name.startswith(self._tree_prefix):
            return self._workspace.work_tree / name.removeprefix(self._tree_prefix)
        return self._workspace.root / name

    def _own_records(self) -> list[Path]:
        contract = self._contract
        return [
            contract.state_layout.ledger,
            contract.baseline.history_file,
            contract.baseline.lock_file,
        ]

    def _frozen_names(self, candidate: Candidate) -> set[str]:
        """The files that nobody may change, remove or add to while a proposer runs."""
        layout = self._contract.tree_layout
        snapshots = [
            path
            for path in layout.folder.glob("*")
            if SNAPSHOT_NAME.fullmatch(path.name)
        ]
        measurements = [
            self._workspace.relative_to_work_tree(path)
            for path in (layout.last, *snapshots, *layout.traces.glob("*/run-*.json"))
            if os.path.lexists(path)
        ]
        records = [str(path) for path in self._own_records() if os.path.lexists(path)]
        return self.names_of([*records, *measurements, *candidate.editable_unseen()])

    def _operator_names(self) -> set[str]:
        """The checkpoints and signals so far. An operator may add more meanwhile."""
        workspace = self._workspace
        paths = [
            *workspace.state.glob("checkpoints/*/*.json"),
            *workspace.root.glob(SIGNALS),
        ]
        return {workspace.relative(path) for path in paths}

    def _keep_copies(self, fingerprints: Mapping[str, str]) -> None:
        """Copy each file that has no copy yet, and delete the copies of older ones."""
        # A copy gets its real name only once it is whole, in case of a kill.
        unfinished = self._copies / "new"
        with writing(unfinished):
            for name, fingerprint in fingerprints.items():
                original = self._path_of(name)
                copy = self._copies / fingerprint
                if fingerprint == _UNREADABLE or copy.exists():
                    continue
                shutil.copy(original, unfinished)
                unfinished.replace(copy)
            needed = set(fingerprints.values())
            for copy in list(self._copies.iterdir()):
                if copy.name not in needed:
                    copy.unlink()

    def _was_only_appended_to(self, name: str, fingerprint: str) -> bool:
        try:
            now = read_bytes(self._path_of(name))
            then = read_bytes(self._copies / fingerprint)
        except FileError:
            return False
        return now.startswith(then)
