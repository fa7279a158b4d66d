"""Globs as baselines use them: any letter case, the whole path, and `*` crossing `/`."""

import fnmatch
import unicodedata
from collections.abc import Iterable
from functools import cache


def normal(path: str) -> str:
    """One spelling for accents, which macOS stores decomposed."""
    return unicodedata.normalize("NFC", path).removeprefix("./")


@cache
def _patterns(glob: str) -> tuple[str, ...]:
    """`**/` is any folders or none, which takes two fnmatch patterns. A folder's name covers its content."""
    head, *parts = (
        normal(glob.strip().replace("\\", "/")).lstrip("/").casefold().split("**/")
    )
    patterns = [head]
    for index, part in enumerate(parts):
        patterns = [
            start + middle + part
            for start in patterns
            for middle in (("", "*/") if index < 8 else ("*",))
        ]
    literal = [
        pattern.replace("[", "[[]") for pattern in patterns if "[" in pattern
    ]  # pages/[id].tsx
    return tuple(
        f"{pattern}*" if pattern.endswith("/") else pattern
        for pattern in patterns + literal
    )


def matches(path: str, glob: str) -> bool:
    folded = normal(path).casefold()
    return any(fnmatch.fnmatchcase(folded, pattern) for pattern in _patterns(glob))


def first_match(path: str, globs: Iterable[str]) -> str | None:
    return next((glob for glob in globs if matches(path, glob)), None)
