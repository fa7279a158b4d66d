"""Bytes to text, in the encodings that people save files in."""

import os
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from ..errors import ReadError

UTF_8 = "utf_8"
_BY_BYTE_ORDER = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_ENCODINGS = ["ascii", UTF_8, "utf_16", "utf_32", *_BY_BYTE_ORDER, "cp1252"]
# The library judges by likeness to prose, and numbers beside symbols are unlike it.
# So it judges only the first bytes, usually a header or a key, but must decode all.
_SAMPLE_BYTES = 24
_START_BYTES = 256


def _best_match(data: bytes, encodings: list[str], sample: int) -> CharsetMatch | None:
    return from_bytes(
        data,
        cp_isolation=encodings,
        steps=1,
        chunk_size=sample,
        threshold=10,  # reject nothing for being unlike prose
        preemptive_behaviour=False,  # a declared encoding may be quoted text
    ).best()


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    """The text of `data`, normalised. `path` and `line` are for the error."""
    match = _best_match(data, _ENCODINGS, _SAMPLE_BYTES)
    if match is None:
        cause = "is not text in UTF-8, -16, -32 or Windows-1252"
        raise ReadError(path, cause, "save it as UTF-8", line)
    return normalised(str(match))


def normalised(text: str) -> str:
    """The text, with every line ending as a newline and without marks at either end."""
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_from_start(descriptor: int) -> str:
    """The encoding in which to follow or append to a file that is never read whole.

    It names the byte order, since only the file's first line has a mark.
    """
    start = os.pread(descriptor, _START_BYTES, 0)
    # A start that ends inside a UTF-8 character may decode only as UTF-16, and
    # appending in that would ruin a ledger. Real UTF-16 and -32 have zero bytes.
    if b"\0" not in start:
        return UTF_8
    match = _best_match(start, [UTF_8, *_BY_BYTE_ORDER], _START_BYTES)
    return match.encoding if match else UTF_8
