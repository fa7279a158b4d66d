"""What `status --json` says about each harness."""

from ..base.values import Object
from .read import HarnessState


def as_json(harness: HarnessState) -> Object:
    check = harness.check
    first_divergence = None
    if check.verdict and check.verdict.comparison.first_divergence:
        first_divergence = check.verdict.comparison.first_divergence.as_json()
    return {
        "harness": harness.name,
        "golden": harness.settings.golden,
        "contraction": harness.contraction,
        "state": check.state,
        "summary": check.headline,
        "checked_at": check.observation.at if check.observation else None,
        "first_divergence": first_divergence,
        "changed_without_approval": harness.changed_without_approval,
    }
