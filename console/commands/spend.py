"""`gatedeck spend`."""

import click

from ...core.base.files.records import FORMAT
from ...core.base.files.source import Source
from ...core.base.text import dollars
from ...core.spend import approval
from ...core.spend.books import read_books
from ..invocation import current_workspace, json_option
from ..output import inform, show, show_json, show_table


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def spend(context: click.Context, as_json: bool) -> None:
    """Show the ledger, and the total against the limits."""
    if context.invoked_subcommand:
        return
    workspace = current_workspace()
    source, limits = Source(workspace.root), workspace.config().spend
    books = read_books(source)
    for problem in source.problems:
        inform(f"{problem.place}: {problem.message}")
    if as_json:
        show_json({"format": FORMAT, **books.as_json(limits), "ledger": books.entries})
        return
    if books.entries:
        rows = [
            (e.timestamp, e.target, dollars(e.cost), e.api_calls, e.notes)
            for e in books.entries
        ]
        show_table(("When", "Target", "Cost", "Calls", "Notes"), rows)
    show(books.describe(limits))


@spend.command()
@click.argument("checkpoint_id", metavar="ID")
def stop(checkpoint_id: str) -> None:
    """End an approval: nothing more is sent under it, by any process."""
    approval.stop(current_workspace(), checkpoint_id)
    inform(f"{checkpoint_id} is stopped; only the calls in flight will finish")
