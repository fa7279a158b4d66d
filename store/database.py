"""The DuckDB connection: in memory, and cut off from files, network and extensions."""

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

# The longest that an operator's query may run.
QUERY_SECONDS = 30
# Gives a row for each table and view, with its name and its columns.
LIST_TABLES = (
    "SELECT table_name AS name, "
    "string_agg(column_name, ', ' ORDER BY ordinal_position) AS columns "
    "FROM information_schema.columns GROUP BY 1 ORDER BY 1"
)

# Even a SELECT could otherwise read any file, or fetch an extension.
_SEALED_CONFIG: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",  # spilling would create a folder in the workspace
    "lock_configuration": True,
}


def preview_query(table: str) -> str:
    """The query that shows all of one of the tables that `LIST_TABLES` names."""
    return f"SELECT * FROM {table}"


@dataclass(frozen=True)
class QueryResult:
    """The answer to an operator's query."""

    columns: list[str]
    rows: list[SqlRow]
    # Whether there were more rows than the limit allowed.
    cut: bool = False

    def as_json(self) -> list[Object]:
        return as_records(self.columns, self.rows)


def _run_select(
    cursor: "DuckDBPyConnection", query: str, limit: int | None
) -> QueryResult:
    import duckdb

    statements = cursor.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise BadInput(
            "only one SELECT is allowed; "
            "the files are the truth, and this is their index"
        )
    cursor.execute(statements[0])
    columns = [name for name, *_ in cursor.description]
    if limit is None:
        return QueryResult(columns, cursor.fetchall())
    # One row too many shows whether there are more.
    rows = cursor.fetchmany(limit + 1)
    return QueryResult(columns, rows[:limit], cut=len(rows) > limit)


class Database:
    """The tables of schema.sql, for any thread to use.

    DuckDB is slow to start and the first screen needs none of it. So it starts at the
    first query, and writes are queued until then.
    """

    def __init__(self) -> None:
        # Hold this across a delete and its insert, so that no screen sees the gap.
        self.lock = threading.RLock()
        self._connection: DuckDBPyConnection | None = None
        self._queued_writes: list[Callable[[], None]] = []
        self._column_types: dict[str, dict[str, str]] = {}

    @property
    def connection(self) -> "DuckDBPyConnection":
        return self.start()

    def start(self) -> "DuckDBPyConnection":
        """Start DuckDB and make the queued writes, unless that is done already."""
        with self.lock:
            if self._connection is None:
                import duckdb

                self._connection = duckdb.connect(config=_SEALED_CONFIG)
                schema = resources.files(__package__ or "") / "schema.sql"
                self._connection.execute(schema.read_text())
                while self._queued_writes:
                    write = self._queued_writes.pop(0)
                    write()
            return self._connection

    def rows(self, query: str, *parameters: object) -> list[SqlRow]:
        """Run one of gatedeck's own statements. An operator's goes through `select`."""
        with self.lock:
            return self.connection.execute(query, list(parameters)).fetchall()

    def select(self, query: str, limit: int | None = None) -> QueryResult:
        """Run an operator's query, which must be one SELECT. Raises BadInput.

        It gets a cursor of its own, so that a slow one holds nothing else up.
        """
        import duckdb

        with self.lock:
            cursor = self.connection.cursor()
        deadline = threading.Timer(QUERY_SECONDS, cursor.interrupt)
        deadline.daemon = True
        deadline.start()
        try:
            return _run_select(cursor, query, limit)
        except duckdb.InterruptException as error:
            message = f"the query ran for over {QUERY_SECONDS} s; narrow it"
            raise BadInput(message) from error
        except duckdb.Error as error:
            raise BadInput(str(error)) from error
        finally:
            deadline.cancel()
            cursor.close()

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Add rows, each in the order of the table's columns.

        A value that does not fit its column's type becomes NULL.
        """
        if rows:
            self._write_or_queue(partial(self._insert, table, rows))

    def delete(self, table: str, owners: Sequence[str]) -> None:
        """Remove the rows whose first column holds one of `owners`."""
        if owners:
            self._write_or_queue(partial(self._delete, table, owners))

    def _write_or_queue(self, write: Callable[[], None]) -> None:
        with self.lock:
            if self._connection is None:
                self._queued_writes.append(write)
            else:
                write()

    def _columns(self, table: str) -> dict[str, str]:
        """The SQL type of each of a table's columns, by name and in order."""
        if table not in self._column_types:
            with self.lock:
                result = self.connection.execute(f"SELECT * FROM {table} LIMIT 0")
                description = result.description
            self._column_types[table] = {
                name: str(sql_type) for name, sql_type, *_ in description
            }
        return self._column_types[table]

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        # All the rows go in one statement, as a JSON array of arrays. Arrow could carry
        # them too, but importing it would slow every start.
        payload = json.dumps(jsonable(rows), ensure_ascii=False)
        # DuckDB refuses a lone surrogate, which a file's name or its JSON may hold.
        payload = payload.encode(errors="replace").decode()
        casts = [
            f"TRY_CAST(cells[{position}] AS {sql_type})"
            for position, sql_type in enumerate(self._columns(table).values(), start=1)
        ]
        statement = f"""
            INSERT INTO {table}
            SELECT {", ".join(casts)}
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS cells)
        """
        self.rows(statement, payload)

    def _delete(self, table: str, owners: Sequence[str]) -> None:
        owner_column = next(iter(self._columns(table)))
        statement = f"""
            DELETE FROM {table}
            WHERE {owner_column} IN (SELECT unnest(?::VARCHAR[]))
        """
        self.rows(statement, list(owners))
