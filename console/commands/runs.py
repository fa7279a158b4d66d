"""`gatedeck runs`."""

import click

from ...core.base import clock
from ...core.base.text import printable
from ...core.operations import runs as operations
from ...core.runs.models import Run
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, show_json, show_table


def _row(run: Run) -> tuple[str, ...]:
    started = clock.ago(run.record.created_at)
    took = clock.duration(run.seconds)
    return run.id, run.state_text, run.place, started, took, run.record.title


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def runs(context: click.Context, as_json: bool) -> None:
    """List detached runs."""
    if context.invoked_subcommand:
        return
    listing = operations.list_runs(current_workspace(), current_actor())
    if as_json:
        show_json(listing)
    elif listing.items:
        header = ("Id", "State", "Where", "Started", "Took", "Title")
        show_table(header, map(_row, listing.items))
    else:
        inform("No runs.")


@runs.command()
@click.argument("run_id", metavar="ID")
@click.option("--follow", "-f", is_flag=True, help="Keep printing until the run ends.")
def logs(run_id: str, follow: bool) -> None:
    """Print a run's log."""
    for lines in operations.read_log(current_workspace(), run_id, follow=follow):
        click.echo(printable(lines), nl=False)


@runs.command()
@click.argument("run_id", metavar="ID")
@json_option
def stop(run_id: str, as_json: bool) -> None:
    """Stop a run and everything it started."""
    run = operations.stop(current_workspace(), current_actor(), run_id)
    inform(operations.stop_text(run))
    if as_json:
        show_json(run)


@runs.command(hidden=True)
@click.argument("run_id")
def supervise(run_id: str) -> None:
    """The process behind a run. Back ends start it; people do not."""
    operations.supervise(current_workspace(), current_actor(), run_id)
