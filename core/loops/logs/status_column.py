"""Choosing the column that says which tries were kept."""

from collections.abc import Sequence
from typing import NamedTuple

from ..models import HIGHER, LOWER
from . import names
from .columns import NumberColumn
from .models import LogSegment, TryOutcome
from .replay import replay
from .verdicts import VerdictColumn, VerdictKind, as_verdicts

# A column of true and false may be a setting, and one of 1 and 0 a count. Under a name
# that says nothing, it takes this much evidence to be the status, and to be sure.
_EVIDENCE_FOR_FLAG = 0.5
_EVIDENCE_FOR_DIGITS = 2
_EVIDENCE_TO_BE_SURE = 4
_WEIGHT_OF_NAME = 3
_MOST_UNKNOWN_WORDS = 4


class StatusChoice(NamedTuple):
    """The status column, if there is one, and any doubt about that."""

    column: VerdictColumn | None = None
    doubt: str = ""


def _evidence(verdicts: VerdictColumn, numbers: Sequence[NumberColumn]) -> float:
    """How well the column that fits them best explains these verdicts."""
    outcomes = [
        TryOutcome.DISCARDED if outcome is TryOutcome.FAILED else outcome
        for outcome in verdicts.outcomes
    ]
    return max(
        (
            replay(column.values, outcomes, polarity).evidence
            for column in numbers
            if column.name != verdicts.name
            for polarity in (HIGHER, LOWER)
        ),
        default=0,
    )


def _is_called_status(verdicts: VerdictColumn) -> bool:
    name = verdicts.name
    return names.VERDICT.is_in(name) or names.YES_MEANS_KEPT.is_in(name)


def _likeliest(
    columns: Sequence[VerdictColumn], numbers: Sequence[NumberColumn]
) -> VerdictColumn:
    if len(columns) == 1:
        return columns[0]
    return max(
        columns,
        key=lambda column: (
            _evidence(column, numbers) + _WEIGHT_OF_NAME * _is_called_status(column)
        ),
    )


def _flag_as_status(
    flags: Sequence[VerdictColumn], numbers: Sequence[NumberColumn]
) -> StatusChoice:
    both = {TryOutcome.KEPT, TryOutcome.DISCARDED}
    flags = [flag for flag in flags if both <= set(flag.outcomes)]
    if not flags:
        return StatusChoice()
    flag = _likeliest(flags, numbers)
    evidence = _evidence(flag, numbers)
    is_digits = any(column.name == flag.name for column in numbers)
    if evidence >= _EVIDENCE_TO_BE_SURE or _is_called_status(flag):
        return StatusChoice(flag)
    if evidence >= (_EVIDENCE_FOR_DIGITS if is_digits else _EVIDENCE_FOR_FLAG):
        return StatusChoice(flag, f"{flag.name} was taken to say which tries were kept")
    return StatusChoice()


def _in_unknown_words(
    segment: LogSegment, numbers: Sequence[NumberColumn]
) -> StatusChoice:
    """Find verdicts in any language: a few words, the first of which means kept."""
    columns: list[VerdictColumn] = []
    for name in segment.columns:
        texts = segment.texts(name)
        words = set(texts)
        if len(words) < min(len(texts), _MOST_UNKNOWN_WORDS + 1) and len(words) > 1:
            outcomes = [
                TryOutcome.KEPT if text == texts[0] else TryOutcome.DISCARDED
                for text in texts
            ]
            if all(word.isalpha() for word in words):
                columns.append(VerdictColumn(name, VerdictKind.FLAG, tuple(outcomes)))
    if not columns:
        return StatusChoice()
    column = _likeliest(columns, numbers)
    if (
        not _is_called_status(column)
        and _evidence(column, numbers) < _EVIDENCE_TO_BE_SURE
    ):
        return StatusChoice()
    word = segment.texts(column.name)[0]
    return StatusChoice(column, f"{word!r} under {column.name} was taken to mean kept")


def choose_status(segment: LogSegment, numbers: Sequence[NumberColumn]) -> StatusChoice:
    """Choose the column whose cells say most directly what was kept."""
    read = (as_verdicts(name, segment.texts(name)) for name in segment.columns)
    columns = [column for column in read if column]
    if not columns:
        return _in_unknown_words(segment, numbers)
    kind = max(column.kind for column in columns)
    if kind is not VerdictKind.KEEP_OR_DISCARD:
        # Flags that the numbers explain say more than a status of ok and crash does.
        flags = [column for column in columns if column.kind is VerdictKind.FLAG]
        choice = _flag_as_status(flags, numbers)
        if kind is VerdictKind.FLAG or (choice.column and not choice.doubt):
            return choice
    best_kind = [column for column in columns if column.kind is kind]
    return StatusChoice(_likeliest(best_kind, numbers))
