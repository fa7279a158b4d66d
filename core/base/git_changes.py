"""What has changed in a working tree, and the tree that it would make if committed.

Paths here start at the top of the repository.
"""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .files.caches import is_tool_folder
from .git import Git

IGNORE_FILE = ".gitignore"
LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


@dataclass
class TreeChanges:
    """What `git status` says. A folder's path ends in a slash."""

    # Where the index differs from HEAD.
    staged: set[str] = field(default_factory=set[str])
    # Where the files differ from the index.
    modified: set[str] = field(default_factory=set[str])
    deleted: set[str] = field(default_factory=set[str])
    # The only folders among these are repositories of their own.
    untracked: set[str] = field(default_factory=set[str])
    ignored: set[str] = field(default_factory=set[str])

    @property
    def unstaged(self) -> set[str]:
        return self.modified | self.deleted | self.untracked


def read_changes(git: Git) -> TreeChanges:
    entries = git.run_for_names(
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignored=matching",
        "--ignore-submodules=none",
    )
    changes = TreeChanges()
    for entry in entries:
        in_index, on_disk = entry[:2]
        path = entry[3:]
        if in_index == "!":
            changes.ignored.add(path)
        elif in_index == "?":
            changes.untracked.add(path)
        else:
            if in_index != " ":
                changes.staged.add(path)
            if on_disk == "D":
                changes.deleted.add(path)
            elif on_disk != " ":
                changes.modified.add(path)
    return changes


# Ignoring by the rules of a commit.


def _is_ignore_file(path: str) -> bool:
    return posixpath.basename(path) == IGNORE_FILE


def _fold_tool_folders(
    top: Path, changes: TreeChanges, is_own_folder: Callable[[str], bool]
) -> set[str]:
    """List each tool's folder that ignores itself as one entry, and return those."""
    self_ignoring = map(posixpath.dirname, filter(_is_ignore_file, changes.ignored))
    folders = tuple(
        f"{folder}/"
        for folder in self_ignoring
        if folder and (is_tool_folder(top / folder) or is_own_folder(folder))
    )
    changes.ignored = {path for path in changes.ignored if not path.startswith(folders)}
    changes.ignored.update(folders)
    return set(folders)


def _ignored_in(skeleton: Git, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that the ignore files in `skeleton` cover."""
    # Git looks at the disk to learn whether a name is a folder's.
    for path in paths:
        if path.endswith("/") and not os.path.lexists(skeleton.root / path[:-1]):
            (skeleton.root / path).mkdir(parents=True)
    # This command takes no literal paths, so "./" keeps a colon from meaning anything.
    by_spelling = {f"./{path.rstrip('/')}": path for path in paths}
    matched = skeleton.feed(
        ["check-ignore", "--no-index", "-z", "--stdin"],
        by_spelling,
        env={"GIT_LITERAL_PATHSPECS": "0"},
        normal_exits=(0, 1),
    )
    return {by_spelling[name] for name in os.fsdecode(matched).split("\0") if name}


def apply_ignore_rules_of(
    git: Git,
    commit: str,
    changes: TreeChanges,
    committed_since: Iterable[str],
    is_own_folder: Callable[[str], bool],
) -> None:
    """Sort files into untracked and ignored as the .gitignore files of `commit` do.

    Changing such a file then neither hides a file nor exposes one. Only a cache, a
    virtual environment or a folder that `is_own_folder` may ignore itself.
    """
    tool_folders = _fold_tool_folders(git.root, changes, is_own_folder)
    differing = (*changes.staged, *changes.unstaged, *changes.ignored, *committed_since)
    if not any(map(_is_ignore_file, differing)):
        return
    listing = git.run_for_names("ls-tree", "-r", "-z", "--name-only", commit)
    with tempfile.TemporaryDirectory() as scratch:
        for path in filter(_is_ignore_file, listing):
            copy = Path(scratch, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(git.file_at(commit, path) or b"")
        git_folder = git.run("rev-parse", "--absolute-git-dir")
        places = {"GIT_DIR": git_folder, "GIT_WORK_TREE": scratch}
        skeleton = Git(Path(scratch), git.settings, places)

        entries = (changes.untracked | changes.ignored) - tool_folders
        ignored = _ignored_in(skeleton, entries)
        # A folder that only the new rules cover was not looked into.
        for folder in changes.ignored - ignored - tool_folders:
            if folder.endswith("/"):
                inside = git.run_for_names("ls-files", "-z", "--others", "--", folder)
                entries.remove(folder)
                entries.update(inside)
                ignored |= _ignored_in(skeleton, inside)
    changes.untracked = entries - ignored
    changes.ignored = ignored | tool_folders


# A copy of the index.


class IndexEntry(NamedTuple):
    """What the index holds at one path."""

    mode: str
    object_id: str
    # As `ls-files -v` gives it: "S" for skip-worktree, lower case for assume-unchanged.
    tag: str

    @property
    def is_overlooked(self) -> bool:
        """Whether `git status` was told not to look at the file."""
        return self.tag == "S" or self.tag.islower()


class ScratchIndex:
    """A copy of an index, in which to stage files without touching the user's."""

    def __init__(self, git: Git, *, keeps_objects: bool) -> None:
        self.git = git
        self._keeps_objects = keeps_objects

    def stage(self, files: Iterable[str], removed: Iterable[str]) -> None:
        self.git.feed(["update-index", "--force-remove", "-z", "--stdin"], removed)
        update = ["update-index", "--add", "--remove", "--replace"]
        if not self._keeps_objects:
            update.append("--info-only")  # hash each file, and store no copy of it
        self.git.feed([*update, "-z", "--stdin"], files)

    def stage_overlooked(self, paths: set[str]) -> None:
        # Removing an entry first takes off its mark.
        present = [path for path in paths if (self.git.root / path).is_file()]
        self.stage(present, removed=paths)

    def differences_from(self, commit: str) -> list[str]:
        options = ["--cached", "--name-only", "--no-renames", "-z"]
        return self.git.run_for_names("diff-index", *options, commit)

    def entries(self) -> dict[str, IndexEntry]:
        entries: dict[str, IndexEntry] = {}
        for line in self.git.run_for_names("ls-files", "-z", "-v", "--stage"):
            details, _, path = line.partition("\t")
            tag, mode, object_id, _stage = details.split()
            entries[path] = IndexEntry(mode, object_id, tag)
        return entries

    def write_tree(self) -> str:
        return self.git.run("write-tree", "--missing-ok")

    def overlooked_changes(self, entries: dict[str, IndexEntry]) -> set[str]:
        """The changed files that `git status` was told to overlook."""
        changed: set[str] = set()
        present: list[str] = []
        for path, entry in entries.items():
            if not entry.is_overlooked or entry.mode in (LINK_MODE, SUBMODULE_MODE):
                continue
            if (self.git.root / path).is_file():
                present.append(path)
            elif entry.tag.upper() != "S":  # a sparse checkout leaves files out
                changed.add(path)
        for path, object_id in self.git.hash_files(present).items():
            if object_id != entries[path].object_id:
                changed.add(path)
        return changed


@contextmanager
def scratch_index(
    git: Git, index: Path, objects: Path, *, keeps_objects: bool
) -> Generator[ScratchIndex]:
    """Copy `index`. Unless it `keeps_objects`, nothing is added to the repository."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        if index.exists():
            # With its time, from which git learns whose cached sizes it cannot trust.
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        if not keeps_objects:
            env["GIT_OBJECT_DIRECTORY"] = scratch
            # The quotes keep a colon in the path from being read as a separator.
            env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{objects}"'
        yield ScratchIndex(
            Git(git.root, git.settings, env), keeps_objects=keeps_objects
        )
