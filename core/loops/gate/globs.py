"""Globs as baselines use them: any letter case, the whole path, `*` crossing `/`."""

import fnmatch
import unicodedata
from collections.abc import Iterable
from functools import cache

# Each `**/` doubles the number of patterns. Any beyond this many are read as `*`.
_MAX_EXACT_DOUBLE_STARS = 8


def normalize_path(path: str) -> str:
    """Drop a leading `./`, and compose accents, which macOS stores decomposed."""
    return unicodedata.normalize("NFC", path).removeprefix("./")


def _expand_double_stars(glob: str) -> list[str]:
    """Spell out each `**/` both ways: as no folder, and as any folders."""
    start, *parts = glob.split("**/")
    patterns = [start]
    for index, part in enumerate(parts):
        joints = ("", "*/") if index < _MAX_EXACT_DOUBLE_STARS else ("*",)
        patterns = [pattern + joint + part for pattern in patterns for joint in joints]
    return patterns


@cache
def _fnmatch_patterns(glob: str) -> tuple[str, ...]:
    """The fnmatch patterns that together mean what `glob` means."""
    with_slashes = glob.strip().replace("\\", "/")
    folded = normalize_path(with_slashes).lstrip("/").casefold()
    patterns: list[str] = []
    for pattern in _expand_double_stars(folded):
        # A folder's name covers everything in it.
        if pattern.endswith("/"):
            pattern += "*"
        patterns.append(pattern)
        # A bracket may open a set of characters or be part of a name: pages/[id].tsx.
        if "[" in pattern:
            patterns.append(pattern.replace("[", "[[]"))
    return tuple(patterns)


def matches(path: str, glob: str) -> bool:
    folded = normalize_path(path).casefold()
    patterns = _fnmatch_patterns(glob)
    return any(fnmatch.fnmatchcase(folded, pattern) for pattern in patterns)


def first_match(path: str, globs: Iterable[str]) -> str | None:
    """The first of `globs` that matches `path`, or None."""
    return next((glob for glob in globs if matches(path, glob)), None)
