"""Writes that leave the old content or the new, whenever the process dies. Text is redacted."""

import fcntl
import json
import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..errors import FileError
from ..text import redact
from ..values import jsonable
from .encoding import encoding_from_start

TEMPORARY_SUFFIX = ".gatedeck-tmp"


def to_json(value: object, indent: int | None = 2) -> str:
    separators = None if indent else (",", ":")
    return (
        json.dumps(
            jsonable(value), indent=indent, separators=separators, ensure_ascii=False
        )
        + "\n"
    )


def _encode(content: str | bytes, encoding: str = "utf-8") -> bytes:
    return (
        redact(content).encode(encoding, errors="replace")
        if isinstance(content, str)
        else content
    )


@contextmanager
def writing(path: Path) -> Generator[None]:
    """Make the folder, and turn a full disk or a read-only mount into a clear error."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cure = "check free space and permissions, then run the same command again"
        raise FileError(path, f"cannot be written: {error.strerror}; {cure}") from error


@contextmanager
def _staged(path: Path, content: str | bytes) -> Generator[Path]:
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    with writing(path):
        try:
            with temporary.open("xb") as handle:
                handle.write(_encode(content))
                handle.flush()
                os.fsync(handle.fileno())
            yield temporary
        finally:
            temporary.unlink(missing_ok=True)


def write_atomic(path: Path, content: str | bytes) -> None:
    with _staged(path, content) as temporary:
        temporary.replace(path)


def write_json(path: Path, value: object) -> None:
    write_atomic(path, to_json(value))


def write_once(path: Path, content: str | bytes) -> bool:
    """True for the one caller that created the file. A hard link is atomic on NFS too."""
    with _staged(path, content) as temporary:
        try:
            os.link(temporary, path)
        except FileExistsError:
            return False
    return True


def append_lines(path: Path, text: str, header: str = "") -> None:
    """Append whole lines or nothing, in the file's own encoding. `header` starts a new file."""
    with writing(path), path.open("a+b", buffering=0) as handle:
        descriptor = handle.fileno()
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        size = os.fstat(descriptor).st_size
        encoding = encoding_from_start(descriptor)
        newline = "\n".encode(encoding)
        if size == 0:
            text = header + text
        elif os.pread(descriptor, len(newline), max(0, size - len(newline))) != newline:
            text = "\n" + text  # never join a line that another writer left unfinished
        rest = _encode(text, encoding)
        try:
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            os.fsync(descriptor)
        except OSError:
            os.ftruncate(descriptor, size)
            raise


def append_rows(path: Path, *rows: object) -> None:
    append_lines(path, "".join(to_json(row, indent=None) for row in rows))


def move(source: Path, target: Path) -> None:
    with writing(target):
        source.rename(target)


def remove(path: Path) -> None:
    with writing(path):
        path.unlink(missing_ok=True)
