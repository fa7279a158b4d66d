"""`gatedeck claims`, `gatedeck judge` and `gatedeck resume`."""

import shlex
from typing import get_args

import click

from ...core.base.text import one_line
from ...core.operations import claims as operations
from ...core.operations import verify_next_step
from ...core.operations.status import collect
from ...core.verify.confirmations import ConfirmedFinding
from ...core.verify.explain import recorded_text, support_text
from ...core.verify.models import Claim, Variant
from ..comparison import show_all_values, show_comparison
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, show, show_json


def _show_passages(variant: Variant) -> None:
    for passage in variant.passages:
        show(f'      "{passage.value}"')
        show(f"        {passage.source}")


def _explain(claim: Claim) -> None:
    reported = "not reported"
    if claim.reported:
        reported = f"reported {claim.reported.value} in {claim.reported.source}"
    if claim.standing in ("disagrees", "unconfirmed"):
        reported = f"{claim.standing}: {reported}"
    show(f"{claim.id}: {claim.conclusion}, {claim.state} ({reported})")
    if claim.statement:
        show(f"  {one_line(claim.statement)}")
    if claim.rewritten:
        wording = one_line(claim.rewritten.value)
        show(f"  That is as it was judged. {claim.rewritten.path} now says: {wording}")
    for step in claim.assessment.steps:
        show(f"  - {step.text}")
        for source in step.sources:
            show(f"      {source}")
    for variant in claim.evidence.variants:
        if variant.awaits_confirmation:
            command = shlex.join(["gatedeck", "judge", claim.id, variant.tag])
            show(f"  ? {variant.tag} in prose, which `{command}` confirms:")
            _show_passages(variant)
    for warning in (*claim.assessment.flags, *claim.stale):
        show(f"  ! {warning}")


def _show_metrics(result: operations.MetricComparisons, everything: bool) -> None:
    if not result.comparisons:
        inform("There are no variants, and so no raw metrics.")
    elif everything:
        show_all_values(result.comparisons)
    else:
        for index, comparison in enumerate(result.comparisons):
            if index:
                show("")
            show_comparison(comparison)


@click.command()
@click.argument("claim_id", metavar="[CLAIM]", required=False)
@click.option(
    "--metrics",
    is_flag=True,
    help="Compare the variants' raw numbers with the main experiment's instead.",
)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="With --metrics, list every value at full precision.",
)
@json_option
def claims(
    claim_id: str | None, metrics: bool, everything: bool, as_json: bool
) -> None:
    """Explain each claim's state, citing files and fields."""
    if everything and not metrics:
        raise click.UsageError("--all goes with --metrics")
    workspace = current_workspace()
    status = collect(workspace)
    if metrics:
        result = operations.raw_metrics(workspace, status, claim_id)
        if as_json:
            show_json(result)
        else:
            _show_metrics(result, everything)
        return
    chosen = operations.choose_claims(status, claim_id)
    if as_json:
        show_json(chosen)
    else:
        for claim in chosen.claims:
            _explain(claim)


@click.command()
@click.argument("claim_id", metavar="CLAIM")
@click.argument("tag", metavar="[VARIANT]", required=False)
@click.option(
    "--finding",
    type=click.Choice(get_args(ConfirmedFinding)),
    help="What the prose says of the claim, or of the main experiment's conclusion.",
)
@click.option("--withdraw", is_flag=True, help="Take a confirmation back.")
@click.option("--note", default="", help="Kept with the confirmation.")
@json_option
def judge(
    claim_id: str,
    tag: str | None,
    finding: ConfirmedFinding | None,
    withdraw: bool,
    note: str,
    as_json: bool,
) -> None:
    """Show a judgment that exists only in prose, and confirm it with --finding."""
    if finding and withdraw:
        raise click.UsageError("give --finding or --withdraw, not both")
    workspace = current_workspace()
    claim = operations.find_claim(collect(workspace), claim_id)
    variant = operations.variant_to_confirm(claim, tag)
    if finding or withdraw:
        claim = operations.confirm_judgment(
            workspace,
            current_actor(),
            claim.id,
            variant.tag,
            finding,
            seen=variant.passages,
            note=note,
        )
    if as_json:
        show_json(operations.ChosenClaims([claim]))
        return
    show(f"{claim.id}: {one_line(claim.statement) or 'no statement'}")
    show(f"  The main experiment's verdict is {support_text(claim.main_supports)}.")
    show(f"  On {variant.tag}:")
    _show_passages(variant)
    if finding or withdraw:
        inform(recorded_text(claim))
    else:
        findings = "|".join(get_args(ConfirmedFinding))
        inform(f"If that settles it, repeat this with --finding {findings}")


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
@click.option(
    "--option",
    type=int,
    metavar="N",
    help="Choose the Nth option of the round-end decision.",
)
def resume(
    claim_id: str | None,
    line: str | None,
    only_print: bool,
    force: bool,
    option: int | None,
) -> None:
    """Resume a verification that another tool drives, as a detached run."""
    workspace = current_workspace()
    step = verify_next_step.other_tool_step(
        workspace, collect(workspace), claim_id, line, option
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
