"""The records of a single run: metrics by slice, calibration and operating points."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..config.evaluation import EvaluationSettings
from .layout import POOLED, VALIDATION
from .models import (
    Battery,
    CalibrationRecord,
    MetricsRecord,
    OnSkip,
    OperatingPoint,
    Reachability,
    ReliabilityBin,
    ThresholdPolicy,
)
from .predictions import PredictionRun
from .stats.arrays import Flags, Floats, tie_groups
from .stats.bootstrap import volatile_recalls
from .stats.calibration import (
    brier_score,
    calibration,
    equal_mass_ece,
    fit_isotonic,
    fit_temperature,
)
from .stats.ranking import METRICS, Ranking, recall_within
from .stats.thresholds import detection_threshold, rates_at, verification_threshold

# The FPR at which each of these fields of a MetricsRecord measures recall.
_FPR_TARGETS = {"recall_at_fpr_1": 0.01, "recall_at_fpr_5": 0.05}
# 0.1% takes a thousand negatives to mean anything, so only the pool is asked for it.
_POOLED_FPR_TARGETS = {"recall_at_fpr_0_1": 0.001, **_FPR_TARGETS}
_NOTHING_SCORED = "every row was left out"


def _run_fields(run: PredictionRun) -> dict[str, Any]:
    return {"rung": run.rung, "fold": run.fold, "seed": run.seed}


def _one_class_reason(run: PredictionRun) -> str:
    only_class = "positive" if run.labels.any() else "negative"
    return f"one class only: every row is {only_class}"


def _recall_fields(
    run: PredictionRun, ranking: Ranking, slice_name: str, seed: int
) -> dict[str, Any]:
    """The recall at each fixed FPR, and whether it is volatile."""
    targets = _POOLED_FPR_TARGETS if slice_name == POOLED else _FPR_TARGETS
    rows = run.labels.size
    negatives = rows - int(run.labels.sum())
    flags = volatile_recalls(ranking, rows, negatives, list(targets.values()), seed)
    fields: dict[str, Any] = {}
    for (name, target), volatile in zip(targets.items(), flags, strict=True):
        fields[name] = ranking.value(recall_within(target))
        fields[f"{name}_volatile"] = volatile
    return fields


def _auprc_floor(run: PredictionRun, left_out: Flags) -> float | None:
    """The AUPRC if each negative left out had come first, and each positive last."""
    if not left_out.size:
        return None
    # Scores lie from 0 to 1, and these all differ, since a tie would help a little.
    beyond = 2.0 + np.arange(left_out.size)
    scores = np.concatenate([run.scores, np.where(left_out, -beyond, beyond)])
    labels = np.concatenate([run.labels, left_out])
    return Ranking(labels, scores).value(METRICS["auprc"])


def metrics_of(
    run: PredictionRun, left_out: Flags, slice_name: str, seed: int
) -> MetricsRecord:
    """Measure a run that has been cut down to the rows of one slice.

    `left_out` has the label of each row of the slice that the run has no score for.
    """
    positives = int(run.labels.sum())
    positives_left_out = int(left_out.sum())
    counts: dict[str, Any] = {
        **_run_fields(run),
        "slice_name": slice_name,
        "n_rows": run.labels.size,
        "n_positive": positives,
        "n_negative": run.labels.size - positives,
        "n_positive_left_out": positives_left_out,
        "n_negative_left_out": left_out.size - positives_left_out,
        "contamination_state": run.contamination,
    }
    if not run.rows.size:
        return MetricsRecord(**counts, auprc=None, auroc=None, reason=_NOTHING_SCORED)

    ranking = Ranking(run.labels, run.scores)
    fields: dict[str, Any] = {
        name: ranking.value(metric) for name, metric in METRICS.items()
    }
    if run.has_both_classes:
        fields |= _recall_fields(run, ranking, slice_name, seed)
        fields["auprc_chance"] = positives / run.labels.size
        fields["auprc_floor"] = _auprc_floor(run, left_out)
    else:
        fields["reason"] = _one_class_reason(run)
    groups = tie_groups(run.labels, run.scores)
    at_half = rates_at(run.labels, run.scores, 0.5)
    return MetricsRecord(
        **counts,
        **fields,
        ece_equal_mass=equal_mass_ece(groups),
        brier=brier_score(groups),
        recall_at_half=at_half.recall,
        fpr_at_half=at_half.fpr,
    )


def _add_calibration(
    battery: Battery,
    run: PredictionRun,
    calibrator: str,
    scores: Floats,
    seed: int,
    temperature: float | None = None,
) -> None:
    """Record the calibration of `scores`: the run's, after `calibrator`."""
    keys: dict[str, Any] = {**_run_fields(run), "calibrator": calibrator}
    measured = calibration(run.labels, scores, seed=seed)
    for point in measured.bins:
        reliability = ReliabilityBin(
            **keys,
            n_rows=point.rows,
            mean_score=point.mean_score,
            positive_rate=point.positive_rate,
        )
        battery.reliability.append(reliability)
    figures = asdict(measured)
    del figures["bins"]
    record = CalibrationRecord(**keys, **figures, temperature=temperature)
    battery.calibration.append(record)


def _operating_point(
    test: PredictionRun,
    validation: PredictionRun,
    policy: ThresholdPolicy,
    target: float,
) -> OperatingPoint:
    choose = detection_threshold if policy == "detection" else verification_threshold
    threshold = choose(validation.labels, validation.scores, target)
    on_validation = rates_at(validation.labels, validation.scores, threshold)
    on_test = rates_at(test.labels, test.scores, threshold)
    met_on_test = None  # stays so if the test rows lack the class that is measured
    if policy == "detection":
        achieved = on_validation.fpr
        degenerate = not on_validation.recall
        if on_test.fpr is not None:
            met_on_test = on_test.fpr <= target
    else:
        achieved = on_validation.recall
        degenerate = on_validation.fpr == 1
        if on_test.recall is not None:
            met_on_test = on_test.recall >= target
    return OperatingPoint(
        **_run_fields(test),
        policy=policy,
        target_value=target,
        threshold=threshold,
        target_reachable=threshold is not None,
        achieved_val_metric=achieved,
        achieved_test_recall=on_test.recall,
        achieved_test_fpr=on_test.fpr,
        achieved_test_precision=on_test.precision,
        degenerate=degenerate,
        target_met_on_test=met_on_test,
    )


def _as_reachability(point: OperatingPoint) -> Reachability:
    return Reachability(
        rung=point.rung,
        fold=point.fold,
        seed=point.seed,
        target_reachable=point.target_reachable,
        target_recall=point.target_value,
        achieved_val_recall=point.achieved_val_metric,
        fallback_threshold=point.threshold,
        fallback_test_fpr=point.achieved_test_fpr,
        degenerate=point.degenerate,
        target_met_on_test=point.target_met_on_test,
    )


def _why_unusable(test: PredictionRun, validation: PredictionRun) -> str | None:
    """Say why nothing can be fitted on these validation rows, if that is so."""
    both_have_epochs = test.epoch is not None and validation.epoch is not None
    if both_have_epochs and test.epoch != validation.epoch:
        return (
            f"its last validation epoch is {validation.epoch}, but its last test epoch "
            f"is {test.epoch}"
        )
    if not validation.rows.size:
        return "every validation row was left out"
    if not validation.has_both_classes:
        return f"its validation rows are {_one_class_reason(validation)}"
    return None


def add_calibration_and_thresholds(
    battery: Battery,
    test: PredictionRun,
    validation: PredictionRun | None,
    settings: EvaluationSettings,
    skip: OnSkip,
) -> None:
    """Fit on a run's validation rows alone, and record the outcome on its test rows."""
    if not test.rows.size:
        skip(f"calibration and thresholds of {test.name}", _NOTHING_SCORED)
        return
    seed = settings.seed
    _add_calibration(battery, test, "raw", test.scores, seed)

    what = f"calibrators and thresholds of {test.name}"
    if validation is None:
        skip(what, f"it has no rows in {VALIDATION}")
        return
    if reason := _why_unusable(test, validation):
        skip(what, reason)
        return

    scaling = fit_temperature(validation.labels, validation.scores)
    scaled = scaling(test.scores)
    _add_calibration(battery, test, "temperature", scaled, seed, scaling.temperature)
    isotonic = fit_isotonic(validation.labels, validation.scores)
    _add_calibration(battery, test, "isotonic", isotonic(test.scores), seed)

    detection = _operating_point(test, validation, "detection", settings.target_fpr)
    verification = _operating_point(
        test, validation, "verification", settings.target_recall
    )
    battery.operating_points.extend([detection, verification])
    battery.reachability.append(_as_reachability(verification))
