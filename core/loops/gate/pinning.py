"""Holding a contract's protected files to their pins, where git cannot see them."""

from collections.abc import Iterable
from typing import Literal

from ...base.errors import FileError
from ...workspace.journal import PrivateJournal
from .. import pins
from ..pins import GitsWord, PinReport, Pins
from .contract import Contract
from .globs import first_match
from .unseen import unseen_files

# compare: also pin what is seen for the first time.
# establish: the same, and with no such files pin that, so that any later one is new.
# accept: replace every pin.
# read-only: write nothing.
PinMode = Literal["compare", "establish", "accept", "read-only"]


def _protected_files(contract: Contract, blind_spots: Iterable[str]) -> list[str]:
    workspace = contract.workspace
    names = unseen_files(workspace.work_tree, blind_spots, contract.protected_globs)
    names = [name for name in names if not contract.is_bookkeeping(name)]
    if workspace.has_separate_work_tree:
        # These were read from the root, and the work tree's git knows nothing of them.
        names += [str(path) for path in contract.uncommitted_rules if path.exists()]
    return names


def _stored_pins(journal: PrivateJournal, domain: str, mode: PinMode) -> Pins:
    try:
        return pins.read_pins(pins.pins_path(journal, domain))
    except FileError:
        if mode == "accept":
            return Pins()
        raise


def check_pins(
    contract: Contract,
    blind_spots: Iterable[str],
    is_as_committed: GitsWord,
    mode: PinMode,
) -> PinReport:
    """Compare the protected files in `blind_spots` with their pins."""
    workspace = contract.workspace
    names = _protected_files(contract, blind_spots)
    stored = _stored_pins(PrivateJournal.for_reading(workspace), contract.domain, mode)
    is_unused = not names and not stored.globs
    if is_unused and mode in ("compare", "read-only"):
        return PinReport(digests={}, changed=[], first_seen=[], added=[])

    def was_covered(name: str) -> bool:
        return bool(first_match(name, stored.globs))

    report, to_keep = pins.compare(
        workspace.work_tree,
        stored,
        names,
        contract.protected_globs,
        was_covered=was_covered,
        is_protected=lambda name: bool(contract.protecting_glob(name)),
        is_as_committed=is_as_committed,
    )
    if mode == "accept":
        by_path = {
            name: to_keep.by_path[name] for name in set(names) - {*report.changed}
        }
        for name in report.digests.keys() & report.changed:
            by_path[name] = pins.pin_of(workspace.work_tree / name)
        to_keep = Pins(frozenset(contract.protected_globs), by_path)
    if mode != "read-only" and (to_keep != stored or mode == "accept"):
        journal = PrivateJournal.for_writing(workspace)
        if journal.is_writable:
            pins.write_pins(pins.pins_path(journal, contract.domain), to_keep)
    return report
