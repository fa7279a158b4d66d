"""Restarting the command that asked, from the Inbox or from a checkpoint's screen."""

from functools import partial

from ...core.base.process import command_line
from ...core.checkpoints.models import Checkpoint
from ...core.operations import checkpoints
from ..dialog import Dialog
from ..text import joined, labelled, strong
from ..workspace_screen import WorkspaceScreen


def confirm_restart(screen: WorkspaceScreen, checkpoint: Checkpoint) -> None:
    """Open the dialog for `gatedeck inbox ID --continue`, or say why not."""
    workspace = screen.workspace
    with screen.errors_as_toasts():
        arguments = checkpoints.require_restartable(workspace, checkpoint)
        dialog = Dialog(
            "Ask again" if checkpoint.state == "stale" else "Continue",
            "Start",
            command_line(["inbox", checkpoint.id, "--continue"]),
            message=joined(
                strong(checkpoint.request.title),
                labelled("Starts", command_line(arguments)),
            ),
        )
        start = partial(
            checkpoints.restart_asker, workspace, screen.actor, checkpoint.id
        )
        screen.confirm(dialog, lambda _values: screen.start_and_watch(start))
