"""The candidate: exactly the content that is being judged.

It is a git tree, plus the digests of what no tree holds. Every check, measurement and
commit refers to a candidate, and never to whatever lies in the folder by then.
"""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...base.files.caches import is_cache
from ...base.git import Git
from ...base.git_changes import (
    LINK_MODE,
    SUBMODULE_MODE,
    IndexEntry,
    ScratchIndex,
    TreeChanges,
    apply_ignore_rules_of,
    read_changes,
    scratch_index,
)
from ...base.values import Object, digest
from ..pins import PinReport, pin_of
from .bookkeeping import SELF_IGNORING_FOLDERS
from .contract import Contract
from .pinning import PinMode, check_pins


@dataclass(frozen=True)
class Candidate:
    """One state of the work tree or of the index. Paths start at the work tree."""

    contract: Contract
    # The id of its git tree.
    tree: str
    # The *edit*: where it differs from the base commit, but for bookkeeping and caches.
    paths: list[str]
    # What the tree holds, by path.
    entries: dict[str, IndexEntry]
    # A digest of what is uncommitted in each submodule or other nested repository.
    nested: dict[str, str]
    # The protected files that git cannot see.
    pins: PinReport
    # The ignored files and folders, links and submodules, which git does not look into.
    blind_spots: list[str]
    # Whether it is the index. If so, `unstaged` has where the files differ from it.
    is_staged: bool
    unstaged: list[str]

    @cached_property
    def content(self) -> dict[str, str]:
        """Something that changes when a file does, for each file that counts."""
        in_tree = {
            path: f"{entry.mode} {entry.object_id}"
            for path, entry in self.entries.items()
            if self.contract.is_content(path)
        }
        for path, uncommitted in (*self.nested.items(), *self.pins.digests.items()):
            in_tree[path] = f"{in_tree.get(path, '')} {uncommitted}"
        return in_tree

    @cached_property
    def fingerprint(self) -> str:
        """The same for any two candidates that differ in nothing but bookkeeping."""
        return digest(self.content)

    def mode_of(self, path: str) -> str | None:
        """Git's mode for a path in the tree, which tells a link or a submodule."""
        entry = self.entries.get(path)
        return entry.mode if entry else None

    def differences_from(self, other: "Candidate") -> list[str]:
        differing = self.content.items() ^ other.content.items()
        return sorted({path for path, _content in differing})

    def as_json(self) -> Object:
        return {
            "tree": self.tree,
            "of": "index" if self.is_staged else "working tree",
            "base": self.contract.commit or None,
            "pinned_files": len(self.pins.digests) - len(self.pins.first_seen),
            "unchecked_files": len(self.pins.first_seen),
        }


def _paths_inside(top: Git, folder: str, base: str) -> set[str]:
    """Where a nested repository differs from the commit that `base` records for it."""
    nested = Git(top.root / folder, top.settings)
    changes = read_changes(nested)
    paths = changes.staged | changes.unstaged
    recorded = top.try_run("rev-parse", "--verify", "--quiet", f"{base}:{folder}")
    if recorded and nested.head() != recorded and nested.resolve(recorded):
        paths.update(nested.changed_between(recorded, "HEAD"))
    for path in list(paths):
        if (nested.root / path / ".git").exists():
            inner = path.rstrip("/")
            paths.update(f"{inner}/{p}" for p in _paths_inside(nested, inner, "HEAD"))
    return {path.rstrip("/") for path in paths if not is_cache(path)}


class _Survey:
    """The work of taking one candidate. Its paths start at the repository's top."""

    def __init__(self, contract: Contract, index: Path | None, pins: PinMode) -> None:
        self._contract = contract
        self._is_staged = index is not None
        self._pin_mode: PinMode = pins
        places = contract.git.run(
            "rev-parse",
            "--show-prefix",
            "--show-toplevel",
            *("--git-path", "index"),
            *("--git-path", "objects"),
        )
        self._prefix, top, usual_index, objects = places.split("\n")
        work_tree = contract.workspace.work_tree
        self.index = index or (work_tree / usual_index).resolve()
        self.objects = (work_tree / objects).resolve()
        settings = contract.git.inert_settings(also_filters=pins == "read-only")
        self.git = Git(Path(top), settings)

    def candidate(self, scratch: ScratchIndex) -> Candidate:
        base = self._contract.commit
        # On the real index, whose cached sizes spare git from reading every file.
        status = Git(
            self.git.root, self.git.settings, {"GIT_INDEX_FILE": str(self.index)}
        )
        changes = read_changes(status)
        committed = self._committed_since_base()
        if base:
            apply_ignore_rules_of(
                self.git, base, changes, committed, self._is_own_folder
            )
        nested, inside_nested = self._look_into_repositories(changes)
        unstaged = set(filter(self._is_content, changes.unstaged))
        entries = self._stage(scratch, changes, unstaged)

        paths = changes.staged | committed
        if not self._is_staged:
            paths |= unstaged
        if committed:
            # What was changed and then changed back is no part of the edit.
            diff = ["diff-index", "--cached", "--name-only", "--no-renames", "-z", base]
            paths &= {*scratch.git.run_for_names(*diff), *changes.staged, *nested}
        paths |= inside_nested | self._inside_moved_submodules(paths, entries)

        blind_spots = [*changes.ignored, *nested]
        for path, entry in entries.items():
            if entry.mode in (LINK_MODE, SUBMODULE_MODE):
                blind_spots.append(path)
        blind_spots = self._from_work_tree(blind_spots)
        entries = {self._local(path): entry for path, entry in entries.items()}
        return Candidate(
            contract=self._contract,
            tree=scratch.write_tree(),
            paths=self._from_work_tree(filter(self._is_content, paths)),
            entries=entries,
            nested={self._local(path): state for path, state in nested.items()},
            pins=check_pins(self._contract, blind_spots, entries, self._pin_mode),
            blind_spots=blind_spots,
            is_staged=self._is_staged,
            unstaged=self._from_work_tree(unstaged) if self._is_staged else [],
        )

    def _stage(
        self, scratch: ScratchIndex, changes: TreeChanges, unstaged: set[str]
    ) -> dict[str, IndexEntry]:
        """Bring the index up to the files, unless it is itself what is judged.

        Changes that `git status` was told to overlook are added to `unstaged`.
        """
        if not self._is_staged:
            files = {path for path in unstaged if not path.endswith("/")}
            scratch.stage(files - changes.deleted, removed=files & changes.deleted)
        entries = scratch.entries()
        overlooked = set(filter(self._is_content, scratch.overlooked_changes(entries)))
        unstaged |= overlooked
        if self._is_staged or not overlooked:
            return entries
        # Removing an entry first takes off its mark.
        present = [path for path in overlooked if (self.git.root / path).is_file()]
        scratch.stage(present, removed=overlooked)
        return scratch.entries()

    def _committed_since_base(self) -> set[str]:
        contract = self._contract
        if contract.is_at_head:
            return set()
        return set(self.git.changed_between(contract.commit, "HEAD"))

    def _look_into_repositories(
        self, changes: TreeChanges
    ) -> tuple[dict[str, str], set[str]]:
        """Digest and list what is uncommitted in each nested repository."""
        states: dict[str, str] = {}
        inside: set[str] = set()
        for path in changes.modified | changes.untracked:
            folder = self.git.root / path
            if folder.is_symlink() or not os.path.lexists(folder / ".git"):
                continue
            name = path.rstrip("/")
            head = Git(folder).head()
            # Against its own HEAD, so that the digest does not depend on the base.
            files = _paths_inside(self.git, name, base="")
            state = {file: pin_of(folder / file).sha256 for file in files}
            if path in changes.untracked:
                states[name] = digest([head, state])
            elif files:
                states[name] = digest(state)
                inside.update(f"{name}/{file}" for file in files)
            elif head == self.git.try_run("rev-parse", f":{name}"):
                changes.modified.remove(path)  # it holds nothing new but caches
        return states, set() if self._is_staged else inside

    def _inside_moved_submodules(
        self, paths: set[str], entries: dict[str, IndexEntry]
    ) -> set[str]:
        inside: set[str] = set()
        for path in paths:
            is_submodule = path in entries and entries[path].mode == SUBMODULE_MODE
            if is_submodule and os.path.lexists(self.git.root / path / ".git"):
                files = _paths_inside(self.git, path, self._contract.commit)
                inside.update(f"{path}/{file}" for file in files)
        return inside

    def _local(self, path: str) -> str:
        """A path from the work tree. One that lies outside it starts with `../`."""
        if path.startswith(self._prefix):
            return path.removeprefix(self._prefix).rstrip("/")
        # The leading slashes keep the current folder out of the calculation.
        return posixpath.relpath(f"/{path}", f"/{self._prefix}")

    def _from_work_tree(self, paths: Iterable[str]) -> list[str]:
        return sorted(set(map(self._local, paths)))

    def _is_content(self, path: str) -> bool:
        return self._contract.is_content(self._local(path))

    def _is_own_folder(self, folder: str) -> bool:
        # The repository may hold other workspaces too.
        return f"/{folder}".endswith(SELF_IGNORING_FOLDERS)


def take_candidate(
    contract: Contract,
    *,
    index: Path | None = None,
    pins: PinMode = "compare",
    keep_objects: bool = False,
) -> Candidate:
    """Take the work tree as it is now, untracked files included, or else an `index`.

    Only with `keep_objects` does the repository get the tree, so that it can be
    committed. Apart from that and new pins, nothing is written.
    """
    survey = _Survey(contract, index, pins)
    with scratch_index(
        survey.git, survey.index, survey.objects, keeps_objects=keep_objects
    ) as scratch:
        return survey.candidate(scratch)
