"""Finding compiled code in files, folders and wheels.

A file is recognised by its first bytes, never by its name.
"""

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ...base.errors import FileError
from ...base.files.read import opened

# These two limits stop a zip bomb.
_MAX_UNPACKED_GIB = 8
_MAX_ZIP_DEPTH = 3

_HEAD_BYTES = 4096
_COPY_BLOCK_BYTES = 2**20
_LARGEST_SEEK = 2**62
_UNPACKING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,  # an encrypted member, or an unknown compression method
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)

_SIGNATURES = {
    "ELF": (b"\x7fELF",),
    # 32 and 64 bits, in either byte order.
    "Mach-O": (
        b"\xfe\xed\xfa\xce",
        b"\xfe\xed\xfa\xcf",
        b"\xce\xfa\xed\xfe",
        b"\xcf\xfa\xed\xfe",
    ),
    "archive": (b"!<arch>\n", b"!<thin>\n"),
    # Only the "big object" form of COFF has a signature.
    "COFF": (b"\x00\x00\xff\xff\x02\x00",),
    "bitcode": (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"),
    "zip": (b"PK\x03\x04",),
}
# x86-64, x86, arm64 and arm.
_COFF_MACHINES = (b"\x64\x86", b"\x4c\x01", b"\x64\xaa", b"\xc4\x01")

# A universal Mach-O file holds one *slice* for each architecture. Its header is a
# signature and the number of slices, and then comes a table of their offsets and sizes.
_UNIVERSAL = "universal Mach-O"
_UNIVERSAL_HEADER_BYTES = 8
_SLICE_ENTRY_BY_SIGNATURE = {
    b"\xca\xfe\xba\xbe": struct.Struct(">8xII4x"),
    b"\xca\xfe\xba\xbf": struct.Struct(">8xQQ8x"),
}
# A Java class has the same signature, followed by a version number above this.
_MAX_SLICES = 20


@dataclass(frozen=True)
class Artifact:
    """A file of compiled code, or a path that could not be searched for any."""

    # For people to read. A member of a wheel is called `wheel!member`.
    name: str
    # Where its bytes are. For a member of a wheel, this is an unpacked copy.
    path: Path
    # Its file format, such as "ELF".
    kind: str
    # Why there is nothing to scan. Empty if there is something.
    fault: str = ""


def _slice_count(head: bytes) -> int:
    return int.from_bytes(head[4:_UNIVERSAL_HEADER_BYTES], "big")


def _is_universal(head: bytes) -> bool:
    has_signature = head[:4] in _SLICE_ENTRY_BY_SIGNATURE
    return has_signature and 0 < _slice_count(head) <= _MAX_SLICES


def _is_pe(head: bytes) -> bool:
    """Whether it starts with a DOS header that points to a PE header."""
    pe_offset = int.from_bytes(head[60:64], "little")
    return head.startswith(b"MZ") and head[pe_offset:].startswith(b"PE\0\0")


def _is_plain_coff(head: bytes) -> bool:
    """Whether it starts like a COFF object's header, which has no signature."""
    machine = head[:2]
    section_count_high_byte = head[3:4]
    optional_header_size = head[16:18]
    return (
        machine in _COFF_MACHINES
        and section_count_high_byte != b"\xff"
        and optional_header_size == b"\0\0"
    )


def _kind_of(head: bytes) -> str | None:
    """The format of the file that starts with `head`, if it can hold compiled code."""
    for kind, signatures in _SIGNATURES.items():
        if head.startswith(signatures):
            return kind
    if _is_universal(head):
        return _UNIVERSAL
    if _is_pe(head):
        return "PE"
    if _is_plain_coff(head):
        return "COFF"
    return None


class ArtifactFinder:
    """Finds the artifacts under a path, and unpacks what is packed into `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._unpacked_bytes = 0
        self._copies = 0

    def find(self, path: Path) -> list[Artifact]:
        """Every artifact in a file or a folder. The list is never empty."""
        if path.is_dir():
            artifacts = list(self._in_folder(path))
        else:
            artifacts = list(self._in_file(str(path), path))
        if artifacts:
            return artifacts
        # A path that was asked for must not pass just because it holds no code.
        fault = "holds no ELF, Mach-O, PE, COFF or archive"
        return [Artifact(str(path), path, "unknown", fault)]

    def slices(self, artifact: Artifact) -> list[Path]:
        """The files to disassemble: the artifact, or each slice of a universal one."""
        if artifact.kind != _UNIVERSAL:
            return [artifact.path]
        paths: list[Path] = []
        with opened(artifact.path) as handle:
            # With the padding and the limit on seeking, a damaged table gives slices
            # that the disassembler refuses, instead of a crash here.
            head = handle.read(_HEAD_BYTES).ljust(_HEAD_BYTES)
            entry = _SLICE_ENTRY_BY_SIGNATURE[head[:4]]
            for index in range(_slice_count(head)):
                entry_offset = _UNIVERSAL_HEADER_BYTES + index * entry.size
                offset, size = entry.unpack_from(head, entry_offset)
                handle.seek(min(offset, _LARGEST_SEEK))
                paths.append(self._copy_to_scratch(handle, size))
        return paths

    def _copy_to_scratch(self, source: IO[bytes], size: int) -> Path:
        self._unpacked_bytes += size
        self._copies += 1
        if self._unpacked_bytes > _MAX_UNPACKED_GIB * 2**30:
            raise OSError(f"it unpacks to over {_MAX_UNPACKED_GIB} GiB")
        # Copies are numbered, because a member's own name could lead out of `scratch`.
        path = self._scratch / str(self._copies)
        remaining = size
        with path.open("wb") as target:
            while block := source.read(min(remaining, _COPY_BLOCK_BYTES)):
                remaining -= target.write(block)
        return path

    def _in_zip(self, name: str, path: Path, depth: int) -> Iterator[Artifact]:
        if depth >= _MAX_ZIP_DEPTH:
            raise OSError(f"it is packed over {_MAX_ZIP_DEPTH} levels deep")
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.infolist():
                with wheel.open(member) as content:
                    if _kind_of(content.read(_HEAD_BYTES)) is None:
                        continue
                    content.seek(0)
                    copy = self._copy_to_scratch(content, member.file_size)
                yield from self._in_file(f"{name}!{member.filename}", copy, depth + 1)

    def _in_file(self, name: str, path: Path, depth: int = 0) -> Iterator[Artifact]:
        """The artifacts in one file, which lies inside `depth` zip files."""
        try:
            with opened(path) as handle:
                kind = _kind_of(handle.read(_HEAD_BYTES))
            if kind == "zip":
                yield from self._in_zip(name, path, depth)
            elif kind:
                yield Artifact(name, path, kind)
        except FileError as error:
            yield Artifact(name, path, "unknown", error.message)
        except _UNPACKING_ERRORS as error:
            yield Artifact(name, path, "zip", f"cannot be unpacked: {error}")

    def _in_folder(self, folder: Path) -> Iterator[Artifact]:
        # Links are followed, so each real folder is noted, or a cycle would never end.
        visited = {os.path.realpath(folder)}
        errors: list[OSError] = []
        walk = os.walk(folder, onerror=errors.append, followlinks=True)
        for parent, subfolders, file_names in walk:
            # `os.walk` enters only the folders that are left in this list.
            subfolders[:] = _folders_to_enter(parent, subfolders, visited)
            for file_name in sorted(file_names):
                path = Path(parent, file_name)
                if path.is_file():
                    yield from self._in_file(str(path), path)
        for error in errors:
            fault = f"cannot be listed: {error.strerror}"
            yield Artifact(str(error.filename), folder, "folder", fault)


def _folders_to_enter(parent: str, names: list[str], visited: set[str]) -> list[str]:
    """The subfolders that are not yet in `visited`, sorted. They are added to it."""
    to_enter: list[str] = []
    for name in sorted(names):
        real_path = os.path.realpath(Path(parent, name))
        if name != ".git" and real_path not in visited:
            visited.add(real_path)
            to_enter.append(name)
    return to_enter
