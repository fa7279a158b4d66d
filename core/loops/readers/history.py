"""Reading a domain's history, which mixes the gate's verdicts with runs' summaries."""

from pathlib import Path

from ...base import clock
from ...base.files.source import Source
from ...base.values import Object, as_number, as_text, lower_keys
from ..models import HistoryEntry, HistoryKind
from .fields import as_word


def _parse_entry(line: int, row: Object) -> HistoryEntry:
    # No field says which kind a line is, and the two name the same things differently.
    kind: HistoryKind
    if "exit_status" in row:
        kind = "run"
        outcome = row.get("exit_status")
        before = row.get("metric_before")
        after = row.get("metric_after")
    else:
        kind = "gate"
        outcome = row.get("verdict")
        before = row.get("before_metric")
        after = row.get("after_metric")
    return HistoryEntry(
        line=line,
        kind=kind,
        at=clock.parse_time(row.get("timestamp")),
        outcome=as_word(outcome),
        reason=as_text(row.get("reason")),
        diagnostic=as_text(row.get("diagnostic")),
        before=as_number(before),
        after=as_number(after),
        row=row,
    )


def read_history(source: Source, path: Path) -> tuple[HistoryEntry, ...]:
    return tuple(_parse_entry(line, lower_keys(row)) for line, row in source.rows(path))
