"""A claim as the `--json` output of the commands gives it."""

from ..base.values import Object, jsonable
from .explain import support_text
from .models import Claim, VariantOutcome


def _variant_json(outcome: VariantOutcome) -> Object:
    return {
        "tag": outcome.variant.tag,
        "agrees": outcome.agrees,
        "integrity": outcome.integrity,
        "left_out": outcome.left_out or None,
    }


def claim_json(claim: Claim) -> Object:
    assessment = claim.assessment
    evidence = claim.evidence
    reported = claim.reported
    supported = evidence.main_verdict.value if evidence.main_verdict else None
    fields = {
        "id": claim.id,
        "state": claim.state,
        "reported": reported.value if reported else None,
        "agrees": claim.agrees,
        "robustness": assessment.robustness,
        "main_integrity": assessment.main_integrity,
        "main_verdict": support_text(supported),
        "statement": claim.statement,
        "phase": assessment.phase,
        "threshold": evidence.settings.threshold.value,
        "summary": assessment.headline,
        "why": assessment.steps,
        "reported_in": reported.source if reported else None,
        "variants": [_variant_json(outcome) for outcome in assessment.outcomes],
        "flags": assessment.flags,
        "stale": claim.stale,
    }
    return jsonable(fields)
