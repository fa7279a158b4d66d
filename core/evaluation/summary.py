"""What `status` says about the evaluation."""

from ..base.text import count
from ..base.values import Object
from . import rules
from .read import EvaluationResults


def describe(results: EvaluationResults) -> str:
    if not results.exist:
        files = results.prediction_files
        return (
            f"{count(files, 'prediction file')}, not yet evaluated: gatedeck eval run"
            if files
            else ""
        )
    battery = results.battery
    marked = sum(bool(rules.marks(point)) for point in battery.operating_points)
    return (
        f"{count(len(results.rungs), 'rung')}, {count(len(battery.metrics), 'metric cell')}, "
        f"{count(len(battery.pairs), 'paired cell')}, {count(len(battery.operating_points), 'operating point')}"
        f"{f' ({marked} marked)' if marked else ''}"
    )


def as_json(results: EvaluationResults) -> Object:
    return {
        "rungs": results.rungs,
        "records": results.battery.counts(),
        "prediction_files": results.prediction_files,
        "computed_at": results.provenance.at if results.provenance else None,
        "stale": bool(results.changed or results.interrupted),
        "warning": results.warning,
    }
