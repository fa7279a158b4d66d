"""The measurements that gatedeck took itself, each bound to the content it measured.

They are kept in the private journal, as measurements/<domain>.jsonl.
"""

from pathlib import Path

from ..base.errors import FileError
from ..base.files.lines import Tail, ignore_error
from ..base.files.records import Record, validate
from ..workspace.journal import PrivateJournal


class BoundMeasurement(Record):
    """One run of an oracle."""

    # The candidate's fingerprint. None if the candidate changed while the oracle ran.
    fingerprint: str | None
    # Digests of the stamps of the files in scope that git cannot see: of those that the
    # oracle left alone, and of all of them once it had ended.
    unseen_inputs: str
    unseen_afterwards: str
    # None for a misfire.
    value: float | None
    # The folder that was measured. Another may hold other ignored files.
    path: str
    # When it ended, by the clock of the files: the latest of the times in `written`.
    ended_ns: int
    # The modification time of each file that the oracle wrote, by its path.
    written: dict[str, int]


def _name(domain: str) -> str:
    return f"measurements/{domain}.jsonl"


def measurements_path(journal: PrivateJournal, domain: str) -> Path:
    return journal.folder / _name(domain)


def read_measurements(path: Path) -> list[BoundMeasurement]:
    """The latest hundred or so, oldest first. An unreadable one proves nothing."""
    if not path.exists():
        return []
    measurements: list[BoundMeasurement] = []
    for line, row in Tail.near_end(path).rows(ignore_error):
        try:
            measurements.append(validate(BoundMeasurement, row, path, line))
        except FileError:
            continue
    return measurements


def record_measurement(
    journal: PrivateJournal, domain: str, measurement: BoundMeasurement
) -> None:
    journal.append(_name(domain), measurement)
