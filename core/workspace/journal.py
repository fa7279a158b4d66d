"""The private journal: what was spent, used, halted or recorded, out of git's reach.

The files in state/ are the record that people read and commit, so `git restore`,
`switch` and `clean` can rewind them. Each such fact is therefore written here first,
and readers take the union of the two. A file that has fallen behind is *rewound*.

The journal lies in git's common folder, where all branches and worktrees share it.
Without git it lies in the user's state folder, and moves once a repository is made.
"""

import errno
import os
import shutil
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.checkout import find_checkout
from ..base.environment import state_directory
from ..base.errors import FileError
from ..base.files import write
from ..base.files.locks import hold
from ..base.files.read import read_object
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.values import as_text, digest
from .roots import Workspace

_CLONE_FILE = "clone.json"
_LOCK_FILE = "lock"
_NO_ACCESS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.ENOENT)


def _read_clone_id(path: Path) -> str | None:
    if not os.path.lexists(path):
        return None
    try:
        return as_text(read_object(path).get("id"))
    except FileError:
        return "unreadable"  # no earlier request names this, so each is asked anew


def _write_clone_id(path: Path, clone_id: str | None) -> None:
    if not path.exists():
        record = {"format": FORMAT, "id": clone_id or os.urandom(8).hex()}
        write.write_once(path, write.to_json(record))


def _folder_without_git(workspace: Workspace) -> Path:
    """Where the journal is if the workspace has no repository.

    The name draws on a file in the workspace as well as on its path, so that a new
    workspace in the place of a deleted one does not inherit its books.
    """
    identity = _read_clone_id(workspace.private(_CLONE_FILE))
    name = digest([workspace.root.resolve(), identity])[:16]
    return state_directory() / name


def _folder_in_git(workspace: Workspace) -> Path | None:
    checkout = find_checkout(workspace.root)
    if checkout is None:
        return None
    # One repository may hold several workspaces, in different subfolders.
    subfolder = workspace.root.resolve().relative_to(checkout.top)
    name = f"journal-{digest(subfolder)[:16]}" if subfolder.parts else "journal"
    return checkout.common_folder / "gatedeck" / name


def _can_write_in(folder: Path) -> bool:
    """Make the folder. False if that is forbidden, as in a sandbox that guards .git."""
    with write.failing_as(folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            os.close(os.open(folder / _LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o666))
        except OSError as error:
            if error.errno in _NO_ACCESS:
                return False
            raise
    return True


@dataclass(frozen=True)
class PrivateJournal:
    """One workspace's journal, as seen from one of its working trees.

    Unless it `is_writable`, writing to it does nothing. Then state/ alone holds the
    fact, as it does for everything that an older release recorded.
    """

    workspace: Workspace
    # It may not exist yet.
    folder: Path
    # The name of the working tree that holds the workspace's root.
    work_tree: str
    is_writable: bool = False

    @classmethod
    def for_reading(cls, workspace: Workspace) -> "PrivateJournal":
        """Find the journal. Nothing is created."""
        folder = _folder_in_git(workspace)
        if folder is None or not os.path.lexists(folder):
            earlier_folder = _folder_without_git(workspace)
            if folder is None or os.path.lexists(earlier_folder):
                folder = earlier_folder
        checkout = find_checkout(workspace.root)
        return cls(workspace, folder, checkout.name if checkout else "")

    @classmethod
    def for_writing(cls, workspace: Workspace) -> "PrivateJournal":
        """Find the journal, and make it if there is none."""
        id_in_workspace = workspace.private(_CLONE_FILE)
        folder = _folder_in_git(workspace)
        if folder is None:
            workspace.hide_runs_from_git()
            _write_clone_id(id_in_workspace, None)
            folder = _folder_without_git(workspace)
        journal = cls.for_reading(workspace)
        if journal.folder != folder:
            # Another process may have been quicker, or .git may be out of bounds.
            with suppress(OSError):
                folder.parent.mkdir(exist_ok=True)
                shutil.move(journal.folder, folder)
            journal = cls.for_reading(workspace)
        if not _can_write_in(journal.folder):
            return journal
        _write_clone_id(journal.folder / _CLONE_FILE, journal.clone)
        return cls(workspace, journal.folder, journal.work_tree, is_writable=True)

    @cached_property
    def clone(self) -> str | None:
        """What tells this clone of the repository from others, once it has written."""
        clone_id = _read_clone_id(self.folder / _CLONE_FILE)
        return clone_id or _read_clone_id(self.workspace.private(_CLONE_FILE))

    def is_this_clone(self, clone: str | None) -> bool:
        """Whether a record that names `clone` is ours. One that names none may be."""
        return clone is None or clone == self.clone

    # Writing. Each name is a path within the journal.

    @contextmanager
    def locked(self) -> Generator[None]:
        """Keep out every other writer, in any working tree. This does not nest."""
        if not self.is_writable:
            yield
            return
        with hold(self.folder / _LOCK_FILE, wait=True):
            yield

    def append(self, name: str, *rows: object) -> None:
        if self.is_writable and rows:
            write.append_rows(self.folder / name, *rows)

    def write_once(self, name: str, content: str | bytes) -> bool:
        """Create a file. False only if the journal has one of that name already."""
        path = self.folder / name
        if os.path.lexists(path):
            return False
        return not self.is_writable or write.write_once(path, content)

    def replace(self, name: str, record: object) -> None:
        if self.is_writable:
            write.write_json(self.folder / name, record)

    # A fact reaches the journal an instant before it reaches state/, and a kill may
    # come in between. Neither is git's doing, so a flag tells readers not to say so.

    def _flag(self, name: str) -> Path:
        return self.folder / "copying" / digest([self.work_tree, name])[:16]

    @contextmanager
    def copying(self, name: str) -> Generator[None]:
        """Flag that state/ may lag behind `name`, until the block has ended well."""
        if not self.is_writable:
            yield
            return
        flag = self._flag(name)
        with write.writing(flag):
            flag.touch()
        yield
        write.remove(flag)

    def is_being_copied(self, source: Source, name: str) -> bool:
        """Whether that flag is up. Ask after reading `name`, and before state/."""
        return source.stamp(self._flag(name)) is not None


@dataclass(frozen=True)
class Rewound:
    """A file or folder in state/ that lacks something which the journal holds."""

    # From the workspace's root.
    path: str
    # What is missing, such as "3 cycles".
    lacks: str
