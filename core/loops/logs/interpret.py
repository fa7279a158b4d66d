"""From a segment's cells to its tries, with the columns that they were read from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...base.errors import FileError
from ...base.files.lines import OnError
from ...base.values import as_number
from ..models import Cycle
from . import doubts
from .choices import choose_metric, status_of
from .columns import NumberColumn, number_columns, read_numbers
from .models import ColumnValues, LogReading, LogRequest, LogSegment
from .placeholders import measurements
from .tries import make_tries


class NoMetricError(FileError):
    """A table has no column that could be a metric, so it may be no log at all."""


def _usable_rows(
    segment: LogSegment, metric: str, status: str | None, path: Path, on_error: OnError
) -> LogSegment:
    """The segment without the rows that are no tries, or that could be misread."""
    faults = read_numbers(metric, segment.texts(metric)).faults
    needed = [name for name in (metric, status) if name]
    usable = replace(segment, rows=[])
    for index, row in enumerate(segment.rows):
        has = [name in row.cells for name in needed]
        verdict = row.cells.get(status or "", "")
        if row.cut_short and not all(has):
            on_error(FileError(path, row.cut_short, row.line))
        elif index in faults:
            on_error(FileError(path, faults[index], row.line))
        elif as_number(verdict) is not None and verdict not in ("0", "1"):
            problem = f"has {verdict} as its status; check for an extra separator"
            on_error(FileError(path, problem, row.line))
        elif any(has) or not segment.has_other_events:
            usable.rows.append(row)
    return usable


def _numbers_of_finished(
    segment: LogSegment, columns: Sequence[NumberColumn], tries: Sequence[Cycle]
) -> dict[str, ColumnValues]:
    """Each column's values, without the zeros that a crash leaves in them all."""
    numbers: dict[str, ColumnValues] = {}
    for column in columns:
        values = read_numbers(column.name, segment.texts(column.name)).values
        numbers[column.name] = tuple(
            None if value == 0 and cycle.metric_after is None else value
            for value, cycle in zip(values, tries, strict=True)
        )
    return numbers


def interpret(
    segment: LogSegment, request: LogRequest, on_error: OnError
) -> LogReading:
    """Read a segment. Raises FileError if it has rows and no metric."""
    settings = request.settings
    numbers = number_columns(segment)
    status, status_doubt = status_of(segment, request, numbers)
    status_name = status.name if status else None
    numbers = [column for column in numbers if column.name != status_name]
    choice = choose_metric(segment, request, numbers, status)
    if choice is None:
        if not segment.rows:
            return LogReading(request.path, polarity=settings.polarity)
        cure = f'set metric = "…" under [loops.{request.domain}]'
        raise NoMetricError(request.path, f"has no metric column; {cure}", 1)
    name = choice.chosen.name
    polarity = settings.polarity or choice.chosen.polarity

    # From here on there may be fewer rows, so the columns are read again.
    lines = [row.line for row in segment.rows]
    segment = _usable_rows(segment, name, status_name, request.path, on_error)
    if status:
        outcomes = dict(zip(lines, status.outcomes, strict=True))
        status = status._replace(
            outcomes=tuple(outcomes[row.line] for row in segment.rows)
        )
    written = read_numbers(name, segment.texts(name)).values
    measured = measurements(written, status.outcomes if status else None, polarity)
    tries = make_tries(
        segment, status, measured, domain=request.domain, metric=name, polarity=polarity
    )

    all_doubts = [
        segment.doubt if choice.basis != "config" else "",
        doubts.about_column(choice),
        doubts.about_direction(choice, settings),
        "" if settings.metric else status_doubt,
        doubts.about_bare_table(choice, status, tries),
        doubts.about_unknown_status(tries, status, polarity, settings),
    ]
    chosen = replace(choice.chosen, polarity=polarity)
    return LogReading(
        path=request.path,
        columns=tuple(segment.columns),
        column=name,
        metric=name if segment.has_header else None,
        polarity=polarity,
        status_column=status_name,
        metric_basis=choice.basis,
        polarity_basis="config" if settings.polarity else chosen.polarity_basis,
        doubts=tuple(doubt for doubt in all_doubts if doubt),
        candidates=tuple(each.as_candidate() for each in (chosen, *choice.others)),
        tries=tries,
        numbers=_numbers_of_finished(segment, numbers, tries) | {name: measured},
        notes=doubts.notes(tries, status, written),
    )
