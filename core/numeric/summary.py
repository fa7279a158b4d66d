"""What `status` says about each harness."""

from ..base.values import Object
from .read import HarnessState


def as_json(harness: HarnessState) -> Object:
    check = harness.check
    first = check.verdict.comparison.first_divergence if check.verdict else None
    return {
        "harness": harness.name,
        "golden": harness.settings.golden,
        "state": check.state,
        "summary": check.headline,
        "checked_at": check.observation.at if check.observation else None,
        "first_divergence": first.as_json() if first else None,
        "changed_without_approval": harness.unapproved,
    }
