"""Editing one table of TOML text in place.

tomllib gives no positions, and tomlkit does not give back the very same blank lines
once a table has come and gone. So each edit is tried wherever a pattern suggests, and
the first try that parses to the data that was meant is the one that counts.
"""

import copy
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.errors import FileError, ReadError
from ..base.values import Object, as_list, as_object
from .document import SettingPath, SettingsDocument, dotted

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*\'"""
_STRING_OR_LIST = rf"""{_STRING}|\[(?:{_STRING}|\#[^\n]*\n|[^]"'\#])*\]"""
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(\#[^\r\n]*)")
# The lines that a table of ours may span after a formatter has been through it.
_LONGEST_TABLE = 60


def _key(name: str | int) -> str:
    """A pattern for a key, quoted or not."""
    return rf"""[ \t]*["']?{re.escape(str(name))}["']?[ \t]*"""


def _escape(match: re.Match[str]) -> str:
    return f"\\U{ord(match[0]):08X}"


def _parent_in(data: Object, place: SettingPath) -> Object:
    for part in place[:-1]:
        data = data.setdefault(str(part), {})
    return data


def _comparable(data: Object) -> str:
    """Data in a form in which NaN equals NaN, and an empty table equals none."""
    filled = {key: value for key, value in data.items() if value != {}}
    return json.dumps(filled, sort_keys=True, default=str)


class TomlDocument(SettingsDocument):
    """TOML, to which a table such as `[mcp_servers.gatedeck]` can be added."""

    OBJECT_NAME = "a table"

    def _parse(self, text: str) -> Object:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            # An error "at end of document" names no line.
            named = re.findall(r"at line (\d+)", str(error))
            line = int(named[0]) if named else text.rstrip().count("\n") + 1
            cause = f"is not valid TOML ({error})"
            raise ReadError(self.path, cause, "repair it", line) from error

    def line_of(self, place: SettingPath) -> int:
        offset = 0
        for part in place:
            key = re.compile(rf"^(?:[^#\n]*?[\[.{{,])?({_key(part)})[\].=]", re.M)
            match = key.search(self.text, offset)
            if match:
                offset = match.start()
        return self._line_at(offset)

    def _is_right(self, text: str, place: SettingPath, value: Any) -> bool:
        """Whether `text` differs only in having `value` at `place`. None is nothing."""
        meant = copy.deepcopy(self.data)
        parent = _parent_in(meant, place)
        parent[str(place[-1])] = value
        if value is None:
            del parent[str(place[-1])]
        try:
            return _comparable(tomllib.loads(text)) == _comparable(meant)
        except ValueError:
            return False

    def _cannot_edit(self, place: SettingPath) -> FileError:
        message = (
            f"{dotted(place)} cannot be edited in this layout; "
            f"write each server as a [{place[0]}.NAME] table, or edit it yourself"
        )
        return FileError(self.path, message, self.line_of(place))

    def _take_first_right(
        self, tries: Iterator[str], place: SettingPath, value: Any
    ) -> None:
        for text in tries:
            if self._is_right(text, place, value):
                self._become(text)
                return
        raise self._cannot_edit(place)

    def _pairs(self, table: object) -> list[str]:
        fields = as_object(table).items()
        return [f"{key} = {self.spell(value)}" for key, value in fields]

    def _inline(self, place: SettingPath, table: object) -> str:
        return f"{place[-1]} = {{ {', '.join(self._pairs(table))} }}"

    def _tries_to_add(self, place: SettingPath, table: object) -> Iterator[str]:
        block = self._newline.join([f"[{dotted(place)}]", *self._pairs(table)])
        if not self.text:
            yield block + self._newline
        # It goes before the final newline, so the file has one only if it had one.
        body = re.sub(r"\r?\n\Z", "", self.text)
        yield body + self._newline * 2 + block + self.text[len(body) :]

        # An inline table is closed to any later header.
        for opening in re.finditer(_key(place[0]) + r"=[ \t]*\{", self.text):
            before = self.text[: opening.end()]
            for comma in (",", ""):
                added = f" {self._inline(place, table)}{comma}"
                yield before + added + self.text[opening.end() :]

    def add(self, place: SettingPath, value: object) -> None:
        self._take_first_right(self._tries_to_add(place, value), place, value)

    def _without_lines(self, start: int, end: int) -> str:
        """The text without these whole lines, but with any comments that they have."""
        before = self.text[:start]
        after = self.text[end:]
        parts = _STRING_OR_COMMENT.findall(self.text[start:end])
        comments = self._newline.join(filter(None, parts))
        if comments:
            return before + comments + after
        if not before:
            return re.sub(r"\A(\r?\n){1,2}", "", after)
        return re.sub(r"(\r?\n){1,2}\Z", "", before) + after

    def _tries_to_remove(self, place: SettingPath) -> Iterator[str]:
        header = r"^[ \t]*\[" + r"\.".join(map(_key, place)) + r"\]"
        for match in re.finditer(header, self.text, re.MULTILINE):
            endings = re.compile(r"\r?\n|\Z").finditer(self.text, match.end())
            for ending in list(endings)[:_LONGEST_TABLE]:
                yield self._without_lines(match.start(), ending.start())

        inline = re.escape(self._inline(place, self.get(place)))
        for pattern in (f" ?{inline},", f", ?{inline}", f" ?{inline}"):
            yield re.sub(pattern, "", self.text, count=1)

    def remove(self, place: SettingPath, kept: Mapping[str, str]) -> None:
        self._take_first_right(self._tries_to_remove(place), place, None)

    def containers(self, places: list[SettingPath]) -> dict[str, str]:
        """Nothing, since no table but our own is ever added or removed."""
        return {}

    def spell(self, value: object) -> str:
        if not isinstance(value, str):
            return f"[{', '.join(map(self.spell, as_list(value)))}]"
        # TOML has JSON's escapes, but for those of surrogate pairs.
        return re.sub(r"[^ -~]", _escape, json.dumps(value, ensure_ascii=False))

    def respell(self, place: SettingPath, spelling: str) -> str:
        value = self._parse(f"value = {spelling}")["value"]
        pair = rf"{_key(place[-1])}=[ \t]*({_STRING_OR_LIST})"
        for match in re.finditer(pair, self.text):
            text = self.text[: match.start(1)] + spelling + self.text[match.end(1) :]
            if text != self.text and self._is_right(text, place, value):
                self._become(text)
                return match[1]
        raise self._cannot_edit(place)
