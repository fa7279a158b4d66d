"""`gatedeck signals`."""

import click

from ...core.base import clock
from ...core.base.text import count
from ...core.operations import signals as operations
from ...core.operations.signals import Repeats
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, show_json, show_table


def _row(group: Repeats) -> tuple[object, ...]:
    latest = group.latest
    return (
        latest.id,
        group.state,
        latest.severity,
        len(group.signals),
        clock.ago(latest.at),
        latest.summary,
    )


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def signals(context: click.Context, as_json: bool) -> None:
    """List unacknowledged signals, with repeats grouped."""
    if context.invoked_subcommand:
        return
    waiting = operations.unacknowledged(current_workspace())
    if as_json:
        show_json(waiting)
    elif waiting.groups:
        header = ("Latest id", "State", "Severity", "Count", "Last", "Summary")
        show_table(header, map(_row, waiting.groups))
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
    acknowledged = operations.acknowledge(
        current_workspace(),
        current_actor(),
        signal_ids,
        note,
        expired=expired,
        everything=everything,
    )
    inform(f"acknowledged {count(acknowledged, 'signal')}")
