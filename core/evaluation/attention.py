"""What the evaluation puts under "Needs you"."""

from ..workspace.attention import Attention
from . import layout
from .read import EvaluationResults


def evaluation_items(results: EvaluationResults) -> list[Attention]:
    if results.interrupted:
        label = "FAILED"
        title = "The evaluation was cut off"
    elif results.changed:
        label = "STALE"
        title = "The evaluation is older than its predictions"
    else:
        return []
    computed_at = results.provenance.at if results.provenance else None
    item = Attention(
        id="evaluation",
        label=label,
        title=title,
        detail=results.warning,
        subject="evaluation",
        target="",
        evidence=f"{computed_at} {results.changed}",
        path=layout.RUN,
    )
    return [item]
