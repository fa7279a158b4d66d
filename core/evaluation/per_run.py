"""The records that each run has of its own: metrics by slice, calibration and operating points."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from ..config.evaluation import EvaluationSettings
from .layout import POOLED, VALIDATION
from .models import (
    Battery,
    CalibrationRecord,
    MetricsRecord,
    OperatingPoint,
    Reachability,
    ReliabilityBin,
)
from .predictions import Run
from .stats import thresholds
from .stats.arrays import Floats, tie_groups
from .stats.bootstrap import volatile_recalls
from .stats.calibration import (
    brier_score,
    calibration,
    fit_isotonic,
    fit_temperature,
    headline_error,
)
from .stats.ranking import METRICS, Ranking, recall_within

Skip = Callable[[str, str], None]
_PINPOINTS = {"recall_at_fpr_1": 0.01, "recall_at_fpr_5": 0.05}
_POOLED_PINPOINTS = {"recall_at_fpr_0_1": 0.001, **_PINPOINTS}


def _keys(run: Run) -> dict[str, Any]:
    return {"rung": run.rung, "fold": run.fold, "seed": run.seed}


def one_class(run: Run) -> str:
    return (
        f"one class only: every row is {'positive' if run.labels.any() else 'negative'}"
    )


def metrics_of(run: Run, slice_name: str, seed: int) -> MetricsRecord:
    """`run` holds only the slice's rows."""
    ranking, groups = (
        Ranking(run.labels, run.scores),
        tie_groups(run.labels, run.scores),
    )
    rows, positives = run.labels.size, int(run.labels.sum())
    values: dict[str, Any] = {
        name: ranking.value(metric) for name, metric in METRICS.items()
    }
    if run.has_both_classes:
        pinpoints = _POOLED_PINPOINTS if slice_name == POOLED else _PINPOINTS
        flags = volatile_recalls(
            ranking, rows, rows - positives, list(pinpoints.values()), seed
        )
        for (name, target), volatile in zip(pinpoints.items(), flags, strict=True):
            values |= {
                name: ranking.value(recall_within(target)),
                f"{name}_volatile": volatile,
            }
    at_half = thresholds.rates_at(run.labels, run.scores, 0.5)
    return MetricsRecord(
        **_keys(run),
        **values,
        slice_name=slice_name,
        n_rows=rows,
        n_positive=positives,
        n_negative=rows - positives,
        ece_equal_mass=headline_error(groups),
        brier=brier_score(groups),
        recall_at_half=at_half.recall,
        fpr_at_half=at_half.fpr,
        contamination_state=run.contamination,
        reason=None if run.has_both_classes else one_class(run),
    )


def _add_calibration(
    battery: Battery, run: Run, name: str, scores: Floats, seed: int, **fitted: Any
) -> None:
    found: dict[str, Any] = asdict(calibration(run.labels, scores, seed=seed))
    keys = _keys(run) | {"calibrator": name}
    for bin in found.pop("bins"):
        battery.reliability.append(
            ReliabilityBin(**keys, n_rows=bin.pop("rows"), **bin)
        )
    battery.calibration.append(CalibrationRecord(**keys, **found, **fitted))


def _operating_point(
    run: Run, val: Run, policy: Literal["detection", "verification"], target: float
) -> OperatingPoint:
    detecting = policy == "detection"
    fit = (
        thresholds.detection_threshold
        if detecting
        else thresholds.verification_threshold
    )
    threshold = fit(val.labels, val.scores, target)
    on_val, on_test = (
        thresholds.rates_at(rows.labels, rows.scores, threshold) for rows in (val, run)
    )
    achieved = on_test.fpr if detecting else on_test.recall
    return OperatingPoint(
        **_keys(run),
        policy=policy,
        target_value=target,
        threshold=threshold,
        target_reachable=threshold is not None,
        achieved_val_metric=on_val.fpr if detecting else on_val.recall,
        achieved_test_recall=on_test.recall,
        achieved_test_fpr=on_test.fpr,
        achieved_test_precision=on_test.precision,
        degenerate=not on_val.recall if detecting else on_val.fpr == 1,
        target_met_on_test=None
        if achieved is None
        else achieved <= target
        if detecting
        else achieved >= target,
    )


def _unfit(run: Run, val: Run) -> str:
    if None not in (run.epoch, val.epoch) and run.epoch != val.epoch:
        return f"its last validation epoch is {val.epoch}, but its last test epoch is {run.epoch}"
    return "" if val.has_both_classes else f"its validation rows are {one_class(val)}"


def add_fitted(
    battery: Battery,
    run: Run,
    val: Run | None,
    settings: EvaluationSettings,
    skip: Skip,
) -> None:
    """Calibrators and thresholds are fitted on `val` alone, and judged on all of the run's test rows."""
    _add_calibration(battery, run, "raw", run.scores, settings.seed)
    reason = _unfit(run, val) if val else f"it has no rows in {VALIDATION}"
    if val is None or reason:
        skip(f"calibrators and thresholds of {run.name}", reason)
        return
    scaled = fit_temperature(val.labels, val.scores)
    _add_calibration(
        battery,
        run,
        "temperature",
        scaled(run.scores),
        settings.seed,
        temperature=scaled.temperature,
    )
    _add_calibration(
        battery,
        run,
        "isotonic",
        fit_isotonic(val.labels, val.scores)(run.scores),
        settings.seed,
    )
    point = _operating_point(run, val, "verification", settings.target_recall)
    battery.operating_points.extend(
        [_operating_point(run, val, "detection", settings.target_fpr), point]
    )
    battery.reachability.append(
        Reachability(
            **_keys(run),
            target_reachable=point.target_reachable,
            target_recall=point.target_value,
            achieved_val_recall=point.achieved_val_metric,
            fallback_threshold=point.threshold,
            fallback_test_fpr=point.achieved_test_fpr,
            degenerate=point.degenerate,
            target_met_on_test=point.target_met_on_test,
        )
    )
