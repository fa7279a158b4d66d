"""Keeping the main experiment's results safe from the runs that test them.

A script that writes to a default path overwrites them with a variant's numbers. So a
copy is kept while anything runs, and put back if the file has changed.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import BadInput
from ...base.files.read import read_bytes
from ...base.files.write import remove, write_atomic
from .artifacts import new_set_aside_folder
from .verification import Verification

CURE = "copy that file, and give the copy as `results` in gatedeck.toml"


def _names(verification: Verification) -> list[str]:
    settings = verification.settings
    names = [settings.results, *(each.results for each in settings.claims.values())]
    return [name for name in dict.fromkeys(names) if name]


def paths(verification: Verification) -> list[Path]:
    root = verification.root
    return [Path(os.path.normpath(root / name)) for name in _names(verification)]


def require_elsewhere(verification: Verification, places: Sequence[str]) -> None:
    """Refuse runs that are known to put their results in the same file."""
    for path in set(paths(verification)).intersection(map(Path, places)):
        name = verification.workspace.relative(path)
        raise BadInput(f"a run would overwrite {name}, the main results; {CURE}")


def _copy_of(verification: Verification, sha256: str) -> Path:
    return verification.workspace.private(f"main-results-{sha256}")


def keep(verification: Verification) -> None:
    """Copy the files before a launch, unless earlier runs are still being watched."""
    if verification.state.kept_results:
        return
    # One that cannot be read has failed its audit, and nothing runs for it.
    readable = [
        name for name in _names(verification) if verification.load_result(name).content
    ]
    digests = verification.digests(readable)
    for name, sha256 in digests.items():
        write_atomic(
            _copy_of(verification, sha256), read_bytes(verification.root / name)
        )
    verification.save(kept_results=digests)


def restore(verification: Verification) -> list[str]:
    """Put back each file that has changed, and return their names."""
    kept = verification.state.kept_results
    if not kept:
        return []
    verification.reread()
    current = verification.digests(kept)
    restored: list[str] = []
    for name, sha256 in kept.items():
        copy = _copy_of(verification, sha256)
        if current.get(name) == sha256 or not copy.exists():  # as in another clone
            continue
        path = (verification.root / name).resolve()  # a link stays one
        folder = new_set_aside_folder(verification.workspace)
        if path.exists():
            write_atomic(folder / path.name, read_bytes(path))
        write_atomic(path, read_bytes(copy))
        verification.inform(
            f"[verify] {name}, the main results, changed during a run and is put back; "
            f"what had replaced it is in {verification.workspace.relative(folder)}/"
        )
        restored.append(name)
    return restored


def release(verification: Verification) -> list[str]:
    """As `restore`, for the last time. Nothing runs, so a change is now the user's."""
    restored = restore(verification)
    kept = verification.state.kept_results
    if kept:
        verification.save(kept_results={})
    for sha256 in kept.values():
        remove(_copy_of(verification, sha256))
    return restored
