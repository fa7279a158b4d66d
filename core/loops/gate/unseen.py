"""Finding the files that git cannot see: ignored, behind a link, or in a submodule."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...base.errors import FileError
from ...base.files.caches import is_cache, is_tool_folder
from .globs import first_match, fixed_start, may_match_below

MAX_UNSEEN_FILES = 5_000_000
_DEEPEST_FOLDER = 100


def _walk(
    work_tree: Path, name: str, globs: Sequence[str], ancestors: tuple[Path, ...]
) -> Iterator[str]:
    path = work_tree / name
    # `Path.is_dir` raises where access is denied.
    if not os.path.isdir(path):  # noqa: PTH112
        if os.path.isfile(path) and first_match(name, globs):  # noqa: PTH113
            yield name
        return
    if not may_match_below(name, globs):
        return
    real_folder = path.resolve()
    # A link may lead in a circle, or back up to what git does see.
    if real_folder in ancestors or work_tree.resolve().is_relative_to(real_folder):
        return
    if len(ancestors) > _DEEPEST_FOLDER:
        raise FileError(path, f"is over {_DEEPEST_FOLDER} folders deep; flatten it")
    try:
        children = sorted(child.name for child in path.iterdir())
    except OSError as error:
        problem = f"cannot be listed: {error.strerror}; check its access"
        raise FileError(path, problem) from error
    for child in children:
        if not is_cache(child):
            below = (*ancestors, real_folder)
            yield from _walk(work_tree, f"{name}/{child}", globs, below)


def unseen_files(
    work_tree: Path, blind_spots: Iterable[str], globs: Sequence[str]
) -> list[str]:
    """The files at or below `blind_spots` that match one of `globs`."""
    # A glob such as **/*.py is not meant for the packages in a virtual environment.
    specific_globs = [glob for glob in globs if fixed_start(glob)]
    names: list[str] = []
    for spot in sorted(blind_spots):
        if spot.startswith("../") or is_cache(spot):
            continue
        its_globs = specific_globs if is_tool_folder(work_tree / spot) else globs
        for name in _walk(work_tree, spot, its_globs, ancestors=()):
            names.append(name)
            if len(names) > MAX_UNSEEN_FILES:
                limit = f"{MAX_UNSEEN_FILES:,} files that git cannot see"
                problem = f"holds over {limit}; narrow the baseline's globs"
                raise FileError(work_tree / spot, problem)
    return names
