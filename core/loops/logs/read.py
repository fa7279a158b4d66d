"""Reading one log, unless it turns out to be some other table."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...base.errors import FileError
from ...base.files.lines import OnError, ignore_error
from ...base.files.read import read_start, read_text
from ...base.files.source import ErrorList, Source
from ..layout import RESULTS_DOMAIN
from . import columns, names
from .formats import READERS
from .interpret import NoMetricError, interpret
from .models import LogReading, LogRequest, LogSegment, SegmentSummary
from .verdicts import VerdictKind, as_verdicts

# Many tables have such names as test_results.csv. These are more often a loop's.
_USUAL_NAME = re.compile(r"results\.tsv|experiments\.jsonl", re.IGNORECASE)
_CERTAIN_NAME = re.compile(r"autoresearch[.-].*|log\.jsonl", re.IGNORECASE)
# The marks of a loop that a file must show: one under a usual name, and else two.
_MARKS_NEEDED = 2


def _segments(text: str, path: Path, on_error: OnError) -> list[LogSegment]:
    if not text.strip():
        return [LogSegment()]
    reader = next(each for each in READERS if each.recognises(path, text))
    return reader.parse(text, path, on_error)


def _marks_of_a_loop(segment: LogSegment) -> int:
    """How many signs there are that rows are tries. Keep and discard count as two."""
    if segment.polarity or segment.default_polarity:
        return _MARKS_NEEDED
    marks: set[str] = set()
    for name in segment.columns:
        texts = segment.texts(name)
        verdicts = as_verdicts(name, texts)
        if verdicts and verdicts.kind is VerdictKind.KEEP_OR_DISCARD:
            if len(set(verdicts.outcomes)) > 1 or name == "status":
                return _MARKS_NEEDED
        elif columns.is_commit(name, texts):
            marks.add("commit")
        elif name in names.DESCRIPTION_COLUMNS:
            marks.add("description")
    return len(marks)


def _has_a_lesser_mark(segment: LogSegment) -> bool:
    """Whether the rows have a status, a number or a time, as many other tables do."""
    kinds = (names.VERDICT, names.COUNTER, names.TIME)
    return any(kind.is_in(name) for kind in kinds for name in segment.columns)


def _has_commits_and_status(segment: LogSegment) -> bool:
    """Whether it looks like a log in a language whose verdicts are not known."""
    has_commits = any(names.COMMIT.is_in(name) for name in segment.columns)
    return has_commits and any(map(names.VERDICT.is_in, segment.columns))


def _starts_like_a_log(path: Path) -> bool:
    try:
        segments = _segments(read_start(path), path, ignore_error)
    except FileError:
        # Under a usual name, it is worth saying why the file cannot be read.
        return bool(_USUAL_NAME.fullmatch(path.name))
    marks = max(map(_marks_of_a_loop, segments))
    if _USUAL_NAME.fullmatch(path.name):
        return marks > 0 or any(map(_has_a_lesser_mark, segments))
    return marks >= _MARKS_NEEDED or any(map(_has_commits_and_status, segments))


def _read(source: Source, request: LogRequest, path: Path) -> LogReading | None:
    is_certain = (
        request.settings.log is not None
        or request.domain == RESULTS_DOMAIN
        or bool(_CERTAIN_NAME.fullmatch(path.name))
    )
    if not (is_certain or _starts_like_a_log(path)):
        return None

    errors = ErrorList()
    *earlier, current = _segments(read_text(path), path, errors.add)
    if request.baseline:
        current.metric = request.baseline.metric or current.metric
        current.polarity = request.baseline.polarity
    try:
        reading = interpret(current, request, errors.add)
    except NoMetricError:
        if is_certain or _marks_of_a_loop(current) >= _MARKS_NEEDED:
            raise
        return None
    for error in sorted(errors, key=lambda error: error.line or 0):
        source.report(error)
    summaries = [
        SegmentSummary(each.name, each.metric, len(each.rows)) for each in earlier
    ]
    return replace(reading, earlier=tuple(summaries))


def read_log(source: Source, request: LogRequest) -> LogReading | None:
    """Read a log. One that is unreadable is empty, and one that is no log is None."""
    path = request.path
    if request.settings.log is not None and source.stamp(path) is None:
        cure = f"correct log under [loops.{request.domain}]"
        source.report(FileError(path, f"does not exist; {cure}"))
        return LogReading(path)
    with source.noting_problems() as problems:
        reading = source.load(path, partial(_read, source, request))
    if reading is None and not problems:
        return None
    return reading or LogReading(path)
