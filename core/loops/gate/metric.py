"""The checks on the domain's metric: this edit's loss, and all losses added up."""

from dataclasses import dataclass

from ...base.text import number
from .. import rules
from .edit import Edit
from .models import NOT_CONFIGURED, CheckResult, failed, passed

# Enough digits to show why a value just over a threshold was rejected.
_DIGITS = 7


@dataclass(frozen=True)
class LossThreshold:
    """How much of the metric one edit may lose."""

    value: float
    # How a diagnostic refers to it, such as "the threshold 0.02".
    description: str


def _noise_threshold(edit: Edit) -> float | None:
    """A threshold from the spread of earlier values, if set up and there are enough."""
    noise = edit.contract.settings.noise
    if noise is None:
        return None
    # The edit's own measurement must not widen the threshold that judges it.
    values = [
        snapshot.value
        for snapshot in edit.snapshots
        if snapshot.value is not None and snapshot != edit.fresh_snapshot
    ]
    if len(values) < noise.min_measurements:
        values = [
            cycle.metric_after
            for cycle in edit.ledger.recent
            if cycle.kept and cycle.metric_after is not None
        ]
    return rules.noise_threshold(values, noise)


def threshold_of(edit: Edit) -> LossThreshold:
    """The threshold from noise, else the fixed one, else 0."""
    from_noise = _noise_threshold(edit)
    if from_noise is not None:
        return LossThreshold(from_noise, f"the noise threshold {number(from_noise)}")
    fixed = edit.contract.baseline.threshold
    if fixed is not None:
        return LossThreshold(fixed, f"the threshold {number(fixed)}")
    return LossThreshold(0, "a threshold of 0, since none is set")


def check_metric(edit: Edit) -> CheckResult:
    """Fail if the edit makes the metric worse by more than the threshold."""
    # The polarity says whether higher or lower is better.
    polarity = edit.contract.baseline.polarity
    threshold = threshold_of(edit)
    loss = rules.loss(edit.before, edit.after, polarity)
    before = number(edit.before, _DIGITS)
    after = number(edit.after, _DIGITS)
    change = f"{before} → {after} ({polarity})"
    if rules.exceeds(edit.before, edit.after, polarity, threshold.value):
        return failed(
            f"{change} loses {number(float(loss))}, over {threshold.description}",
            detail={"threshold": threshold.value},
        )
    if loss > 0:
        return passed(
            f"{change} loses {number(float(loss))}, within {threshold.description}"
        )
    return passed(f"{change} is no worse")


def check_cumulative_loss(edit: Edit) -> CheckResult:
    """Fail if the metric has sunk too far below the best value ever accepted.

    Many losses that are each within the threshold would otherwise add up unseen.
    """
    limit = edit.contract.settings.cumulative_drift
    if limit is None:
        return NOT_CONFIGURED
    baseline = edit.contract.baseline
    accepted = [baseline.value, edit.ledger.lowest_kept, edit.ledger.highest_kept]
    best = rules.best_of(accepted, baseline.polarity)
    if best is None:
        best = edit.before
    comparison = (
        f"{number(edit.after, _DIGITS)} against the best accepted value "
        f"{number(best, _DIGITS)}"
    )
    if rules.exceeds(best, edit.after, baseline.polarity, limit):
        return failed(f"{comparison} is a loss over {limit:g}", detail={"best": best})
    return passed(f"{comparison} is within {limit:g}")
