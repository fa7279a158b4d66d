"""`gatedeck signals`."""

import click

from ...core.base import clock
from ...core.base.files.source import Source
from ...core.base.text import count
from ...core.loops import signals as inbox
from ..invocation import current_workspace, json_option
from ..output import inform, show_json, show_table


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def signals(context: click.Context, as_json: bool) -> None:
    """List unacknowledged signals, with repeats grouped."""
    if context.invoked_subcommand:
        return
    workspace = current_workspace()
    found = inbox.read_signals(workspace, Source(workspace.root))
    groups = [
        (state, group)
        for state in ("open", "expired")
        for group in inbox.group_repeats(found, state)
    ]
    if as_json:
        show_json(
            [
                {**signal.row, "state": state}
                for state, group in groups
                for signal in group
            ]
        )
    elif groups:
        rows = [
            (
                g[-1].id,
                state,
                g[-1].severity,
                len(g),
                clock.ago(g[-1].at),
                g[-1].summary,
            )
            for state, g in groups
        ]
        show_table(("Latest id", "State", "Severity", "Count", "Last", "Summary"), rows)
    else:
        inform("No unacknowledged signals.")


@signals.command()
@click.argument("signal_ids", metavar="[ID]...", nargs=-1)
@click.option("--expired", is_flag=True, help="Every signal past its time to live.")
@click.option("--all", "everything", is_flag=True, help="Every unacknowledged signal.")
@click.option("--note", default="", help="The resolution.")
def ack(
    signal_ids: tuple[str, ...], expired: bool, everything: bool, note: str
) -> None:
    """Acknowledge signals."""
    if not (signal_ids or expired or everything):
        raise click.UsageError("name the signals, or give --expired or --all")
    workspace, now = current_workspace(), clock.now()
    states = ("open", "expired") if everything else ("expired",) if expired else ()
    chosen = [
        s.id
        for s in inbox.read_signals(workspace, Source(workspace.root))
        if s.state(now) in states
    ]
    inform(
        f"acknowledged {count(inbox.acknowledge(workspace, [*signal_ids, *chosen], note), 'signal')}"
    )
