"""A checkpoint's audit trail, as text."""

from rich.text import Text

from ...core.base import clock
from ...core.base.values import as_text
from ...core.checkpoints.models import Checkpoint, Signature
from ..text import joined, labelled, plain


def _signed(signature: Signature) -> str:
    commit = f" at {signature.commit[:7]}" if signature.commit else ""
    return f"{signature.by} on {signature.host}{commit}, {clock.iso(signature.at)}"


def stale_notice(checkpoint: Checkpoint) -> Text | None:
    text = f"Stale, so it cannot be approved or used: {'; '.join(checkpoint.changes)}"
    return plain(text, "bold red") if checkpoint.state == "stale" else None


def trail(checkpoint: Checkpoint) -> Text:
    request, decision, receipt = (
        checkpoint.request,
        checkpoint.decision,
        checkpoint.receipt,
    )
    where = decision and ("at a terminal" if decision.terminal else "not at a terminal")
    return joined(
        labelled("Asked by", _signed(request.asked)),
        decision
        and labelled(
            "Approved by" if checkpoint.approved else "Rejected by",
            f"{_signed(decision.decided)}, {where}",
        ),
        labelled("Note", checkpoint.note),
        labelled("Answer", as_text(checkpoint.answer)),
        receipt
        and labelled(
            receipt.outcome.capitalize(),
            f"{clock.iso(receipt.closed.at)} {receipt.run_id or ''}",
        ),
        labelled("Bound files", ", ".join(request.inputs) or "none"),
        labelled("Id", checkpoint.id),
    )
