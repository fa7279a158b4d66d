"""The Spend pane: the cost ledger, newest first, and its total against the limits."""

from rich.text import Text

from ...core.base.text import dollars
from ...core.operations.status import Status
from ...core.spend.cost_ledger import LEDGER, CostRow
from ..gauges import limit_meters
from ..text import Shown, facts, muted, paragraphs, plain
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView

_NO_ENTRIES = (
    f"Nothing in {LEDGER}. `gatedeck eval score` (p) records what paid scorers cost."
)


def _entry_row(index: int, entry: CostRow) -> Row:
    estimate = dollars(entry.estimate) if entry.estimate else entry.estimate
    cells = (
        entry.timestamp,
        entry.target,
        Shown(entry.cost, plain(dollars(entry.cost))),
        estimate,
        entry.api_calls,
        entry.notes,
    )
    return Row(str(index), cells, LEDGER, entry.line or None)


def spend_text(status: Status) -> Text:
    limits = status.config.spend
    meters = facts(*limit_meters(status.books.total, limits))
    return paragraphs(meters, muted(status.books.describe(limits)))


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The ledger's entries, beside the meters."""
    books = status.books
    # Keyed from the oldest, so that a new entry does not move the selection.
    rows = [_entry_row(index, entry) for index, entry in enumerate(books.entries)]
    rows.reverse()
    return EvaluationView(
        ("When", "Target", "Cost", "Estimate", "Calls", "Notes"),
        rows,
        empty=_NO_ENTRIES,
        optional=("Notes", "Estimate"),
        title=dollars(books.total),
        summary=spend_text(status),
        summary_title="Against the limits",
    )
