"""The dialog in which the operator confirms a judgment that exists only in prose."""

from typing import get_args

from ...core.base.errors import BadInput, Refused
from ...core.base.process import command_line
from ...core.operations import claims
from ...core.verify.confirmations import ConfirmedFinding
from ...core.verify.explain import recorded_text, support_text
from ...core.verify.models import Claim, Variant
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..text import joined, labelled
from . import explain

_FINDINGS: tuple[ConfirmedFinding, ...] = get_args(ConfirmedFinding)


def has_prose_to_confirm(claim: Claim) -> bool:
    return any(variant.awaits_confirmation for variant in claim.evidence.variants)


def next_variant(claim: Claim) -> Variant:
    """The first variant of a claim whose prose is still to be confirmed."""
    for variant in claim.evidence.variants:
        if variant.awaits_confirmation:
            return variant
    raise Refused("No judgment of this claim waits to be confirmed.")


def dialog(claim: Claim, variant: Variant) -> Dialog:
    def command(values: FormValues) -> str:
        finding = option_if_set("--finding", values["Finding"])
        note = option_if_set("--note", values["Note"])
        return command_line(["judge", claim.id, variant.tag, *finding, *note])

    message = joined(
        labelled("Claim", claim.statement),
        labelled("Main experiment", support_text(claim.main_supports)),
        explain.passages(variant),
    )
    return Dialog(
        f"What did {variant.tag} find?",
        "Record",
        command,
        message=message,
        fields=[
            FormField("Finding", hint=", ".join(_FINDINGS), required=True),
            FormField("Note"),
        ],
    )


def confirm(
    context: ScreenContext, claim_id: str, variant: Variant, values: FormValues
) -> str:
    """Record the finding. This runs in a thread, and returns what to toast."""
    finding = values["Finding"].lower()
    if finding not in _FINDINGS:
        raise BadInput(f"The finding must be one of {', '.join(_FINDINGS)}.")
    claim = claims.confirm_judgment(
        context.workspace,
        context.actor,
        claim_id,
        variant.tag,
        finding,
        seen=variant.passages,
        note=values["Note"],
    )
    return recorded_text(claim)
