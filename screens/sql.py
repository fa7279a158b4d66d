"""The SQL screen: one SELECT over the index, kept up to date like any other screen."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from ..core.base.errors import BadInput
from ..core.operations.status import Status
from ..store.database import LIST_TABLES, Database, QueryResult, preview_query
from .context import ScreenContext
from .live import LiveScreen
from .widgets.table import Row, Table

_MOST_ROWS = 5000


@dataclass(frozen=True)
class SqlView:
    """The result of a query, or its error, when the workspace had this `status`."""

    query: str
    status: Status
    result: QueryResult
    error: str = ""


@dataclass(frozen=True)
class SqlInputs:
    """The query to run. The `previous` view is used again if nothing has changed."""

    query: str
    previous: SqlView | None


def _title(view: SqlView) -> str:
    if view.error:
        return "Error"
    if view.query == LIST_TABLES:
        return "Tables"
    title = f"{len(view.result.rows):,} rows · h and l scroll the columns"
    if view.result.cut:
        return f"First {title}"
    return title


def _rows_as_text(result: QueryResult) -> list[Row]:
    """The rows with each cell as text, which keeps a table from rounding numbers."""
    return [
        Row(str(index), ["NULL" if cell is None else str(cell) for cell in cells])
        for index, cells in enumerate(result.rows)
    ]


def _load_all_rows(database: Database, query: str) -> list[Row]:
    return [Row("", cells) for cells in database.select(query).rows]


class SqlScreen(LiveScreen[SqlInputs, SqlView]):
    """A line for a query above its result. It starts with the list of tables."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash,i", "type", "Query", tooltip="Type a query"),
        Binding("t", "tables", "Tables", tooltip="List the tables and their columns"),
        Binding(
            "E", "export", "Export", tooltip="Export the whole result to CSV or JSON"
        ),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._sql = LIST_TABLES
        self._view: SqlView | None = None

    def body(self) -> ComposeResult:
        yield Input(
            placeholder="/ to type one SELECT; Enter on a table previews it",
            compact=True,
            select_on_focus=False,
        )
        yield Table("", (), id="result", min_column_width=14)

    def gather(self) -> SqlInputs:
        return SqlInputs(self._sql, previous=self._view)

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: SqlInputs) -> SqlView:
        query = inputs.query
        previous = inputs.previous
        # Every move of the cursor reloads, and must not run a slow query again.
        if previous and previous.status is status and previous.query == query:
            return previous
        try:
            return SqlView(query, status, context.index.select(query, _MOST_ROWS))
        except BadInput as error:
            return SqlView(query, status, QueryResult([], []), str(error))

    def show(self, view: SqlView) -> None:
        self._view = view
        table = self.query_one(Table)
        table.empty = view.error or "No rows."
        table.set_title(_title(view))
        table.set_rows(_rows_as_text(view.result), view.result.columns)
        table.load_all_rows = partial(_load_all_rows, self.context.database, view.query)

    def _run_query(self, query: str) -> None:
        self._sql = query.strip() or LIST_TABLES
        table = self.query_one(Table)
        table.select("0")  # the first row
        self.set_focus(table)
        self.reload()

    @on(Input.Submitted)
    def _run_typed_query(self, event: Input.Submitted) -> None:
        self._run_query(event.value)

    @on(Table.Chosen)
    def _open_row(self, event: Table.Chosen) -> None:
        """Preview the chosen table, or show a row of any other result uncut."""
        row = event.table.current
        if row is None:
            return
        if self._sql == LIST_TABLES:
            table_name = row.cells[0]
            query = preview_query(str(table_name))
            self.query_one(Input).value = query
            self._run_query(query)
        else:
            cells = zip(event.table.columns, row.cells, strict=True)
            self.toast("\n".join(f"{column}: {value}" for column, value in cells))

    def action_type(self) -> None:
        self.set_focus(self.query_one(Input))

    def action_tables(self) -> None:
        self._run_query(LIST_TABLES)

    def action_back(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(self.query_one(Table))
        else:
            super().action_back()
