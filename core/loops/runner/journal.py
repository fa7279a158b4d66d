"""Where a loop has got to. It is kept in the git folder, out of reach of a proposer's `git clean`."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from ...base.files.records import Record, read_record
from ...base.files.write import remove, write_json
from ...base.git import Git
from ...base.process import ProcessIdentity
from ...base.values import Object


class LoopProgress(Record):
    """While `editing`, the tree may hold an ungated edit. While `recording`, the outcome is fixed."""

    domain: str
    loop_id: str
    branch: str
    began_at: datetime
    seconds_used: float = 0
    first_value: float | None = None
    last_value: float | None = None
    cycles: int = 0
    commits: int = 0
    step: Literal["between", "editing", "recording"] = "between"
    start: str = ""
    child: ProcessIdentity | None = None
    child_run: str | None = None
    fingerprints: dict[str, str] = {}
    commit: str = ""
    row: Object | None = None
    verdict: Object | None = None


def loop_folder(git: Git) -> Path:
    return Path(git.run("rev-parse", "--absolute-git-dir")) / "gatedeck"


class LoopJournal:
    def __init__(self, folder: Path, entry: LoopProgress) -> None:
        self.folder = folder
        self.entry = entry

    @classmethod
    def left_in(cls, folder: Path) -> "LoopJournal | None":
        entry = read_record(LoopProgress, folder / "journal.json")
        return cls(folder, entry) if entry else None

    def note(self, **changes: Any) -> None:
        self.entry = self.entry.model_copy(update=changes)
        write_json(self.folder / "journal.json", self.entry)

    def track(self, child: int | str) -> None:
        if isinstance(child, int):
            self.note(child=ProcessIdentity.of(child))
        else:
            self.note(child_run=child)

    def close(self) -> None:
        remove(self.folder / "journal.json")
