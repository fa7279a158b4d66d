"""`gatedeck spend`."""

import click

from ...core.base.text import dollars
from ...core.operations import spend as operations
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, inform_of_problems, show, show_json, show_table


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def spend(context: click.Context, as_json: bool) -> None:
    """Show the ledger, and the total against the limits."""
    if context.invoked_subcommand:
        return
    report = operations.report(current_workspace())
    inform_of_problems(report.problems)
    if as_json:
        show_json(report)
        return
    rows = [
        (
            entry.timestamp,
            entry.target,
            dollars(entry.cost),
            entry.api_calls,
            entry.notes,
        )
        for entry in report.books.entries
    ]
    if rows:
        show_table(("When", "Target", "Cost", "Calls", "Notes"), rows)
    show(report.books.describe(report.limits))


@spend.command()
@click.argument("checkpoint_id", metavar="ID")
def stop(checkpoint_id: str) -> None:
    """End an approval: nothing more is sent under it, by any process."""
    operations.stop(current_workspace(), current_actor(), checkpoint_id)
    inform(f"{checkpoint_id} is stopped; only the calls in flight will finish")
