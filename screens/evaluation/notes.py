"""The Notes pane: what the last evaluation remarked on, and what was passed over."""

from ...core.base.text import count
from ...core.evaluation import layout, rules
from ...core.evaluation.other_files import OtherTable
from ...core.evaluation.read import EvaluationResults
from ...core.operations.status import Status
from ..selection import selected_or_first
from ..text import plain
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView


def _table_text(table: OtherTable) -> str:
    noun = "metric cell" if table.kind == "metrics" else "marginal interval"
    text = f"{table.path}: {count(table.records, noun)} from another tool"
    if table.superseded:
        text += (
            f"; {table.superseded:,} more are passed over, as other files cover them"
        )
    return text


def _kinds_and_texts(results: EvaluationResults) -> list[tuple[str, str]]:
    rows = [("left out", text) for text in results.left_out_warnings.values()]
    run = results.provenance
    if run is None:
        # Another tool wrote the results and left no notes, but this one can be made.
        duplicates = rules.near_duplicates("models", results.rungs)
        rows += [("note", text) for text in duplicates]
    else:
        rows += [("note", text) for text in run.notes]
    others = results.other_files
    rows += [("not read", path) for path in others.unread]
    rows += [("also read", _table_text(table)) for table in others.read]
    if run:
        rows += [("skipped", f"{each.what}: {each.reason}") for each in run.skipped]
    return rows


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
