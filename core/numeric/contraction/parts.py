"""Taking an artifact apart, down to the object files that a disassembler can read.

Every member of an archive and every slice of a universal file becomes a part, so none
can be passed over: a part is either read, or has a fault.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ...base.errors import FileError
from ...base.files.read import opened, sha256_of
from . import formats
from .archives import ArchiveMember, archive_members
from .artifacts import Artifact
from .scratch import ScanScratch

_MAX_DEPTH = 8


@dataclass(frozen=True)
class ArtifactPart:
    """An object file within an artifact, or something in it that cannot be read."""

    # Such as `inner.a!f.o`. Empty for the whole artifact.
    name: str
    path: Path
    # Whether `path` is a copy, away from the files that a thin archive would name.
    is_copy: bool
    # Why it cannot be read. Empty if it can.
    fault: str = ""

    def inner_name(self, name: str) -> str:
        return f"{self.name}!{name}" if self.name else name


def _has_section_table(elf_head: bytes) -> bool:
    is_64_bit = elf_head[4:5] == b"\x02"
    # The header's `e_shoff`, which is zero if there is no table.
    table_offset = elf_head[40:48] if is_64_bit else elf_head[32:36]
    return any(table_offset)


class PartFinder:
    """Finds the parts of one artifact."""

    def __init__(self, artifact: Artifact, scratch: ScanScratch) -> None:
        self._scratch = scratch
        self._whole = ArtifactPart("", artifact.path, artifact.is_copy)
        self._followed: set[str] = set()
        # The SHA-256 of each file that a thin archive names, which its own leaves out.
        self.outside_sha256: dict[str, str] = {}

    def find(self) -> list[ArtifactPart]:
        return list(self._in_part(self._whole, depth=0))

    def _in_part(self, part: ArtifactPart, depth: int) -> Iterator[ArtifactPart]:
        try:
            with opened(part.path) as handle:
                head = handle.read(formats.HEAD_BYTES)
                kind = formats.kind_of_member(head)
                if depth > _MAX_DEPTH:
                    yield replace(part, fault=f"is over {_MAX_DEPTH} archives deep")
                elif kind == formats.ARCHIVE:
                    yield from self._in_archive(part, handle, depth)
                elif kind == formats.UNIVERSAL:
                    yield from self._in_universal(part, handle, head, depth)
                elif kind == "ELF" and not _has_section_table(head):
                    fault = "has no section table; scan it before stripping"
                    yield replace(part, fault=fault)
                elif kind in formats.OBJECT_KINDS:
                    yield part
                elif kind != formats.IMPORT_STUB:
                    yield replace(part, fault=formats.why_unreadable(kind))
        except FileError as error:
            yield replace(part, fault=error.message)

    def _copied(
        self, outer: ArtifactPart, name: str, handle: IO[bytes], offset: int, size: int
    ) -> ArtifactPart:
        handle.seek(offset)
        copy = self._scratch.copy(handle, size=size)
        return ArtifactPart(outer.inner_name(name), copy, is_copy=True)

    def _in_universal(
        self, universal: ArtifactPart, handle: IO[bytes], head: bytes, depth: int
    ) -> Iterator[ArtifactPart]:
        length = handle.seek(0, os.SEEK_END)
        for number, (offset, size) in enumerate(formats.slice_ranges(head), 1):
            name = f"slice {number}"
            if offset + size > length:
                yield replace(universal, fault=f"is cut off in {name}; rebuild it")
                continue
            part = self._copied(universal, name, handle, offset, size)
            yield from self._in_part(part, depth + 1)

    def _in_archive(
        self, archive: ArtifactPart, handle: IO[bytes], depth: int
    ) -> Iterator[ArtifactPart]:
        try:
            for member in archive_members(handle):
                if member.offset is None:
                    yield from self._in_outside_file(archive, member, depth)
                    continue
                name = member.name
                part = self._copied(archive, name, handle, member.offset, member.size)
                yield from self._in_part(part, depth + 1)
        except ValueError as error:
            yield replace(archive, fault=f"{error}; rebuild it")

    def _in_outside_file(
        self, archive: ArtifactPart, member: ArchiveMember, depth: int
    ) -> Iterator[ArtifactPart]:
        """The parts of a file that a thin archive only names."""
        path = archive.path.parent / member.name
        part = ArtifactPart(archive.inner_name(member.name), path, is_copy=False)
        if archive.is_copy:
            fault = "is only named by this thin archive; pack a full archive"
            yield replace(part, fault=fault)
            return
        # An archive within a thin one is named once for each of its own members.
        if os.path.realpath(path) in self._followed:
            return
        self._followed.add(os.path.realpath(path))
        try:
            self.outside_sha256[part.name] = sha256_of(path)
        except FileError as error:
            yield replace(part, fault=error.message)
            return
        yield from self._in_part(part, depth + 1)
