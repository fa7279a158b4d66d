"""`gatedeck init`."""

import shlex

import click

from ...core.operations import init as operations
from ..invocation import (
    current_actor,
    current_workspace,
)
from ..output import inform, show


@click.command()
@click.option(
    "--hook",
    metavar="DOMAIN",
    help="Instead, install DOMAIN's gate as git's commit-msg hook.",
)
@click.option(
    "--print", "only_print", is_flag=True, help="Print the config and write nothing."
)
def init(hook: str | None, only_print: bool) -> None:
    """Write a commented gatedeck.toml from what the workspace holds."""
    workspace = current_workspace()
    if only_print:
        show(operations.config_text(workspace))
    elif hook:
        path = operations.install_hook(workspace, current_actor(), hook)
        inform(f"installed {workspace.relative(path)}")
    else:
        written = operations.write_config(workspace, current_actor())
        inform(
            f"wrote {written.config}. The gate reads it and the baselines from HEAD, "
            "so edit it and then commit:"
        )
        inform(f"  {shlex.join(['git', 'add', written.config, *written.baselines])}")
        inform(f"  git commit -m 'Add gatedeck [allow-protected: {written.config}]'")
