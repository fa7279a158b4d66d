"""A search's folder in the private journal, which exists until the search has ended.

A try is a file in under-way/ while it has steps to take, and then moves to done/. Its
outcome is fixed there first, and only then carried out.
"""

import shutil
from pathlib import Path
from typing import Any

from ...base.files.read import read_object
from ...base.files.records import read_record
from ...base.files.source import Source
from ...base.files.write import failing_as, move, remove, write_json
from ...base.values import Object
from ...workspace.journal import PrivateJournal
from ...workspace.roots import Workspace
from .models import SearchProgress, TryRecord, UnfinishedSearch

_PROGRESS_FILE = "search.json"
_UNDER_WAY = "under-way"
_DONE = "done"


def search_folder(journal: PrivateJournal, domain: str) -> Path:
    return journal.folder / "searches" / domain / "journal"


def search_lock(journal: PrivateJournal, domain: str) -> Path:
    """The file that the domain's one running search holds, in any working tree."""
    return search_folder(journal, domain).with_name("lock")


def try_folder(workspace: Workspace, loop_id: str, number: int) -> Path:
    """Where a try keeps its log and its brief. Number 0 is the unedited code."""
    return workspace.private("tries", loop_id, str(number))


def try_log(workspace: Workspace, loop_id: str, number: int) -> Path:
    return try_folder(workspace, loop_id, number) / "log"


def _tries_in(source: Source, folder: Path) -> list[TryRecord]:
    records = [source.record(TryRecord, path) for path in source.files(folder)]
    return sorted(filter(None, records), key=lambda each: (each.order, each.number))


def read_unfinished(source: Source, folder: Path) -> UnfinishedSearch | None:
    progress = source.record(SearchProgress, folder / _PROGRESS_FILE)
    if progress is None:
        return None
    return UnfinishedSearch(progress, tuple(_tries_in(source, folder / _UNDER_WAY)))


def clear(folder: Path) -> None:
    """Delete a journal. The rest means nothing once the first file has gone."""
    remove(folder / _PROGRESS_FILE)
    if folder.exists():
        with failing_as(folder):
            shutil.rmtree(folder)


class SearchJournal:
    """Writes a search's progress and its tries."""

    def __init__(self, folder: Path, progress: SearchProgress) -> None:
        self.folder = folder
        self.progress = progress

    @classmethod
    def begin(cls, folder: Path, progress: SearchProgress) -> "SearchJournal":
        clear(folder)
        write_json(folder / _PROGRESS_FILE, progress)
        return cls(folder, progress)

    @classmethod
    def load(cls, folder: Path) -> "SearchJournal | None":
        """The journal of a search that has not ended, or None."""
        progress = read_record(SearchProgress, folder / _PROGRESS_FILE)
        return cls(folder, progress) if progress else None

    def update(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)
        write_json(self.folder / _PROGRESS_FILE, self.progress)

    def _read(self, subfolder: str) -> list[TryRecord]:
        source = Source(self.folder)
        records = _tries_in(source, self.folder / subfolder)
        source.raise_first_problem()
        return records

    def under_way(self) -> list[TryRecord]:
        return self._read(_UNDER_WAY)

    def done(self) -> list[TryRecord]:
        """The tries that have ended, in the order in which they did."""
        return self._read(_DONE)

    def _path(self, subfolder: str, record: TryRecord) -> Path:
        return self.folder / subfolder / f"{record.number}.json"

    def save(self, record: TryRecord) -> None:
        write_json(self._path(_UNDER_WAY, record), record)

    def forget(self, record: TryRecord) -> None:
        remove(self._path(_UNDER_WAY, record))

    def mark_done(self, record: TryRecord) -> None:
        move(self._path(_UNDER_WAY, record), self._path(_DONE, record))

    def keep_snapshot(self, tree: str, snapshot: Object) -> None:
        """Keep the snapshot that measuring a tree gave, to compare its edits with."""
        write_json(self.folder / "snapshots" / f"{tree}.json", snapshot)

    def snapshot_of(self, tree: str) -> Object:
        path = self.folder / "snapshots" / f"{tree}.json"
        return read_object(path) if path.exists() else {}
