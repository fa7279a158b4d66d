"""Bytes to text, in the encodings that people save files in."""

import os

from charset_normalizer import CharsetMatch, from_bytes

UTF_8 = "utf_8"
# Each byte order by name, so that lines can be appended in the one that a file has.
_ENCODINGS = [UTF_8, "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be", "cp1252"]
_START_BYTES = 256


def _plausibility(match: CharsetMatch) -> tuple[bool, float]:
    """A byte order mark counts first, and then the share of ASCII characters.

    The library's own ranking is made for prose. It takes some UTF-8 tables of numbers
    for Windows-1252, which would garble them in silence.
    """
    text = str(match)
    in_ascii = len(text.encode("ascii", errors="ignore"))
    zeros = text.count("\0")  # in ASCII too, but a sign of the wrong width
    return text.startswith("\ufeff"), (in_ascii - 2 * zeros) / (len(text) or 1)


def encoding_of(data: bytes) -> str:
    matches = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        # `_plausibility` chooses, so the library need only find what decodes. It may
        # reject nothing as unlike prose, and need sample no more than the start.
        threshold=10,
        steps=1,
        chunk_size=64,
        preemptive_behaviour=False,  # a declared encoding may be quoted text
    )
    return max(matches, key=_plausibility).encoding if matches else UTF_8


def encoding_from_start(descriptor: int) -> str:
    """The encoding in which to follow or append to a file that is never read whole."""
    start = os.pread(descriptor, _START_BYTES, 0)
    # Only UTF-16 and -32 have zero bytes. Any other start may end inside a character.
    return encoding_of(start) if b"\0" in start else UTF_8


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with every line ending as a newline and without marks at either end."""
    text = data.decode(encoding or encoding_of(data), errors="replace")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")
