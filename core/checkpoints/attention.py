"""What checkpoints put under "Needs you": every one that waits for a decision."""

from collections.abc import Sequence

from ..workspace.attention import Attention
from ..workspace.roots import Workspace
from .models import Checkpoint
from .read import request_path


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


def checkpoint_items(
    workspace: Workspace, checkpoints: Sequence[Checkpoint]
) -> list[Attention]:
    return [
        _item(workspace, checkpoint)
        for checkpoint in checkpoints
        if checkpoint.state == "pending"
    ]
