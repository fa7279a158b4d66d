"""`gatedeck init`."""

import shlex

import click

from ...core.config.load import CONFIG_NAME
from ...core.loops.layout import QUALITY
from ...core.operations import scaffold
from ..invocation import current_workspace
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
        show(scaffold.config_text(workspace))
    elif hook:
        inform(
            f"installed {workspace.relative(scaffold.install_hook(workspace, hook))}"
        )
    else:
        scaffold.write_config(workspace)
        baselines = sorted(
            map(workspace.relative, (workspace.root / QUALITY).glob("*/baseline.json"))
        )
        inform(
            f"wrote {CONFIG_NAME}. The gate reads it and the baselines from HEAD, so edit it and then commit:"
        )
        inform(f"  {shlex.join(['git', 'add', CONFIG_NAME, *baselines])}")
        inform(f"  git commit -m 'Add gatedeck [allow-protected: {CONFIG_NAME}]'")
