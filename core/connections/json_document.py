"""Editing JSON text in place. An added value is laid out like its neighbours."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, cast

from ..base.errors import FileError
from ..base.files.read import parse_object
from ..base.values import Object
from .document import SettingPath, SettingsDocument, dotted

_DECODER = json.JSONDecoder()
# What can stand between two keys or values of valid JSON.
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_DEFAULT_INDENT = "  "


class _JsonSpan(NamedTuple):
    """Where a member of an object, or an item of a list, lies in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def _skip(text: str, offset: int) -> int:
    return cast(re.Match[str], _BETWEEN.match(text, offset)).end()


@lru_cache(maxsize=16)  # every look-up walks down from the top
def _children(text: str, parent: _JsonSpan) -> list[_JsonSpan]:
    spans: list[_JsonSpan] = []
    is_object = text[parent.value_start] == "{"
    start = _skip(text, parent.value_start + 1)
    while start < parent.end - 1:
        key: str | int = len(spans)
        value_start = start
        if is_object:
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip(text, key_end)
        _value, end = _DECODER.raw_decode(text, value_start)
        spans.append(_JsonSpan(key, start, value_start, end))
        start = _skip(text, end)
    return spans


def _indent_at(text: str, offset: int) -> str:
    """The indentation of the line that holds `offset`."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.removesuffix(line.lstrip(" \t"))


class JsonDocument(SettingsDocument):
    """A JSON object. A blank file counts as an empty one."""

    OBJECT_NAME = "an object"

    def _parse(self, text: str) -> Object:
        if not text.strip():
            return {}
        try:
            # Not `parse_object`, as people repeat a key such as "//" for comments.
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = None
        if isinstance(data, dict):
            return cast(Object, data)
        return parse_object(text, self.path)  # it words the error

    def _span(self, place: SettingPath) -> _JsonSpan:
        start = _skip(self.text, 0)
        span = _JsonSpan("", start, start, len(self.text.rstrip()))
        for part in place:
            siblings = _children(self.text, span)
            span, *repeats = [each for each in siblings if each.key == part]
            if repeats:
                message = f'the key "{part}" appears twice; merge the two into one'
                raise FileError(self.path, message, self._line_at(repeats[0].start))
        return span

    def _splice(self, start: int, end: int, text: str) -> None:
        self._become(self.text[:start] + text + self.text[end:])

    def line_of(self, place: SettingPath) -> int:
        return self._line_at(self._span(place).start)

    # Adding.

    def _indent_unit(self) -> str:
        members = _children(self.text, self._span(()))
        if not members:
            return _DEFAULT_INDENT
        return _indent_at(self.text, members[-1].start)

    def _space(self) -> str:
        """What follows a colon: a space, or nothing if the file is minified."""
        members = _children(self.text, self._span(()))
        if members and self.text[members[0].value_start - 1] == ":":
            return ""
        return " "

    def _format(self, key: str | int, value: object, indent: str | None) -> str:
        """A member or an item whose line has this `indent`. None is for one line."""
        # What we add is ASCII, which reads the same in any encoding that the file has.
        colon = ":" + self._space()
        if indent is None:
            text = json.dumps(value, separators=("," + self._space(), colon))
        else:
            unit = self._indent_unit()
            text = json.dumps(value, indent=unit, separators=(",", colon))
            text = text.replace("\n", self._newline + indent)
        if isinstance(key, int):
            return text
        return json.dumps(key) + colon + text

    def _add_first(self, parent: _JsonSpan, key: str | int, value: object) -> None:
        is_one_line = bool(self.data) and "\n" not in self.text.strip()
        if is_one_line:
            inside = self._format(key, value, None)
        else:
            outer = _indent_at(self.text, parent.start)
            inner = outer + self._indent_unit()
            lines = ["", inner + self._format(key, value, inner), outer]
            inside = self._newline.join(lines)
        self._splice(parent.value_start + 1, parent.end - 1, inside)

    def _add_after(self, last: _JsonSpan, key: str | int, value: object) -> None:
        indent = _indent_at(self.text, last.start)
        if self.text[: last.start].endswith("\n" + indent):
            added = self._newline + indent + self._format(key, value, indent)
        else:
            added = self._space() + self._format(key, value, None)
        self._splice(last.end, last.end, "," + added)

    def add(self, place: SettingPath, value: object) -> None:
        if not self.text.strip():
            self._become("{}" + self._newline)
        key = place[-1]
        parent_place = place[:-1]
        if self.get(parent_place) is None:
            self.add(parent_place, [value] if isinstance(key, int) else {key: value})
            return
        parent = self._span(parent_place)
        siblings = _children(self.text, parent)
        if siblings:
            self._add_after(siblings[-1], key, value)
        else:
            self._add_first(parent, key, value)

    # Removing.

    def remove(self, place: SettingPath, kept: Mapping[str, str]) -> None:
        if not place:
            self._become("")
            return
        parent_place = place[:-1]
        parent = self._span(parent_place)
        siblings = _children(self.text, parent)
        span = self._span(place)
        position = siblings.index(span)
        if position > 0:
            self._splice(siblings[position - 1].end, span.end, "")
        elif len(siblings) > 1:
            self._splice(span.start, siblings[1].start, "")
        elif dotted(parent_place) in kept:
            inside = kept[dotted(parent_place)]
            self._splice(parent.value_start + 1, parent.end - 1, inside)
        else:
            self.remove(parent_place, kept)

    def containers(self, places: list[SettingPath]) -> dict[str, str]:
        """Those of `places` that exist, each with the blanks in it if it is empty."""
        kept: dict[str, str] = {}
        for place in places:
            if not self.text.strip() or self.get(place) is None:
                continue
            span = self._span(place)
            inside = self.text[span.value_start + 1 : span.end - 1]
            kept[dotted(place)] = "" if inside.strip() else inside
        return kept

    # Replacing.

    def spell(self, value: object) -> str:
        return json.dumps(value)

    def respell(self, place: SettingPath, spelling: str) -> str:
        span = self._span(place)
        earlier = self.text[span.value_start : span.end]
        self._splice(span.value_start, span.end, spelling)
        return earlier
