"""JSON Lines files that another process may be appending to, truncating or replacing.

A `Tail` reads such a file in chunks of whole lines and remembers where it stopped, so
that the next read costs only as much as was added. A line that cannot be read goes to
an `on_error` callback, which may raise it or let the reading go on.
"""

import codecs
import io
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from ..errors import FileError
from ..values import Object
from .encoding import UTF_8, decode, decode_as, encoding_from_start
from .read import opened, parse_object, read_bytes

# The most bytes in a line, and so also in a chunk.
MAX_LINE = 8 * 2**20
# How much of the end of a chunk is searched first for its last newline.
_PROBE_BYTES = 16 * 2**10
# How much of each end of the part already read goes into its checksum.
_CHECKSUM_BYTES = 256 * 2**10
# How much of the start of a file is looked at to learn its line endings.
_START_BYTES = 4096
# How much of a file `Tail.near_end` reads.
_END_BYTES = 64 * 2**10
# Ctrl-Z, with which some Windows programs end a text file.
_END_OF_FILE_MARK = "\x1a"

# A line's number, from 1, and the object on it.
NumberedRow = tuple[int, Object]
OnError = Callable[[FileError], None]


def raise_error(error: FileError) -> None:
    """An `OnError` for work that must not go past a bad line."""
    raise error


def ignore_error(_error: FileError) -> None:
    """An `OnError` for work that skips bad lines, which `status` lists as problems."""


@dataclass(frozen=True)
class Chunk:
    """A stretch of complete lines, not parsed yet."""

    # The number in the file of the line with which `data` starts.
    first_line: int
    # In UTF-8, but for any line that another program wrote in an encoding of its own.
    data: bytes
    # The first byte of each line, also of a last one that has no newline.
    first_bytes: bytes

    @property
    def lines(self) -> int:
        """How many newlines `data` holds."""
        if self.data and not self.data.endswith(b"\n"):
            return len(self.first_bytes) - 1
        return len(self.first_bytes)


def parse_chunk(chunk: Chunk, path: Path, on_error: OnError) -> Iterator[NumberedRow]:
    """Yield the object on each line that is not blank. `path` is for the errors."""
    for line, raw in enumerate(chunk.data.split(b"\n"), chunk.first_line):
        raw = raw.strip()
        try:
            # Each line is decoded alone, so one in another encoding spoils no other.
            # That is too slow for a million, but nearly all of them are ASCII.
            text = raw.decode() if raw.isascii() else decode(raw, path, line)
            text = text.removesuffix(_END_OF_FILE_MARK)
            if text:
                yield line, parse_object(text, path, line)
        except FileError as error:
            on_error(error)


def _after_last_newline(data: bytes) -> int:
    """The position just after the last newline, or 0 if there is none."""
    return data.rfind(b"\n") + 1


def splits_at_newlines(descriptor: int) -> bool:
    """Whether each newline byte ends a line. Not so in UTF-16, or from an old Mac."""
    start = os.pread(descriptor, _START_BYTES, 0)
    # A CR in the very last place may be the first half of a CR LF.
    has_only_carriage_returns = b"\r" in start[:-1] and b"\n" not in start
    return encoding_from_start(descriptor) == UTF_8 and not has_only_carriage_returns


def chunk_of(data: bytes, first_line: int) -> Chunk:
    """The chunk for some whole lines, as they are in a file."""
    data = data.removeprefix(codecs.BOM_UTF8)
    # On lines as long as a ledger's, this is several times as fast as `bytes.count`.
    first_bytes = bytes(map(itemgetter(0), io.BytesIO(data)))
    return Chunk(first_line, data, first_bytes)


class Tail:
    """Reads a growing file, each time from where it stopped the time before.

    It cannot take back what it has yielded. So ask `was_rewritten` before reading on,
    and if so, drop the earlier rows and start again with a new Tail.
    """

    def __init__(self, path: Path, offset: int = 0, line: int = 1) -> None:
        self.path = path
        # How many bytes have been read.
        self.offset = offset
        # How many the file had when the latest read began.
        self.size = 0
        # The number of the line at `offset`.
        self._line = line
        # What `_checksum_of` gave when `offset` last moved.
        self._checksum = 0

    @classmethod
    def near_end(cls, path: Path) -> "Tail":
        """A Tail of only the last lines of a long file, which it miscounts."""
        tail = cls(path)
        with opened(path) as handle:
            start = os.fstat(handle.fileno()).st_size - _END_BYTES
            if start > 0 and encoding_from_start(handle.fileno()) == UTF_8:
                handle.seek(start)
                if handle.readline(_END_BYTES).endswith(b"\n"):
                    tail.offset = handle.tell()
        return tail

    def rows(self, on_error: OnError) -> Iterator[NumberedRow]:
        """Yield the new rows."""
        for chunk in self.chunks(on_error):
            yield from parse_chunk(chunk, self.path, on_error)

    def chunks(self, on_error: OnError) -> Iterator[Chunk]:
        """Yield the new lines. An unfinished last one is held back until it is whole.

        A chunk counts as read once it is yielded, so a caller may stop after any.
        """
        with opened(self.path) as handle:
            self.size = os.fstat(handle.fileno()).st_size
            if not splits_at_newlines(handle.fileno()):
                yield from self._whole_file(encoding_from_start(handle.fileno()))
                return
            while data := self._next_lines(handle, on_error):
                chunk = chunk_of(data, self._line)
                self._advance(handle, self.offset + len(data), chunk.lines)
                yield chunk

    def was_rewritten(self) -> bool:
        """Whether the file no longer starts with what has been read from it."""
        if self.offset == 0:
            return False
        with opened(self.path) as handle:
            return self._checksum_of(handle) != self._checksum

    def _checksum_of(self, handle: BinaryIO) -> int:
        """A checksum of the inode and of both ends of the part that has been read.

        It changes when the file is replaced, truncated or written anew. It misses an
        edit in the middle of a large file that keeps the inode and moves no byte: to
        notice that, every look would have to read everything.
        """
        descriptor = handle.fileno()
        size = min(self.offset, _CHECKSUM_BYTES)
        first_bytes = os.pread(descriptor, size, 0)
        last_bytes = os.pread(descriptor, size, self.offset - size)
        inode = str(os.fstat(descriptor).st_ino).encode()
        return zlib.crc32(first_bytes + last_bytes + inode)

    def _advance(self, handle: BinaryIO, offset: int, lines: int) -> None:
        """Count everything before `offset` as read, which is `lines` more lines."""
        self.offset = offset
        self._line += lines
        self._checksum = self._checksum_of(handle)

    def _whole_file(self, encoding: str) -> Iterator[Chunk]:
        """Yield, as one chunk, a file that cannot be split at its newline bytes.

        No checksum is kept, so from now on `was_rewritten` makes callers start again.
        """
        if self.offset == 0:
            self.offset = self.size
            text = decode_as(read_bytes(self.path), encoding)
            data = self._without_unfinished_line(text.encode())
            yield chunk_of(data, first_line=1)

    def _next_lines(self, handle: BinaryIO, on_error: OnError) -> bytes:
        """Read as many whole lines from `offset` as fit in a chunk. Empty if none."""
        while True:
            data = self._full_chunk(handle)
            if data:
                return data
            handle.seek(self.offset)
            data = handle.read(MAX_LINE)
            if len(data) < MAX_LINE:  # the end of the file
                return self._without_unfinished_line(data)
            end = _after_last_newline(data)
            if end:
                return data[:end]
            message = f"the line is over {MAX_LINE // 2**20} MiB; remove it"
            on_error(FileError(self.path, message, self._line))
            self._skip_rest_of_line(handle)

    def _full_chunk(self, handle: BinaryIO) -> bytes:
        """Read a chunk of nearly the largest size, or nothing if no line ends there.

        This is the fast path through a large file. Finding the last newline first
        spares the copy of megabytes that it takes to trim a chunk afterwards.
        """
        before_probe = max(0, MAX_LINE - _PROBE_BYTES)
        probe = os.pread(handle.fileno(), _PROBE_BYTES, self.offset + before_probe)
        end_in_probe = _after_last_newline(probe)
        if not end_in_probe:
            return b""
        handle.seek(self.offset)
        data = handle.read(before_probe + end_in_probe)
        if not data.endswith(b"\n"):
            return b""  # the file changed between the two reads
        return data

    def _skip_rest_of_line(self, handle: BinaryIO) -> None:
        """Move past the line that `handle` is in, without holding all of it."""
        while True:
            piece = handle.readline(MAX_LINE)
            if not piece or piece.endswith(b"\n"):
                break
        self._advance(handle, handle.tell(), lines=1)

    def _without_unfinished_line(self, data: bytes) -> bytes:
        """Drop a last line that has no newline, unless it is a whole object already."""
        end = _after_last_newline(data)
        try:
            parse_object(decode(data[end:], self.path), self.path)
        except FileError:
            return data[:end]
        return data


def read_rows(path: Path, on_error: OnError = raise_error) -> list[NumberedRow]:
    """Read every finished row. A file that does not exist has none."""
    if not path.exists():
        return []
    return list(Tail(path).rows(on_error))
