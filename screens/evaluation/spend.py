"""The Spend pane: the cost ledger, newest first, and its total against the limits."""

from ...core.base.text import dollars
from ...core.operations.status import Status
from ...core.spend.cost_ledger import LEDGER, CostRow
from ..gauges import limit_meters
from ..text import joined, plain
from ..widgets.table import Row
from .pane import EvaluationInputs, EvaluationView

_NO_ENTRIES = (
    f"Nothing in {LEDGER}. `gatedeck eval score` (p) records what paid scorers cost."
)
# The columns of the terminal that a meter leaves for its label and its caption.
_BESIDE_A_METER = 50


def _entry_row(index: int, entry: CostRow) -> Row:
    estimate = dollars(entry.estimate) if entry.estimate else entry.estimate
    cells = (
        entry.timestamp,
        entry.target,
        dollars(entry.cost),
        estimate,
        entry.api_calls,
        entry.notes,
    )
    return Row(str(index), cells, LEDGER, entry.line or None)


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The ledger's entries, above the meters."""
    books = status.books
    limits = status.config.spend
    # Keyed from the oldest, so that a new entry does not move the selection.
    rows = [_entry_row(index, entry) for index, entry in enumerate(books.entries)]
    rows.reverse()
    meters = limit_meters(books.total, limits, inputs.width - _BESIDE_A_METER)
    return EvaluationView(
        ("When", "Target", "Cost", "Estimate", "Calls", "Notes"),
        rows,
        empty=_NO_ENTRIES,
        optional=("Notes", "Estimate"),
        title=dollars(books.total),
        detail=joined(meters, plain(books.describe(limits), "dim")),
    )
