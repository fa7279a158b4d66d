"""Reading a ledger and a loop history."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ...base import clock
from ...base.errors import FileError
from ...base.files.lines import (
    Chunk,
    NumberedRow,
    OnError,
    Tail,
    ignore_error,
    parse_chunk,
)
from ...base.files.read import read_end
from ...base.files.source import ErrorList, Source
from ...base.values import Object, as_flag, as_number, as_text, lower_keys
from ..models import HIGHER, LOWER, Cycle, HistoryEntry, LedgerSummary
from ..rules import contradicts

SEED = "__seed__"
RECENT_CYCLES = 500
_NOT_A_NUMBER = ("", "nan", "infinity", "-infinity", "null", "none")


def _number(row: Object, key: str, path: Path, line: int) -> float | None:
    value = as_number(row.get(key))
    if value is None and as_text(row.get(key)).strip().lower() not in _NOT_A_NUMBER:
        raise FileError(
            path,
            f"{key} is {as_text(row[key])[:40]}; write a plain number or null",
            line,
        )
    return value


def parse_cycle(found: Object, path: Path, line: int) -> Cycle | None:
    """None for a seed row."""
    row = found if "loop_id" in found else lower_keys(found)
    if SEED in (row.get("loop_id"), row.get("domain")):
        return None
    if not any(key in row for key in ("verdict", "metric_after", "oracle_status")):
        raise FileError(
            path,
            "is no ledger row: it has no verdict, metric_after or oracle_status",
            line,
        )
    status = as_text(row.get("oracle_status")).strip().lower() or "ok"
    verdict = as_text(row.get("verdict")).strip().lower()
    passed, iteration = (
        as_flag(row.get("roundtrip_passed")),
        _number(row, "iteration", path, line),
    )
    return Cycle(
        line,
        as_text(row.get("loop_id")),
        int(iteration) if iteration is not None and abs(iteration) < 2**53 else None,
        clock.parse_time(row.get("ts")),
        status,
        as_text(row.get("metric_name")),
        _number(row, "metric_before", path, line),
        _number(row, "metric_after", path, line) if status == "ok" else None,
        _number(row, "metric_delta", path, line) if status == "ok" else None,
        verdict,
        as_text(row.get("worst_item")),
        as_text(row.get("artifact_edited")),
        as_text(row.get("commit_sha")),
        status == "ok"
        and (verdict in ("improved", "plateau") if passed is None else passed),
    )


def parse_cycles(
    rows: Iterable[NumberedRow], path: Path, on_error: OnError
) -> Iterator[Cycle]:
    for line, row in rows:
        try:
            if cycle := parse_cycle(row, path, line):
                yield cycle
        except FileError as error:
            on_error(error)


def summarise(cycles: Sequence[Cycle]) -> LedgerSummary:
    measured = [cycle for cycle in cycles if cycle.metric_after is not None]
    kept = [cycle for cycle in measured if cycle.kept]
    values = [cycle.metric_after for cycle in kept if cycle.metric_after is not None]
    return LedgerSummary(
        cycles=len(cycles),
        measurements=len(measured),
        lowest_kept=min(values, default=None),
        highest_kept=max(values, default=None),
        last_kept=kept[-1] if kept else None,
        last_measured=measured[-1] if measured else None,
        wrong_if_higher=sum(contradicts(cycle, HIGHER) for cycle in cycles),
        wrong_if_lower=sum(contradicts(cycle, LOWER) for cycle in cycles),
        recent=tuple(cycles[-RECENT_CYCLES:]),
    )


def combine(earlier: LedgerSummary, later: LedgerSummary) -> LedgerSummary:
    def known(*values: float | None) -> list[float]:
        return [value for value in values if value is not None]

    return LedgerSummary(
        cycles=earlier.cycles + later.cycles,
        measurements=earlier.measurements + later.measurements,
        lowest_kept=min(known(earlier.lowest_kept, later.lowest_kept), default=None),
        highest_kept=max(known(earlier.highest_kept, later.highest_kept), default=None),
        last_kept=later.last_kept or earlier.last_kept,
        last_measured=later.last_measured or earlier.last_measured,
        wrong_if_higher=earlier.wrong_if_higher + later.wrong_if_higher,
        wrong_if_lower=earlier.wrong_if_lower + later.wrong_if_lower,
        recent=(earlier.recent + later.recent)[-RECENT_CYCLES:],
    )


def read_ledger(source: Source, path: Path) -> LedgerSummary:
    """Streams, so memory does not grow with the file."""

    def read(path: Path) -> LedgerSummary:
        errors, ledger = ErrorList(), LedgerSummary()
        cycles = parse_cycles(Tail(path).rows(errors.add), path, errors.add)
        while batch := list(islice(cycles, 10_000)):
            ledger = combine(ledger, summarise(batch))
        for error in errors:
            source.report(error)
        return ledger

    return source.load(path, read) or LedgerSummary()


def last_kept(path: Path) -> Cycle | None:
    """Nearly always among the last lines, so a long ledger is seldom read whole."""
    if not path.exists():
        return None
    end = Chunk(1, read_end(path).encode(), 0)
    cycles = list(
        parse_cycles(parse_chunk(end, path, ignore_error), path, ignore_error)
    )
    return (
        summarise(cycles).last_kept or read_ledger(Source(path.parent), path).last_kept
    )


def _history_entry(line: int, found: Object) -> HistoryEntry:
    row = lower_keys(found)
    is_run = "exit_status" in row
    return HistoryEntry(
        line=line,
        kind="run" if is_run else "gate",
        at=clock.parse_time(row.get("timestamp")),
        outcome=as_text(row.get("exit_status" if is_run else "verdict"))
        .strip()
        .lower(),
        reason=as_text(row.get("reason")),
        diagnostic=as_text(row.get("diagnostic")),
        before=as_number(row.get("metric_before" if is_run else "before_metric")),
        after=as_number(row.get("metric_after" if is_run else "after_metric")),
        row=row,
    )


def read_history(source: Source, path: Path) -> tuple[HistoryEntry, ...]:
    return tuple(_history_entry(line, row) for line, row in source.rows(path))
