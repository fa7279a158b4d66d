"""`gatedeck schema` and `gatedeck completion`."""

import click
from click.shell_completion import get_completion_class

from ..output import show, show_json


@click.command()
@click.argument("what", type=click.Choice(["config", "deploy-plan"]), default="config")
def schema(what: str) -> None:
    """Print the JSON Schema of gatedeck.toml, or of a deploy plan."""
    from ...core.operations import schemas

    show_json(schemas.schema(what))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a completion script: eval "$(gatedeck completion bash)"."""
    completer = get_completion_class(shell)
    assert completer is not None
    show(
        completer(
            context.find_root().command, {}, "gatedeck", "_GATEDECK_COMPLETE"
        ).source()
    )
