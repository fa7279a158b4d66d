"""Whole files, as people really save them."""

import hashlib
import json
import os
import re
import stat
from collections.abc import Generator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

from ..errors import FileError
from ..values import Object, as_list, as_object
from .encoding import decode, encoding_from_start

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 100
_WIDEST_CODE_UNIT = 4  # bytes, in UTF-32
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@contextmanager
def opened(path: Path) -> Generator[BufferedReader]:
    """Open a regular file. A FIFO or device would block or never end, so it is refused."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileError(path, "is not a regular file; replace it with one")
        with os.fdopen(descriptor, "rb") as handle:
            yield handle
    except OSError as error:
        raise FileError(
            path, f"cannot be read: {error.strerror}; check the path and its access"
        ) from error


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    with opened(path) as handle:
        if os.fstat(handle.fileno()).st_size > limit:
            raise FileError(
                path, f"is over the limit of {limit // 2**20} MiB; split or trim it"
            )
        return handle.read()


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit))


def read_end(path: Path, size: int = 64 * 2**10) -> str:
    """The last lines of a log, which may be any size."""
    with opened(path) as handle:
        encoding = encoding_from_start(handle.fileno())
        start = max(0, os.fstat(handle.fileno()).st_size - size)
        start -= start % _WIDEST_CODE_UNIT
        handle.seek(start)
        text = decode(handle.read(size + _WIDEST_CODE_UNIT), encoding)
    if start == 0:
        return text
    _cut_line, _, whole_lines = text.partition("\n")
    return whole_lines or text


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for item in level
            for child in (*as_object(item).values(), *as_list(item))
        ]
        if not level:
            return False
    return True


def _unique_keys(pairs: list[tuple[str, Any]]) -> Object:
    result = dict(pairs)
    if len(result) != len(pairs):
        for key, value in pairs:
            if result[key] != value:
                raise ValueError(f"the key {key!r} appears twice with different values")
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Bare NaN is accepted, because Python's own encoder writes it."""
    too_deep = f"is nested over {MAX_DEPTH} levels deep; flatten it"
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = (
            f"is not valid JSON ({error.msg}, column {error.colno})"
            if text.strip()
            else "is empty"
        )
        raise FileError(
            path, f"{cause}; repair or rewrite it", first_line + error.lineno - 1
        ) from error
    except RecursionError as error:
        raise FileError(path, too_deep, first_line) from error
    except ValueError as error:
        raise FileError(
            path, f"is ambiguous JSON ({error}); repair it", first_line
        ) from error
    if text.count("{") + text.count("[") > MAX_DEPTH and _too_deep(value):
        raise FileError(path, too_deep, first_line)
    if _LONE_SURROGATE.search(
        text
    ):  # half a surrogate pair cannot be encoded again later
        return json.loads(
            json.dumps(value, ensure_ascii=False).encode(errors="replace")
        )
    return value


def parse_object(text: str, path: Path, first_line: int = 1) -> Object:
    value = parse_json(text, path, first_line)
    if not isinstance(value, dict):
        raise FileError(path, "is not a JSON object; write it as {...}", first_line)
    return cast(Object, value)


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_object(path: Path) -> Object:
    return parse_object(read_text(path), path)


def sha256_of(path: Path) -> str:
    with opened(path) as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()
