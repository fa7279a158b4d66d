"""A claim as the `--json` output of the commands gives it."""

from ..base.values import Object, jsonable
from .explain import support_text
from .models import Cited, Claim, Variant, VariantOutcome


def _text_json(cited: Cited[str]) -> Object:
    return {"text": cited.value, "source": cited.source}


def _run_json(variant: Variant) -> Object:
    """The fields that a variant and a control have in common."""
    intervals = [
        {**interval._asdict(), "straddles": interval.straddles}
        for interval in variant.intervals
    ]
    return {
        "tag": variant.tag,
        "supports": variant.support.value if variant.support else None,
        "judged_in": variant.judgment.source if variant.judgment else None,
        "metric": variant.metric or None,
        "intervals": intervals,
        "gpu_hours": variant.gpu_hours.value if variant.gpu_hours else None,
        "shared_with": variant.shared_with or None,
    }


def _variant_json(outcome: VariantOutcome) -> Object:
    variant = outcome.variant
    return {
        **_run_json(variant),
        "agrees": outcome.agrees,
        "integrity": outcome.integrity,
        "left_out": outcome.left_out or None,
        "counted_both_ways": outcome.is_unknown,
        "confirmed_by": variant.confirmed_by or None,
        "passages": [_text_json(passage) for passage in variant.passages],
        "control": variant.control or None,
    }


def claim_json(claim: Claim) -> Object:
    assessment = claim.assessment
    evidence = claim.evidence
    reported = claim.reported
    not_run = evidence.swaps_not_run
    fields = {
        "id": claim.id,
        "state": claim.state,
        "reported": reported.value if reported else None,
        "agrees": claim.agrees,
        "standing": claim.standing,
        "conclusion": claim.conclusion,
        "robustness": assessment.robustness,
        "main_integrity": assessment.main_integrity,
        "main_verdict": support_text(claim.main_supports),
        "statement": claim.statement,
        "rewritten": _text_json(claim.rewritten) if claim.rewritten else None,
        "main_metric": claim.main_metric or None,
        "phase": assessment.phase,
        "threshold": evidence.settings.threshold.value,
        "summary": assessment.headline,
        "why": assessment.steps,
        "reported_in": reported.source if reported else None,
        "variants": [_variant_json(outcome) for outcome in assessment.outcomes],
        "controls": [_run_json(control) for control in evidence.controls],
        "swaps_not_run": not_run.value if not_run else {},
        "flags": assessment.flags,
        "stale": claim.stale,
    }
    return jsonable(fields)
