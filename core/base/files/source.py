"""Reads that collect problems instead of raising, and remember what they depended on.

A command uses a Source once. The console keeps one and asks again after each change: `memo` then redoes
only the work whose files differ by inode, size or time.
"""

import os
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ..errors import FileError, Problem
from ..values import Object
from .lines import NumberedRow, Tail
from .read import read_object, read_text, sha256_of
from .records import M, validate

T = TypeVar("T")
Stamp = tuple[int, int, int, int]
MAX_FILE_PROBLEMS = 20
_CLOCK_TICK_NS = 20_000_000
_UNSETTLED: Stamp = (-1, -1, -1, -1)


@dataclass
class _Memo:
    inputs: object = None
    value: Any = None
    stamps: dict[str, Stamp | None] = field(default_factory=dict[str, Stamp | None])
    problems: list[Problem] = field(default_factory=list[Problem])


class ErrorList(list[FileError]):
    """The first errors of one file. A file with a million bad lines must not flood the screen."""

    def add(self, error: FileError) -> None:
        if len(self) < MAX_FILE_PROBLEMS:
            self.append(error)
        elif len(self) == MAX_FILE_PROBLEMS:
            self.append(
                FileError(
                    error.path, "more lines from here on are unreadable too", error.line
                )
            )


def stamp_of(path: str | Path) -> Stamp | None:
    try:
        info = os.stat(path)  # noqa: PTH116 - the hot path of every rescan
    except OSError:
        return None
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def to_remember(stamp: Stamp | None) -> Stamp | None:
    """The stamp to compare with later, to learn whether a file has changed.

    A second write within one tick of the clock would leave the stamp as it is. So for
    a file that has only just changed, this is a stamp that matches nothing.
    """
    if stamp is not None and abs(time.time_ns() - stamp[3]) < _CLOCK_TICK_NS:
        return _UNSETTLED
    return stamp


class Source:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}{os.sep}"
        self._memos: dict[Hashable, _Memo] = {}
        self._tails: dict[Path, tuple[Tail, list[NumberedRow], ErrorList]] = {}
        self._stack = [_Memo()]

    def begin(self) -> None:
        """Start another pass over the workspace."""
        self._stack = [_Memo()]

    @property
    def problems(self) -> list[Problem]:
        return list(dict.fromkeys(self._stack[0].problems))

    def raise_first_problem(self, *only: str) -> None:
        """For work that cannot go on past a bad file. `only` narrows that to some relative paths."""
        for problem in self.problems:
            if not only or problem.path in only:
                raise FileError(self.root / problem.path, problem.message, problem.line)

    def relative(self, path: Path) -> str:
        return os.fsencode(str(path).removeprefix(self._prefix)).decode(
            errors="replace"
        )

    def report(self, error: FileError) -> None:
        self._stack[-1].problems.append(
            Problem(self.relative(error.path), error.line, error.message)
        )

    def stamp(self, path: Path) -> Stamp | None:
        """The stamp of `path`. The current memo depends on that file from now on."""
        stamp = stamp_of(path)
        self._stack[-1].stamps[str(path)] = to_remember(stamp)
        return stamp

    def newest_change(self) -> int:
        """The latest modification time, in nanoseconds, of anything the current memo has looked at."""
        stamps = self._stack[-1].stamps.values()
        return max(
            (time.time_ns() if s == _UNSETTLED else s[2] for s in stamps if s),
            default=0,
        )

    def memo(self, key: Hashable, compute: Callable[[], T], inputs: object = None) -> T:
        """The very same object as last time, unless `inputs` or a file that `compute` read has changed."""
        work = self._memos.get(key)
        if (
            work is None
            or work.inputs != inputs
            or any(stamp_of(p) != s for p, s in work.stamps.items())
        ):
            work = _Memo(inputs)
            self._stack.append(work)
            try:
                work.value = compute()
            finally:
                self._stack.pop()
            self._memos[key] = work
        if len(self._stack) > 1:
            self._stack[-1].stamps.update(work.stamps)
        self._stack[-1].problems.extend(work.problems)
        return work.value

    def load(self, path: Path, reader: Callable[[Path], T]) -> T | None:
        """None for a file that is absent, and for one that is unreadable, which is also reported."""
        if self.stamp(path) is None and not path.is_symlink():
            return None
        try:
            return reader(path)
        except FileError as error:
            if os.path.lexists(
                path
            ):  # one that vanished while being read is simply gone
                self.report(error)
            return None

    def text(self, path: Path) -> str | None:
        return self.load(path, read_text)

    def object(self, path: Path) -> Object | None:
        return self.load(path, read_object)

    def record(self, model: type[M], path: Path) -> M | None:
        return self.load(path, lambda path: validate(model, read_object(path), path))

    def sha256(self, path: Path) -> str | None:
        return self.memo(("sha256", path), lambda: self.load(path, sha256_of))

    def rows(self, path: Path) -> list[NumberedRow]:
        """A JSON Lines file, read on from where the last pass stopped."""
        return self.load(path, self._read_on) or []

    def _read_on(self, path: Path) -> list[NumberedRow]:
        if path not in self._tails or self._tails[path][0].was_rewritten():
            self._tails[path] = Tail(path), [], ErrorList()
        tail, rows, errors = self._tails[path]
        rows.extend(tail.rows(errors.add))
        for error in errors:
            self.report(error)
        return list(rows)

    def _entries(self, folder: Path, *, folders: bool) -> list[Path]:
        self.stamp(folder)
        try:
            with os.scandir(folder) as entries:
                names = [
                    e.name
                    for e in entries
                    if not e.name.startswith(".") and _is_folder(e) == folders
                ]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.report(
                FileError(
                    folder, f"cannot be listed: {error.strerror}; check its access"
                )
            )
            return []
        return [folder / name for name in sorted(names)]

    def folders(self, folder: Path) -> list[Path]:
        return self._entries(folder, folders=True)

    def files(self, folder: Path) -> list[Path]:
        return self._entries(folder, folders=False)

    def walk(self, folder: Path, depth: int) -> Iterator[Path]:
        """Files down to `depth` folders below, shallowest first. Linked folders are not entered."""
        level = [folder]
        for _ in range(depth + 1):
            for parent in level:
                yield from self.files(parent)
            level = [
                child
                for parent in level
                for child in self.folders(parent)
                if not child.is_symlink()
            ]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
