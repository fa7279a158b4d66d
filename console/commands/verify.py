"""`gatedeck verify`."""

from collections.abc import Callable
from typing import Any

import click

from ...core.base.errors import BadInput
from ...core.operations import verify as operations
from ...core.operations.verify import VerifyRequest
from ...core.operations.verify_options import parse_dimensions, parse_gpus, parse_stages
from ..invocation import (
    FRACTION,
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import exit_if_waiting, inform, show_json, show_table

_COUNT = click.IntRange(min=1)


def _parsed_by(parse: Callable[[str], object]) -> Callable[..., object]:
    """A Click callback that parses an option's text, if the option was given."""

    def callback(
        _context: click.Context, _option: click.Parameter, text: str | None
    ) -> object:
        if text is None:
            return None
        try:
            return parse(text)
        except BadInput as error:
            # Click adds the option's name and the usage line.
            raise click.BadParameter(str(error)) from error

    return callback


@click.command()
@click.argument("claim", required=False)
@click.option(
    "--criterion",
    default="",
    metavar="TEXT",
    help="For a claim that no plan lists, such as 'gain >= 0.02'.",
)
@click.option(
    "--target-claims",
    type=click.Choice(["all", "passed", "failed"]),
    help="By their main verdict.",
)
@click.option(
    "--dimensions",
    metavar="LIST",
    callback=_parsed_by(parse_dimensions),
    help="Of method,dataset,model. Default: model.",
)
@click.option(
    "--max-claims",
    "--max-verify-claims",
    type=_COUNT,
    help="How many enter Stage 2. Default: 1.",
)
@click.option(
    "--threshold",
    "--robustness-threshold",
    type=FRACTION,
    help="The share that must agree. Default: 0.5.",
)
@click.option(
    "--min-variants",
    "--min-variants-for-verdict",
    type=_COUNT,
    help="Needed for a verdict. Default: 1.",
)
@click.option(
    "--stop-after-stage",
    "stop_after",
    metavar="1|2|1,2|none",
    callback=_parsed_by(parse_stages),
    help="Halt for a look.",
)
@click.option(
    "--swap-variants/--no-swap-variants", default=None, help="Off, it only audits."
)
@click.option(
    "--code-review/--no-code-review",
    default=None,
    help="Review each variant first. Default: on.",
)
@click.option(
    "--sanity-first/--no-sanity-first",
    default=None,
    help="Make a short run first. Default: on.",
)
@click.option(
    "--compact/--no-compact", default=None, help="Write fewer Markdown files."
)
@click.option(
    "--parallel",
    "--max-parallel-runs",
    type=_COUNT,
    help="Local variants at once. Default: 4.",
)
@click.option(
    "--gpu-ids",
    "--gpu-id",
    metavar="LIST",
    callback=_parsed_by(parse_gpus),
    help="Divided among variants without overlap.",
)
@click.option(
    "--auto-deploy/--no-auto-deploy", default=None, help="Skip the deploy gate."
)
@click.option(
    "--resume",
    is_flag=True,
    help="Carry on from what exists, with the halted run's options.",
)
@click.option(
    "--fresh", is_flag=True, help="Set earlier artifacts aside: CLAIM's, or all."
)
@click.option(
    "--rerun",
    metavar="TAG",
    multiple=True,
    help="Set this variant or control of CLAIM aside and run it again.",
)
@click.option(
    "--no-wait", is_flag=True, help="Exit 3 at a checkpoint instead of blocking."
)
@json_option
def verify(
    claim: str | None,
    criterion: str,
    resume: bool,
    fresh: bool,
    rerun: tuple[str, ...],
    no_wait: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Audit claims and stress-test them with swaps. CLAIM is an id or a phrase.

    With no experiment plan, CLAIM is the claim itself.

    Exit 0 when every claim reached a final state, FAIL included; 1 when the operator
    or a crash stopped one.
    """
    # An option that was left out must not override that of the run being resumed.
    given = {name: value for name, value in options.items() if value is not None}
    request = VerifyRequest(
        claim,
        given,
        resume=resume,
        fresh=fresh,
        rerun=rerun,
        wait=not no_wait,
        criterion=criterion,
    )
    result = operations.verify(current_workspace(), current_actor(), request, inform)
    if as_json:
        show_json(result)
    exit_if_waiting(result.waiting_on)
    if not as_json:
        rows = [
            (each.id, each.state, each.assessment.headline) for each in result.claims
        ]
        show_table(("Claim", "State", "Why"), rows)
        inform(f"wrote {result.report}")
    exit_pass_or_fail(result.complete)
