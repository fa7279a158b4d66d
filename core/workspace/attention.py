"""Things that need the operator, and dismissing them until their evidence changes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ..base import clock
from ..base.errors import BadInput
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.files.write import append_rows
from ..base.values import as_text, digest
from .roots import Workspace, user

Subject = Literal[
    "inbox", "loops", "claims", "evaluation", "numeric", "runs", "signals"
]
# Most urgent first: blocked work, then reports that cannot be believed, then the rest.
Label = Literal[
    "DECIDE",
    "DISAGREES",
    "REGRESSED",
    "DIVERGED",
    "HALTED",
    "FAILED",
    "SPEND",
    "SIGNAL",
    "QUIET",
    "STALE",
]
LABELS = get_args(Label)


@dataclass(frozen=True)
class Attention:
    """`target` is the row that `subject`'s screen should open. `evidence` changes when the facts do."""

    id: str
    label: Label
    title: str
    detail: str
    subject: Subject
    target: str
    evidence: str = ""
    path: str = ""


def _dismissals(workspace: Workspace) -> Path:
    return workspace.state / "dismissed.jsonl"


def still_open(
    workspace: Workspace, source: Source, items: list[Attention]
) -> list[Attention]:
    rows = source.rows(_dismissals(workspace))
    dismissed = {
        (as_text(row.get("id")), as_text(row.get("evidence"))) for _, row in rows
    }
    remaining = [
        item
        for item in items
        if not dismissed or (item.id, digest(item.evidence)) not in dismissed
    ]
    return sorted(remaining, key=lambda item: LABELS.index(item.label))


def dismiss(workspace: Workspace, item: Attention, note: str) -> None:
    workspace.require_writable()
    workspace.require_operator("dismiss what needs attention")
    if item.subject == "inbox":
        raise BadInput(
            f"a checkpoint blocks work, so answer it: gatedeck approve|reject {item.target}"
        )
    if not note.strip():
        raise BadInput("a dismissal needs a note that says why")
    who = {"note": note, "by": user(), "at": clock.iso(clock.now())}
    append_rows(
        _dismissals(workspace),
        {"format": FORMAT, "id": item.id, "evidence": digest(item.evidence), **who},
    )
