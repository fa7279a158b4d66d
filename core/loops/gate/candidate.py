"""The candidate: exactly the content that is being judged.

It is a git tree, plus the digests of what no tree holds. Every check, measurement and
commit refers to a candidate, and never to whatever lies in the folder by then.
`survey.take_candidate` makes one.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ...base.files.caches import is_tool_folder
from ...base.files.source import Stamp, stamp_of
from ...base.git_changes import LINK_MODE, SUBMODULE_MODE, IndexEntry
from ...base.values import Object, digest
from ..pins import PinReport
from .contract import Contract
from .unseen import unseen_files

_OWN_FOLDERS = ("state/runs/", "state/numeric/")
_LOG = re.compile(r".*\.log|(.*/)?nohup\.out")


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

    @property
    def submodules(self) -> list[str]:
        return [path for path in self.entries if self.mode_of(path) == SUBMODULE_MODE]

    def editable_unseen(self) -> list[str]:
        """The files in allow_edit that git cannot see, and so no commit could hold."""
        contract = self.contract
        work_tree = contract.workspace.work_tree
        # Git does tell what has changed in a submodule, or in a file that it tracks.
        spots = [
            spot
            for spot in self.blind_spots
            if self.mode_of(spot) in (None, LINK_MODE)
            and spot not in self.nested
            and not is_tool_folder(work_tree / spot)
            and not f"{spot}/".startswith(_OWN_FOLDERS)
        ]
        return [
            path
            for path in unseen_files(work_tree, spots, contract.baseline.allow_edit)
            if not contract.is_bookkeeping(path)
            and not contract.protecting_glob(path)
            and not _LOG.fullmatch(path)
            and not self._is_link_into_tree(path)
        ]

    def _is_link_into_tree(self, path: str) -> bool:
        """Whether a path is only another name for a file that git does see."""
        work_tree = self.contract.workspace.work_tree.resolve()
        real_path = (work_tree / path).resolve()
        if not real_path.is_relative_to(work_tree):
            return False
        return real_path.relative_to(work_tree).as_posix() in self.entries

    def editable_stamps(self) -> dict[str, Stamp | None]:
        """Their stamps as they are now. They may be weights, too large to hash."""
        work_tree = self.contract.workspace.work_tree
        return {path: stamp_of(work_tree / path) for path in self.editable_unseen()}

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
