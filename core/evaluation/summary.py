"""What `status` says about the evaluation."""

from ..base.text import count
from ..base.values import Object
from . import rules
from .files import unread_text
from .read import EvaluationResults


def describe(results: EvaluationResults) -> str:
    """Sum the results up in one line. Empty if the workspace has no evaluation."""
    if not results.exist:
        if not results.prediction_files:
            return ""
        files = count(results.prediction_files, "prediction file")
        return f"{files}, not yet evaluated: gatedeck eval run"
    battery = results.battery
    counts = [
        count(len(results.rungs), "model"),
        count(len(battery.metrics), "metric cell"),
        count(len(battery.pairs), "paired cell"),
        count(len(battery.operating_points), "operating point"),
    ]
    line = ", ".join(counts)
    marked = [point for point in battery.operating_points if rules.marks(point)]
    if marked:
        line += f" ({len(marked)} marked)"
    further = sum(table.records for table in results.other_files.read)
    if further:
        line += f", {count(further, 'record')} in other files"
    if results.left_out_warnings:
        line += f"; {count(len(results.left_out_warnings), 'model')} left rows out"
    return line


def notes(results: EvaluationResults) -> list[str]:
    """What to know before believing the results."""
    unread = unread_text(results.other_files.unread)
    sentences = [results.warning, *results.left_out_warnings.values(), unread]
    return [sentence for sentence in sentences if sentence]


def as_json(results: EvaluationResults) -> Object:
    return {
        "rungs": results.rungs,
        "records": results.battery.counts(),
        "prediction_files": results.prediction_files,
        "computed_at": results.provenance.at if results.provenance else None,
        "stale": bool(results.changed or results.interrupted),
        "warning": results.warning,
        "left_out": rules.left_out_json(results.summaries),
        "other_files": [each._asdict() for each in results.other_files.read],
        "unread": results.other_files.unread,
    }
