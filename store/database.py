"""The DuckDB connection: in memory, and cut off from files, the network and extensions."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from typing import TYPE_CHECKING, Any

from ..core.base.errors import BadInput
from ..core.base.values import Object, jsonable
from ..core.operations.export import as_records

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SqlRow = tuple[Any, ...]
_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",  # spilling would create a folder in the workspace
    "lock_configuration": True,
}
QUERY_SECONDS = 30


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[SqlRow]
    cut: bool = False

    def as_json(self) -> list[Object]:
        return as_records(self.columns, self.rows)


class Database:
    """DuckDB starts at the first query, and writes wait until then: the first screen needs none of it."""

    def __init__(self) -> None:
        # Held across a delete and its insert, so that a screen never sees the gap between them.
        self.lock = threading.RLock()
        self._connection: DuckDBPyConnection | None = None
        self._deferred: list[Callable[[], None]] = []
        self._columns: dict[str, dict[str, str]] = {}

    @property
    def connection(self) -> "DuckDBPyConnection":
        return self.start()

    def start(self) -> "DuckDBPyConnection":
        with self.lock:
            if self._connection is None:
                import duckdb

                self._connection = duckdb.connect(config=_SEALED)
                self._connection.execute(
                    resources.files(__package__ or "")
                    .joinpath("schema.sql")
                    .read_text()
                )
                while self._deferred:
                    self._deferred.pop(0)()
            return self._connection

    def _write(self, change: Callable[[], None]) -> None:
        with self.lock:
            if self._connection is None:
                self._deferred.append(change)
            else:
                change()

    def rows(self, query: str, *parameters: object) -> list[SqlRow]:
        with self.lock:
            return self.connection.execute(query, list(parameters)).fetchall()

    def columns(self, table: str) -> dict[str, str]:
        if table not in self._columns:
            with self.lock:
                described = self.connection.execute(
                    f"SELECT * FROM {table} LIMIT 0"
                ).description
            self._columns[table] = {column[0]: str(column[1]) for column in described}
        return self._columns[table]

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._write(partial(self._insert, table, rows))

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """One statement for all rows. JSON carries them, which spares start-up the import of Arrow."""
        types = self.columns(table).values()
        cells = ", ".join(
            f"TRY_CAST(cells[{index}] AS {kind})" for index, kind in enumerate(types, 1)
        )
        payload = (
            json.dumps(jsonable(rows), ensure_ascii=False)
            .encode(errors="replace")
            .decode()
        )
        source = """SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS cells"""
        self.rows(f"INSERT INTO {table} SELECT {cells} FROM ({source})", payload)

    def delete(self, table: str, owners: Sequence[str]) -> None:
        if owners:
            self._write(partial(self._delete, table, owners))

    def _delete(self, table: str, owners: Sequence[str]) -> None:
        owner = next(iter(self.columns(table)))
        self.rows(
            f"DELETE FROM {table} WHERE {owner} IN (SELECT unnest(?::VARCHAR[]))",
            list(owners),
        )

    def select(self, query: str, limit: int | None = None) -> QueryResult:
        """The operator's own query: one SELECT, on its own cursor so that it holds nothing else up."""
        import duckdb

        with self.lock:
            cursor = self.connection.cursor()
        timer = threading.Timer(QUERY_SECONDS, cursor.interrupt)
        timer.daemon = True
        timer.start()
        try:
            statements = cursor.extract_statements(query)
            if (
                len(statements) != 1
                or statements[0].type != duckdb.StatementType.SELECT
            ):
                raise BadInput(
                    "only one SELECT is allowed; the files are the truth, and this is their index"
                )
            cursor.execute(statements[0])
            columns = [column[0] for column in cursor.description]
            rows = cursor.fetchall() if limit is None else cursor.fetchmany(limit + 1)
            return QueryResult(
                columns, rows[:limit], limit is not None and len(rows) > limit
            )
        except duckdb.InterruptException as error:
            raise BadInput(
                f"the query ran for over {QUERY_SECONDS} s; narrow it"
            ) from error
        except duckdb.Error as error:
            raise BadInput(str(error)) from error
        finally:
            timer.cancel()
            cursor.close()
