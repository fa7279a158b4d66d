"""Pins: the digests of the protected files that git cannot see, as first seen.

Each working tree has its own for each domain, in the private journal. They are JSON
Lines, a header and then a line for each file, since a data set may have millions.
"""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from ..base.checkout import find_checkout
from ..base.errors import FileError
from ..base.files.lines import Tail, raise_error
from ..base.files.read import sha256_of
from ..base.files.records import Record, validate
from ..base.files.source import Source, settled_stamp, stamp_of
from ..base.files.write import to_json, write_atomic
from ..base.values import Object, as_list, as_text, digest
from ..workspace.journal import PrivateJournal

UNREADABLE = "unreadable"
# A viewer looks again and again, so it leaves the bulk of a data set to the gate.
_FILES_FOR_A_VIEWER = 2000
_BYTES_FOR_A_VIEWER = 64 * 2**20
_CHANGES_REMEMBERED = 100

# Says whether a file is as the base commit has it, or None if git cannot tell.
GitsWord = Callable[[str], bool | None]


class Pin(NamedTuple):
    """One file's digest, and its stamp then, which spares reading it again."""

    sha256: str
    stamp: tuple[int, ...]
    # Whether git vouched for it then, as it can for a clean file of a submodule.
    was_committed: bool = False


class _PinsHeader(Record):
    # The globs under which every unseen file was pinned, so that any other is new.
    globs: list[str]
    # The files that the gate last found changed, by path, with their stamps then.
    changed: dict[str, list[int]] = {}


@dataclass(frozen=True)
class Pins:
    """The content of one file of pins."""

    globs: frozenset[str] = frozenset()
    by_path: dict[str, Pin] = field(default_factory=dict[str, Pin])
    changed: dict[str, list[int]] = field(default_factory=dict[str, list[int]])


@dataclass(frozen=True)
class PinReport:
    """How the unseen protected files stand against their pins."""

    # The SHA-256 of each, as it is now.
    digests: dict[str, str]
    # Those that were changed, added or removed since they were pinned.
    changed: list[str]
    # Those that had no pin to compare with.
    first_seen: list[str]
    # Those of `changed` that are new.
    added: list[str]


def pins_path(journal: PrivateJournal, domain: str) -> Path:
    checkout = find_checkout(journal.workspace.work_tree)
    work_tree = digest(checkout.name)[:16] if checkout and checkout.name else "main"
    return journal.folder / "pins" / work_tree / f"{domain}.jsonl"


def _stamp(path: Path) -> list[int]:
    return list(stamp_of(path) or ())


# A name on disk may hold bytes that are not UTF-8, which JSON cannot.


def _quote(name: str) -> str:
    return quote(os.fsencode(name))


def _unquote(quoted: str) -> str:
    return os.fsdecode(unquote_to_bytes(quoted))


def read_pins(path: Path, limit: int | None = None) -> Pins:
    """Read the pins, or only the first `limit`. Without a file there are none."""
    if not os.path.lexists(path):
        return Pins()
    try:
        rows = Tail(path).rows(raise_error)
        line, fields = next(rows, (1, Object()))
        header = validate(_PinsHeader, fields, path, line)
        by_path = {
            _unquote(as_text(row.get("path"))): Pin(
                as_text(row.get("sha256")),
                tuple(as_list(row.get("stamp"))),
                bool(row.get("was_committed")),
            )
            for _line, row in islice(rows, limit)
        }
    except FileError as error:
        problem = f"{error.message}, or pin anew with `gatedeck gate DOMAIN --repin`"
        raise FileError(path, problem, error.line) from error
    return Pins(frozenset(header.globs), by_path, header.changed)


def write_pins(path: Path, pins: Pins) -> None:
    header = _PinsHeader(globs=sorted(pins.globs), changed=pins.changed)
    lines = [to_json(header, indent=None)]
    for name, pin in sorted(pins.by_path.items()):
        lines.append(to_json({"path": _quote(name), **pin._asdict()}, indent=None))
    write_atomic(path, "".join(lines))


def pin_of(path: Path, earlier: Pin | None = None) -> Pin:
    """Pin a file as it is now. It is read unless `earlier` still fits."""
    stamp = tuple(settled_stamp(stamp_of(path)) or ())
    if earlier and stamp == earlier.stamp and stamp == tuple(_stamp(path)):
        return earlier
    try:
        return Pin(sha256_of(path), stamp)
    except FileError:
        return Pin(UNREADABLE, ())


def compare(
    work_tree: Path,
    pins: Pins,
    present: Iterable[str],
    globs: Collection[str],
    *,
    was_covered: Callable[[str], bool],
    is_protected: Callable[[str], bool],
    is_as_committed: GitsWord,
) -> tuple[PinReport, Pins]:
    """Compare the `present` files with their pins, and return the pins to keep.

    A change never replaces a pin. Only an operator does, or a commit.
    """
    digests: dict[str, str] = {}
    changed: list[str] = []
    first_seen: list[str] = []
    kept = dict(pins.by_path)
    for name in present:
        earlier = pins.by_path.get(name)
        now = pin_of(work_tree / name, earlier)
        digests[name] = now.sha256
        gits_word = is_as_committed(name)
        if gits_word:
            kept[name] = now._replace(was_committed=True)
        elif earlier is None and gits_word is None and not was_covered(name):
            first_seen.append(name)
            kept[name] = now
        elif earlier and earlier.sha256 == now.sha256:
            kept[name] = now
        else:
            changed.append(name)
    for name in pins.by_path.keys() - digests.keys():
        gits_word = is_as_committed(name)
        # Git answers for a file that it tracks now, and for one that a commit removed.
        is_gits = gits_word or (gits_word is None and kept[name].was_committed)
        if is_gits:
            del kept[name]
        elif is_protected(name):  # if not, it keeps its pin for a branch where it is
            changed.append(name)
    changed.sort()
    stamps = {name: _stamp(work_tree / name) for name in changed[:_CHANGES_REMEMBERED]}
    added = [name for name in changed if name not in pins.by_path]
    report = PinReport(digests, changed, first_seen, added)
    return report, Pins(pins.globs.union(globs), kept, stamps)


def changed_for_viewing(
    source: Source, journal: PrivateJournal, domain: str
) -> tuple[str, ...]:
    """The pinned files that have changed, as far as a quick look without git shows."""
    path = pins_path(journal, domain)
    pins = source.load(path, lambda path: read_pins(path, _FILES_FOR_A_VIEWER))
    if pins is None:
        return ()
    changed = {
        name
        for name, stamp in pins.changed.items()
        if list(source.stamp(source.root / name) or ()) == stamp
    }
    bytes_left = _BYTES_FOR_A_VIEWER
    for name, pin in pins.by_path.items():
        file = source.root / name
        stamp = source.stamp(file)
        if stamp is None:
            changed.add(name)
        elif stamp != pin.stamp and pin.sha256 != UNREADABLE:
            bytes_left -= stamp.size
            if bytes_left < 0 or source.sha256(file) != pin.sha256:
                changed.add(name)
    return tuple(sorted(changed))
