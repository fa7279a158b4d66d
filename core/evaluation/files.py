"""Listing the files under `evals/`, so that none is passed over in silence."""

from collections.abc import Collection, Sequence
from pathlib import Path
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
# Below this depth a folder is named in place of its files.
_DEEPEST_LISTED = 8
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


def _files_in(
    source: Source, folder: Path, depth: int, read: Collection[str]
) -> list[str]:
    names = [
        source.relative(path)
        for path in source.files(folder, with_hidden=True)
        if not _is_accounted_for(source, path)
    ]
    for child in source.folders(folder, with_hidden=True):
        if _is_accounted_for(source, child):
            continue
        name = f"{source.relative(child)}/"
        # A link could lead in a circle, so it is followed only as far as a reader did.
        is_closed = child.is_symlink() or child.name.startswith(".") or not depth
        if is_closed and not any(
            file.startswith(name) for file in (*read, *_OWN_PATHS)
        ):
            names.append(name)
        else:
            names += _files_in(source, child, depth - 1, read)
    return names


def files_besides(source: Source, read: Collection[str]) -> list[str]:
    """Every file under `evals/` that is neither in `read` nor one of gatedeck's own.

    A folder that is not looked into is named in place of its files.
    """
    names = _files_in(source, source.root / layout.EVALS, _DEEPEST_LISTED, read)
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
