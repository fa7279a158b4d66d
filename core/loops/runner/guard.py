"""Noticing and undoing a proposer's changes to files that git does not report.

Those are the loop's own records, and protected files that git ignores, such as labels.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_bytes, sha256_of
from ...base.files.write import writing
from ..gate.contract import Contract
from ..layout import SIGNALS, SNAPSHOT_NAME

# A larger file is fingerprinted but not copied, so a change to it cannot be undone.
_MAX_COPY_BYTES = 2**30
# The fingerprint of a file that is missing or cannot be read.
_UNREADABLE = "unreadable"


def _fingerprint(path: Path) -> str:
    try:
        return sha256_of(path)
    except FileError:
        return _UNREADABLE


def _changes_by_itself(path: str) -> bool:
    """Whether an ignored file may change though nobody has tampered with it."""
    # Merely importing a protected test rewrites its bytecode, and other runs write
    # their logs all the time.
    return "__pycache__/" in path or path.startswith("state/runs/")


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
        self._is_separate = contract.workspace.has_separate_work_tree
        self._tree_prefix = "work-tree:" if self._is_separate else ""

    def take_fingerprints(self) -> dict[str, str]:
        """Fingerprint the watched files as they are now, and keep a copy of each."""
        names = sorted(self._frozen_names() | self._operator_names())
        fingerprints = {name: _fingerprint(self._path_of(name)) for name in names}
        self._keep_copies(fingerprints)
        return fingerprints

    def changed_since(self, fingerprints: Mapping[str, str]) -> list[str]:
        """The names of the watched files that have been changed, removed or added."""
        changed: set[str] = set()
        for name, fingerprint in fingerprints.items():
            if _fingerprint(self._path_of(name)) == fingerprint:
                continue
            # Anyone may raise or acknowledge a signal meanwhile, by appending a row.
            if name == SIGNALS and self._was_only_appended_to(name, fingerprint):
                continue
            changed.add(name)
        added = self._frozen_names() - fingerprints.keys()
        return sorted(changed | added)

    def restore(
        self, fingerprints: Mapping[str, str], names: Iterable[str], cycle_label: str
    ) -> None:
        """Put files back as they were. What is there now is set aside, not deleted."""
        for name in names:
            path = self._path_of(name)
            existed = name in fingerprints
            if existed and not (self._copies / fingerprints[name]).exists():
                raise FileError(
                    path,
                    "was changed during the loop and is too large to have a copy; "
                    "restore it by hand",
                )
            aside = self._set_aside / cycle_label / name
            with writing(aside), writing(path):
                if os.path.lexists(path):
                    shutil.move(path, aside)
                if existed:
                    shutil.copy(self._copies / fingerprints[name], path)

    def _path_of(self, name: str) -> Path:
        if name.startswith(self._tree_prefix):
            return self._workspace.work_tree / name.removeprefix(self._tree_prefix)
        return self._workspace.root / name

    def _frozen_names(self) -> set[str]:
        """The files that nobody may change, remove or add to while a proposer runs."""
        in_tree = {self._tree_prefix + path for path in self._frozen_in_work_tree()}
        return in_tree.union(self._frozen_in_root())

    def _frozen_in_root(self) -> list[str]:
        contract = self._contract
        paths = [
            contract.state_layout.ledger,
            contract.baseline.history_file,
            contract.baseline.lock_file,
        ]
        if self._is_separate:
            # The work tree's git cannot see these, and the next cycle reads them anew.
            paths += contract.uncommitted_rules
        return [
            self._workspace.relative(path) for path in paths if os.path.lexists(path)
        ]

    def _frozen_in_work_tree(self) -> list[str]:
        contract = self._contract
        layout = contract.tree_layout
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
        ignored_but_protected = [
            path
            for path in contract.git.ignored_paths()
            if contract.protecting_glob(path) and not _changes_by_itself(path)
        ]
        return measurements + ignored_but_protected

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
                if original.stat().st_size <= _MAX_COPY_BYTES:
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
