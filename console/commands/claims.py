"""`gatedeck claims` and `gatedeck resume`."""

import shlex

import click

from ...core.base.values import as_text
from ...core.operations import claims as operations
from ...core.operations import verify_next_step
from ...core.operations.claims import VariantMetric
from ...core.operations.status import collect
from ...core.verify.models import Claim
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, show, show_json, show_table


def _explain(claim: Claim) -> None:
    reported = "not reported"
    if claim.reported:
        reported = f"reported {claim.reported.value} in {claim.reported.source}"
    show(f"{claim.id}: {claim.state} ({reported})")
    show(f"  {claim.statement}")
    for step in claim.assessment.steps:
        show(f"  - {step.text}")
        for source in step.sources:
            show(f"      {source}")
    for warning in (*claim.assessment.flags, *claim.stale):
        show(f"  ! {warning}")


def _metric_row(row: VariantMetric) -> tuple[str, ...]:
    metric = row.metric
    # As text, so that the table does not round them.
    values = as_text(metric.value), as_text(metric.main)
    return row.claim, row.variant, metric.file, metric.name, *values


@click.command()
@click.argument("claim_id", metavar="[CLAIM]", required=False)
@click.option(
    "--metrics", is_flag=True, help="Print the variants' raw numbers instead."
)
@json_option
def claims(claim_id: str | None, metrics: bool, as_json: bool) -> None:
    """Explain each claim's state, citing files and fields."""
    workspace = current_workspace()
    status = collect(workspace)
    if metrics:
        listing = operations.raw_metrics(workspace, status, claim_id)
        if as_json:
            show_json(listing)
        else:
            header = ("Claim", "Variant", "File", "Name", "Value", "Main")
            show_table(header, map(_metric_row, listing.items))
        return
    chosen = operations.choose_claims(status, claim_id)
    if as_json:
        show_json(chosen)
    else:
        for claim in chosen.claims:
            _explain(claim)


@click.command()
@click.argument("claim_id", metavar="[CLAIM]", required=False)
@click.option(
    "--command",
    "line",
    help="Run this instead of the configured command. No shell sees it.",
)
@click.option(
    "--print", "only_print", is_flag=True, help="Print the command and start nothing."
)
@click.option(
    "--force", is_flag=True, help="Resume although the tree changed minutes ago."
)
def resume(
    claim_id: str | None, line: str | None, only_print: bool, force: bool
) -> None:
    """Resume a verification that another tool drives, as a detached run."""
    workspace = current_workspace()
    step = verify_next_step.other_tool_step(
        workspace, collect(workspace), claim_id, line
    )
    command = step.command
    if command is None:
        inform(
            "No [verify] resume_command is set in gatedeck.toml. "
            "Give this to the agent that drives the tree:"
        )
        show(step.prompt)
        return
    show(shlex.join(command))
    if not only_print:
        run = verify_next_step.start_other_tool(
            workspace, current_actor(), step, command, force=force
        )
        inform(f"started as run {run.id}")
