"""What `status` says about each harness."""

from collections.abc import Iterator, Sequence

from ..base.values import Object
from ..workspace.attention import Attention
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


def attention(harnesses: Sequence[HarnessState]) -> Iterator[Attention]:
    for harness in harnesses:
        name, check, golden = harness.name, harness.check, harness.settings.golden
        if check.state == "diverged" or (
            check.observation and check.observation.failure
        ):
            label, what = (
                ("DIVERGED", "no longer matches its golden")
                if check.verdict
                else ("FAILED", "is unchecked")
            )
            yield Attention(
                f"golden:{name}",
                label,
                f"{name} {what}",
                check.headline,
                "numeric",
                name,
                check.headline,
                golden,
            )
        if harness.unapproved and harness.update:
            title, detail = (
                f"The golden of {name} changed without approval",
                f"It is not what {harness.update.id} approved.",
            )
            evidence = str(check.verdict and check.verdict.golden)
            yield Attention(
                f"golden-edit:{name}",
                "DIVERGED",
                title,
                detail,
                "numeric",
                name,
                evidence,
                golden,
            )
