"""What the Loops screens ask of the index. Answers are small however long a ledger."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from .database import Database

# The cycles on one page of the list.
PAGE = 200
# A search looks at this many lines first, and at ever more until its page is full.
_FIRST_WINDOW_LINES = 20 * PAGE
_WINDOW_GROWTH = 16
_SEARCHED_COLUMNS = (
    "verdict",
    "artifact_edited",
    "worst_item",
    "commit_sha",
    "loop_id",
)
# Words of a filter that stand for a condition, and are not searched for as text.
_KEYWORD_CONDITIONS = {
    "kept": "kept",
    "rejected": "NOT kept",
    "contradicted": "contradicted",
    "unmeasured": "metric_after IS NULL",
}
_MOST_FREQUENT = 8
# How far back to look for runs, and for worst items that recur.
_RECENT_LINES = 20_000


class CycleRow(NamedTuple):
    """A cycle as the list shows it. The fields are columns of the view `cycles`."""

    line: int
    loop_id: str
    iteration: int | None
    # In UTC, without a zone.
    ts: datetime | None
    metric_before: float | None
    metric_after: float | None
    metric_delta: float | None
    verdict: str
    worst_item: str
    artifact_edited: str
    commit_sha: str
    kept: bool
    # Whether the numbers contradict the verdict. None when the polarity is unknown.
    contradicted: bool | None


@dataclass(frozen=True)
class CycleFilter:
    """Words that a cycle must all have."""

    text: str = ""
    # Descriptions that the ledger lacks, by "<loop_id> <iteration>". They count too.
    described: Mapping[str, str] = field(default_factory=dict[str, str])


class RunStretch(NamedTuple):
    """Cycles that follow one another in a ledger, and are all of one run."""

    first_line: int
    last_line: int
    tries: int
    started: datetime | None


class Frequency(NamedTuple):
    """How often one reason or item occurs."""

    name: str
    times: int


@dataclass(frozen=True)
class Bucket:
    """One step along a chart. It keeps both extremes, so thinning loses no spike."""

    x: float
    # Of all the values in the step. None when nothing in it was measured.
    low: float | None
    high: float | None
    # Of only the values whose edits were kept.
    kept_low: float | None
    kept_high: float | None


def _filter_conditions(wanted: CycleFilter) -> tuple[list[str], list[object]]:
    """An SQL condition for each word of a filter, and the parameters that they take."""
    conditions: list[str] = []
    parameters: list[object] = []
    for word in wanted.text.lower().split():
        if word in _KEYWORD_CONDITIONS:
            conditions.append(_KEYWORD_CONDITIONS[word])
            continue
        # LIKE would take % and _ for wildcards.
        escaped = re.sub(r"[!%_]", r"!\g<0>", word)
        # Without that clause, a search that finds nothing takes half the time.
        escaping = "" if escaped == word else " ESCAPE '!'"
        alternatives: list[str] = []
        for column in _SEARCHED_COLUMNS:
            alternatives.append(f"{column} ILIKE ?{escaping}")
            parameters.append(f"%{escaped}%")
        described = [
            key for key, text in wanted.described.items() if word in text.lower()
        ]
        if described:
            alternatives.append("list_contains(?, loop_id || ' ' || iteration)")
            parameters.append(described)
        conditions.append(f"({' OR '.join(alternatives)})")
    return conditions, parameters


def _line_windows(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Cover the lines from `start` to `stop`, up or down, with ever larger windows.

    Each is its lowest line and its highest, both included.
    """
    size = _FIRST_WINDOW_LINES
    if stop <= start:
        while start >= stop:
            lowest = max(stop, start - size)
            yield lowest, start
            start = lowest - 1
            size *= _WINDOW_GROWTH
    else:
        while start <= stop:
            highest = min(stop, start + size)
            yield start, highest
            start = highest + 1
            size *= _WINDOW_GROWTH


def cycle_page(
    database: Database,
    domain: str,
    wanted: CycleFilter,
    start: int,
    stop: int,
    limit: int = PAGE,
) -> list[CycleRow]:
    """Up to `limit` cycles that match a filter, newest first.

    They are those nearest to line `start`, looking towards line `stop`. The search
    widens by steps, so that a page near `start` costs the same in any size of ledger.
    """
    filters, filter_parameters = _filter_conditions(wanted)
    conditions = ["domain = ?", "line BETWEEN ? AND ?", *filters]
    direction = "DESC" if stop <= start else "ASC"
    query = f"""
        SELECT {", ".join(CycleRow._fields)}
        FROM cycles
        WHERE {" AND ".join(conditions)}
        ORDER BY line {direction}
        LIMIT ?
    """
    cycles: list[CycleRow] = []
    for lowest, highest in _line_windows(start, stop):
        room = limit - len(cycles)
        if room <= 0:
            break
        rows = database.rows(query, domain, lowest, highest, *filter_parameters, room)
        cycles += [CycleRow(*row) for row in rows]
    return sorted(cycles, key=lambda cycle: cycle.line, reverse=True)


def sorted_cycles(
    database: Database,
    domain: str,
    wanted: CycleFilter,
    lines: tuple[int, int],
    column: str,
    *,
    descending: bool,
    limit: int,
) -> list[CycleRow]:
    """The first cycles on `lines` that match a filter, by a field of `CycleRow`."""
    assert column in CycleRow._fields
    filters, filter_parameters = _filter_conditions(wanted)
    query = f"""
        SELECT {", ".join(CycleRow._fields)}
        FROM cycles
        WHERE {" AND ".join(["domain = ?", "line BETWEEN ? AND ?", *filters])}
        ORDER BY {column} {"DESC" if descending else "ASC"} NULLS LAST, line
        LIMIT ?
    """
    rows = database.rows(query, domain, *lines, *filter_parameters, limit)
    return [CycleRow(*row) for row in rows]


def latest_runs(
    database: Database, domain: str, last_line: int
) -> tuple[RunStretch, ...]:
    """The runs among a ledger's recent lines, the oldest first."""
    # Within a stretch of one run, the two row numbers differ by the same amount.
    query = """
        SELECT min(line), max(line), count(*), min(ts)
        FROM (
            SELECT
                line, ts, loop_id,
                row_number() OVER (ORDER BY line)
                - row_number() OVER (PARTITION BY loop_id ORDER BY line) AS stretch
            FROM (FROM ledger_rows UNION ALL FROM log_rows)
            WHERE domain = ? AND line BETWEEN ? AND ?
        )
        GROUP BY loop_id, stretch
        ORDER BY 1
    """
    rows = database.rows(query, domain, last_line - _RECENT_LINES, last_line)
    return tuple(RunStretch(*row) for row in rows)


def rejection_reasons(database: Database, domain: str) -> list[Frequency]:
    """The reasons for which the gate has rejected most edits, the commonest first."""
    query = f"""
        SELECT coalesce(reason, 'no reason given') AS name, count(*) AS times
        FROM history
        WHERE domain = ? AND outcome = 'reject'
        GROUP BY name
        ORDER BY times DESC, name
        LIMIT {_MOST_FREQUENT}
    """
    return [Frequency(*row) for row in database.rows(query, domain)]


def recurring_worst_items(
    database: Database, domain: str, last_line: int
) -> list[Frequency]:
    """The items that were worst in several recent cycles, the commonest first."""
    query = f"""
        SELECT worst_item, count(*) AS times
        FROM ledger_rows
        WHERE domain = ? AND line > ? AND worst_item NOT IN ('', 'none')
        GROUP BY worst_item
        HAVING times > 1
        ORDER BY times DESC, worst_item
        LIMIT {_MOST_FREQUENT}
    """
    rows = database.rows(query, domain, last_line - _RECENT_LINES)
    return [Frequency(*row) for row in rows]


def cycle_buckets(
    database: Database, domain: str, first: int, last: int, buckets: int
) -> list[Bucket]:
    """Thin the lines `first` to `last` to at most `buckets` steps. `x` is a line."""
    lines = last - first + 1
    lines_per_bucket = max(1, math.ceil(lines / buckets))
    query = """
        SELECT
            min(line) AS x,
            min(metric_after) AS low,
            max(metric_after) AS high,
            min(CASE WHEN kept THEN metric_after END) AS kept_low,
            max(CASE WHEN kept THEN metric_after END) AS kept_high
        FROM (FROM ledger_rows UNION ALL FROM log_rows)
        WHERE domain = ? AND line BETWEEN ? AND ?
        GROUP BY (line - ?) // ?
        ORDER BY x
    """
    rows = database.rows(query, domain, first, last, first, lines_per_bucket)
    return [Bucket(*row) for row in rows]


def first_kept_step(
    database: Database, domain: str, first: int, last: int
) -> list[float]:
    """The known values before and after the first kept edit in these lines."""
    query = """
        SELECT metric_before, metric_after
        FROM (FROM ledger_rows UNION ALL FROM log_rows)
        WHERE domain = ? AND line BETWEEN ? AND ? AND kept AND metric_after IS NOT NULL
        ORDER BY line
        LIMIT 1
    """
    rows = database.rows(query, domain, first, last)
    return [value for row in rows for value in row if value is not None]


def column_buckets(
    database: Database, domain: str, column: str, first: int, last: int, buckets: int
) -> list[Bucket]:
    """As `cycle_buckets`, for another column of a log than its metric."""
    lines_per_bucket = max(1, math.ceil((last - first + 1) / buckets))
    query = """
        SELECT
            min(line) AS x,
            min(value),
            max(value),
            min(CASE WHEN kept THEN value END),
            max(CASE WHEN kept THEN value END)
        FROM try_numbers
        WHERE domain = ? AND name = ? AND line BETWEEN ? AND ?
        GROUP BY (line - ?) // ?
        ORDER BY x
    """
    rows = database.rows(query, domain, column, first, last, first, lines_per_bucket)
    return [Bucket(*row) for row in rows]
