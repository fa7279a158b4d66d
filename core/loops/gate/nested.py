"""Looking into the submodules and other repositories that lie inside a work tree.

Paths here start at the top of the outer repository.
"""

import os
from dataclasses import dataclass, field

from ...base.files.caches import is_cache
from ...base.git import Git
from ...base.git_changes import TreeChanges, read_changes
from ...base.values import digest
from ..pins import pin_of


def is_repository(top: Git, path: str) -> bool:
    folder = top.root / path
    return not folder.is_symlink() and os.path.lexists(folder / ".git")


def uncommitted_in(top: Git, folder: str) -> set[str]:
    """Where a nested repository differs from its own HEAD, by its own paths."""
    nested = Git(top.root / folder, top.settings)
    changes = read_changes(nested)
    paths = {path.rstrip("/") for path in changes.staged | changes.unstaged}
    for path in list(paths):
        if is_repository(nested, path):
            paths.update(f"{path}/{inner}" for inner in uncommitted_in(nested, path))
    return {path for path in paths if not is_cache(path)}


def committed_in(top: Git, folder: str, base: str) -> set[str]:
    """Where a submodule's HEAD differs from the commit that `base` records for it."""
    nested = Git(top.root / folder, top.settings)
    recorded = top.try_run("rev-parse", "--verify", "--quiet", f"{base}:{folder}")
    if not recorded or not nested.resolve(recorded):
        return set()
    return {f"{folder}/{path}" for path in nested.changed_between(recorded, "HEAD")}


def watched_in(top: Git, folder: str) -> set[str]:
    """The plain files of a submodule, any change to which its own git would report."""
    nested = Git(top.root / folder, top.settings)
    lines = nested.run_for_names("ls-files", "-z", "-v", "--stage")
    plain_files = (line for line in lines if line.startswith("H 100"))
    return {"/".join([folder, line.partition("\t")[2]]) for line in plain_files}


@dataclass
class NestedChanges:
    """What is uncommitted in the nested repositories."""

    # A digest of that, for each one that has any.
    digests: dict[str, str] = field(default_factory=dict[str, str])
    # For each submodule that has any, the files.
    files: dict[str, set[str]] = field(default_factory=dict[str, set[str]])
    # The submodules that are at another commit than the index has.
    moved: set[str] = field(default_factory=set[str])

    def submodules_without(self, edits: set[str]) -> set[str]:
        """The submodules that have not moved, and hold none of these edited files."""
        return {
            submodule
            for submodule, files in self.files.items()
            if submodule not in self.moved and files.isdisjoint(edits)
        }


def read_nested_changes(top: Git, changes: TreeChanges) -> NestedChanges:
    """Look into each nested repository that `git status` has named."""
    nested = NestedChanges()
    for path in changes.modified | changes.untracked:
        name = path.rstrip("/")
        if not is_repository(top, name):
            continue
        head = Git(top.root / name).head()
        files = uncommitted_in(top, name)
        state = {file: pin_of(top.root / name / file).sha256 for file in files}
        if path in changes.untracked:
            nested.digests[name] = digest([head, state])
            continue
        nested.files[name] = {f"{name}/{file}" for file in files}
        if files:
            nested.digests[name] = digest(state)
        if head != top.try_run("rev-parse", f":{name}"):
            nested.moved.add(name)
    return nested
