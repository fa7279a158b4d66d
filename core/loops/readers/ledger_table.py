"""The fast way to parse a large ledger: a chunk of regular rows as an Arrow table.

A chunk with anything else in it, such as a broken line or a quoted number, gives no
table. It is left whole to `ledger.py`, which alone says what is wrong with a row.

Arrow has no type annotations, so it is imported by name and its objects are `Any`.
"""

import importlib
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from ...base.files.lines import Chunk
from .ledger import SEED

_MAX_PARSER_THREADS = 4
# Arrow lets go of the interpreter while it parses, so chunks are parsed side by side.
PARSERS = ThreadPoolExecutor(min(_MAX_PARSER_THREADS, os.cpu_count() or 1))

_TEXT_FIELDS = (
    "loop_id",
    "domain",
    "oracle_status",
    "metric_name",
    "verdict",
    "worst_item",
    "artifact_edited",
    "commit_sha",
)
_NUMBER_FIELDS = ("metric_before", "metric_after", "metric_delta")
# Every ledger row has at least one of these.
_TELLING_FIELDS = ("verdict", "oracle_status", "metric_after")
# How R, Go and Julia print infinity. It is no JSON, but an older Arrow takes it.
_BARE_INF = re.compile(rb"Inf\s*[,}\]]")


@cache
def _schema() -> Any:
    arrow: Any = importlib.import_module("pyarrow")
    return arrow.schema(
        {
            **dict.fromkeys(_TEXT_FIELDS, arrow.string()),
            **dict.fromkeys(_NUMBER_FIELDS, arrow.float64()),
            "iteration": arrow.int32(),
            "ts": arrow.timestamp("us"),
            "roundtrip_passed": arrow.bool_(),
        }
    )


def load_arrow() -> None:
    """Import Arrow now. Parsers that do so beside other work take twice as long."""
    importlib.import_module("pyarrow.json")


def _could_mislead_arrow(chunk: Chunk) -> bool:
    """Whether Arrow might accept lines that `ledger.py` would report.

    It reads a stream of objects and ignores line ends. So a line with two objects shows
    in the count of rows only if no other line is blank, or the rest of an object.
    """
    if not chunk.data or chunk.first_bytes.strip(b"{"):
        return True
    # Looking for one letter is ten times as quick as the pattern.
    return b"I" in chunk.data and _BARE_INF.search(chunk.data) is not None


def _has_only_ledger_rows(table: Any) -> bool:
    if any(table[name].null_count == 0 for name in _TELLING_FIELDS):
        return True
    for name in _TELLING_FIELDS:
        table = table.filter(table[name].is_null())
    return table.num_rows == 0


def parse_table(chunk: Chunk) -> Any:
    """An Arrow table with a row for each line, or None if any line is irregular.

    A key that a row leaves out is null.
    """
    if _could_mislead_arrow(chunk):
        return None
    arrow: Any = importlib.import_module("pyarrow")
    arrow_json: Any = importlib.import_module("pyarrow.json")
    # The chunks are parsed side by side already.
    read_options = arrow_json.ReadOptions(use_threads=False)
    parse_options = arrow_json.ParseOptions(
        explicit_schema=_schema(), unexpected_field_behavior="infer"
    )
    try:
        stream = arrow.BufferReader(chunk.data)
        table = arrow_json.read_json(stream, read_options, parse_options)
        # Only the full check finds invalid UTF-8, and it is slow.
        table.validate(full=not chunk.data.isascii())
        keys = set(table.column_names)
    except (arrow.ArrowException, UnicodeDecodeError):
        return None
    # Keys may be in any letter case, where Arrow takes them for other fields.
    known = _schema().names
    if any(key.strip().lower() in known for key in keys.difference(known)):
        return None
    table = table.select(known)
    if table.num_rows != chunk.lines or not _has_only_ledger_rows(table):
        return None
    return table


def count_runs(chunk: Chunk) -> dict[str, int] | None:
    """How many cycles each run has in a chunk, or None if any line is irregular."""
    table = parse_table(chunk)
    if table is None:
        return None
    has_seed_row = any(
        SEED in table[name].unique().to_pylist() for name in ("loop_id", "domain")
    )
    if has_seed_row:
        return None
    counts: Counter[str] = Counter()
    for each in table["loop_id"].value_counts().to_pylist():
        counts[each["values"] or ""] += each["counts"]
    return counts
