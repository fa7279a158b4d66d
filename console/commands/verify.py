"""`gatedeck verify`."""

from typing import Any, get_args

import click

from ...core.config.verify import Dimension
from ...core.operations import verify as operations
from ...core.operations.verify import VerifyRequest
from ..invocation import (
    FRACTION,
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import exit_if_waiting, inform, show_json, show_table

_COUNT = click.IntRange(min=1)


def _words(text: str) -> list[str]:
    """The words of a list that has commas or spaces between them, each once."""
    return list(dict.fromkeys(text.lower().replace(",", " ").split()))


def _dimensions(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> list[str] | None:
    if text is None:
        return None
    words = _words(text)
    for word in words:
        if word not in get_args(Dimension):
            raise click.BadParameter(
                f"{word} is no dimension; use method, dataset or model"
            )
    return words or ["model"]


def _stages(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> list[int] | None:
    if text is None:
        return None
    words = _words(text)
    if not words or not set(words).issubset({"1", "2", "3", "none"}):
        raise click.BadParameter(
            f"[verify] invalid stop-after-stage: {text} — expected 1, 2, 3, or none"
        )
    # Stage 3 is the last, so stopping after it is the same as not stopping.
    return [stage for stage in (1, 2) if str(stage) in words]


def _gpus(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> list[int] | None:
    if text is None:
        return None
    words = [word for word in _words(text) if word != "auto"]
    if not all(word.isdecimal() and len(word) < 5 for word in words):
        raise click.BadParameter("give device numbers such as 4,5,6,7, or auto")
    return [int(word) for word in words]


@click.command()
@click.argument("claim", required=False)
@click.option(
    "--target-claims",
    type=click.Choice(["all", "passed", "failed"]),
    help="By their main verdict.",
)
@click.option(
    "--dimensions",
    metavar="LIST",
    callback=_dimensions,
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
    callback=_stages,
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
    callback=_gpus,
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
    help="Set this variant of CLAIM aside and run it again.",
)
@click.option(
    "--no-wait", is_flag=True, help="Exit 3 at a checkpoint instead of blocking."
)
@json_option
def verify(
    claim: str | None,
    resume: bool,
    fresh: bool,
    rerun: tuple[str, ...],
    no_wait: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Audit claims and stress-test them with swaps. CLAIM is an id or a phrase.

    Exit 0 when every claim reached a final state, FAIL included; 1 when the operator
    or a crash stopped one.
    """
    # An option that was left out must not override that of the run being resumed.
    given = {name: value for name, value in options.items() if value is not None}
    request = VerifyRequest(
        claim, given, resume=resume, fresh=fresh, rerun=rerun, wait=not no_wait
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
