"""Restarting the gatedeck command that asked and did not stay for the answer."""

from ..workspace.roots import Workspace
from .models import Checkpoint
from .read import asker_is_waiting

# A request is only a file, so it may name nothing but the commands that open checkpoints.
_ASKING_COMMANDS = (["verify"], ["eval", "score"], ["golden", "update"])


def resume_arguments(workspace: Workspace, checkpoint: Checkpoint) -> list[str] | None:
    arguments = checkpoint.request.resume
    known = any(arguments[: len(command)] == command for command in _ASKING_COMMANDS)
    return (
        arguments
        if known
        and not checkpoint.receipt
        and not asker_is_waiting(workspace, checkpoint.id)
        else None
    )
