"""Reading a ledger, which has a line of JSON for each cycle, and summing it up.

store/bulk.py restates `parse_cycle` and `summarise` in SQL. Change them together.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import partial
from itertools import islice
from pathlib import Path

from ...base import clock
from ...base.errors import FileError
from ...base.files.lines import (
    NumberedRow,
    OnError,
    Tail,
)
from ...base.files.source import ErrorList, Source
from ...base.values import Object, as_flag, as_number, as_text, lower_keys
from ..models import HIGHER, LOWER, Cycle, LedgerRow, LedgerSummary
from ..rules import best_of, contradicts
from .fields import as_word, excerpt, oracle_status

# The loop id or domain of a placeholder row that other tools write. It is no cycle.
SEED = "__seed__"
# How many cycles a summary keeps whole.
RECENT_CYCLES = 500
_CYCLES_PER_BATCH = 10_000
# Ways to write that there is no value. Any other text in a number's place is an error.
_NO_VALUE_WORDS = ("", "nan", "infinity", "-infinity", "null", "none")
# From here on, a float no longer holds every whole number.
_ITERATION_LIMIT = 2**53
_KEYS = frozenset(field.name for field in fields(LedgerRow))


def _number(row: Object, key: str, path: Path, line: int) -> float | None:
    written = row.get(key)
    number = as_number(written)
    if number is None and as_word(written) not in _NO_VALUE_WORDS:
        problem = f"{key} is {excerpt(written)}; write a plain number or null"
        raise FileError(path, problem, line)
    return number


def _require_unset(row: Object, key: str, path: Path, line: int) -> None:
    written = row.get(key)
    if as_word(written) not in _NO_VALUE_WORDS:
        problem = f"{key} is {excerpt(written)}; write true or false"
        raise FileError(path, problem, line)


def parse_cycle(row: Object, path: Path, line: int) -> Cycle | None:
    """Make a cycle of a ledger's row, or None of a seed row. Raises FileError.

    This runs for every line of a ledger, so measure any change to it.
    """
    # Nearly every row has its keys in lower case already, and is spared the copy.
    if not _KEYS.issuperset(row):
        row = lower_keys(row)
    if SEED in (row.get("loop_id"), row.get("domain")):
        return None
    if not ("verdict" in row or "metric_after" in row or "oracle_status" in row):
        problem = "is no ledger row: it has no verdict, metric_after or oracle_status"
        raise FileError(path, problem, line)

    iteration = None
    written_iteration = _number(row, "iteration", path, line)
    if written_iteration is not None and abs(written_iteration) < _ITERATION_LIMIT:
        iteration = int(written_iteration)
    status = oracle_status(row)
    verdict = as_word(row.get("verdict"))
    before = _number(row, "metric_before", path, line)
    if status == "ok":
        after = _number(row, "metric_after", path, line)
        delta = _number(row, "metric_delta", path, line)
        kept = as_flag(row.get("roundtrip_passed"))
        if kept is None:
            _require_unset(row, "roundtrip_passed", path, line)
            kept = verdict in ("improved", "plateau")
    else:
        # Whatever numbers a failed oracle left are no measurement.
        after = None
        delta = None
        kept = False
    # By position, which is quicker than by keyword.
    return Cycle(
        line,
        as_text(row.get("loop_id")),
        iteration,
        clock.parse_time(row.get("ts")),
        status,
        as_text(row.get("metric_name")),
        before,
        after,
        delta,
        verdict,
        as_text(row.get("worst_item")),
        as_text(row.get("artifact_edited")),
        as_text(row.get("commit_sha")),
        kept,
    )


def parse_cycles(
    rows: Iterable[NumberedRow], path: Path, on_error: OnError
) -> Iterator[Cycle]:
    """Yield the cycles among `rows`. A bad row goes to `on_error`, and is left out."""
    for line, row in rows:
        try:
            cycle = parse_cycle(row, path, line)
        except FileError as error:
            on_error(error)
            continue
        if cycle:
            yield cycle


def summarise(cycles: Sequence[Cycle]) -> LedgerSummary:
    """Sum up a ledger, or one stretch of it."""
    measured = [cycle for cycle in cycles if cycle.metric_after is not None]
    kept = [cycle for cycle in measured if cycle.kept]
    kept_values = [cycle.metric_after for cycle in kept]
    return LedgerSummary(
        cycles=len(cycles),
        measurements=len(measured),
        lowest_kept=best_of(kept_values, LOWER),
        highest_kept=best_of(kept_values, HIGHER),
        last_kept=kept[-1] if kept else None,
        last_measured=measured[-1] if measured else None,
        wrong_if_higher=sum(contradicts(cycle, HIGHER) for cycle in cycles),
        wrong_if_lower=sum(contradicts(cycle, LOWER) for cycle in cycles),
        recent=tuple(cycles[-RECENT_CYCLES:]),
    )


def combine(earlier: LedgerSummary, later: LedgerSummary) -> LedgerSummary:
    """Join the summaries of two stretches of a ledger that follow one another."""
    return LedgerSummary(
        cycles=earlier.cycles + later.cycles,
        measurements=earlier.measurements + later.measurements,
        lowest_kept=best_of([earlier.lowest_kept, later.lowest_kept], LOWER),
        highest_kept=best_of([earlier.highest_kept, later.highest_kept], HIGHER),
        last_kept=later.last_kept or earlier.last_kept,
        last_measured=later.last_measured or earlier.last_measured,
        wrong_if_higher=earlier.wrong_if_higher + later.wrong_if_higher,
        wrong_if_lower=earlier.wrong_if_lower + later.wrong_if_lower,
        recent=(earlier.recent + later.recent)[-RECENT_CYCLES:],
    )


def _summarise_file(source: Source, path: Path) -> LedgerSummary:
    errors = ErrorList()
    summary = LedgerSummary()
    cycles = parse_cycles(Tail(path).rows(errors.add), path, errors.add)
    # In batches, so that memory does not grow with the file.
    while batch := list(islice(cycles, _CYCLES_PER_BATCH)):
        summary = combine(summary, summarise(batch))
    for error in errors:
        source.report(error)
    return summary


def read_ledger(source: Source, path: Path) -> LedgerSummary:
    """Sum up a ledger of any size. One that is absent or unreadable counts as empty."""
    return source.load(path, partial(_summarise_file, source)) or LedgerSummary()
