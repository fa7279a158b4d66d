"""Listing the files under `evals/`, so that none is passed over in silence."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ..base.files.records import Model
from ..base.files.source import ErrorList, Source
from ..base.files.write import TEMPORARY_SUFFIX
from ..base.text import count
from ..spend.cost_ledger import LEDGER
from . import layout
from .models import TABLES
from .tabular import SUFFIXES, read_table

# What gatedeck itself keeps there.
_OWN_PATHS = {
    *(file for file, _model in TABLES.values()),
    layout.REACHABILITY,
    layout.JUDGE_CACHE,
    layout.RUN,
    layout.WRITEUP,
    layout.SET_ASIDE,
    LEDGER,
}
_NAMES_OF_NO_CONTENT = (
    ".gitkeep",
    ".gitignore",
    ".gitattributes",
    ".DS_Store",
    "__pycache__",
)
# A folder that lies deeper, or holds more, is named in place of its files.
_DEEPEST_LISTED = 8
_MOST_LISTED_IN_A_FOLDER = 200
_MOST_NAMED_IN_A_SENTENCE = 10


def is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def prediction_files(source: Source, folder: str) -> list[Path]:
    """The tables in one of the two folders of predictions."""
    files = source.walk(source.root / folder, layout.FOLDER_DEPTH)
    return [path for path in files if is_table(path)]


def input_files(source: Source) -> list[Path]:
    test = prediction_files(source, layout.PREDICTIONS)
    return test + prediction_files(source, layout.VALIDATION)


def input_hashes(source: Source) -> dict[str, str]:
    """The SHA-256 of each prediction file, by its path in the workspace."""
    return {
        source.relative(path): source.sha256(path) or "" for path in input_files(source)
    }


def read_records(source: Source, file: str | Path, model: type[Model]) -> list[Any]:
    """Read a table's valid rows, and report the others to `source`."""
    errors = ErrorList()

    def valid_rows(path: Path) -> list[Model]:
        return [row for _, row in read_table(path, model, errors.add)]

    records = source.load(source.root / file, valid_rows)
    for error in errors:
        source.report(error)
    return records or []


def _is_accounted_for(source: Source, path: Path) -> bool:
    if path.name in _NAMES_OF_NO_CONTENT or path.name.endswith(TEMPORARY_SUFFIX):
        return True
    return source.relative(path) in _OWN_PATHS


def _is_worth_listing(source: Source, folder: Path, depth: int) -> bool:
    # A link could lead in a circle, or out of the workspace.
    if folder.is_symlink() or folder.name.startswith(".") or depth > _DEEPEST_LISTED:
        return False
    entries = len(source.files(folder)) + len(source.folders(folder))
    return entries <= _MOST_LISTED_IN_A_FOLDER


def _files_in(
    source: Source, folder: Path, depth: int, in_use: Collection[PurePosixPath]
) -> Iterator[str]:
    """`in_use` are the folders that something is read from. All of those are listed."""
    for path in source.files(folder, with_hidden=True):
        if not _is_accounted_for(source, path):
            yield source.relative(path)
    for child in source.folders(folder, with_hidden=True):
        if _is_accounted_for(source, child):
            continue
        name = source.relative(child)
        if PurePosixPath(name) in in_use or _is_worth_listing(source, child, depth):
            yield from _files_in(source, child, depth + 1, in_use)
        else:
            yield f"{name}/"


def files_besides(source: Source, read: Collection[str]) -> list[str]:
    """Every file under `evals/` that is neither in `read` nor one of gatedeck's own.

    A folder that is not looked into is named in place of its files.
    """
    in_use = {
        folder
        for file in (*read, *_OWN_PATHS)
        for folder in PurePosixPath(file).parents
    }
    names = _files_in(source, source.root / layout.EVALS, 1, in_use)
    return sorted(set(names).difference(read))


def unread_text(unread: Sequence[str]) -> str:
    """Name the first few of these files in a sentence. Empty if there are none."""
    if not unread:
        return ""
    names = ", ".join(unread[:_MOST_NAMED_IN_A_SENTENCE])
    more = len(unread) - _MOST_NAMED_IN_A_SENTENCE
    if more > 0:
        names += f" and {count(more, 'other')}, which --json lists"
    return f"{names} {'was' if len(unread) == 1 else 'were'} not read."
