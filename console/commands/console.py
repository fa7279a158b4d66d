"""`gatedeck` with no subcommand."""

import sys

from ...core.workspace.actor import Actor
from ...core.workspace.roots import Workspace


def open_console(workspace: Workspace, actor: Actor, theme: str) -> None:
    """Open the console, or print the status where there is no terminal for one."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        from ..app import run_console

        run_console(workspace, actor, theme)
    else:
        from ...store.status import current_status
        from .status import show_status

        show_status(current_status(workspace))
