"""The parts of a checkpoint that every kind shows in the same way."""

from rich.console import Group, RenderableType
from rich.text import Text

from ...core.base import clock
from ...core.base.files.write import to_json
from ...core.base.text import one_line
from ...core.base.values import as_text
from ...core.checkpoints.models import Checkpoint, Signature
from ...core.operations.preconditions import stale_message
from ...core.operations.status import Status
from ..text import joined, labelled, plain, state_text
from ..widgets.detail import markdown


def find_checkpoint(status: Status | None, checkpoint_id: str) -> Checkpoint | None:
    if status is None:
        return None
    return next((each for each in status.checkpoints if each.id == checkpoint_id), None)


def json_line(value: object) -> str:
    """JSON on one line, as it would be typed."""
    return to_json(value, indent=None).strip()


def stale_notice(checkpoint: Checkpoint) -> Text | None:
    if checkpoint.state != "stale":
        return None
    return plain(stale_message(checkpoint), "bold red")


def heading(checkpoint: Checkpoint) -> Text:
    """The title, and under it the state, kind and age."""
    request = checkpoint.request
    asked = f"{one_line(request.kind, 30)}, asked {clock.ago(request.asked.at)}"
    state = joined(state_text(checkpoint.state), asked, separator=" · ")
    title = plain(one_line(request.title, 300), "bold")
    return joined(title, stale_notice(checkpoint) or state)


def bound_files(checkpoint: Checkpoint) -> Text | None:
    """The files that must not change between the question and the work."""
    return labelled("Bound files", ", ".join(checkpoint.request.inputs) or "none")


def _signature_text(signature: Signature) -> str:
    who = f"{signature.by} on {signature.host}"
    if signature.commit:
        who += f" at {signature.commit[:7]}"
    return f"{who}, {clock.iso(signature.at)}"


def _decision_line(checkpoint: Checkpoint) -> Text | None:
    decision = checkpoint.decision
    if decision is None:
        return None
    label = "Approved by" if checkpoint.approved else "Rejected by"
    where = "at a terminal" if decision.terminal else "not at a terminal"
    return labelled(label, f"{_signature_text(decision.decided)}, {where}")


def _receipt_line(checkpoint: Checkpoint) -> Text | None:
    receipt = checkpoint.receipt
    if receipt is None:
        return None
    closed = f"{clock.iso(receipt.closed.at)} {receipt.run_id or ''}"
    return labelled(receipt.outcome.capitalize(), closed)


def audit_trail(checkpoint: Checkpoint) -> Text:
    """Who asked, who decided what, and how the checkpoint ended."""
    return joined(
        labelled("Asked by", _signature_text(checkpoint.request.asked)),
        _decision_line(checkpoint),
        labelled("Note", checkpoint.note),
        labelled("Answer", as_text(checkpoint.answer)),
        _receipt_line(checkpoint),
        bound_files(checkpoint),
        labelled("Id", checkpoint.id),
    )


def request_text(checkpoint: Checkpoint, *, with_plan: bool = False) -> RenderableType:
    """What the asker wrote, its plan as JSON if wanted, and the audit trail."""
    request = checkpoint.request
    parts: list[RenderableType] = []
    if request.detail:
        parts += [markdown(request.detail), ""]
    if with_plan and request.plan is not None:
        parts.append(plain(to_json(request.plan)))
    return Group(*parts, audit_trail(checkpoint))
