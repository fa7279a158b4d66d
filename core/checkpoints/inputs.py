"""Hashing the files and folders that a checkpoint is bound to."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base.errors import FileError
from ..base.files.caches import is_cache
from ..base.files.source import Source

_DEEPEST_VISIBLE_FOLDER = 20
_DEEPEST_FOLDER = 100


def _all_files(
    source: Source, folder: Path, ancestors: tuple[Path, ...] = ()
) -> Iterator[Path]:
    """Yield every file below a folder, with dot files and whatever links lead to."""
    real_folder = folder.resolve()
    # A link may lead in a circle, or to the checkpoints, which the question changes.
    if real_folder in ancestors or real_folder == (source.root / "state").resolve():
        return
    if len(ancestors) > _DEEPEST_FOLDER:
        problem = f"is over {_DEEPEST_FOLDER} folders deep; bind something narrower"
        source.report(FileError(folder, problem))
        return
    for path in source.files(folder, with_hidden=True):
        if not is_cache(path.name):
            yield path
    for child in source.folders(folder, with_hidden=True):
        if not is_cache(child.name):
            yield from _all_files(source, child, (*ancestors, real_folder))


def hash_inputs(
    source: Source, bind: Sequence[str], *, with_hidden: bool = False
) -> dict[str, str]:
    """The SHA-256 of each bound file, and of each file in a bound folder.

    Dot files and linked folders count only `with_hidden`. An approval covers them, but
    one from an older release does not.
    """
    paths: list[Path] = []
    for name in bind:
        bound = source.root / name
        # `Path.is_dir` raises for a name that is too long, and files give these names.
        if not os.path.isdir(bound):  # noqa: PTH112
            paths.append(bound)
        elif with_hidden:
            paths += _all_files(source, bound)
        else:
            paths += source.walk(bound, _DEEPEST_VISIBLE_FOLDER)
    hashes: dict[str, str] = {}
    for path in paths:
        # Merely running a bound script rewrites its bytecode.
        if "__pycache__" in path.parts:
            continue
        sha256 = source.sha256(path)
        if sha256:
            hashes[source.relative(path)] = sha256
    return hashes
