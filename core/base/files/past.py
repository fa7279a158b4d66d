"""The folders of work that is long over, of which a workspace may gather thousands.

gatedeck writes each file of a closed checkpoint or an ended run once. So beyond the
latest few, such a folder is read in the quickest way, and again only if its entries
change. Any folder that is not plainly as gatedeck left it goes to the usual reader,
which says what is wrong with it.
"""

import os
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from .records import M
from .source import Source

T = TypeVar("T")
# This many of the latest folders are never taken for old.
LATEST = 50
_LARGEST_FILE = 64 * 2**10


def small_file(path: str) -> bytes | None:
    """A file's bytes, or None if it is missing. Raises OSError, or ValueError."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        return None
    try:
        data = os.read(descriptor, _LARGEST_FILE)
    finally:
        os.close(descriptor)
    if len(data) == _LARGEST_FILE:
        raise ValueError(f"{path} may be longer")
    return data


def optional_record(model: type[M], data: bytes | None) -> M | None:
    return None if data is None else model.model_validate_json(data)


def change_times(folder: Path) -> dict[str, int]:
    """When each folder within `folder` last gained or lost an entry, by its name."""
    times: dict[str, int] = {}
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir() and not entry.name.startswith("."):
                    times[entry.name] = entry.stat().st_mtime_ns
    except OSError:
        return {}  # the usual reader lists it again, and reports why it cannot
    return times


class Past(NamedTuple, Generic[T]):
    """The old folders of a listing."""

    # What each holds, by its name. The usual reader must read all other folders.
    by_name: dict[str, T]
    # Those that were put off, and are in nobody's hands.
    put_off: set[str]

    def covers(self, name: str) -> bool:
        return name in self.by_name or name in self.put_off


def _old_names(times: dict[str, int]) -> list[str]:
    return sorted(times, key=times.__getitem__)[:-LATEST]


def read_past(
    source: Source,
    folder: Path,
    last_file: str,
    read: Callable[[str], T],
    version_of: Callable[[str], Hashable] = lambda _name: None,
) -> Past[T]:
    """Read the old folders within `folder`. Each is over once it has `last_file`.

    `read` takes a folder's name, and raises OSError or ValueError for an unusual one.
    `version_of` gives whatever else its result depends on.
    """
    times = change_times(folder)
    if source.puts_off_the_past:
        over = {
            name
            for name in _old_names(times)
            if os.access(f"{folder}/{name}/{last_file}", os.F_OK)
        }
        source.has_put_off |= bool(over)
        return Past({}, over)

    known = source.memo(("past", folder), dict[str, tuple[Hashable, T]])
    earlier = dict(known)
    known.clear()
    for name in _old_names(times):
        version = (times[name], version_of(name))
        if name in earlier and earlier[name][0] == version:
            known[name] = earlier[name]
            continue
        try:
            known[name] = (version, read(name))
        except (OSError, ValueError):
            continue
    return Past({name: value for name, (_version, value) in known.items()}, set())
