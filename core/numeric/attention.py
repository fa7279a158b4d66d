"""What the numerical harnesses put under "Needs you"."""

from collections.abc import Sequence

from ..checkpoints.models import Checkpoint
from ..workspace.attention import Attention
from .read import HarnessState


def _check_item(harness: HarnessState) -> Attention | None:
    check = harness.check
    observation = check.observation
    producer_failed = observation and observation.failure
    scan = observation.scan if observation and check.verdict is None else None
    scan_failed = scan and scan.verdict == "unchecked"
    if check.state == "diverged":
        label = "DIVERGED"
        title = f"{harness.name} no longer matches its golden"
    elif producer_failed or scan_failed:
        label = "FAILED"
        title = f"{harness.name} is unchecked"
    else:
        return None
    return Attention(
        id=f"golden:{harness.name}",
        label=label,
        title=title,
        detail=check.headline,
        subject="numeric",
        target=harness.name,
        evidence=check.headline,
        path=harness.settings.golden,
    )


def _golden_evidence(harness: HarnessState) -> str:
    """Stored dismissals hold a digest of exactly this text, so it must not change."""
    if harness.check.verdict is None:
        return "None"
    golden = harness.check.verdict.golden
    tolerances = ", ".join(
        f"{name!r}: Tolerance(rtol={tolerance.rtol!r}, atol={tolerance.atol!r})"
        for name, tolerance in golden.tolerances.items()
    )
    return (
        f"Golden(path={golden.path!r}, stages={golden.stages!r}, "
        f"tolerances={{{tolerances}}})"
    )


def _unapproved_item(harness: HarnessState, update: Checkpoint) -> Attention:
    return Attention(
        id=f"golden-edit:{harness.name}",
        label="DIVERGED",
        title=f"The golden of {harness.name} changed without approval",
        detail=f"It is not what {update.id} approved.",
        subject="numeric",
        target=harness.name,
        evidence=_golden_evidence(harness),
        path=harness.settings.golden,
    )


def harness_items(harnesses: Sequence[HarnessState]) -> list[Attention]:
    items: list[Attention] = []
    for harness in harnesses:
        check_item = _check_item(harness)
        if check_item:
            items.append(check_item)
        if harness.changed_without_approval and harness.update:
            items.append(_unapproved_item(harness, harness.update))
    return items
