"""Settling a log's status column, its metric and its direction.

Each comes from the settings, else from what the file states, else from the evidence.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...base.errors import FileError
from ...base.files.table import column_name
from ...base.values import as_number
from ...base.vocabulary import Vocabulary, spaced
from ...config.loops import Polarity
from . import names
from .columns import NumberColumn, read_numbers
from .metric_column import ScoredColumn, close_rivals, rank_columns, score_column
from .models import ChoiceBasis, LogRequest, LogSegment, TryOutcome
from .status_column import StatusChoice, choose_status
from .verdicts import VerdictColumn, as_verdicts

_DIRECTION_COLUMN = Vocabulary("direction polarity goal better")
_LABEL_COLUMN = re.compile(r"(primary )?(metric|objective)( name)?")


class MetricChoice(NamedTuple):
    """The metric, why it was chosen, and the other columns from the likeliest down."""

    chosen: ScoredColumn
    basis: ChoiceBasis
    others: list[ScoredColumn]
    rivals: list[ScoredColumn]


def _configured_column(
    segment: LogSegment, request: LogRequest, key: str
) -> str | None:
    """The column that a setting names, in any spelling. Raises FileError."""
    written = getattr(request.settings, key)
    if not isinstance(written, str):
        return None
    for name in segment.columns:
        if column_name(name) == column_name(written):
            return name
    if not segment.columns:
        return written
    problem = (
        f"has no column {written}; correct {key} under [loops.{request.domain}], "
        f"to one of {', '.join(segment.columns)}"
    )
    raise FileError(request.path, problem, 1)


def status_of(
    segment: LogSegment, request: LogRequest, numbers: Sequence[NumberColumn]
) -> StatusChoice:
    name = _configured_column(segment, request, "status_column")
    if name is None:
        return choose_status(segment, numbers)
    return StatusChoice(as_verdicts(name, segment.texts(name), is_named=True))


def _only_text(segment: LogSegment, name: str) -> str:
    """The text that a column has in every row in which it has any, or else ""."""
    texts = set(segment.texts(name)) - {""}
    return texts.pop() if len(texts) == 1 else ""


def _stated_polarity(segment: LogSegment) -> Polarity | None:
    """The direction in the file's comments or config line, or in a column."""
    if segment.polarity:
        return segment.polarity
    for name in segment.columns:
        if _DIRECTION_COLUMN.is_in(name):
            polarity = names.stated_direction(_only_text(segment, name))
            if polarity:
                return polarity
    return None


def _stated_label(segment: LogSegment) -> str:
    """The metric's name, where the file gives it apart from the metric's column."""
    for name in segment.columns:
        if _LABEL_COLUMN.fullmatch(spaced(name)):
            text = _only_text(segment, name)
            if text and as_number(text) is None:
                return text
    return segment.metric or ""


def _by_name_alone(segment: LogSegment) -> list[NumberColumn]:
    """The columns that sound like a metric, for a log with no number in it yet."""
    columns = [read_numbers(name, segment.texts(name)) for name in segment.columns]
    return [column for column in columns if names.metric_weight(column.name) > 0]


def _in_default_direction(
    by_evidence: ScoredColumn,
    column: NumberColumn,
    outcomes: Sequence[TryOutcome] | None,
    default: Polarity,
) -> ScoredColumn:
    """A column in its format's direction: a guess, if the verdicts oppose that."""
    chosen = score_column(column, outcomes, polarity=default)
    if by_evidence.polarity != default and by_evidence.polarity_basis == "verdicts":
        chosen = replace(chosen, polarity_lead=0)
    return replace(chosen, polarity_basis="default")


def choose_metric(
    segment: LogSegment,
    request: LogRequest,
    numbers: list[NumberColumn],
    status: VerdictColumn | None,
) -> MetricChoice | None:
    """Choose among `numbers`, unless the metric is named. None if nothing will do."""
    outcomes = status.outcomes if status else None
    if not segment.rows or set(outcomes or ()) == {TryOutcome.FAILED}:
        numbers = _by_name_alone(segment) or numbers
    stated_polarity = _stated_polarity(segment)
    label = _stated_label(segment)
    ranked: list[ScoredColumn] = []
    if numbers:
        ranked = rank_columns(numbers, outcomes, stated_polarity, label)

    stated = next((each.name for each in ranked if each.name == label), None)
    if segment.metric and (segment.metric in segment.columns or not segment.rows):
        stated = segment.metric
    configured = _configured_column(segment, request, "metric")
    name = configured or stated
    if name is None:
        if not ranked:
            return None
        chosen, *others = ranked
        basis: ChoiceBasis = "verdicts" if chosen.evidence > 1 else "name"
        return MetricChoice(
            chosen, basis, others, close_rivals(ranked, status is not None)
        )

    # The file's direction is that of its own metric, which the operator may not want.
    own_metric = stated or (ranked[0].name if ranked else name)
    column = read_numbers(name, segment.texts(name))
    chosen = score_column(
        column,
        outcomes,
        label=label if names.is_generic(name) else "",
        polarity=stated_polarity if name == own_metric else None,
    )
    if name == own_metric and segment.default_polarity and not stated_polarity:
        chosen = _in_default_direction(
            chosen, column, outcomes, segment.default_polarity
        )
    # Scored afresh, since the file's direction says nothing of them.
    others = [score_column(each, outcomes) for each in numbers if each.name != name]
    others.sort(key=lambda column: -column.score)
    return MetricChoice(chosen, "config" if configured else "stated", others, [])
