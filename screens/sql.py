"""One SELECT over the index, kept up to date like any other screen."""

from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from ..core.base.errors import BadInput
from ..core.operations.status import Status
from ..store.database import QueryResult
from .live import LiveScreen, ScreenContext
from .widgets.table import Row, Table

_SHOWN_ROWS = 5000
_TABLES = (
    "SELECT table_name AS name, string_agg(column_name, ', ' ORDER BY ordinal_position) AS columns "
    "FROM information_schema.columns GROUP BY 1 ORDER BY 1"
)


@dataclass(frozen=True)
class _View:
    query: str
    result: QueryResult
    error: str = ""


def _rows(result: QueryResult) -> list[Row]:
    return [
        Row(str(index), ["NULL" if cell is None else str(cell) for cell in row])
        for index, row in enumerate(result.rows)
    ]


class SqlScreen(LiveScreen[_View]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash,i", "type", "Query", tooltip="Type a query"),
        Binding("t", "tables", "Tables", tooltip="List the tables and their columns"),
        Binding(
            "E", "export", "Export", tooltip="Export the whole result to CSV or JSON"
        ),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._query = _TABLES
        self._last: tuple[Status, _View] | None = None

    def body(self) -> ComposeResult:
        yield Input(
            placeholder="/ to type one SELECT; Enter on a table previews it",
            compact=True,
            select_on_focus=False,
        )
        yield Table("", (), id="result", least=14)

    def fetch(self, status: Status) -> _View:
        query = self._query
        if (
            not self._last
            or self._last[0] is not status
            or self._last[1].query != query
        ):
            try:
                self._last = (
                    status,
                    _View(query, self.database.select(query, _SHOWN_ROWS)),
                )
            except BadInput as error:
                self._last = status, _View(query, QueryResult([], []), str(error))
        return self._last[1]

    def show(self, view: _View) -> None:
        table, result = self.query_one(Table), view.result
        table.empty = view.error or "No rows."
        size = f"{'First ' if result.cut else ''}{len(result.rows):,} rows · h and l scroll the columns"
        table.retitle(
            "Error" if view.error else "Tables" if view.query == _TABLES else size
        )
        table.set_rows(_rows(result), result.columns)
        table.all_rows = lambda: [
            Row("", row) for row in self.database.select(view.query).rows
        ]

    def _run(self, query: str) -> None:
        self._query = query.strip() or _TABLES
        self.query_one(Table).select("0")
        self.set_focus(self.query_one(Table))
        self.reload()

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        self._run(event.value)

    @on(Table.Chosen)
    def _chosen(self, event: Table.Chosen) -> None:
        if (row := event.table.current) and self._query == _TABLES:
            self.query_one(Input).value = f"SELECT * FROM {row.cells[0]}"
            self._run(self.query_one(Input).value)
        elif row:
            self.toast(
                "\n".join(
                    f"{name}: {value}"
                    for name, value in zip(event.table.columns, row.cells, strict=True)
                )
            )

    def action_type(self) -> None:
        self.set_focus(self.query_one(Input))

    def action_tables(self) -> None:
        self._run("")

    def action_back(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(self.query_one(Table))
        else:
            super().action_back()
