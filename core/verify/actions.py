"""Recording the operator's word on a variant that was judged only in prose."""

from collections.abc import Sequence

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.source import Source
from ..base.files.write import append_rows
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from . import layout
from .confirmations import Confirmation, ConfirmedFinding, digests_of
from .models import Cited, Claim, Variant
from .read import read_tree


def variant_to_confirm(claim: Claim, tag: str | None) -> Variant:
    """The named variant, or else the only one that a confirmation could be about."""
    variants = claim.evidence.variants
    if tag is None:
        open_ones = [variant for variant in variants if variant.passages]
        if len(open_ones) == 1:
            return open_ones[0]
        if not open_ones:
            raise Refused(f"{claim.id} has no variant that is judged only in prose")
        tags = ", ".join(variant.tag for variant in open_ones)
        raise BadInput(f"name one of the variants of {claim.id}: {tags}")
    for variant in variants:
        if variant.tag.lower() != tag.lower():
            continue
        if not variant.passages:
            raise Refused(f"{variant.tag} is not judged only in prose")
        return variant
    known = ", ".join(variant.tag for variant in variants) or "none"
    raise BadInput(f"{claim.id} has no variant {tag}; known: {known}")


def confirm_judgment(
    workspace: Workspace,
    actor: Actor,
    claim_id: str,
    tag: str,
    finding: ConfirmedFinding | None,
    *,
    seen: Sequence[Cited[str]],
    note: str = "",
) -> Claim:
    """Record what the passages that were `seen` say, and return the claim anew."""
    actor.require_ready(workspace)
    actor.require_operator(workspace, "confirm a judgment")
    source = Source(workspace.root)
    settings = workspace.config().verify
    claim = read_tree(source, settings).claim(claim_id)
    if claim is None:
        raise Refused(f"{claim_id} is gone")
    variant = variant_to_confirm(claim, tag)
    if variant.passages != tuple(seen):
        raise Refused(f"the passages on {tag} have changed; read them again")
    if finding in ("supported", "not-supported") and not claim.evidence.main_verdict:
        raise BadInput(
            f"the main verdict on {claim.id} is unknown, so say whether {tag} "
            "agrees or disagrees with it"
        )
    confirmation = Confirmation(
        claim=claim.id,
        variant=variant.tag,
        finding=finding,
        digests=digests_of(source, variant),
        passages=[f"{each.source}: {each.value}" for each in variant.passages],
        note=note,
        by=actor.user,
        at=clock.now(),
    )
    append_rows(workspace.root / layout.CONFIRMATIONS, confirmation)
    return read_tree(Source(workspace.root), settings).claim(claim_id) or claim
