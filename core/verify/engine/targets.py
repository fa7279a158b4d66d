"""Phase 1: the claims to verify, and what the main experiment concluded of each."""

from ...base.errors import BadInput
from ...base.text import one_line
from .. import layout
from . import criterion_review, main_verdicts
from .verification import Verification

# The main verdict that each value of --target-claims selects. "all" selects any.
_WANTED_VERDICT = {"passed": "supported", "failed": "not-supported"}


def no_targets(reason: str) -> BadInput:
    """The error for a run that has no claim to verify."""
    return BadInput(f"[verify] no target claims — abort: {reason}")


def _candidates(verification: Verification) -> list[str]:
    """The claim that was named, or else all that are in the plan or have a folder."""
    verification.require_readable(layout.PLAN, layout.MAIN_VERDICTS, layout.PICK)
    tree = verification.tree
    named = verification.options.claim
    if named:
        return [named] if tree.claim(named) else []
    return [
        claim.id
        for claim in tree.claims
        if claim.id.lower() in tree.shared.plan or claim.evidence.folder
    ]


def identify(verification: Verification) -> list[str]:
    """Return the target claims' ids, once each has a main verdict and a record."""
    options = verification.options
    candidate_ids = _candidates(verification)
    criterion_review.raise_unusable(verification, candidate_ids)
    main_verdicts.update(verification, candidate_ids)

    briefs = [verification.brief(claim_id) for claim_id in candidate_ids]
    wanted = _WANTED_VERDICT.get(options.target_claims)
    if wanted and not options.claim:
        briefs = [brief for brief in briefs if brief.main_verdict == wanted]
    if not briefs:
        raise no_targets(
            f"no claim is {wanted} by the main experiment; "
            "resume with --target-claims all"
        )
    target_ids = [brief.id for brief in briefs]
    verification.mark_in_progress(target_ids)

    verification.inform(
        f"Stage 1 audit targets: {len(briefs)} claim(s) "
        f"(all are audited, and max_claims = {options.max_claims} may get variants)"
    )
    for brief in briefs:
        verification.update_record(
            brief.id, threshold=options.threshold, min_variants=options.min_variants
        )
        verification.inform(
            f"- {brief.id}: {one_line(brief.statement, 120)} — "
            f"main-experiment verdict: {brief.main_verdict}"
        )
    for_each = len(options.dimensions)
    if verification.settings.all_swaps:
        for_each = max(for_each, len(verification.settings.swaps))
    most_runs = min(options.max_claims, len(briefs)) * for_each
    verification.inform(f"Dimensions to test: {', '.join(options.dimensions)}")
    verification.inform(f"Expected Stage 2 variant runs (upper bound): {most_runs}")
    return target_ids
