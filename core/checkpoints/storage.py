"""Writing a checkpoint's files: to the private journal first, and then to state/.

The journal's copy decides who was first. So an approval that was used in one worktree
or on one branch is used in all of them, whatever git does to state/.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ..base.files.read import read_bytes
from ..base.files.records import read_record
from ..base.files.source import Source
from ..base.files.write import to_json, write_once
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace
from . import read
from .models import Checkpoint, Custody, Request


class CheckpointStorage:
    """The two folders of one checkpoint."""

    def __init__(self, workspace: Workspace, checkpoint_id: str) -> None:
        self._journal = PrivateJournal.for_writing(workspace)
        self._name = read.name_in_journal(checkpoint_id)
        self._in_state = read.folder_of(workspace, checkpoint_id)
        self._in_journal = self._journal.folder / self._name

    def write_once(self, file: str, record: object) -> bool:
        """Create one of the three files. False if another process was first."""
        content = to_json(record)
        if not self._belongs_in_journal():
            return write_once(self._in_state / file, content)
        with self._journal.locked(), self._journal.copying(self._name):
            self._copy_to_journal()
            self._take_custody()
            is_first = self._journal.write_once(f"{self._name}/{file}", content)
            if is_first and not self._journal.is_writable:
                is_first = write_once(self._in_state / file, content)
            self._copy_to_state()
        return is_first

    def remember(self) -> None:
        """Copy to the journal what a pull or an older release has put in state/."""
        if not self._belongs_in_journal():
            return
        with self._journal.locked():
            self._copy_to_journal()
        if self._journal.is_being_copied(Source(self._in_state), self._name):
            self.restore()  # a writer was killed half way

    def restore(self) -> None:
        """Put back the files that state/ has lost."""
        with self._journal.locked(), self._journal.copying(self._name):
            self._copy_to_state()

    def give_up_custody(self) -> None:
        """Stop expecting the checkpoint in state/. It stays as closed as it was."""
        self._journal.replace(
            f"{self._name}/{read.CUSTODY_FILE}", Custody(work_tree=None)
        )

    def note_use(self, use: str) -> None:
        """Record one thing that was done under the approval, such as a launch."""
        self._journal.write_once(read.name_of_use(self._name, use), "")

    def _belongs_in_journal(self) -> bool:
        """False for another clone's request, whose use that clone keeps track of."""
        request = read_record(Request, self._in_state / read.REQUEST_FILE)
        return request is None or self._journal.is_this_clone(request.clone)

    def _take_custody(self) -> None:
        custody = Custody(work_tree=self._journal.work_tree)
        self._journal.write_once(f"{self._name}/{read.CUSTODY_FILE}", to_json(custody))

    def _copy_to_journal(self) -> None:
        for file in _only_in(self._in_state, self._in_journal):
            content = read_bytes(self._in_state / file)
            self._journal.write_once(f"{self._name}/{file}", content)

    def _copy_to_state(self) -> None:
        for file in _only_in(self._in_journal, self._in_state):
            write_once(self._in_state / file, read_bytes(self._in_journal / file))


def _only_in(folder: Path, other: Path) -> list[str]:
    return [
        file
        for file in read.FILES
        if (folder / file).exists() and not os.path.lexists(other / file)
    ]


def remember_older(workspace: Workspace, checkpoints: Iterable[Checkpoint]) -> None:
    """Copy to the journal the checkpoints that an older release has closed."""
    journal = PrivateJournal.for_reading(workspace)
    for checkpoint in checkpoints:
        is_closed_and_older = checkpoint.receipt and checkpoint.request.clone is None
        receipt = (
            journal.folder / read.name_in_journal(checkpoint.id) / read.RECEIPT_FILE
        )
        if is_closed_and_older and not receipt.exists():
            CheckpointStorage(workspace, checkpoint.id).remember()
