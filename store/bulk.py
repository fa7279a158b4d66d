"""The fast path for large, regular ledgers. It restates `core.loops.ledger` in SQL and is tested against it."""

import importlib
import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC
from typing import Any

from ..core.base.files.lines import Chunk
from ..core.loops.models import Cycle, LedgerSummary
from ..core.loops.readers.ledger import RECENT_CYCLES, SEED
from .database import Database

MIN_BYTES = 2**20  # below this, importing Arrow costs more than it saves
Batch = list[tuple[Chunk, Future[Any] | None]]
_PARSERS = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
_TEXTS = (
    "loop_id",
    "domain",
    "oracle_status",
    "metric_name",
    "verdict",
    "worst_item",
    "artifact_edited",
    "commit_sha",
)
_NUMBERS = ("metric_before", "metric_after", "metric_delta")
_REGULAR = """
CASE WHEN oracle_status IN ('ok', 'couldnt_run', 'error')
      AND verdict IN ('improved', 'regressed', 'plateau', 'error', 'couldnt_run')
     THEN verdict ELSE error('an irregular row') END"""
_INSERT = f"""
INSERT INTO ledger_rows
SELECT ?, line, loop_id, iteration, ts, oracle_status, coalesce(metric_name, ''), before, after, delta, {_REGULAR},
       coalesce(worst_item, ''), coalesce(artifact_edited, ''), coalesce(commit_sha, ''),
       oracle_status = 'ok' AND coalesce(roundtrip_passed, verdict IN ('improved', 'plateau')),
       coalesce((verdict = 'improved' AND change <= 0) OR (verdict = 'regressed' AND change >= 0), false),
       coalesce((verdict = 'improved' AND change >= 0) OR (verdict = 'regressed' AND change <= 0), false)
FROM (
    SELECT *, CASE WHEN isfinite(metric_before) THEN metric_before END AS before,
           CASE WHEN oracle_status = 'ok' AND isfinite(metric_after) THEN metric_after END AS after,
           CASE WHEN oracle_status = 'ok' AND isfinite(metric_delta) THEN metric_delta END AS delta,
           coalesce(after - before, delta) AS change
    FROM chunk WHERE loop_id <> '{SEED}' AND domain IS DISTINCT FROM '{SEED}'
)
"""


def _parse(chunk: Chunk) -> Any:
    """An Arrow table with a row for every line, or None when any line needs the core reader's care."""
    arrow: Any = importlib.import_module("pyarrow")
    reader: Any = importlib.import_module("pyarrow.json")
    schema = arrow.schema(
        {
            **dict.fromkeys(_TEXTS, arrow.string()),
            **dict.fromkeys(_NUMBERS, arrow.float64()),
            "iteration": arrow.int32(),
            "ts": arrow.timestamp("us"),
            "roundtrip_passed": arrow.bool_(),
        }
    )
    options = reader.ParseOptions(
        explicit_schema=schema, unexpected_field_behavior="ignore"
    )
    try:
        table = reader.read_json(
            arrow.BufferReader(chunk.data),
            reader.ReadOptions(use_threads=False),
            options,
        )
        table.validate(full=not chunk.data.isascii())
    except arrow.ArrowException:
        return None
    if table["loop_id"].null_count or table.num_rows != chunk.lines:
        return None
    return table.append_column(
        "line", arrow.arange(chunk.first_line, chunk.first_line + table.num_rows)
    )


def _insert(database: Database, domain: str, tables: list[Any]) -> bool:
    """Together, because DuckDB copies anything smaller than a row group twice."""
    import duckdb

    joined = importlib.import_module("pyarrow").concat_tables(tables).combine_chunks()
    with database.lock:
        database.connection.register("chunk", joined)
        try:
            database.rows(_INSERT, domain)
        except duckdb.Error:
            return False
        finally:
            database.connection.unregister("chunk")
    return True


def begin(chunks: Iterable[Chunk]) -> Batch:
    """Start parsing in the background."""
    return [
        (
            chunk,
            _PARSERS.submit(_parse, chunk) if len(chunk.data) >= MIN_BYTES else None,
        )
        for chunk in chunks
    ]


def load(
    database: Database, domain: str, batch: Batch
) -> tuple[int | None, list[Chunk]]:
    """The first line that was loaded, if any, and the chunks that are left to the core reader."""
    parsed = [(chunk, parsing and parsing.result()) for chunk, parsing in batch]
    loaded = {chunk.first_line: table for chunk, table in parsed if table is not None}
    if loaded and not _insert(database, domain, list(loaded.values())):
        loaded = {
            line: table
            for line, table in loaded.items()
            if _insert(database, domain, [table])
        }
    return min(loaded, default=None), [
        chunk for chunk, _ in batch if chunk.first_line not in loaded
    ]


def summarise(database: Database, domain: str, first_line: int) -> LedgerSummary:
    """The summary of the rows from `first_line` on."""
    totals = database.rows(
        """SELECT count(*), count(metric_after), min(metric_after) FILTER (kept), max(metric_after) FILTER (kept),
                  max(line) FILTER (kept AND metric_after IS NOT NULL), max(line) FILTER (metric_after IS NOT NULL),
                  count(*) FILTER (wrong_if_higher), count(*) FILTER (wrong_if_lower), max(line)
           FROM ledger_rows WHERE domain = ? AND line >= ?""",
        domain,
        first_line,
    )[0]
    (
        total,
        measured,
        lowest,
        highest,
        kept_line,
        measured_line,
        wrong_higher,
        wrong_lower,
        last_line,
    ) = totals

    def cycles(low: int, high: int) -> list[Cycle]:
        query = f"SELECT {', '.join(Cycle._fields)} FROM ledger_rows WHERE domain = ? AND line BETWEEN ? AND ?"
        found = [
            Cycle(*row)
            for row in database.rows(f"{query} ORDER BY line", domain, low, high)
        ]
        return [
            cycle._replace(ts=cycle.ts and cycle.ts.replace(tzinfo=UTC))
            for cycle in found
        ]

    recent = (
        cycles(max(first_line, last_line - 2 * RECENT_CYCLES), last_line)[
            -RECENT_CYCLES:
        ]
        if total
        else []
    )
    last_kept, last_measured = (
        cycles(line, line)[0] if line else None for line in (kept_line, measured_line)
    )
    return LedgerSummary(
        total,
        measured,
        lowest,
        highest,
        last_kept,
        last_measured,
        wrong_higher,
        wrong_lower,
        tuple(recent),
    )
