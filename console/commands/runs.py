"""`gatedeck runs`."""

import time

import click

from ...core.base import clock
from ...core.base.files.source import Source
from ...core.base.text import printable
from ...core.runs import actions, read
from ..invocation import current_workspace, json_option
from ..output import inform, show_json, show_table


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def runs(context: click.Context, as_json: bool) -> None:
    """List detached runs."""
    if context.invoked_subcommand:
        return
    workspace = current_workspace()
    found = actions.refresh_cluster(
        workspace, read.load_all(workspace, Source(workspace.root))
    )
    if as_json:
        show_json([run.as_json() for run in found])
    elif found:
        rows = [
            (
                r.id,
                r.state,
                r.place,
                clock.ago(r.record.created_at),
                clock.duration(r.seconds),
                r.record.title,
            )
            for r in found
        ]
        show_table(("Id", "State", "Where", "Started", "Took", "Title"), rows)
    else:
        inform("No runs.")


@runs.command()
@click.argument("run_id", metavar="ID")
@click.option("--follow", "-f", is_flag=True, help="Keep printing until the run ends.")
def logs(run_id: str, follow: bool) -> None:
    """Print a run's log."""
    workspace, offset = current_workspace(), 0
    while True:
        run = read.get(workspace, run_id)
        if run.log.is_file():
            with run.log.open("rb") as log:
                log.seek(offset)
                while lines := log.readlines(2**16):
                    click.echo(
                        printable(b"".join(lines).decode(errors="replace")), nl=False
                    )
                offset = log.tell()
        if not (follow and run.live):
            return
        time.sleep(0.3)


@runs.command()
@click.argument("run_id", metavar="ID")
@json_option
def stop(run_id: str, as_json: bool) -> None:
    """Stop a run and everything it started."""
    run = actions.stop(current_workspace(), run_id)
    inform(f"{run.id}: {'asked to stop' if run.live else run.state}")
    if as_json:
        show_json(run.as_json())


@runs.command(hidden=True)
@click.argument("run_id")
def supervise(run_id: str) -> None:
    """The process behind a run. Back ends start it; people do not."""
    from ...core.runs import supervisor

    supervisor.supervise(current_workspace(), run_id)
