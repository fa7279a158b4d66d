"""Reading checkpoints, with their bound files hashed again to find what changed."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..base.errors import BadInput, FileError
from ..base.files.locks import is_held
from ..base.files.source import Source
from ..workspace.roots import Workspace, safe_name
from .models import Checkpoint, Decision, Receipt, Request

REQUEST_FILE = "request.json"
DECISION_FILE = "decision.json"
RECEIPT_FILE = "receipt.json"
_DEEPEST_BOUND_FOLDER = 20


def folder_of(workspace: Workspace, checkpoint_id: str = "") -> Path:
    """One checkpoint's folder, or with no id the folder that holds them all."""
    return workspace.state / "checkpoints" / checkpoint_id


def request_path(workspace: Workspace, checkpoint_id: str) -> Path:
    return folder_of(workspace, checkpoint_id) / REQUEST_FILE


def waiting_lock(workspace: Workspace, checkpoint_id: str) -> Path:
    """The lock that an asker holds for as long as it waits for the answer."""
    return workspace.private("waiting", checkpoint_id)


def asker_is_alive(workspace: Workspace, checkpoint_id: str) -> bool:
    return is_held(waiting_lock(workspace, checkpoint_id))


def hash_inputs(source: Source, bind: Sequence[str]) -> dict[str, str]:
    """The SHA-256 of each bound file, and of each visible file in a bound folder."""
    paths: list[Path] = []
    for name in bind:
        bound = source.root / name
        # `Path.is_dir` raises for a name that is too long, and files give these names.
        if os.path.isdir(bound):  # noqa: PTH112
            paths += source.walk(bound, _DEEPEST_BOUND_FOLDER)
        else:
            paths.append(bound)
    hashes: dict[str, str] = {}
    for path in paths:
        # Merely running a bound script rewrites its bytecode.
        if "__pycache__" in path.parts:
            continue
        sha256 = source.sha256(path)
        if sha256:
            hashes[source.relative(path)] = sha256
    return hashes


def _changes_since_asked(
    source: Source, request: Request, decision: Decision | None
) -> tuple[str, ...]:
    edited = request.fingerprint() != request.digest
    decided_on_another = decision is not None and decision.digest != request.digest
    if edited or decided_on_another:
        return ("the request itself was edited",)
    then = request.inputs
    now = hash_inputs(source, request.bind)
    changes: list[str] = []
    for path in sorted(then.keys() | now.keys()):
        if path not in then:
            changes.append(f"{path} was added")
        elif path not in now:
            changes.append(f"{path} is gone")
        elif then[path] != now[path]:
            changes.append(f"{path} changed")
    return tuple(changes)


def _read_folder(source: Source, folder: Path) -> Checkpoint | None:
    present = {path.name for path in (*source.files(folder), *source.folders(folder))}
    request = source.record(Request, folder / REQUEST_FILE)
    decision = source.record(Decision, folder / DECISION_FILE)
    receipt = source.record(Receipt, folder / RECEIPT_FILE)
    if request is None:
        return None
    # Passing over an unreadable file would reopen a decided or a used checkpoint.
    if DECISION_FILE in present and decision is None:
        return None
    if RECEIPT_FILE in present and receipt is None:
        return None
    if request.id != folder.name:
        problem = f"belongs to {request.id}; remove this copy"
        source.report(FileError(folder / REQUEST_FILE, problem))
        return None
    if receipt:
        changes = tuple(receipt.changes)
    else:
        changes = _changes_since_asked(source, request, decision)
    return Checkpoint(request, decision, receipt, changes)


def _load(source: Source, folder: Path) -> Checkpoint | None:
    return source.memo(("checkpoint", folder), partial(_read_folder, source, folder))


def load_all(workspace: Workspace, source: Source) -> list[Checkpoint]:
    """Every readable checkpoint: those that wait first, and then the newest."""
    loaded = [_load(source, folder) for folder in source.folders(folder_of(workspace))]
    return sorted(
        (checkpoint for checkpoint in loaded if checkpoint),
        key=lambda each: (each.state == "pending", each.request.asked.at),
        reverse=True,
    )


def get(
    workspace: Workspace, checkpoint_id: str, source: Source | None = None
) -> Checkpoint:
    """One checkpoint. Polling with the same `source` hashes only what has changed."""
    source = source or Source(workspace.root)
    source.begin()
    folder = folder_of(workspace, safe_name(checkpoint_id, "checkpoint id"))
    checkpoint = _load(source, folder)
    if checkpoint:
        return checkpoint
    source.raise_first_problem()
    raise BadInput(
        f"there is no checkpoint {checkpoint_id}; `gatedeck inbox` lists them"
    )
