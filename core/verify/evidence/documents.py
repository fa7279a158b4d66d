"""Finding a tree's JSON files and their fields, whatever an agent has called them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...base.files.source import Source
from ...base.values import Object, as_object, as_text, lower_keys
from ..models import Cited

T = TypeVar("T")


@dataclass(frozen=True)
class Document:
    """A JSON object with lower-case keys, and the file that it came from."""

    path: str
    data: Object
    # Whether the file is somewhere other than where the format puts it.
    alias: bool = False
    # The object with its keys as they were written, in which case may part the words.
    written: Object | None = None

    def cite(
        self,
        keys: Sequence[str],
        parse: Callable[[object], T | None],
        specified_key: str = "",
    ) -> Cited[T] | None:
        """Return the first of `keys` whose value `parse` understands.

        Every key but the specified one, by default the first, is cited as an alias.
        """
        specified_key = specified_key or keys[0]
        for key in keys:
            if key not in self.data:
                continue
            value = parse(self.data[key])
            if value is not None:
                alias = self.alias or key != specified_key
                return Cited(value, self.path, key, alias)
        return None

    def text(self, keys: Sequence[str]) -> str:
        """Return the first of `keys` that is not empty, as text."""
        for key in keys:
            if self.data.get(key):
                return as_text(self.data[key])
        return ""

    def first_key(self, patterns: Sequence[str]) -> str | None:
        """Return the key that matches the earliest pattern, whatever its value."""
        for pattern in patterns:
            for key in self.data:
                if re.fullmatch(pattern, key):
                    return key
        return None


class DocumentReader:
    """Reads documents, and keeps a list of them in the order of reading."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.documents: list[Document] = []
        self._objects: dict[Path, Object] = {}

    def object(self, path: Path) -> Object | None:
        """A file's object. One that could be read is not read a second time."""
        data = self._objects.get(path) or self.source.object(path)
        if data is not None:
            self._objects[path] = data
        return data

    def read(self, path: Path, *, alias: bool = False) -> Document | None:
        """Return None for a file that is absent or unreadable."""
        data = self.object(path)
        if data is None:
            return None
        document = Document(self.source.relative(path), lower_keys(data), alias, data)
        self.documents.append(document)
        return document


def nested_document(value: object) -> Document:
    """Wrap an object from within a file. Any other value gives an empty document."""
    return Document("", lower_keys(as_object(value)))


def first_named(paths: Sequence[Path], *names: str) -> Path | None:
    """Return the path with the earliest of `names`, in any letter case."""
    for name in names:
        for path in paths:
            if path.name.lower() == name.lower():
                return path
    return None
