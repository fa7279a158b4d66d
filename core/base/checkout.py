"""Finding git's own folders from a folder of the user's.

This reads `.git` itself and starts no git. The console must open without waiting for
one, and a halt must hold even where git is broken.
"""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Checkout:
    """One working tree of a repository: the main one, or a linked worktree."""

    top: Path
    # Holds this working tree's HEAD and index.
    git_folder: Path
    # Holds the objects and branches, which all of the repository's working trees share.
    common_folder: Path

    @property
    def name(self) -> str:
        """Git's name for a linked worktree, which a move keeps. Empty for the main."""
        if self.git_folder == self.common_folder:
            return ""
        return self.git_folder.name


def follow_pointer(file: Path) -> Path | None:
    """The path in one of git's files that only name another, if `file` is one."""
    if not os.path.isfile(file):  # noqa: PTH113 - `Path.is_file` may raise
        return None
    try:
        written = os.fsdecode(file.read_bytes()).strip().removeprefix("gitdir: ")
        return (file.parent / written).resolve()
    except (OSError, ValueError):
        return None


def find_checkout(folder: Path) -> Checkout | None:
    """The working tree that `folder` lies in, or None if it is in no repository."""
    folder = folder.resolve()
    for top in (folder, *folder.parents):
        git_folder = follow_pointer(top / ".git") or top / ".git"
        if os.path.lexists(git_folder / "HEAD"):
            common_folder = follow_pointer(git_folder / "commondir") or git_folder
            return Checkout(top, git_folder, common_folder)
    return None
