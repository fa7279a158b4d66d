"""The fast path for large ledgers: Arrow parses them, and DuckDB sums them up.

It restates in SQL what `core.loops.readers.ledger` does, and is tested against that.
Only regular rows are loaded here. A chunk with anything else in it, such as a broken
line, a quoted number or a verdict in capitals, is left whole to the core reader.

Arrow has no type annotations, so it is imported by name and its objects are `Any`.
"""

import importlib
from collections.abc import Iterable
from concurrent.futures import Future
from datetime import UTC
from typing import Any, NamedTuple

from ..core.base.files.lines import Chunk
from ..core.loops.models import Cycle, LedgerSummary
from ..core.loops.readers.ledger import RECENT_CYCLES, SEED
from ..core.loops.readers.ledger_table import PARSERS, load_arrow, parse_table
from .database import Database

# For a smaller chunk, importing Arrow costs more than it saves.
MIN_BYTES = 2**20

# `chunk` is the Arrow table. The values are in the order of the columns in schema.sql.
_INSERT = f"""
INSERT INTO ledger_rows
SELECT
    ? AS domain,
    line,
    coalesce(loop_id, ''),
    iteration,
    -- An offset can take a time out of the years that Python has.
    CASE WHEN ts >= '0001-01-01' AND ts < '10000-01-01' THEN ts END,
    status,
    coalesce(metric_name, ''),
    before,
    after,
    delta,
    -- One irregular row fails the whole statement, so that nothing is inserted.
    CASE
        WHEN status IN ('ok', 'couldnt_run', 'error')
        AND word IN ('improved', 'regressed', 'plateau', 'error', 'couldnt_run', '')
        THEN word
        WHEN regexp_full_match(status, '[a-z_-]+')
        AND regexp_full_match(word, '[a-z_-]*')
        THEN word
        ELSE error('an irregular row')
    END,
    coalesce(worst_item, ''),
    coalesce(artifact_edited, ''),
    coalesce(commit_sha, ''),
    (
        status = 'ok'
        AND coalesce(roundtrip_passed, word IN ('improved', 'plateau'))
    ) AS kept,
    coalesce(
        (verdict = 'improved' AND change <= 0)
        OR (verdict = 'regressed' AND change >= 0),
        false
    ) AS wrong_if_higher,
    coalesce(
        (verdict = 'improved' AND change >= 0)
        OR (verdict = 'regressed' AND change <= 0),
        false
    ) AS wrong_if_lower
FROM (
    SELECT
        *,
        coalesce(oracle_status, 'ok') AS status,
        coalesce(verdict, '') AS word,
        CASE WHEN isfinite(metric_before)
            THEN metric_before END AS before,
        CASE WHEN status = 'ok' AND isfinite(metric_after)
            THEN metric_after END AS after,
        CASE WHEN status = 'ok' AND isfinite(metric_delta)
            THEN metric_delta END AS delta,
        coalesce(after - before, delta) AS change
    FROM chunk
    WHERE loop_id IS DISTINCT FROM '{SEED}' AND domain IS DISTINCT FROM '{SEED}'
)
"""

_TOTALS = """
SELECT
    count(*) AS cycles,
    count(metric_after) AS measurements,
    min(metric_after) FILTER (kept) AS lowest_kept,
    max(metric_after) FILTER (kept) AS highest_kept,
    max(line) FILTER (kept AND metric_after IS NOT NULL) AS last_kept_line,
    max(line) FILTER (metric_after IS NOT NULL) AS last_measured_line,
    count(*) FILTER (wrong_if_higher) AS wrong_if_higher,
    count(*) FILTER (wrong_if_lower) AS wrong_if_lower,
    max(line) AS last_line
FROM ledger_rows
WHERE domain = ? AND line >= ?
"""

_CYCLES_BETWEEN = f"""
SELECT {", ".join(Cycle._fields)}
FROM ledger_rows
WHERE domain = ? AND line BETWEEN ? AND ?
ORDER BY line
"""


class _LedgerTotals(NamedTuple):
    """The one row that `_TOTALS` gives."""

    cycles: int
    measurements: int
    lowest_kept: float | None
    highest_kept: float | None
    last_kept_line: int | None
    last_measured_line: int | None
    wrong_if_higher: int
    wrong_if_lower: int
    last_line: int | None


class _PendingChunk(NamedTuple):
    """A chunk of a ledger on its way into the index."""

    chunk: Chunk
    # Yields what `_parse` returns. None for a chunk that is too small to be worth it.
    parsing: Future[Any] | None


Batch = list[_PendingChunk]


class BulkLoad(NamedTuple):
    """How much of a batch the fast path took."""

    # The first line that it loaded, or None if it loaded none.
    first_line: int | None
    # The chunks that the core reader must load, in order.
    left_over: list[Chunk]


def _parse(chunk: Chunk) -> Any:
    """What `parse_table` gives, with the number of each row's line."""
    table = parse_table(chunk)
    if table is None:
        return None
    arrow: Any = importlib.import_module("pyarrow")
    line_numbers = arrow.arange(chunk.first_line, chunk.first_line + table.num_rows)
    return table.append_column("line", line_numbers)


def _insert(database: Database, domain: str, tables: list[Any]) -> bool:
    """Insert Arrow tables in one statement. False, with nothing inserted, if it fails.

    They are joined first because DuckDB copies anything smaller than a row group twice.
    """
    import duckdb

    arrow: Any = importlib.import_module("pyarrow")
    joined = arrow.concat_tables(tables).combine_chunks()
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
    """Start parsing chunks in the background, for `load` to insert later."""
    batch: Batch = []
    for chunk in chunks:
        parsing = None
        if len(chunk.data) >= MIN_BYTES:
            load_arrow()
            parsing = PARSERS.submit(_parse, chunk)
        batch.append(_PendingChunk(chunk, parsing))
    return batch


def load(database: Database, domain: str, batch: Batch) -> BulkLoad:
    """Wait for a batch to be parsed, and insert its regular chunks."""
    tables_by_line: dict[int, Any] = {}
    for chunk, parsing in batch:
        if parsing is None:
            continue
        table = parsing.result()
        if table is not None:
            tables_by_line[chunk.first_line] = table

    loaded_lines = set(tables_by_line)
    if tables_by_line and not _insert(database, domain, list(tables_by_line.values())):
        # One of them has an irregular row. Find it by inserting them one by one.
        for first_line, table in tables_by_line.items():
            if not _insert(database, domain, [table]):
                loaded_lines.remove(first_line)
    left_over = [chunk for chunk, _ in batch if chunk.first_line not in loaded_lines]
    return BulkLoad(min(loaded_lines, default=None), left_over)


def _cycles_between(
    database: Database, domain: str, first_line: int, last_line: int
) -> list[Cycle]:
    cycles: list[Cycle] = []
    for row in database.rows(_CYCLES_BETWEEN, domain, first_line, last_line):
        cycle = Cycle(*row)
        # The index holds times without a zone, and core expects one.
        if cycle.ts:
            cycle = cycle._replace(ts=cycle.ts.replace(tzinfo=UTC))
        cycles.append(cycle)
    return cycles


def _cycle_at(database: Database, domain: str, line: int | None) -> Cycle | None:
    if line is None:
        return None
    return _cycles_between(database, domain, line, line)[0]


def summarise(database: Database, domain: str, first_line: int) -> LedgerSummary:
    """Sum up the rows that the index holds for a ledger, from `first_line` on."""
    (row,) = database.rows(_TOTALS, domain, first_line)
    totals = _LedgerTotals(*row)
    if totals.last_line is None:
        return LedgerSummary()
    recent: list[Cycle] = []
    lines_back = RECENT_CYCLES // 2
    while len(recent) < min(RECENT_CYCLES, totals.cycles):
        lines_back *= 2  # some lines hold no cycle
        recent_from = max(first_line, totals.last_line - lines_back)
        recent = _cycles_between(database, domain, recent_from, totals.last_line)
    return LedgerSummary(
        cycles=totals.cycles,
        measurements=totals.measurements,
        lowest_kept=totals.lowest_kept,
        highest_kept=totals.highest_kept,
        last_kept=_cycle_at(database, domain, totals.last_kept_line),
        last_measured=_cycle_at(database, domain, totals.last_measured_line),
        wrong_if_higher=totals.wrong_if_higher,
        wrong_if_lower=totals.wrong_if_lower,
        recent=tuple(recent[-RECENT_CYCLES:]),
    )
