"""Reading checkpoints, with their bound files hashed again to find what changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..base.errors import BadInput, FileError
from ..base.files.locks import is_held
from ..base.files.past import Past, change_times, optional_record, read_past, small_file
from ..base.files.source import Source
from ..base.values import digest
from ..workspace.journal import PrivateJournal, Rewound
from ..workspace.roots import Workspace, safe_name
from .inputs import hash_inputs
from .models import Checkpoint, Custody, Decision, Receipt, Request

REQUEST_FILE = "request.json"
DECISION_FILE = "decision.json"
RECEIPT_FILE = "receipt.json"
FILES = (REQUEST_FILE, DECISION_FILE, RECEIPT_FILE)
# Only the private journal has this one.
CUSTODY_FILE = "custody.json"

_CHANGED = " changed"
_IS_GONE = " is gone"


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


def name_in_journal(checkpoint_id: str = "") -> str:
    """As `folder_of`, within the private journal."""
    return f"checkpoints/{checkpoint_id}"


def name_of_use(checkpoint_name: str, use: str) -> str:
    return f"{checkpoint_name}/uses/{digest(use)[:16]}"


def was_used_for(workspace: Workspace, checkpoint_id: str, use: str) -> bool:
    """Whether `actions.note_use` has recorded this use of an approval."""
    journal = PrivateJournal.for_reading(workspace)
    return (journal.folder / name_of_use(name_in_journal(checkpoint_id), use)).exists()


def _changes_since_asked(
    source: Source, request: Request, decision: Decision | None
) -> tuple[str, ...]:
    edited = request.fingerprint() != request.digest
    decided_on_another = decision is not None and decision.digest != request.digest
    if edited or decided_on_another:
        return ("the request itself was edited",)
    if decision and decision.clone not in (None, request.clone):
        return ("the decision was given on another clone's request",)
    then = request.inputs
    now = hash_inputs(source, request.bind, with_hidden=request.binds_hidden)
    changes: list[str] = []
    for path in sorted(then.keys() | now.keys()):
        if path not in then:
            changes.append(f"{path} was added")
        elif path not in now:
            changes.append(path + _IS_GONE)
        elif then[path] != now[path]:
            changes.append(path + _CHANGED)
    return tuple(changes)


def changed_files(checkpoint: Checkpoint) -> set[str]:
    """The bound files that differ from the request. Receipts store only sentences."""
    changes = set(checkpoint.changes)
    return {
        path
        for path in checkpoint.request.inputs
        if changes & {path + _CHANGED, path + _IS_GONE}
    }


@dataclass(frozen=True)
class _FolderContents:
    """What one folder has of a checkpoint: that in state/, or that in the journal."""

    # The files that are there, readable or not.
    present: frozenset[str] = frozenset()
    request: Request | None = None
    decision: Decision | None = None
    receipt: Receipt | None = None

    @property
    def is_damaged(self) -> bool:
        readable = sum(map(bool, (self.request, self.decision, self.receipt)))
        return readable < len(self.present)


def _read_contents(source: Source, folder: Path) -> _FolderContents:
    entries = (*source.files(folder), *source.folders(folder))
    present = frozenset(path.name for path in entries).intersection(FILES)
    if not present:
        return _FolderContents()
    return _FolderContents(
        present,
        request=source.record(Request, folder / REQUEST_FILE),
        decision=source.record(Decision, folder / DECISION_FILE),
        receipt=source.record(Receipt, folder / RECEIPT_FILE),
    )


def _decision_that_stands(*decisions: Decision | None) -> Decision | None:
    """The first of them, unless another rejects: two clones may both have decided."""
    made = [decision for decision in decisions if decision]
    rejections = [decision for decision in made if decision.verdict == "reject"]
    return next(iter(rejections or made), None)


def _read_checkpoint(
    source: Source, journal: PrivateJournal, checkpoint_id: str
) -> Checkpoint | None:
    """Read a checkpoint from state/ and from the private journal together."""
    name = name_in_journal(checkpoint_id)
    folder = folder_of(journal.workspace, checkpoint_id)
    kept = _read_contents(source, journal.folder / name)
    is_being_copied = bool(kept.present) and journal.is_being_copied(source, name)
    in_state = _read_contents(source, folder)
    request = in_state.request or kept.request
    if request is None:
        return None
    if not journal.is_this_clone(request.clone):
        kept = _FolderContents()  # whatever the journal has is about another request
    # Passing over an unreadable file would reopen a decided or a used checkpoint.
    if in_state.is_damaged or kept.is_damaged:
        return None
    if request.id != checkpoint_id:
        problem = f"belongs to {request.id}; remove this copy"
        source.report(FileError(folder / REQUEST_FILE, problem))
        return None

    decision = _decision_that_stands(kept.decision, in_state.decision)
    receipt = kept.receipt or in_state.receipt
    clone = request.clone
    if receipt:
        changes = tuple(receipt.changes)
        clone = clone or receipt.clone
    else:
        changes = _changes_since_asked(source, request, decision)
    rewound_files = ()
    if not is_being_copied and _is_in_custody(source, journal, checkpoint_id):
        rewound_files = tuple(sorted(kept.present - in_state.present))
    return Checkpoint(
        request,
        decision,
        receipt,
        changes,
        is_foreign=not journal.is_this_clone(clone),
        rewound_files=rewound_files,
    )


def _is_in_custody(source: Source, journal: PrivateJournal, checkpoint_id: str) -> bool:
    """Whether this working tree's state/ is the one that should hold a checkpoint."""
    path = journal.folder / name_in_journal(checkpoint_id) / CUSTODY_FILE
    custody = source.memo(("custody", path), partial(source.record, Custody, path))
    return custody is not None and custody.work_tree == journal.work_tree


def waits_here(workspace: Workspace, checkpoint: Checkpoint) -> bool:
    """Whether a checkpoint is pending, and was first asked in this working tree."""
    if checkpoint.state != "pending":
        return False
    journal = PrivateJournal.for_reading(workspace)
    return _is_in_custody(Source(workspace.root), journal, checkpoint.id)


def _load(
    source: Source, journal: PrivateJournal, checkpoint_id: str
) -> Checkpoint | None:
    read = partial(_read_checkpoint, source, journal, checkpoint_id)
    return source.memo(("checkpoint", checkpoint_id), read, (journal, journal.clone))


def _read_closed(
    journal: PrivateJournal, in_state: Path, in_journal: Path, checkpoint_id: str
) -> Checkpoint:
    """Read a closed checkpoint of which the journal says no more, for `read_past`."""
    files = [small_file(f"{in_state}/{checkpoint_id}/{name}") for name in FILES]
    kept = [small_file(f"{in_journal}/{checkpoint_id}/{name}") for name in FILES]
    request = Request.model_validate_json(files[0] or "")
    decision = optional_record(Decision, files[1])
    receipt = Receipt.model_validate_json(files[2] or "")
    if request.id != checkpoint_id or kept not in (files, [None] * len(FILES)):
        raise ValueError(f"{checkpoint_id} is not as it was left")
    is_foreign = not journal.is_this_clone(request.clone or receipt.clone)
    return Checkpoint(request, decision, receipt, tuple(receipt.changes), is_foreign)


def _past(source: Source, journal: PrivateJournal) -> Past[Checkpoint]:
    in_state = folder_of(journal.workspace)
    in_journal = journal.folder / name_in_journal()
    times_in_journal = cache(partial(change_times, in_journal))
    return read_past(
        source,
        in_state,
        RECEIPT_FILE,
        partial(_read_closed, journal, in_state, in_journal),
        version_of=lambda name: (journal.clone, times_in_journal().get(name)),
    )


def load_all(
    workspace: Workspace, source: Source, *, of_all_work_trees: bool = False
) -> list[Checkpoint]:
    """Every readable checkpoint: those that wait first, and then the newest."""
    journal = PrivateJournal.for_reading(workspace)
    ids = set(source.folder_names(folder_of(workspace)))
    for name in source.folder_names(journal.folder / name_in_journal()):
        if name in ids:
            continue
        if of_all_work_trees or _is_in_custody(source, journal, name):
            ids.add(name)
    past = _past(source, journal)
    loaded = [
        past.by_name.get(name) if past.covers(name) else _load(source, journal, name)
        for name in sorted(ids)
    ]
    return sorted(
        (checkpoint for checkpoint in loaded if checkpoint),
        key=lambda each: (each.state == "pending", each.request.asked.at),
        reverse=True,
    )


def exists(workspace: Workspace, checkpoint_id: str) -> bool:
    """Whether the id is taken, on any branch and in any working tree."""
    journal = PrivateJournal.for_reading(workspace)
    in_journal = journal.folder / name_in_journal(checkpoint_id) / REQUEST_FILE
    return in_journal.exists() or request_path(workspace, checkpoint_id).exists()


def get(
    workspace: Workspace, checkpoint_id: str, source: Source | None = None
) -> Checkpoint:
    """One checkpoint. Polling with the same `source` hashes only what has changed."""
    source = source or Source(workspace.root)
    source.begin()
    journal = PrivateJournal.for_reading(workspace)
    checkpoint = _load(source, journal, safe_name(checkpoint_id, "checkpoint id"))
    if checkpoint:
        return checkpoint
    source.raise_first_problem()
    raise BadInput(
        f"there is no checkpoint {checkpoint_id}; `gatedeck inbox` lists them"
    )


def rewound(workspace: Workspace, checkpoints: Sequence[Checkpoint]) -> list[Rewound]:
    """The folders of those checkpoints that have lost files."""
    return [
        Rewound(
            workspace.relative(folder_of(workspace, checkpoint.id)),
            lacks=", ".join(checkpoint.rewound_files),
        )
        for checkpoint in checkpoints
        if checkpoint.rewound_files
    ]
