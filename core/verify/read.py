"""A whole verify tree: every claim, with its computed state beside the reported one."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..base.files.locks import is_held
from ..base.files.source import Source
from ..config.verify import VerifySettings
from ..workspace.roots import Workspace
from . import layout
from .evidence import aliases
from .evidence.documents import first_named
from .evidence.shared_files import SharedFiles, read_shared
from .models import Claim

# A folder that holds any of these is a claim's, whatever it is called.
_CLAIM_PARTS = (*aliases.MAIN_AUDIT_FOLDERS, "variants", "ROBUSTNESS.md", "PLAN.md")


@dataclass(frozen=True)
class VerifyTree:
    """The claims of a workspace, and the files that they share."""

    claims: tuple[Claim, ...]
    shared: SharedFiles
    # Whether gatedeck's own verification is running now.
    live: bool

    def claim(self, claim_id: str) -> Claim | None:
        """Return the claim with this id, in any letter case."""
        for claim in self.claims:
            if claim.id.lower() == claim_id.lower():
                return claim
        return None


def _is_claim_folder(source: Source, folder: Path) -> bool:
    if folder.name.startswith("_"):
        return False
    claim_id = layout.leading_id(folder.name.replace("_", " "))
    if claim_id and claim_id.startswith("C"):
        return True
    entries = [*source.folders(folder), *source.files(folder)]
    return first_named(entries, *_CLAIM_PARTS) is not None


def _claim_folders(source: Source) -> dict[str, list[Path]]:
    """Return the folders of each claim, by its lower-case id."""
    folders: dict[str, list[Path]] = {}
    for folder in source.folders(source.root / layout.VERIFY):
        if _is_claim_folder(source, folder):
            key = layout.folder_id(folder.name).lower()
            folders.setdefault(key, []).append(folder)
    return folders


def _claim_ids(folders: dict[str, list[Path]], shared: SharedFiles) -> dict[str, str]:
    """Map each claim's lower-case id to its proper spelling.

    The plan's spelling wins over the report's, and the report's over a folder's.
    """
    in_tree = {key: layout.folder_id(paths[0].name) for key, paths in folders.items()}
    in_tree.update(shared.report.ids)
    ids = dict(in_tree)
    for key, planned in shared.plan.items():
        # A plan's C3 that the tree verifies as C3a and C3b is no further claim.
        verified_in_parts = key not in in_tree and f"{key}a" in in_tree
        if not verified_in_parts:
            ids[key] = planned.id
    return ids


def engine_is_live(workspace: Workspace) -> bool:
    """Whether some process is running gatedeck's own verification here."""
    return is_held(workspace.private(layout.ENGINE_LOCK))


def read_tree(
    source: Source, settings: VerifySettings, *, live: bool = False
) -> VerifyTree:
    """Read and assess every claim. `live` says that a verification is running.

    A claim is read again only if its own files or its share of the others changed.
    """
    shared = source.memo("verify shared", partial(read_shared, source))
    folders = source.memo("claim folders", partial(_claim_folders, source))
    ids = _claim_ids(folders, shared)
    if not ids:
        return VerifyTree((), shared, live)
    # Many workspaces have no claim, and need not load the readers of evidence.
    from .read_claims import read_claims

    claims = read_claims(source, shared, settings, ids, folders, live=live)
    return VerifyTree(claims, shared, live)
