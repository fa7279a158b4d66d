"""Reads that collect problems instead of raising, and remember what they depended on.

A command uses a Source once. The console keeps one, and after each change reads the
whole workspace through it again, which is called a pass. A pass is cheap, because
`memo` redoes only the work whose files have changed, and `rows` reads only new lines.
"""

import os
import time
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..errors import FileError, Problem
from ..values import Object
from .lines import NumberedRow, Tail
from .read import read_object, read_text, sha256_of
from .records import M, validate

T = TypeVar("T")
MAX_FILE_PROBLEMS = 20
# File times come from a coarse clock, which moves on at least this often.
_CLOCK_TICK_NS = 20_000_000


class Stamp(NamedTuple):
    """What `stat` says of a file or folder. It changes when the content does."""

    inode: int
    size: int
    # When the content was written (mtime). A program can set this to anything.
    modified_ns: int
    # When anything about the file last changed (ctime), which no program can set.
    changed_ns: int


# Equal to the stamp of no real file.
_UNSETTLED = Stamp(-1, -1, -1, -1)


def stamp_of(path: str | Path) -> Stamp | None:
    """Return a file's stamp, or None if it is missing or out of reach."""
    # A rescan does little else than call this. `Path.stat` and `Stamp(...)` would each
    # add a call in Python for every file.
    try:
        info = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    fields = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    return tuple.__new__(Stamp, fields)  # pyright: ignore[reportUnknownMemberType]


def modified_ns_of(path: Path | None) -> int | None:
    """When a file was last written, or None if there is no such file."""
    stamp = stamp_of(path) if path else None
    return stamp.modified_ns if stamp else None


def settled_stamp(stamp: Stamp | None) -> Stamp | None:
    """The stamp to compare with later, to learn whether a file has changed.

    A second write within one tick of the clock would leave the stamp as it is. So for
    a file that has only just changed, this is a stamp that matches nothing.
    """
    if stamp is not None and abs(time.time_ns() - stamp.changed_ns) < _CLOCK_TICK_NS:
        return _UNSETTLED
    return stamp


class ErrorList(list[FileError]):
    """The first errors of one file, so that a million bad lines flood no screen."""

    def add(self, error: FileError) -> None:
        """Keep the error if there is room. This is an `OnError`."""
        if len(self) < MAX_FILE_PROBLEMS:
            self.append(error)
        elif len(self) == MAX_FILE_PROBLEMS:
            message = "more lines from here on are unreadable too"
            self.append(FileError(error.path, message, error.line))


@dataclass
class _Memo:
    """The result of one piece of work, with all that it depended on and reported."""

    inputs: object = None
    value: Any = None
    # By path. None stands for a file that was missing, whose arrival is a change too.
    stamps: dict[str, Stamp | None] = field(default_factory=dict[str, Stamp | None])
    problems: list[Problem] = field(default_factory=list[Problem])

    def is_up_to_date(self, inputs: object) -> bool:
        if self.inputs != inputs:
            return False
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items())


@dataclass
class _RowsSoFar:
    """What earlier passes have read of one JSON Lines file."""

    tail: Tail
    rows: list[NumberedRow] = field(default_factory=list[NumberedRow])
    errors: ErrorList = field(default_factory=ErrorList)


class Source:
    """Reads the files of one workspace, for viewing.

    What cannot be read is listed in `problems` and treated as missing, so that one
    damaged file hides no other. A Source is for one thread at a time.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._root_prefix = f"{root}{os.sep}"
        self._memos: dict[Hashable, _Memo] = {}
        self._rows_so_far: dict[Path, _RowsSoFar] = {}
        # The work in progress. The first entry stands for the pass itself, and each
        # `memo` that is computing adds one. Stamps and problems go to the last.
        self._stack = [_Memo()]
        # Whether passes leave out work that is long over, and whether this one has.
        self.puts_off_the_past = False
        self.has_put_off = False

    def begin(self) -> None:
        """Start another pass over the workspace, with no problems so far."""
        self._stack = [_Memo()]
        self.has_put_off = False

    # Problems.

    @property
    def problems(self) -> list[Problem]:
        """What this pass could not read, in order and without repeats."""
        whole_pass = self._stack[0]
        return list(dict.fromkeys(whole_pass.problems))

    def report(self, error: FileError) -> None:
        """List an error among the problems. This is an `OnError`."""
        problem = Problem(self.relative(error.path), error.line, error.message)
        self._stack[-1].problems.append(problem)

    @contextmanager
    def noting_problems(self) -> Generator[list[Problem]]:
        """Yield a list that ends up holding the problems reported within the block."""
        all_problems = self._stack[-1].problems
        earlier = len(all_problems)
        noted: list[Problem] = []
        yield noted
        noted += all_problems[earlier:]

    def raise_first_problem(self, *only: str) -> None:
        """Raise the first problem, if any, for work that cannot go past a bad file.

        `only` narrows that to the problems of some paths, relative to `root`.
        """
        for problem in self.problems:
            if not only or problem.path in only:
                raise FileError(self.root / problem.path, problem.message, problem.line)

    def relative(self, path: Path) -> str:
        """`path` from `root`, or whole if it lies outside, as text for showing."""
        name = str(path).removeprefix(self._root_prefix)
        # A name on disk may hold bytes that are not UTF-8, which cannot be printed.
        return os.fsencode(name).decode(errors="replace")

    # Remembering work from one pass to the next.

    def memo(self, key: Hashable, compute: Callable[[], T], inputs: object = None) -> T:
        """Return `compute()`, or the very object that it gave last time for `key`.

        It is computed again if a file or folder that it read through this Source has
        changed, or if `inputs` is not equal to last time's. Anything else that the
        result depends on, such as a setting, must therefore be in `inputs`. Work that
        depends on nothing is done once, and lasts as long as the Source.

        Memos nest: an outer one depends on the files of the inner ones, though not on
        their `inputs`. Problems are reported again each time that a result is reused.
        """
        memo = self._memos.get(key)
        if memo is None or not memo.is_up_to_date(inputs):
            memo = _Memo(inputs)
            self._stack.append(memo)
            try:
                memo.value = compute()
            finally:
                self._stack.pop()
            self._memos[key] = memo

        outer = self._stack[-1]
        # The pass itself is never reused, so copying stamps to it would be wasted.
        if len(self._stack) > 1:
            outer.stamps.update(memo.stamps)
        outer.problems.extend(memo.problems)
        return memo.value

    def stamp(self, path: Path | str) -> Stamp | None:
        """Return the stamp of `path`, and make the current memo depend on that file."""
        stamp = stamp_of(path)
        self._stack[-1].stamps[str(path)] = settled_stamp(stamp)
        return stamp

    def newest_change(self) -> int:
        """The latest `modified_ns` of all that the current memo has read, else 0."""
        times: list[int] = []
        for stamp in self._stack[-1].stamps.values():
            if stamp == _UNSETTLED:
                times.append(time.time_ns())  # it changed within the last tick
            elif stamp is not None:
                times.append(stamp.modified_ns)
        return max(times, default=0)

    # Files. Each of these makes the current memo depend on the file.

    def load(self, path: Path, reader: Callable[[Path], T]) -> T | None:
        """Return `reader(path)`, or None for a file that is missing or unreadable.

        An unreadable one is also reported, and so is a link that leads nowhere.
        """
        # Stamp first, so that a write during the read shows as a change next time.
        # `Path.is_symlink` raises for a name that is too long, and files give names.
        if self.stamp(path) is None and not os.path.islink(path):  # noqa: PTH114
            return None
        try:
            return reader(path)
        except FileError as error:
            # One that vanished while it was being read is simply gone.
            if os.path.lexists(path):
                self.report(error)
            return None

    def text(self, path: Path) -> str | None:
        return self.load(path, read_text)

    def object(self, path: Path) -> Object | None:
        """Load a JSON file that must hold an object."""
        return self.load(path, read_object)

    def record(self, model: type[M], path: Path) -> M | None:
        """Load a JSON file into a model."""
        return self.load(path, lambda path: validate(model, read_object(path), path))

    def sha256(self, path: Path) -> str | None:
        """Hash a file, unless it is as it was when it was last hashed."""
        return self.memo(("sha256", path), lambda: self.load(path, sha256_of))

    def rows(self, path: Path) -> list[NumberedRow]:
        """Load all rows of a JSON Lines file, parsing only those that are new.

        Every pass gets the same objects for the older rows, so do not change them.
        """
        return self.load(path, self._read_on) or []

    def records(self, model: type[M], path: Path) -> list[M]:
        """Load a JSON Lines file into models. A row that does not fit is reported."""
        records: list[M] = []
        for line, row in self.rows(path):
            try:
                records.append(validate(model, row, path, line))
            except FileError as error:
                self.report(error)
        return records

    def _read_on(self, path: Path) -> list[NumberedRow]:
        so_far = self._rows_so_far.get(path)
        if so_far is None or so_far.tail.was_rewritten():
            so_far = _RowsSoFar(Tail(path))
            self._rows_so_far[path] = so_far
        so_far.rows.extend(so_far.tail.rows(so_far.errors.add))
        for error in so_far.errors:
            self.report(error)
        return list(so_far.rows)  # a copy, which later passes leave as it is

    # Folders. Listings are sorted. Names that start with a dot are *hidden*.

    def folders(self, folder: Path, *, with_hidden: bool = False) -> list[Path]:
        """List the folders directly inside `folder`."""
        names = self._names(folder, with_hidden, folders=True)
        return [folder / name for name in names]

    def folder_names(self, folder: Path) -> list[str]:
        """As `folders`, for a listing too long to make a Path of every entry."""
        return self._names(folder, with_hidden=False, folders=True)

    def files(self, folder: Path, *, with_hidden: bool = False) -> list[Path]:
        """List everything directly inside `folder` that is not a folder."""
        names = self._names(folder, with_hidden, folders=False)
        return [folder / name for name in names]

    def walk(self, folder: Path, depth: int) -> Iterator[Path]:
        """Yield the files down to `depth` folders below `folder`, shallowest first."""
        level = [folder]
        for _ in range(depth + 1):
            for parent in level:
                yield from self.files(parent)
            children = [child for parent in level for child in self.folders(parent)]
            # A linked folder could lead in a circle, or out of the workspace.
            level = [child for child in children if not child.is_symlink()]

    def _names(self, folder: Path, with_hidden: bool, *, folders: bool) -> list[str]:
        # A folder's stamp changes when an entry is added, removed or renamed.
        self.stamp(folder)
        try:
            with os.scandir(folder) as entries:
                names = [
                    entry.name
                    for entry in entries
                    if (with_hidden or not entry.name.startswith("."))
                    and _is_folder(entry) == folders
                ]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            message = f"cannot be listed: {error.strerror}; check its access"
            self.report(FileError(folder, message))
            return []
        return sorted(names)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
