"""JSON Lines files that another process may be appending to, truncating or replacing."""

import codecs
import io
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..errors import FileError
from ..values import Object
from .encoding import UTF_8, decode, encoding_from_start
from .read import opened, parse_object, read_bytes

MAX_LINE = 8 * 2**20
_PROBE = 2**14
_ANCHOR = 256 * 2**10
NumberedRow = tuple[int, Object]
OnError = Callable[[FileError], None]


@dataclass(frozen=True)
class Chunk:
    """Complete lines, in UTF-8."""

    first_line: int
    data: bytes
    lines: int


def _newlines(data: bytes) -> int:
    """Several times as fast as `bytes.count` on lines of a ledger's length."""
    return sum(1 for _ in io.BytesIO(data)) - (not data.endswith(b"\n"))


def parse_chunk(chunk: Chunk, path: Path, on_error: OnError) -> Iterator[NumberedRow]:
    for line, raw in enumerate(chunk.data.split(b"\n"), chunk.first_line):
        raw = raw.strip()
        # Each line is decoded alone, so that one in another encoding spoils no other.
        # That is too slow for a million, but nearly all of them are ASCII.
        text = raw.decode() if raw.isascii() else decode(raw)
        if text := text.removesuffix("\x1a"):
            try:
                yield line, parse_object(text, path, line)
            except FileError as error:
                on_error(error)


class Tail:
    """Remembers how far a file has been read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.size = 0
        self._line = 1
        self._anchor = 0

    def _anchor_of(self, handle: BinaryIO) -> int:
        """A checksum of both ends of what has been read, to notice a rewrite in place."""
        descriptor, size = handle.fileno(), min(self.offset, _ANCHOR)
        ends = os.pread(descriptor, size, 0) + os.pread(
            descriptor, size, self.offset - size
        )
        return zlib.crc32(ends + str(os.fstat(descriptor).st_ino).encode())

    def was_rewritten(self) -> bool:
        """True when what was read no longer stands, so the caller must start again with a new Tail."""
        if self.offset == 0:
            return False
        with opened(self.path) as handle:
            return self._anchor_of(handle) != self._anchor

    def chunks(self, on_error: OnError) -> Iterator[Chunk]:
        """What is new. An unfinished last line is held back until it is whole."""
        with opened(self.path) as handle:
            head, self.size = handle.read(4096), os.fstat(handle.fileno()).st_size
            encoding = encoding_from_start(handle.fileno())
            if encoding != UTF_8 or (b"\r" in head[:-1] and b"\n" not in head):
                yield from self._transcoded(encoding)
                return
            while data := self._next_lines(handle, on_error):
                chunk = Chunk(
                    self._line, data.removeprefix(codecs.BOM_UTF8), _newlines(data)
                )
                self.offset += len(data)
                self._line += chunk.lines
                self._anchor = self._anchor_of(handle)
                yield chunk

    def _transcoded(self, encoding: str) -> Iterator[Chunk]:
        """Other encodings are read whole. No anchor is kept, so any change counts as a rewrite."""
        if self.offset == 0:
            self.offset = self.size
            data = self._finished(decode(read_bytes(self.path), encoding).encode())
            yield Chunk(1, data, data.count(b"\n"))

    def _next_lines(self, handle: BinaryIO, on_error: OnError) -> bytes:
        while True:
            handle.seek(self.offset)
            # Finding where the last whole line ends first spares a copy of everything before it.
            probe = max(0, MAX_LINE - _PROBE)
            end = (
                os.pread(handle.fileno(), _PROBE, self.offset + probe).rfind(b"\n") + 1
            )
            if end and (data := handle.read(probe + end)).endswith(b"\n"):
                return data
            handle.seek(self.offset)
            data = handle.read(MAX_LINE)
            if len(data) < MAX_LINE:
                return self._finished(data)
            if end := data.rfind(b"\n") + 1:
                return data[:end]
            on_error(
                FileError(
                    self.path,
                    f"the line is over {MAX_LINE // 2**20} MiB; remove it",
                    self._line,
                )
            )
            while (rest := handle.readline(MAX_LINE)) and not rest.endswith(b"\n"):
                pass
            self.offset, self._line = handle.tell(), self._line + 1
            self._anchor = self._anchor_of(handle)

    def _finished(self, data: bytes) -> bytes:
        """A last line without a newline counts once it is a whole object."""
        end = data.rfind(b"\n") + 1
        try:
            parse_object(decode(data[end:]), self.path)
        except FileError:
            return data[:end]
        return data

    def rows(self, on_error: OnError) -> Iterator[NumberedRow]:
        for chunk in self.chunks(on_error):
            yield from parse_chunk(chunk, self.path, on_error)


def raise_error(error: FileError) -> None:
    raise error


def ignore_error(_error: FileError) -> None:
    """For an action that skips unreadable lines, which `status` lists as problems."""


def read_rows(path: Path, on_error: OnError = raise_error) -> list[NumberedRow]:
    """Every finished row; none when the file does not exist."""
    return list(Tail(path).rows(on_error)) if path.exists() else []
