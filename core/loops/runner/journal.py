"""The journal, which says how far a run has got, so that it can go on after a kill."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from ...base.errors import Refused
from ...base.files.read import read_bytes
from ...base.files.records import Record, read_record
from ...base.files.write import remove, write_atomic, write_json
from ...base.git import Git
from ...base.identity import ProcessIdentity
from ...base.text import slug
from ...base.values import Object
from ...workspace.roots import Workspace

_JOURNAL_FILE = "journal.json"
# Names the workspace's root. It exists only if that is not the work tree.
_ROOT_FILE = "state-root"


class LoopProgress(Record):
    """The content of the journal. A later release must be able to read these fields."""

    domain: str
    loop_id: str
    branch: str
    began_at: datetime
    seconds_used: float = 0
    # The metric when the run began, and as the last cycle left it.
    first_value: float | None = None
    last_value: float | None = None
    # How many cycles have finished, and how many of them kept their edit.
    cycles: int = 0
    commits: int = 0
    # between: there is nothing to undo.
    # editing: the work tree may hold an edit that has not passed the gate.
    # recording: the cycle's outcome is fixed, but may not all be written yet.
    step: Literal["between", "editing", "recording"] = "between"
    # The commit that the cycle started from.
    start: str = ""
    # The mark of every command that the run starts. Empty in an older release's run.
    family_mark: str = ""
    # The last local command and the last cluster run that the loop started.
    child: ProcessIdentity | None = None
    child_run: str | None = None
    # The TamperGuard's files as they were before the proposer ran.
    fingerprints: dict[str, str] = {}
    # Those of them that are in allow_edit. None in an older release's run.
    editable: list[str] | None = None
    # What each path of the edit held when the proposer ended. None until it has.
    proposed: dict[str, str] | None = None
    # The outcome to record: the commit if the edit is kept, the row for the ledger,
    # and the row for the history if an edit was judged.
    commit: str = ""
    row: Object | None = None
    verdict: Object | None = None

    @property
    def cycle_number(self) -> int:
        """The number of the cycle under way, counting from 1."""
        return self.cycles + 1

    @property
    def cycle_label(self) -> str:
        """A name for the cycle under way that is safe in a ref or a path."""
        return f"{slug(self.loop_id)}-{self.cycle_number}"


def private_folder(git: Git) -> Path:
    """The folder for the loop's journal, lock and copies. Each work tree has its own.

    It lies in git's own folder, out of reach of a proposer's `git clean`.
    """
    return Path(git.run("rev-parse", "--absolute-git-dir")) / "gatedeck"


class LoopJournal:
    """A run's progress, written to the private folder at every change."""

    def __init__(self, folder: Path, progress: LoopProgress) -> None:
        self.folder = folder
        self.progress = progress

    @classmethod
    def begin(
        cls, workspace: Workspace, folder: Path, progress: LoopProgress
    ) -> "LoopJournal":
        """Write the journal of a new run."""
        if workspace.has_separate_work_tree:
            write_atomic(folder / _ROOT_FILE, os.fsencode(workspace.root.resolve()))
        else:
            remove(folder / _ROOT_FILE)
        write_json(folder / _JOURNAL_FILE, progress)
        return cls(folder, progress)

    @classmethod
    def load(cls, folder: Path) -> "LoopJournal | None":
        """The journal of a run that has not ended, or None."""
        progress = read_record(LoopProgress, folder / _JOURNAL_FILE)
        return cls(folder, progress) if progress else None

    def require_same_root(self, workspace: Workspace) -> None:
        """Refuse a workspace that keeps its state elsewhere than this run did.

        Recovery would put one folder's ledger and history in place of the other's.
        """
        root_file = self.folder / _ROOT_FILE
        if root_file.exists():
            root = Path(os.fsdecode(read_bytes(root_file)))
        else:
            root = workspace.work_tree.resolve()
        if root != workspace.root.resolve():
            domain = self.progress.domain
            raise Refused(
                f"the interrupted {domain} loop in this working tree keeps its state "
                f"in {root}. Run it again as it was started, or abandon it: "
                f"gatedeck loop unlock {domain} --force"
            )

    def update(self, **changes: Any) -> None:
        """Change some fields of the progress, and write it."""
        self.progress = self.progress.model_copy(update=changes)
        write_json(self.folder / _JOURNAL_FILE, self.progress)

    def remember_child(self, pid_or_run_id: int | str) -> None:
        """Write down a process or a cluster run that recovery may have to end."""
        if isinstance(pid_or_run_id, int):
            self.update(child=ProcessIdentity.of(pid_or_run_id))
        else:
            self.update(child_run=pid_or_run_id)

    def delete(self) -> None:
        remove(self.folder / _JOURNAL_FILE)
