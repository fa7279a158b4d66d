"""The words of a name, and sets of words to look for among them."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The lower-case words of a key or column: `valLoss@10` has val, loss and 10."""
    return tuple(_WORD.findall(_CAMEL_CASE_JOINT.sub(" ", name).lower()))


def spaced(name: str) -> str:
    """A name as its words with spaces between: `val_loss` gives `val loss`."""
    return " ".join(words_of(name))


class Vocabulary:
    """Words that mean one thing. Each is given as it is, or as a pattern for a word.

    Plain words go in a set, since compiling them would slow the start of a command.
    """

    def __init__(self, words: str) -> None:
        entries = words.split()
        self._plain = {entry for entry in entries if entry.isalnum()}
        self._patterns = [entry for entry in entries if not entry.isalnum()]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(self._patterns))

    def __contains__(self, word: str) -> bool:
        if word in self._plain:
            return True
        return bool(self._patterns) and self._pattern.fullmatch(word) is not None

    def is_in(self, name: str) -> bool:
        """Whether any word of a name is one of these."""
        return any(word in self for word in words_of(name))

    def others_in(self, words: Iterable[str]) -> list[str]:
        """Those of `words` that are not among these."""
        return [word for word in words if word not in self]
