"""`gatedeck` with no subcommand."""

import sys

from ...core.workspace.roots import Workspace


def open_console(workspace: Workspace, theme: str) -> None:
    if sys.stdin.isatty() and sys.stdout.isatty():
        from ..app import run_console

        run_console(workspace, theme)
    else:
        from .status import current_status, show_status

        show_status(current_status(workspace))
