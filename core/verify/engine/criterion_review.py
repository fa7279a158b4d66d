"""Raising a criterion that the rules cannot apply, before anything is spent.

Otherwise that would show only in Stage 3, when the variants have been paid for.
"""

from ...base.errors import Refused
from .. import layout
from ..criteria.models import CriterionError
from ..criteria.rules import evaluate
from ..criteria.syntax import parse
from ..records import ReviewItem
from ..roles import table
from .verification import Verification

_TITLE = "Mend a criterion, or judge its results yourself"
_CURE = (
    f"Mend it in {layout.PLAN} or under [verify.claims.ID], "
    "and run `gatedeck verify --resume`"
)


def _fault(verification: Verification, claim_id: str) -> str:
    """Why the claim's criterion cannot be applied. Empty if it can, for all we know."""
    criterion = verification.criterion(claim_id)
    result = verification.main_result(claim_id).content
    try:
        if result:
            evaluate(criterion, result)
        else:  # the audit speaks of main results that are missing
            parse(criterion)
    except CriterionError as error:
        return str(error)
    return ""


def _has_variants_ahead(verification: Verification, claim_id: str) -> bool:
    claim = verification.claim(claim_id)
    has_run = any(variant.finished for variant in claim.evidence.variants)
    return not has_run and claim.assessment.main_integrity != "fail"


def raise_unusable(verification: Verification, claim_ids: list[str]) -> None:
    """Stop until each unusable criterion is mended, or the operator takes it on."""
    faults = {
        claim_id: _fault(verification, claim_id)
        for claim_id in claim_ids
        if _has_variants_ahead(verification, claim_id)
    }
    items = [
        ReviewItem(
            id=f"{claim_id}/criterion", text=f"I judge {claim_id}, since {fault}"
        )
        for claim_id, fault in faults.items()
        if fault
    ]
    for claim_id, fault in faults.items():
        if fault:
            verification.inform(f"[verify] {claim_id}: {fault}")

    # A model, an agent or the operator can judge by a criterion in prose.
    needs_the_rules = verification.backends.backend(table.JUDGE) == "rules"
    if not (items and needs_the_rules and verification.options.swap_variants):
        return
    detail = f"{_CURE}. Or approve, and you will be asked about each variant's result."
    accepted = verification.backends.confirm(_TITLE, items, role="judge", detail=detail)
    refused = [item.id for item in items if item.id not in accepted]
    if refused:
        raise Refused(f"nobody can judge by {', '.join(refused)}. {_CURE}")
