"""`gatedeck demo`."""

import shlex
import tempfile
from pathlib import Path

import click

from ..invocation import Invocation
from ..output import inform, show
from .console import open_console


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    required=False,
    type=click.Path(file_okay=False, path_type=Path),
)
@click.option("--no-open", is_flag=True, help="Only build it, and print where it is.")
@click.pass_obj
def demo(invocation: Invocation, folder: Path | None, no_open: bool) -> None:
    """Build a sample workspace, by default in a temporary folder, and open it."""
    from ...core.workspace.roots import Workspace
    from ..demo.build import build

    root = build(
        (folder or Path(tempfile.mkdtemp(prefix="gatedeck-demo-"))).resolve(), inform
    ).root
    if no_open:
        show(str(root))
    else:
        open_console(Workspace(root, invocation.read_only), invocation.theme)
    inform(f"open the sample with: gatedeck -C {shlex.quote(str(root))}")
