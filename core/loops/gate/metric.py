"""The checks on the domain's metric: this edit's loss, and all losses added up."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ...base.text import number
from ...base.values import exact
from .. import rules
from .contract import Contract
from .edit import Edit
from .models import METRIC_DIGITS, NOT_CONFIGURED, CheckResult, failed, passed

_COMMITS_TO_LOOK_AT = 1000


@dataclass(frozen=True)
class LossThreshold:
    """How much of the metric one edit may lose."""

    value: float
    # How a diagnostic refers to it, such as "the threshold 0.02".
    description: str


def _times_of_code_changes(contract: Contract) -> list[datetime]:
    """When each of the base's latest commits that changed any content was made."""
    if not contract.commit:
        return []
    log = contract.git.run_for_names(
        *("log", f"-{_COMMITS_TO_LOOK_AT}", "--no-show-signature", "--relative", "-z"),
        *("--no-renames", "--name-only", "--format=/%ct", contract.commit),
    )
    seconds = 0
    times: set[int] = set()
    for entry in log:
        if entry.startswith("/"):  # which no path does
            seconds = int(entry[1:])
        elif contract.is_content(entry.lstrip("\n")):
            times.add(seconds)
    return [datetime.fromtimestamp(seconds, UTC) for seconds in times]


def _noise_threshold(edit: Edit) -> float | None:
    """A threshold from repeated measurements, if it is set up and there are enough."""
    settings = edit.contract.settings.noise
    if settings is None:
        return None
    from .. import noise  # `statistics` is slow to import, and few gates need it

    # The edit's own measurements must not widen the threshold that judges it.
    measurements = [
        each
        for each in edit.freshness.all_measurements
        if each.fingerprint != edit.candidate.fingerprint or not edit.paths
    ]
    threshold = noise.noise_threshold(noise.measured_repeats(measurements), settings)
    if threshold is not None:
        return threshold
    edit.require_readable_snapshots()
    earlier = [each for each in edit.snapshots if each != edit.fresh_snapshot]
    commits = _times_of_code_changes(edit.contract)
    repeats = noise.snapshot_repeats(earlier, edit.kept_cycles, commits)
    return noise.noise_threshold(repeats, settings)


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
    before = number(edit.before, METRIC_DIGITS)
    after = number(edit.after, METRIC_DIGITS)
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


def check_no_loss(edit: Edit) -> CheckResult:
    """Fail if the edit makes the metric any worse."""
    loss = rules.loss(edit.before, edit.after, edit.contract.baseline.polarity)
    before = number(edit.before, METRIC_DIGITS)
    change = f"{before} → {number(edit.after, METRIC_DIGITS)}"
    if loss > 0:
        return failed(f"{change} is worse")
    return passed(f"{change} is no worse")


def check_gain(edit: Edit) -> CheckResult:
    """Fail unless the edit makes the metric better by more than `min_gain`."""
    least = edit.contract.settings.min_gain
    gain = -rules.loss(edit.before, edit.after, edit.contract.baseline.polarity)
    if gain > exact(least):
        return passed(f"it gains {number(float(gain))}")
    if gain == 0:
        return failed(f"it ties with the best, {number(edit.before, METRIC_DIGITS)}")
    return failed(f"it gains {number(float(gain))}, and must gain over {least:g}")


def check_cumulative_loss(edit: Edit) -> CheckResult:
    """Fail if the metric has sunk too far below the best value ever accepted.

    Many losses that are each within the threshold would otherwise add up unseen.
    """
    limit = edit.contract.settings.cumulative_drift
    if limit is None:
        return NOT_CONFIGURED
    baseline = edit.contract.baseline
    accepted = [baseline.value, *(cycle.metric_after for cycle in edit.kept_cycles)]
    best = rules.best_of(accepted, baseline.polarity)
    if best is None:
        best = edit.before
    comparison = (
        f"{number(edit.after, METRIC_DIGITS)} against the best accepted value "
        f"{number(best, METRIC_DIGITS)}"
    )
    if rules.exceeds(best, edit.after, baseline.polarity, limit):
        return failed(f"{comparison} is a loss over {limit:g}", detail={"best": best})
    return passed(f"{comparison} is within {limit:g}")
