"""Questions about JSON that may hold millions of values.

A walk that calls a Python function for each value takes seconds on such a document.
These go a whole level at a time, so that the work is done in C.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, cast

from .values import Object

_CONTAINERS = frozenset((dict, list))
# An object with no more keys than this has names for keys, and an outline keeps all.
_MOST_NAMES = 200


def _containers_among(values: list[Any]) -> list[Any]:
    if _CONTAINERS.isdisjoint(map(type, values)):
        return []
    return [value for value in values if type(value) in _CONTAINERS]


def _children(containers: list[Any]) -> list[Any]:
    contents: list[Any] = [
        each.values() if type(each) is dict else each for each in containers
    ]
    return list(chain[Any].from_iterable(contents))


def levels(value: object) -> Iterator[list[Any]]:
    """Yield the lists and objects at each depth, starting with `value` itself."""
    level = _containers_among([value])
    while level:
        yield level
        level = _containers_among(_children(level))


def keys_within(value: object) -> set[str]:
    """The keys of every object in `value`, at any depth."""
    keys: set[str] = set()
    for level in levels(value):
        keys.update(*(cast(Object, each) for each in level if type(each) is dict))
    return keys


def texts_within(value: object) -> set[str]:
    """Every string in `value` that is not a key, at any depth."""
    texts: set[str] = set()
    for level in levels([value]):
        texts.update([each for each in _children(level) if type(each) is str])
    return texts


def _start_of(container: Any, length: int) -> Any:
    if type(container) is dict:
        items = cast(Object, container).items()
        return dict(islice(items, max(length, _MOST_NAMES)))
    return container[:length]


def _fits(value: object, length: int, most_values: int) -> bool:
    """Whether `value` has few enough values once every list is cut to `length`."""
    values = 0
    level = _containers_among([value])
    while level:
        starts: list[Any] = []
        for container in level:
            starts.append(_start_of(container, length))
            values += len(starts[-1])
            if values > most_values:
                return False
        level = _containers_among(_children(starts))
        values -= len(level)  # only scalars count
    return True


def _shortened(value: Any, length: int) -> Any:
    if type(value) not in _CONTAINERS:
        return value
    start = _start_of(value, length)
    if type(start) is dict:
        fields = cast(Object, start)
        return {key: _shortened(child, length) for key, child in fields.items()}
    return [_shortened(child, length) for child in start]


def outline(value: object, most_values: int) -> object:
    """`value` itself if it has few enough values, or else a copy with less in it.

    The longest lists and objects keep only their start, so a summary survives wherever
    it stands among the raw output.
    """
    length = most_values + 1
    if _fits(value, length, most_values):
        return value
    while length > 1 and not _fits(value, length, most_values):
        length //= 2
    return _shortened(value, length)
