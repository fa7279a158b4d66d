"""What checkpoints put under "Needs you": those that hold up work."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.process import command_line
from ..workspace.attention import Attention
from ..workspace.roots import Workspace
from .models import Checkpoint
from .read import asker_is_alive, request_path


def _item(workspace: Workspace, checkpoint: Checkpoint) -> Attention:
    request = checkpoint.request
    return Attention(
        id=checkpoint.id,
        label="DECIDE",
        title=request.title,
        detail=f"{request.kind} checkpoint, asked by {request.asked.by}",
        subject="inbox",
        target=checkpoint.id,
        path=workspace.relative(request_path(workspace, checkpoint.id)),
    )


def _stranded_item(workspace: Workspace, checkpoint: Checkpoint) -> Attention:
    changes = "; ".join(checkpoint.changes)
    again = command_line(checkpoint.request.resume)
    return replace(
        _item(workspace, checkpoint),
        label="HALTED",
        title=f"{checkpoint.request.title}: stale, and must be asked again",
        detail=f"{changes}. `{again}` asks again.",
        evidence=changes,
    )


def _is_stranded(
    workspace: Workspace, checkpoint: Checkpoint, others: Sequence[Checkpoint]
) -> bool:
    """Whether it went stale after its asker left, and nobody has asked since."""
    request = checkpoint.request
    if checkpoint.state != "stale" or checkpoint.receipt or checkpoint.is_foreign:
        return False
    if not request.resume or asker_is_alive(workspace, checkpoint.id):
        return False
    return not any(
        other.request.resume == request.resume
        and other.request.asked.at > request.asked.at
        for other in others
    )


def checkpoint_items(
    workspace: Workspace, checkpoints: Sequence[Checkpoint]
) -> list[Attention]:
    items: list[Attention] = []
    for checkpoint in checkpoints:
        if checkpoint.state == "pending":
            items.append(_item(workspace, checkpoint))
        elif _is_stranded(workspace, checkpoint, checkpoints):
            items.append(_stranded_item(workspace, checkpoint))
    return items
