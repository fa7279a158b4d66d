"""Compiled code in files, folders and wheels, known by its first bytes and never by its name."""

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

MAX_UNPACKED = 8 * 2**30
_MAX_NESTING = 3
_HEAD = 4096
_SIGNATURES = {
    "ELF": (b"\x7fELF",),
    "Mach-O": (
        b"\xfe\xed\xfa\xce",
        b"\xfe\xed\xfa\xcf",
        b"\xce\xfa\xed\xfe",
        b"\xcf\xfa\xed\xfe",
    ),
    "archive": (b"!<arch>\n", b"!<thin>\n"),
    "COFF": (b"\x00\x00\xff\xff\x02\x00",),
    "bitcode": (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"),
    "zip": (b"PK\x03\x04",),
}
_COFF_MACHINES = (b"\x64\x86", b"\x4c\x01", b"\x64\xaa", b"\xc4\x01")
_UNIVERSAL = {
    b"\xca\xfe\xba\xbe": struct.Struct(">8xII4x"),
    b"\xca\xfe\xba\xbf": struct.Struct(">8xQQ8x"),
}
_MAX_SLICES = 20  # a Java class has the same signature, and a version number above this


@dataclass(frozen=True)
class Artifact:
    """`name` is for people; for a wheel's member it is `wheel!member`. With a `fault`, there is nothing to scan."""

    name: str
    path: Path
    kind: str
    fault: str = ""


def kind_of(head: bytes) -> str | None:
    if known := next(
        (kind for kind, marks in _SIGNATURES.items() if head.startswith(marks)), None
    ):
        return known
    if head[:4] in _UNIVERSAL and 0 < int.from_bytes(head[4:8]) <= _MAX_SLICES:
        return "universal Mach-O"
    if head.startswith(b"MZ") and head[
        int.from_bytes(head[60:64], "little") :
    ].startswith(b"PE\0\0"):
        return "PE"
    return (
        "COFF"
        if head[:2] in _COFF_MACHINES
        and head[16:18] == b"\0\0"
        and head[3:4] != b"\xff"
        else None
    )


class Finder:
    """Unpacks into `scratch` under numbered names, so that no member's name is ever used as a path."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._unpacked, self._copies = scratch, 0, 0
        self._seen: set[str] = set()

    def _copy(self, source: IO[bytes], size: int) -> Path:
        self._unpacked, self._copies = self._unpacked + size, self._copies + 1
        if self._unpacked > MAX_UNPACKED:
            raise OSError(f"it unpacks to over {MAX_UNPACKED // 2**30} GiB")
        with (path := self._scratch / str(self._copies)).open("wb") as target:
            while block := source.read(min(size, 2**20)):
                size -= target.write(block)
        return path

    def slices(self, artifact: Artifact) -> list[Path]:
        """One file for each architecture."""
        if artifact.kind != "universal Mach-O":
            return [artifact.path]
        with opened(artifact.path) as handle:
            head, paths = handle.read(_HEAD).ljust(_HEAD), list[Path]()
            entry = _UNIVERSAL[head[:4]]
            for index in range(int.from_bytes(head[4:8])):
                offset, size = entry.unpack_from(head, 8 + index * entry.size)
                handle.seek(min(offset, 2**62))
                paths.append(self._copy(handle, size))
        return paths

    def _members(self, name: str, path: Path, depth: int) -> Iterator[Artifact]:
        if depth >= _MAX_NESTING:
            raise OSError(f"it is packed over {_MAX_NESTING} levels deep")
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.infolist():
                with wheel.open(member) as content:
                    if kind_of(content.read(_HEAD)):
                        content.seek(0)
                        yield from self._in_file(
                            f"{name}!{member.filename}",
                            self._copy(content, member.file_size),
                            depth + 1,
                        )

    def _in_file(self, name: str, path: Path, depth: int = 0) -> Iterator[Artifact]:
        try:
            with opened(path) as handle:
                kind = kind_of(handle.read(_HEAD))
            if kind == "zip":
                yield from self._members(name, path, depth)
            elif kind:
                yield Artifact(name, path, kind)
        except FileError as error:
            yield Artifact(name, path, "unknown", error.message)
        except (
            OSError,
            EOFError,
            RuntimeError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            yield Artifact(name, path, "zip", f"cannot be unpacked: {error}")

    def _in_folder(self, folder: Path) -> Iterator[Artifact]:
        unlisted: list[OSError] = []
        for parent, folders, names in os.walk(
            folder, onerror=unlisted.append, followlinks=True
        ):
            folders[:] = [
                name
                for name in sorted(folders)
                if name != ".git" and self._is_new(Path(parent, name))
            ]
            for path in (Path(parent, name) for name in sorted(names)):
                if path.is_file():
                    yield from self._in_file(str(path), path)
        for error in unlisted:
            yield Artifact(
                str(error.filename),
                folder,
                "folder",
                f"cannot be listed: {error.strerror}",
            )

    def _is_new(self, folder: Path) -> bool:
        known = len(self._seen)
        self._seen.add(os.path.realpath(folder))
        return len(self._seen) > known

    def find(self, path: Path) -> list[Artifact]:
        """A path that was asked for and holds no compiled code is a fault, not a pass."""
        self._seen = {os.path.realpath(path)}
        found = list(
            self._in_folder(path) if path.is_dir() else self._in_file(str(path), path)
        )
        return found or [
            Artifact(
                str(path), path, "unknown", "holds no ELF, Mach-O, PE, COFF or archive"
            )
        ]
