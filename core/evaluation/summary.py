"""What `status` says about the evaluation."""

from ..base.text import count
from ..base.values import Object
from ..workspace.attention import Attention
from . import layout, rules
from .read import Results


def describe(results: Results) -> str:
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


def as_json(results: Results) -> Object:
    return {
        "rungs": results.rungs,
        "records": results.battery.counts(),
        "prediction_files": results.prediction_files,
        "computed_at": results.provenance.at if results.provenance else None,
        "stale": bool(results.changed or results.interrupted),
        "warning": results.warning,
    }


def attention(results: Results) -> list[Attention]:
    if not (results.changed or results.interrupted):
        return []
    label, title = (
        ("FAILED", "was cut off")
        if results.interrupted
        else ("STALE", "is older than its predictions")
    )
    evidence = f"{results.provenance and results.provenance.at} {results.changed}"
    title = f"The evaluation {title}"
    return [
        Attention(
            "evaluation",
            label,
            title,
            results.warning,
            "evaluation",
            "",
            evidence,
            layout.RUN,
        )
    ]
