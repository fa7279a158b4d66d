"""What the editors of JSON and TOML share.

Both change a file's text in place and never write it anew from its data, so that
every character outside gatedeck's own entries stays as it is.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from ..base.errors import FileError
from ..base.values import Object

# The keys and indexes that lead from the top of a file to one of its values.
SettingPath = tuple[str | int, ...]


def dotted(place: SettingPath) -> str:
    """A place as people write it, such as `hooks.Stop[0].hooks`."""
    parts = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in place]
    return "".join(parts).removeprefix(".")


class SettingsDocument(ABC):
    """The text of a settings file, which is valid before and after each edit."""

    # The format's word for a set of keys, with its article.
    OBJECT_NAME: str

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.data = self._parse(text)
        first_ending = re.search(r"\r?\n", text)
        self._newline = first_ending[0] if first_ending else "\n"

    def _become(self, text: str) -> None:
        self.data = self._parse(text)
        self.text = text

    def _line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def get(self, place: SettingPath) -> Any:
        """The value at a place, or None if there is none."""
        value: Any = self.data
        try:
            for part in place:
                value = value[part]
        except (LookupError, TypeError):
            return None
        return value

    def has(self, place: SettingPath) -> bool:
        """Whether a place is in use, if only by a null."""
        parent = self.get(place[:-1])
        if isinstance(parent, list):
            return place[-1] in range(len(cast(list[Any], parent)))
        return isinstance(parent, dict) and place[-1] in parent

    def _require(self, place: SettingPath, kind: type, name: str) -> Any:
        if not self.has(place):
            return kind()
        line = self.line_of(place)
        if not isinstance(self.get(place), kind):
            cure = "make it one or delete it, then run the same command again"
            raise FileError(self.path, f"{dotted(place)} is not {name}; {cure}", line)
        return self.get(place)

    def object_at(self, place: SettingPath) -> Object:
        """The object at a place, or an empty one. Any other value is an error."""
        return self._require(place, dict, self.OBJECT_NAME)

    def list_at(self, place: SettingPath) -> list[Any]:
        """The list at a place, or an empty one. Any other value is an error."""
        return self._require(place, list, "a list")

    @abstractmethod
    def _parse(self, text: str) -> Object: ...

    @abstractmethod
    def line_of(self, place: SettingPath) -> int: ...

    @abstractmethod
    def add(self, place: SettingPath, value: object) -> None:
        """Put a value in an unused place, and make what is missing around it."""

    @abstractmethod
    def remove(self, place: SettingPath, kept: Mapping[str, str]) -> None:
        """Undo `add`. What that leaves empty goes too, unless it is in `kept`."""

    @abstractmethod
    def containers(self, places: list[SettingPath]) -> dict[str, str]:
        """The `kept` that lets `remove` leave these places as they are now."""

    @abstractmethod
    def spell(self, value: object) -> str:
        """A string, or a list of strings, as this format writes it."""

    @abstractmethod
    def respell(self, place: SettingPath, spelling: str) -> str:
        """Replace a string or a list of strings, and return how it was spelt."""
