"""Checkpoints as they stand, with their bound files hashed again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..base.errors import BadInput, FileError
from ..base.files.locks import is_held
from ..base.files.source import Source
from ..workspace.roots import Workspace, safe_name
from .models import Checkpoint, Decision, Receipt, Request

_FOLDER_DEPTH = 20


def folder_of(workspace: Workspace, checkpoint_id: str = "") -> Path:
    return workspace.state / "checkpoints" / checkpoint_id


def request_path(workspace: Workspace, checkpoint_id: str) -> Path:
    return folder_of(workspace, checkpoint_id) / "request.json"


def waiting_lock(workspace: Workspace, checkpoint_id: str) -> Path:
    return workspace.private("waiting", checkpoint_id)


def asker_is_waiting(workspace: Workspace, checkpoint_id: str) -> bool:
    return is_held(waiting_lock(workspace, checkpoint_id))


def hash_inputs(source: Source, bind: Sequence[str]) -> dict[str, str]:
    """The SHA-256 of each bound file, and of each visible file in a bound folder."""
    hashes: dict[str, str] = {}
    for name in bind:
        bound = source.root / name
        for path in source.walk(bound, _FOLDER_DEPTH) if bound.is_dir() else [bound]:
            if "__pycache__" in path.parts:
                continue
            if value := source.sha256(path):
                hashes[source.relative(path)] = value
    return hashes


def _changes(
    source: Source, request: Request, decision: Decision | None
) -> tuple[str, ...]:
    if request.fingerprint() != request.digest or (
        decision and decision.digest != request.digest
    ):
        return ("the request itself was edited",)
    then, now = request.inputs, hash_inputs(source, request.bind)
    return tuple(
        f"{path} {'was added' if path not in then else 'changed' if path in now else 'is gone'}"
        for path in sorted(then.keys() | now.keys())
        if then.get(path) != now.get(path)
    )


def _load(source: Source, folder: Path) -> Checkpoint | None:
    present = {path.name for path in (*source.files(folder), *source.folders(folder))}
    request = source.record(Request, folder / "request.json")
    decision = source.record(Decision, folder / "decision.json")
    receipt = source.record(Receipt, folder / "receipt.json")
    if (
        not request
        or ("decision.json" in present and not decision)
        or ("receipt.json" in present and not receipt)
    ):
        return None
    if request.id != folder.name:
        source.report(
            FileError(
                folder / "request.json", f"belongs to {request.id}; remove this copy"
            )
        )
        return None
    changes = tuple(receipt.changes) if receipt else _changes(source, request, decision)
    return Checkpoint(request, decision, receipt, changes)


def load(source: Source, folder: Path) -> Checkpoint | None:
    return source.memo(("checkpoint", folder), partial(_load, source, folder))


def load_all(workspace: Workspace, source: Source) -> list[Checkpoint]:
    """Those that wait come first, and then the newest."""
    found = [
        checkpoint
        for folder in source.folders(folder_of(workspace))
        if (checkpoint := load(source, folder))
    ]
    return sorted(
        found, key=lambda c: (c.state == "pending", c.request.asked.at), reverse=True
    )


def get(
    workspace: Workspace, checkpoint_id: str, source: Source | None = None
) -> Checkpoint:
    source = source or Source(workspace.root)
    source.begin()
    checkpoint = load(
        source, folder_of(workspace, safe_name(checkpoint_id, "checkpoint id"))
    )
    if checkpoint:
        return checkpoint
    source.raise_first_problem()
    raise BadInput(
        f"there is no checkpoint {checkpoint_id}; `gatedeck inbox` lists them"
    )
