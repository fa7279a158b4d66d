"""What status shows of a verify tree."""

from ..base.values import Object, jsonable
from .models import Claim
from .rules import support_text


def claim_json(claim: Claim) -> Object:
    assessment, evidence = claim.assessment, claim.evidence
    return jsonable(
        {
            "id": claim.id,
            "state": claim.state,
            "reported": claim.reported.value if claim.reported else None,
            "agrees": claim.agrees,
            "robustness": assessment.robustness,
            "main_integrity": assessment.main_integrity,
            "main_verdict": support_text(
                evidence.main_verdict.value if evidence.main_verdict else None
            ),
            "statement": claim.statement,
            "phase": assessment.phase,
            "threshold": evidence.settings.threshold.value,
            "summary": assessment.headline,
            "why": assessment.steps,
            "reported_in": claim.reported.source if claim.reported else None,
            "variants": [
                {
                    "tag": o.variant.tag,
                    "agrees": o.agrees,
                    "integrity": o.integrity,
                    "left_out": o.left_out or None,
                }
                for o in assessment.outcomes
            ],
            "flags": assessment.flags,
            "stale": claim.stale,
        }
    )
