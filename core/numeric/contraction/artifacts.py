"""Finding compiled code in files, folders, wheels and tarballs.

A file is recognised by its first bytes. Its name can only make it suspect.
"""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from ...base.errors import FileError
from ...base.files.read import opened
from . import formats
from .scratch import ScanScratch

# With the limit on their size, this stops a zip bomb. A .tar.gz is two levels.
_MAX_PACKING_DEPTH = 5
_UNPACKING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,  # an encrypted member, or an unknown compression method
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    "gzip": gzip.GzipFile,
    "bzip2": bz2.BZ2File,
    "xz": lzma.LZMAFile,
}
_PACKED_KINDS = ("zip", "tar", *_DECOMPRESSORS)

# A packed file's name, and the function that opens it.
_PackedFile = tuple[str, Callable[[], IO[bytes]]]


@dataclass(frozen=True)
class Artifact:
    """A file of compiled code, or a path that could not be searched for any."""

    # For people to read. A member of a wheel is called `wheel!member`.
    name: str
    # Where its bytes are.
    path: Path
    # Its file format, such as "ELF".
    kind: str
    # Why there is nothing to scan. Empty if there is something.
    fault: str = ""
    # Whether `path` is an unpacked copy, as for a member of a wheel.
    is_copy: bool = False


def _files_in_zip(path: Path) -> Iterator[_PackedFile]:
    with zipfile.ZipFile(path) as wheel:
        for member in wheel.infolist():
            yield member.filename, partial(wheel.open, member)


def _files_in_tar(path: Path) -> Iterator[_PackedFile]:
    with opened(path) as handle, tarfile.open(fileobj=handle, mode="r:") as tarball:
        for member in tarball:
            content = tarball.extractfile(member) if member.isfile() else None
            if content:
                yield member.name, lambda content=content: content
        # `tarfile` takes a damaged header for the end, where there are only zeros.
        handle.seek(tarball.offset)
        if set(handle.read(tarfile.RECORDSIZE * 2)) != {0}:
            raise ValueError(f"it is cut off or damaged at byte {tarball.offset}")


def _packed_files(name: str, path: Path, kind: str) -> Iterator[_PackedFile]:
    if kind == "zip":
        yield from _files_in_zip(path)
    elif kind == "tar":
        yield from _files_in_tar(path)
    else:
        _packs, _, file_name = name.rpartition("!")
        yield Path(file_name).stem, partial(_DECOMPRESSORS[kind], path)


def _kind_to_scan(name: str, head: bytes) -> str | None:
    """The format of a file that the scan must account for. None for any other."""
    if head.startswith(b"#!") and b"\nPK\x03\x04" in head:
        return "zip"  # a Python application
    kind = formats.kind_of(head)
    if kind is None and formats.poses_as_code(name, head):
        return "unknown"
    return kind


def _not_unpacked(name: str, path: Path, kind: str, error: Exception) -> Artifact:
    return Artifact(name, path, kind, f"cannot be unpacked: {error}; pack it again")


class ArtifactFinder:
    """Finds the artifacts under a path, and unpacks what is packed into `scratch`."""

    def __init__(self, scratch: ScanScratch) -> None:
        self._scratch = scratch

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

    def _in_pack(
        self, name: str, path: Path, kind: str, depth: int
    ) -> Iterator[Artifact]:
        if depth >= _MAX_PACKING_DEPTH:
            raise OSError(f"it is packed over {_MAX_PACKING_DEPTH} levels deep")
        for file_name, open_file in _packed_files(name, path, kind):
            full_name = f"{name}!{file_name}"
            try:
                with open_file() as content:
                    head = content.read(formats.HEAD_BYTES)
                    if _kind_to_scan(file_name, head) is None:
                        continue
                    copy = self._scratch.copy(content, head=head)
            except _UNPACKING_ERRORS as error:
                yield _not_unpacked(full_name, path, kind, error)
            else:
                yield from self._in_file(full_name, copy, depth + 1)

    def _in_file(self, name: str, path: Path, depth: int = 0) -> Iterator[Artifact]:
        """The artifacts in one file, which lies inside `depth` packed files."""
        kind = None
        try:
            with opened(path) as handle:
                kind = _kind_to_scan(name, handle.read(formats.HEAD_BYTES))
            if kind in _PACKED_KINDS:
                yield from self._in_pack(name, path, kind, depth)
            elif kind:
                yield Artifact(name, path, kind, is_copy=depth > 0)
        except FileError as error:
            yield Artifact(name, path, "unknown", error.message)
        except _UNPACKING_ERRORS as error:
            yield _not_unpacked(name, path, kind or "unknown", error)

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
                # A link that leads nowhere may stand for code. A socket or FIFO cannot.
                if path.is_file() or not path.exists():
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
