"""Reading whole files, as people really save them. Every failure is a ReadError."""

import hashlib
import json
import os
import re
import stat
from collections.abc import Generator
from contextlib import contextmanager
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

from ..errors import ReadError
from ..nested import levels
from ..values import Object
from .encoding import decode, decode_as, encoding_from_start

MAX_BYTES = 64 * 2**20
# Deeper JSON could overflow the stack of the code that walks it later.
MAX_DEPTH = 100
_TOO_DEEP = f"is nested over {MAX_DEPTH} levels deep"
_WIDEST_CODE_UNIT = 4  # bytes, in UTF-32
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@contextmanager
def opened(path: Path) -> Generator[BufferedReader]:
    """Open a regular file. An OSError in the `with` block becomes a ReadError too.

    A FIFO or a device is refused, because reading it might block or never end.
    """
    try:
        # Without O_NONBLOCK, even opening a FIFO would wait for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise ReadError(path, "is not a regular file", "replace it with one")
        with os.fdopen(descriptor, "rb") as handle:
            yield handle
    except OSError as error:
        cause = f"cannot be read: {error.strerror}"
        raise ReadError(path, cause, "check the path and its access") from error


def _too_large(path: Path, limit: int) -> ReadError:
    cause = f"is over the limit of {limit // 2**20} MiB"
    return ReadError(path, cause, "split or trim it")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Read a file, unless it has more than `limit` bytes."""
    with opened(path) as handle:
        if os.fstat(handle.fileno()).st_size > limit:
            raise _too_large(path, limit)
        return handle.read()


def read_piped(stream: BinaryIO, limit: int) -> str:
    """Read standard input as `read_text` reads a file."""
    name = Path("standard input")
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise _too_large(name, limit)
    return decode(data, name)


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """Read a text file, whatever its encoding and line endings."""
    return decode(read_bytes(path, limit), path)


def read_start(path: Path, size: int = 64 * 2**10) -> str:
    """Read about the first `size` bytes of a text file, however large it is."""
    with opened(path) as handle:
        return decode_as(handle.read(size), encoding_from_start(handle.fileno()))


def read_end(path: Path, size: int = 64 * 2**10) -> str:
    """Read the lines in about the last `size` bytes of a log, however large it is."""
    with opened(path) as handle:
        encoding = encoding_from_start(handle.fileno())
        start = max(0, os.fstat(handle.fileno()).st_size - size)
        # UTF-16 or -32 that is read from inside a code unit is garbled to its end.
        start -= start % _WIDEST_CODE_UNIT
        handle.seek(start)
        text = decode_as(handle.read(size + _WIDEST_CODE_UNIT), encoding)
    if start == 0:
        return text
    _cut_line, _, whole_lines = text.partition("\n")
    return whole_lines or text


def _is_too_deep(value: object) -> bool:
    """Whether `value` is nested over MAX_DEPTH levels, found without recursion."""
    deepest_allowed = next(islice(levels(value), MAX_DEPTH, None), ())
    return any(deepest_allowed)  # an empty list or object there adds no level


def _object_without_conflicts(pairs: list[tuple[str, Any]]) -> Object:
    """Build a JSON object, refusing a key with two values: either could be meant."""
    result = dict(pairs)
    if len(result) != len(pairs):
        for key, value in pairs:
            if result[key] != value:
                raise ValueError(f"the key {key!r} appears twice with different values")
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_object_without_conflicts)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Parse JSON. For the errors, `text` starts on `first_line` of `path`.

    A bare NaN is accepted, because Python's own encoder writes it.
    """
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if text.strip():
            cause = f"is not valid JSON ({error.msg}, column {error.colno})"
        else:
            cause = "is empty"
        line = first_line + error.lineno - 1
        raise ReadError(path, cause, "repair or rewrite it", line) from error
    except RecursionError as error:
        raise ReadError(path, _TOO_DEEP, "flatten it", first_line) from error
    except ValueError as error:
        cause = f"is ambiguous JSON ({error})"
        raise ReadError(path, cause, "repair it", first_line) from error

    # Counting brackets is cheap, and spares nearly every row of a ledger the walk.
    if text.count("{") + text.count("[") > MAX_DEPTH and _is_too_deep(value):
        raise ReadError(path, _TOO_DEEP, "flatten it", first_line)
    if _ESCAPED_SURROGATE.search(text):
        # Half a surrogate pair could not be encoded later, so it becomes a "?" now.
        encoded = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return json.loads(encoded)
    return value


def parse_object(text: str, path: Path, first_line: int = 1) -> Object:
    """Parse JSON as `parse_json` does, and require it to be an object."""
    value = parse_json(text, path, first_line)
    if not isinstance(value, dict):
        raise ReadError(path, "is not a JSON object", "write it as {...}", first_line)
    return cast(Object, value)


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_object(path: Path) -> Object:
    """Read a JSON file that must hold an object."""
    return parse_object(read_text(path), path)


def sha256_of(path: Path) -> str:
    with opened(path) as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()
