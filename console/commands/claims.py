"""`gatedeck claims` and `gatedeck resume`."""

import shlex

import click

from ...core.base.errors import BadInput, Refused
from ...core.base.values import as_text
from ...core.operations.status import collect
from ...core.verify import halts
from ...core.verify.evidence.metrics import claim_metrics
from ...core.verify.models import Claim
from ...core.verify.read import VerifyTree
from ...core.verify.summary import claim_json
from ..invocation import current_workspace, json_option
from ..output import inform, show, show_json, show_table


def _claim(tree: VerifyTree, claim_id: str) -> Claim:
    if claim := tree.claim(claim_id):
        return claim
    raise BadInput(
        f"there is no claim {claim_id}; known: {', '.join(c.id for c in tree.claims) or 'none'}"
    )


def _explain(claim: Claim) -> None:
    reported = (
        f"reported {claim.reported.value} in {claim.reported.source}"
        if claim.reported
        else "not reported"
    )
    show(f"{claim.id}: {claim.state} ({reported})\n  {claim.statement}")
    for step in claim.assessment.steps:
        show("\n      ".join([f"  - {step.text}", *step.sources]))
    for warning in (*claim.assessment.flags, *claim.stale):
        show(f"  ! {warning}")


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
    chosen = [_claim(status.tree, claim_id)] if claim_id else status.tree.claims
    if metrics:
        rows = [
            {
                "claim": claim.id,
                "variant": variant.tag,
                "file": m.file,
                "name": m.name,
                "value": m.value,
                "main": m.main,
            }
            for claim in chosen
            for variant in claim.evidence.variants
            for m in claim_metrics(
                workspace.root, status.config.verify, claim.id, variant
            )
        ]
        if as_json:
            show_json(rows)
        else:
            show_table(
                ("Claim", "Variant", "File", "Name", "Value", "Main"),
                [list(map(as_text, row.values())) for row in rows],
            )
    elif as_json:
        show_json([claim_json(claim) for claim in chosen])
    else:
        for claim in chosen:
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
    status = collect(workspace)
    claim = (
        _claim(status.tree, claim_id).id
        if claim_id
        else status.stall.claim
        if status.stall
        else ""
    )
    command = (
        halts.split_command(line)
        if line
        else halts.resume_command(workspace, status.tree, claim)
    )
    if command is None:
        inform(
            "No [verify] resume_command is set in gatedeck.toml. Give this to the agent that drives the tree:"
        )
        show(halts.resume_prompt(status.tree, claim)[0])
        return
    show(shlex.join(command))
    if not only_print:
        if (warning := halts.recent_change_warning(status.tree)) and not force:
            raise Refused(f"{warning} Use --force if it has stopped.")
        inform(f"started as run {halts.start_resume(workspace, command).id}")
