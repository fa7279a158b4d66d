"""Listing the members of an `ar` archive: GNU's, BSD's, Microsoft's, or a thin one.

A disassembler that is given a whole archive passes over some members in silence.
"""

import os
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from .formats import THIN_SIGNATURE

# The name; the date, owner, group and mode; the size; and two closing bytes.
_HEADER = struct.Struct("16s32x10s2s")
_HEADER_END = b"`\n"
_LONG_NAMES = b"//"
_SYMBOL_TABLES = (b"/", b"/SYM64/", b"/<ECSYMBOLS>/", b"/<XFGHASHMAP>/")
_BSD_SYMBOL_TABLE = re.compile(rb"__\.SYMDEF(_64)?( SORTED)?")
# BSD puts a long name, of this length, before the content.
_BSD_NAME = re.compile(rb"#1/(?P<length>\d+)")
# The others put it at this offset in the table of long names.
_NAME_IN_TABLE = re.compile(rb"/(?P<offset>\d+)")
_UP_TO_END_OF_NAME = re.compile(rb"[^\n\0]*")


@dataclass(frozen=True)
class ArchiveMember:
    """One file in an archive."""

    name: str
    # Where its content starts. None in a thin archive, where `name` is a file's path.
    offset: int | None
    size: int


def _full_name(field: bytes, long_names: bytes) -> str:
    reference = _NAME_IN_TABLE.match(field)
    if reference:
        name = _UP_TO_END_OF_NAME.match(long_names, int(reference["offset"]))
        field = name[0] if name else field
    return os.fsdecode(field.removesuffix(b"/"))


def _read_header(archive: IO[bytes], position: int) -> tuple[bytes, int]:
    """The name field and the size of the member at `position`."""
    archive.seek(position)
    name, size, end = _HEADER.unpack(archive.read(_HEADER.size).ljust(_HEADER.size))
    if end != _HEADER_END or not size.strip().isdigit():
        raise ValueError(f"is cut off or damaged at byte {position}")
    return name.rstrip(), int(size)


def _last_indexed_offset(archive: IO[bytes], size: int) -> int:
    """From GNU's symbol table, where the last member that defines a symbol starts."""
    table = archive.read(size)
    count = int.from_bytes(table[:4], "big")
    starts = range(4, min(4 + 4 * count, size), 4)
    return max((int.from_bytes(table[at : at + 4], "big") for at in starts), default=0)


def archive_members(archive: IO[bytes]) -> Iterator[ArchiveMember]:
    """Every member but the archive's own tables. Raises ValueError at any damage."""
    length = archive.seek(0, os.SEEK_END)
    archive.seek(0)
    is_thin = archive.read(len(THIN_SIGNATURE)) == THIN_SIGNATURE
    position = archive.tell()
    long_names = b""
    while position < length:
        field, size = _read_header(archive, position)
        start = position + _HEADER.size
        is_table = field == _LONG_NAMES or field in _SYMBOL_TABLES
        if is_thin and not is_table:
            yield ArchiveMember(_full_name(field, long_names), None, size)
            position = start
            continue
        end = start + size
        if end > length:
            raise ValueError(f"is cut off in {_full_name(field, long_names)}")
        position = end + size % 2  # headers start at even offsets

        bsd_name = _BSD_NAME.fullmatch(field)
        if bsd_name:
            field = archive.read(min(int(bsd_name["length"]), size)).rstrip(b"\0")
            start = archive.tell()
        is_first = start == len(THIN_SIGNATURE) + _HEADER.size
        # Only this table shows that an archive was cut off between two members.
        if field == b"/" and is_first and _last_indexed_offset(archive, size) >= length:
            raise ValueError("is cut off, or lacks members that its index names")
        if field == _LONG_NAMES:
            long_names = archive.read(size)
        elif not is_table and not _BSD_SYMBOL_TABLE.fullmatch(field):
            yield ArchiveMember(_full_name(field, long_names), start, end - start)
