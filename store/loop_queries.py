"""What the Loops screens ask of the index. Every answer is small, however long the ledger."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from .database import Database, SqlRow

PAGE = 200
_SEARCHED = ("verdict", "artifact_edited", "worst_item", "commit_sha", "loop_id")
_STATISTICS_LINES = 20_000


class CycleRow(NamedTuple):
    line: int
    loop_id: str
    iteration: int | None
    ts: datetime | None
    metric_before: float | None
    metric_after: float | None
    metric_delta: float | None
    verdict: str
    worst_item: str
    artifact_edited: str
    commit_sha: str
    kept: bool
    contradicted: bool | None


def _matching(text: str) -> tuple[str, list[str]]:
    """Every word must appear. `kept`, `rejected` and `contradicted` also select by those columns."""
    flags = {"kept": "kept", "rejected": "NOT kept", "contradicted": "contradicted"}
    words = text.lower().split()
    anywhere = (
        "(" + " OR ".join(f"{column} ILIKE ? ESCAPE '!'" for column in _SEARCHED) + ")"
    )
    clause = "".join(f" AND {flags.get(word, anywhere)}" for word in words)
    patterns = [
        "%" + re.sub(r"[!%_]", r"!\g<0>", word) + "%"
        for word in words
        if word not in flags
    ]
    return clause, [pattern for pattern in patterns for _ in _SEARCHED]


def cycle_page(
    database: Database, domain: str, text: str, start: int, stop: int, limit: int = PAGE
) -> list[CycleRow]:
    """Up to `limit` matches from line `start` towards line `stop`, newest first.

    Looks in growing windows of lines, so that a page near `start` costs the same in any size of ledger.
    """
    clause, parameters = _matching(text)
    step = -1 if stop <= start else 1
    query = f"""SELECT {", ".join(CycleRow._fields)} FROM cycles WHERE domain = ? AND line BETWEEN ? AND ? {clause}
                ORDER BY line {"DESC" if step < 0 else "ASC"} LIMIT ?"""
    found: list[SqlRow] = []
    window = 20 * PAGE
    while len(found) < limit and (stop - start) * step >= 0:
        end = start + step * min(window, abs(stop - start))
        found += database.rows(
            query,
            domain,
            min(start, end),
            max(start, end),
            *parameters,
            limit - len(found),
        )
        start, window = end + step, window * 16
    return sorted((CycleRow(*row) for row in found), reverse=True)


def gate_verdict(
    database: Database, domain: str, cycle: CycleRow
) -> tuple[str, str, str] | None:
    """The reason, diagnostic and stash that the history holds for a cycle."""
    rows = database.rows(
        """SELECT coalesce(reason, outcome), diagnostic, coalesce(stash, '') FROM history
           WHERE domain = ? AND kind = 'gate' AND loop_id = ? AND iteration = ? ORDER BY line DESC LIMIT 1""",
        domain,
        cycle.loop_id,
        cycle.iteration,
    )
    return (rows[0][0], rows[0][1], rows[0][2]) if rows else None


def rejection_reasons(database: Database, domain: str) -> list[SqlRow]:
    query = """SELECT coalesce(reason, 'no reason given'), count(*) FROM history
               WHERE domain = ? AND outcome = 'reject' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 8"""
    return database.rows(query, domain)


def recurring_worst_items(
    database: Database, domain: str, last_line: int
) -> list[SqlRow]:
    query = """SELECT worst_item, count(*) FROM ledger_rows WHERE domain = ? AND line > ?
               AND worst_item NOT IN ('', 'none') GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 DESC, 1 LIMIT 8"""
    return database.rows(query, domain, last_line - _STATISTICS_LINES)


@dataclass(frozen=True)
class Bucket:
    """One step along a chart. Both extremes are kept, so that thinning loses no spike."""

    x: float
    low: float | None
    high: float | None
    kept_low: float | None
    kept_high: float | None


def cycle_buckets(
    database: Database, domain: str, first: int, last: int, buckets: int
) -> list[Bucket]:
    width = max(1, -(-(last - first + 1) // buckets))
    query = """SELECT min(line), min(metric_after), max(metric_after),
                      min(CASE WHEN kept THEN metric_after END), max(CASE WHEN kept THEN metric_after END)
               FROM ledger_rows WHERE domain = ? AND line BETWEEN ? AND ? GROUP BY (line - ?) // ? ORDER BY 1"""
    return [
        Bucket(*row) for row in database.rows(query, domain, first, last, first, width)
    ]


def snapshot_points(database: Database, domain: str) -> list[Bucket]:
    """`x` is in days since 1970."""
    query = "SELECT day - DATE '1970-01-01', value FROM snapshots WHERE domain = ? ORDER BY day, ts"
    return [
        Bucket(day, value, value, value, value)
        for day, value in database.rows(query, domain)
    ]
