"""The SQL screen's panels and keys."""

from dataclasses import dataclass
from functools import partial

from rich.text import Text
from textual import on

from ...core.base.errors import BadInput
from ...core.base.text import count, printable
from ...core.operations.status import Status
from ...core.workspace import visits
from ...store.database import LIST_TABLES, Database, QueryResult, preview_query
from ...store.ready_queries import READY_QUERIES
from .. import keys, theme
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..fetch_cache import FetchCache
from ..live import LiveScreen
from ..text import Shown, facts, muted, plain
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from .editor import QueryEditor

_MOST_ROWS = 5000
_MOST_REMEMBERED = 50


@dataclass(frozen=True)
class SqlInputs:
    """The query to run."""

    query: str
    cache: FetchCache


@dataclass(frozen=True)
class SqlView:
    """The tables with their columns, and a query's result or its error."""

    tables: list[Row]
    query: str
    result: QueryResult
    rows: list[Row]
    error: str = ""


def _table_row(name: str, columns: str) -> Row:
    """It shows how many columns there are. A filter still finds their names."""
    amount = muted(f"{columns.count(',') + 1} cols")
    return Row(name, (name, Shown(columns, amount)))


def _result_view(context: ScreenContext, query: str) -> SqlView:
    listing = context.database.select(LIST_TABLES)
    tables = [_table_row(name, columns) for name, columns in listing.rows]
    try:
        result = context.index.select(query, _MOST_ROWS)
    except BadInput as error:
        return SqlView(tables, query, QueryResult([], []), [], str(error))
    rows = [Row(str(index), cells) for index, cells in enumerate(result.rows)]
    return SqlView(tables, query, result, rows)


def _result_title(view: SqlView) -> Text | str:
    if view.error:
        return plain("Error", theme.ALARM)
    size = count(len(view.rows), "row")
    return f"First {size}" if view.result.cut else size


def _load_all_rows(database: Database, query: str) -> list[Row]:
    return [Row("", cells) for cells in database.select(query).rows]


class SqlScreen(LiveScreen[SqlInputs, SqlView]):
    """Ready and earlier queries and the schema, beside the editor and its result."""

    KEYS = (
        keys.worded(keys.RUN_QUERY, "Run the editor's"),
        keys.worded(keys.EXPORT, "Export"),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._cache = FetchCache()
        self._sql = next(iter(READY_QUERIES.values()))
        self._history = list(context.last_visit.queries)
        self._queries = Table("Queries", ("Query",), id="queries", has_header=False)
        self._tables = Table(
            "Tables", ("Table", "Columns"), id="tables", has_header=False, grows=True
        )
        self._editor = QueryEditor()
        self._result = Table("", (), id="result", min_column_width=14, grows=True)
        self._detail = Detail(id="detail", grows=False)

    def make_frame(self) -> Frame:
        return Frame(
            Beside(
                Above("queries", "tables"), Above("editor", "result", "detail"), 0.3
            ),
            *(self._queries, self._editor, self._result, self._detail, self._tables),
            favoured=("editor", "result"),
        )

    def on_mount(self) -> None:
        self._editor.text = self._sql

    def gather(self) -> SqlInputs:
        return SqlInputs(self._sql, self._cache)

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: SqlInputs) -> SqlView:
        run = partial(_result_view, context, inputs.query)
        # Every move of the cursor reloads, and must not run a slow query again. Equal
        # statuses can have other rows behind them, so it goes by identity.
        return inputs.cache.get("result", (inputs.query, id(status), status), run)

    def show(self, view: SqlView) -> None:
        ready = [Row(query, (name,)) for name, query in READY_QUERIES.items()]
        earlier = [
            Row(query, (muted(" ".join(query.split())),)) for query in self._history
        ]
        self._queries.set_rows([*ready, *earlier])
        self._tables.set_rows(view.tables)
        self._result.empty = view.error or "No rows."
        self._result.set_title(_result_title(view))
        self._result.set_rows(view.rows, view.result.columns)
        database = self.context.database
        self._result.load_all_rows = partial(_load_all_rows, database, view.query)
        self._show_detail()

    def _show_detail(self) -> None:
        """The selected table's columns, or else the selected row at full precision."""
        table = self._tables if self.active_list is self._tables else self._result
        row = table.current
        self._detail.display = row is not None
        if row is None:
            return
        cells = ["NULL" if cell is None else str(cell) for cell in row.values()]
        text = facts(*zip(table.columns, cells, strict=True))
        title = row.key if table is self._tables else "This row"
        self._detail.show(text, subject=(table.id, row.key), title=title)

    def table_to_export(self) -> Table | None:
        return self._result

    def enter_label(self, table: Table, row: Row) -> str:
        return "" if table is self._result else "Run this"

    def open_row(self, table: Table, row: Row) -> None:
        if table is self._result:
            self.frame.go_to_panel(self._detail)
            return
        query = preview_query(row.key) if table is self._tables else row.key
        self._editor.text = printable(query)
        self._run(query)

    def _run(self, query: str) -> None:
        self._sql = query
        self._result.set_filter("")
        self._result.select_first()
        self.reload()

    @on(QueryEditor.Submitted)
    def action_run_query(self) -> None:
        query = self._editor.text.strip() or LIST_TABLES
        self._run(query)
        if query in READY_QUERIES.values():
            return
        # Masked, since a query can hold a secret and the history is a file.
        history = dict.fromkeys([printable(query), *self._history])
        self._history = list(history)[:_MOST_REMEMBERED]
        visits.update_visit(self.workspace, queries=self._history)
