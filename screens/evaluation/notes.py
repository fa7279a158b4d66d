"""The Notes pane: what the last evaluation remarked on, and what it skipped."""

from ...core.evaluation import layout, rules
from ...core.evaluation.read import EvaluationResults
from ...core.operations.status import Status
from ..selection import selected_or_first
from ..text import plain
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView


def _kinds_and_texts(results: EvaluationResults) -> list[tuple[str, str]]:
    run = results.provenance
    if run is None:
        # Another tool wrote the results and left no notes, but this one can be made.
        duplicates = rules.near_duplicates("rungs", results.rungs)
        return [("note", text) for text in duplicates]
    notes = [("note", text) for text in run.notes]
    skipped = [("skipped", f"{each.what}: {each.reason}") for each in run.skipped]
    return notes + skipped


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The notes, beside the selected one in full."""
    rows = [
        Row(str(index), cells, layout.WRITEUP)
        for index, cells in enumerate(_kinds_and_texts(status.evaluation))
    ]
    selected = selected_or_first(rows, inputs.selected_key, lambda row: row.key)
    text = ""
    if selected:
        _kind, text = selected.cells
    return EvaluationView(
        ("Kind", "What"),
        rows,
        empty="Nothing was noted or skipped.",
        detail=plain(text),
        detail_title="In full",
    )
