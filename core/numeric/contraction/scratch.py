"""The temporary folder into which packed files are copied for a disassembler."""

import sys
from pathlib import Path
from typing import IO

# This stops a zip bomb.
_MAX_UNPACKED_GIB = 8
_COPY_BLOCK_BYTES = 2**20


class ScanScratch:
    """Holds unpacked copies, up to a limit on their total size."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unpacked_bytes = 0
        self._copies = 0

    def copy(
        self, source: IO[bytes], *, head: bytes = b"", size: int = sys.maxsize
    ) -> Path:
        """Write `head`, and up to `size` more bytes from `source`, to a new file."""
        self._copies += 1
        # Copies are numbered, because a member's own name could lead out of the folder.
        path = self._folder / str(self._copies)
        remaining = size
        with path.open("wb") as target:
            self._unpacked_bytes += target.write(head)
            while block := source.read(min(remaining, _COPY_BLOCK_BYTES)):
                remaining -= len(block)
                self._unpacked_bytes += target.write(block)
                if self._unpacked_bytes > _MAX_UNPACKED_GIB * 2**30:
                    raise OSError(f"it unpacks to over {_MAX_UNPACKED_GIB} GiB")
        return path
