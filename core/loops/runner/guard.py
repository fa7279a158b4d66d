"""Fingerprints of the files that git does not watch: the loop's own, and protected ones that are ignored."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_bytes, sha256_of
from ...base.files.write import writing
from ..gate.contract import Contract
from ..layout import SIGNALS, SNAPSHOT_NAME

MAX_COPY_BYTES = 2**30
_UNREADABLE = "unreadable"


def _fingerprint(path: Path) -> str:
    try:
        return sha256_of(path)
    except FileError:
        return _UNREADABLE


class Guard:
    """Keeps a copy of each file, by digest, so that tampering can be undone as well as noticed."""

    def __init__(self, contract: Contract, folder: Path) -> None:
        self._contract = contract
        self._root = contract.workspace.root
        self._copies = folder / "copies"
        self._set_aside = folder / "set-aside"

    def _closed_set(self) -> set[str]:
        """Files that nobody may add to, change or remove while a proposer runs."""
        contract, layout = self._contract, self._contract.layout
        own = [
            layout.ledger,
            layout.last,
            contract.baseline.history_file,
            contract.baseline.lock_file,
        ]
        own += [
            path
            for path in layout.folder.glob("*")
            if SNAPSHOT_NAME.fullmatch(path.name)
        ]
        own += layout.traces.glob("*/run-*.json")
        ignored = [
            path for path in contract.git.ignored_paths() if contract.protection(path)
        ]
        # Merely importing a protected test rewrites its bytecode, and other runs write their logs all the time.
        ignored = [
            path
            for path in ignored
            if "__pycache__/" not in path and not path.startswith("state/runs/")
        ]
        return {
            contract.workspace.relative(path) for path in own if os.path.lexists(path)
        }.union(ignored)

    def take(self) -> dict[str, str]:
        # An operator may add decisions and acknowledgements meanwhile, so of these only what exists is held.
        open_ended = [
            *(self._root / "state/checkpoints").glob("*/*.json"),
            *self._root.glob(SIGNALS),
        ]
        names = self._closed_set().union(
            map(self._contract.workspace.relative, open_ended)
        )
        fingerprints = {name: _fingerprint(self._root / name) for name in sorted(names)}
        with writing(self._copies / "new"):
            for name, digest in fingerprints.items():
                source, copy = self._root / name, self._copies / digest
                if (
                    digest != _UNREADABLE
                    and not copy.exists()
                    and source.stat().st_size <= MAX_COPY_BYTES
                ):
                    Path(shutil.copy(source, self._copies / "new")).replace(copy)
            for copy in set(self._copies.iterdir()) - {
                self._copies / digest for digest in fingerprints.values()
            }:
                copy.unlink()
        return fingerprints

    def _only_grew(self, name: str, digest: str) -> bool:
        try:
            return name == SIGNALS and read_bytes(self._root / name).startswith(
                read_bytes(self._copies / digest)
            )
        except FileError:
            return False

    def changed(self, fingerprints: Mapping[str, str]) -> list[str]:
        altered = {
            name
            for name, digest in fingerprints.items()
            if _fingerprint(self._root / name) != digest
            and not self._only_grew(name, digest)
        }
        return sorted(altered | (self._closed_set() - fingerprints.keys()))

    def restore(
        self, fingerprints: Mapping[str, str], names: list[str], label: str
    ) -> None:
        """Put the files back as they were. What stood there instead is set aside, not deleted."""
        for name in names:
            path, copy = (
                self._root / name,
                self._copies / fingerprints.get(name, _UNREADABLE),
            )
            if name in fingerprints and not copy.exists():
                raise FileError(
                    path,
                    "was changed during the loop and is too large to have a copy; restore it by hand",
                )
            aside = self._set_aside / label / name
            with writing(aside), writing(path):
                if os.path.lexists(path):
                    shutil.move(path, aside)
                if name in fingerprints:
                    shutil.copy(copy, path)
