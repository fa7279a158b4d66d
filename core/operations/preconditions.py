"""Refusals that a front can give early, before it asks the operator to confirm.

Each looks only at what has been read already. The workspace may change before the
operator confirms, so none takes the place of the operation's own checks.
"""

from typing import Literal

from ..base.errors import Refused
from ..checkpoints.models import Checkpoint
from ..runs.models import Run
from ..workspace.attention import Attention
from .status import Status

Remedy = Literal["answer-checkpoint", "lift-halt", "score-rows", "start-verification"]


class RefusedWithRemedy(Refused):
    """A refusal that another operation would cure. Each front has its own way to it."""

    def __init__(self, cause: str, remedy: Remedy) -> None:
        super().__init__(cause)
        self.remedy: Remedy = remedy


def stale_message(checkpoint: Checkpoint) -> str:
    """What changed under a stale checkpoint, and what follows from that."""
    return f"Stale, so it cannot be approved or used: {'; '.join(checkpoint.changes)}"


def require_pending(checkpoint: Checkpoint) -> None:
    """Refuse a checkpoint that no longer waits for a decision."""
    if checkpoint.state != "pending":
        raise Refused(f"This checkpoint is already {checkpoint.state}.")


def require_decidable(checkpoint: Checkpoint) -> None:
    """As `require_pending`, but says what changed if the checkpoint is stale."""
    if checkpoint.state == "stale":
        raise Refused(stale_message(checkpoint))
    require_pending(checkpoint)


def require_withdrawable(checkpoint: Checkpoint | None) -> Checkpoint:
    """Refuse a checkpoint that can lead to no work, and so has nothing to take back."""
    if checkpoint is None or not checkpoint.is_open:
        raise Refused("Only a pending question or an unused approval can be withdrawn.")
    return checkpoint


def require_spending(status: Status | None, checkpoint: Checkpoint) -> None:
    """Refuse a spend checkpoint that has not been approved, or that has ended."""
    has_ended = status is not None and checkpoint.id in status.books.journal.closed
    if has_ended or not checkpoint.approved:
        raise Refused("Nothing is being sent under this checkpoint.")


def require_dismissable(item: Attention) -> None:
    """Refuse an item under "Needs you" that waits for a decision."""
    if item.label == "DECIDE":
        raise RefusedWithRemedy(
            "A checkpoint blocks work, so it must be answered", "answer-checkpoint"
        )


def require_live(run: Run) -> None:
    if not run.live:
        raise Refused(f"This run has already ended ({run.state}).")


def require_predictions(status: Status | None) -> None:
    """Refuse to evaluate a workspace that holds no predictions."""
    if status is None or not status.evaluation.prediction_files:
        raise RefusedWithRemedy(
            "There are no prediction files in evals/predictions/", "score-rows"
        )
