"""Working out what the Metrics screen shows, from what the operator has chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from rich.text import Text

from ...core.operations.status import Status
from ...core.verify.comparison.arrange import VariantTable
from ...core.verify.comparison.models import MetricComparison
from ...core.workspace.roots import Workspace
from ..charts.models import BarChart, Plot
from ..context import ScreenContext
from ..fetch_cache import FetchCache
from ..selection import after_steps, selected_or_first
from ..text import muted
from ..widgets.rows import Row
from . import metric_tables
from .metric_grid import MetricGrid, heading, metric_grid, values_text
from .metric_tables import TableLine


@dataclass(frozen=True)
class MetricsInputs:
    """The claim, and what the operator has chosen on its Metrics screen."""

    claim_id: str
    grid_key: str
    # None unfolds everything, so that a filter reaches all of it.
    unfolded: frozenset[str] | None
    # The table to show while the grid's cursor is on no table, and the row in it.
    table_key: str
    line_key: str
    field_steps: int
    # Whether the value to show in full is the table's, and not the grid's.
    is_in_table: bool
    cache: FetchCache


@dataclass(frozen=True)
class SubTableView:
    """One of the grid's tables, with a chart of one column if it has numbers."""

    key: str
    title: str
    columns: list[str]
    rows: list[Row]
    lines: list[TableLine]
    chart: Plot | BarChart | None
    # The selected row's value in that column, in full.
    value: Text


@dataclass(frozen=True)
class MetricsView:
    """A claim's grid, the selected value in full, and a table."""

    heading: Text
    grid: MetricGrid = field(default_factory=lambda: MetricGrid([], [], {}, {}))
    value: Text = field(default_factory=Text)
    table: SubTableView | None = None


def _sub_table(
    workspace: Workspace,
    comparison: MetricComparison,
    key: str,
    tables: Sequence[VariantTable],
    inputs: MetricsInputs,
) -> SubTableView:
    name = key.removeprefix("table ")
    chartable = metric_tables.chartable_columns(tables)
    columns = metric_tables.columns_of(tables)
    lines = metric_tables.lines_of(tables)
    line = selected_or_first(lines, inputs.line_key, lambda each: each.key)
    chart = None
    if chartable:
        column = after_steps(chartable, inputs.field_steps)
        # The charted column comes first, so that it is never scrolled out of sight.
        columns = list(dict.fromkeys([column, *columns]))
        title = (
            f"{column} in {name} · {chartable.index(column) + 1} of {len(chartable)}"
        )
        chart = metric_tables.table_chart(tables, column, title, line)
    cell = line.cell(columns[0]) if line and columns else None
    values = {line.source.tag: cell} if line and cell else {}
    headings = [tables[0].table.row_field, *columns]
    if len(tables) > 1:
        headings.insert(1, "variant")
    return SubTableView(
        key,
        name if len(tables) > 1 else f"{name} · {tables[0].tag}",
        headings,
        metric_tables.table_rows(workspace, comparison, tables, columns),
        lines,
        chart,
        values_text(workspace, comparison, values),
    )


def _table_to_show(grid: MetricGrid, inputs: MetricsInputs) -> str:
    """The selected table, or the last that was, or else the first sweep or table."""
    sweeps = [key for key, tables in grid.tables.items() if tables[0].table.is_sweep]
    candidates = [inputs.grid_key, inputs.table_key, *sweeps, *grid.tables]
    return next((key for key in candidates if key in grid.tables), "")


def metrics_view(
    context: ScreenContext, status: Status, inputs: MetricsInputs
) -> MetricsView:
    workspace = context.workspace
    claim = status.tree.claim(inputs.claim_id)
    if claim is None:
        return MetricsView(muted("This claim is gone."))
    comparison = context.index.comparison(status, claim)
    make_grid = partial(metric_grid, workspace, comparison, inputs.unfolded)
    grid = inputs.cache.get("grid", (comparison, inputs.unfolded), make_grid)

    table = None
    key = _table_to_show(grid, inputs)
    if key:
        table = _sub_table(workspace, comparison, key, grid.tables[key], inputs)
    compared = grid.values.get(inputs.grid_key)
    value = muted("Enter unfolds these, and folds them again.")
    if table and (inputs.is_in_table or inputs.grid_key == key):
        value = table.value
    elif compared:
        value = values_text(workspace, comparison, compared.values)
    return MetricsView(heading(workspace, comparison), grid, value, table)
