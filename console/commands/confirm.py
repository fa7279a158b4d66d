"""`gatedeck confirm`."""

import click

from ...core.loops.confirm.models import DEFAULT_SEEDS, MOST_SEEDS, ConfirmRequest
from ...core.operations import gains
from ..confirmation import show_confirmation
from ..invocation import (
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import inform, show, show_json


@click.command()
@click.argument("domain", metavar="LOOP")
@click.option(
    "--from", "first", metavar="REV", help="Default: the commit the loop started from."
)
@click.option("--to", "last", metavar="REV", help="Default: the best kept commit.")
@click.option(
    "--seeds",
    type=click.IntRange(2, MOST_SEEDS),
    default=DEFAULT_SEEDS,
    show_default=True,
    help="How many fresh seeds to run each commit on.",
)
@click.option("--each", is_flag=True, help="Also show which commits carry the gain.")
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    help="Runs at once. Default: workers in the config, or 10 on a cluster.",
)
@click.option("--dry-run", is_flag=True, help="Only count the runs and their time.")
@json_option
def confirm(
    domain: str,
    first: str | None,
    last: str | None,
    seeds: int,
    each: bool,
    workers: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Measure a loop's claimed gain again, on fresh seeds. Exit 0 if it is real."""
    workspace = current_workspace()
    request = ConfirmRequest(domain, first, last, seeds, each, workers)
    if dry_run:
        plan = gains.plan_confirmation(workspace, request)
        if as_json:
            show_json(plan)
        else:
            show(plan.describe())
        return
    confirmation = gains.confirm(workspace, current_actor(), request, inform)
    if as_json:
        show_json(confirmation)
    else:
        show_confirmation(confirmation)
    exit_pass_or_fail(confirmation.verdict == "confirmed")
