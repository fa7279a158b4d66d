"""The words in which loops say what became of a try."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from ...base.values import as_flag
from ...base.vocabulary import Vocabulary
from . import names
from .models import TryOutcome

_KEEP = Vocabulary(
    "keep kept accept accepted base baseline best improve improved improvement promote "
    "promoted adopt adopted merged champion winner retain retained 保留"
)
_DISCARD = Vocabulary(
    "discard discarded revert reverted reject rejected rollback rolled regress "
    "regressed regression worse drop dropped 丢弃 回滚"
)
_PASS = Vocabulary("pass passed ok success successful complete completed done [✅✓✔]")
_FAIL = Vocabulary(
    "fail failed fails failure crash crashed error oom timeout invalid kill killed "
    "abort aborted blocked skip skipped [❌✗]"
)
_NEGATIONS = ("no", "not", "non")
_TOKEN = re.compile(r"[^\W_]+|[✅✓✔❌✗]")
# A longer cell is a description that happens to use such a word.
_MOST_WORDS = 4
_LEAST_SHARE = 0.6


class VerdictKind(IntEnum):
    """How directly a column says whether a try was kept. The higher is preferred."""

    # True and false, or 1 and 0, under a name that does not explain them.
    FLAG = 0
    # Such as pass and fail, which may only say whether the try ran.
    PASS_OR_FAIL = 1
    KEEP_OR_DISCARD = 2


class VerdictColumn(NamedTuple):
    """A column that could be the status."""

    name: str
    kind: VerdictKind
    outcomes: tuple[TryOutcome, ...]


@lru_cache(maxsize=1024)
def _meaning(text: str) -> tuple[TryOutcome, VerdictKind] | None:
    tokens = _TOKEN.findall(normalize("NFKC", text).lower())[:_MOST_WORDS]
    # "keep, reverted later" was not kept in the end.
    if any(token in ("reverted", "discarded") for token in tokens):
        return TryOutcome.DISCARDED, VerdictKind.KEEP_OR_DISCARD
    is_negated = False
    for token in tokens:
        if token in _KEEP:
            outcome = TryOutcome.DISCARDED if is_negated else TryOutcome.KEPT
            return outcome, VerdictKind.KEEP_OR_DISCARD
        if token in _DISCARD and not is_negated:
            return TryOutcome.DISCARDED, VerdictKind.KEEP_OR_DISCARD
        if token in _PASS:
            outcome = TryOutcome.FAILED if is_negated else TryOutcome.KEPT
            return outcome, VerdictKind.PASS_OR_FAIL
        if token in _FAIL:
            return TryOutcome.FAILED, VerdictKind.PASS_OR_FAIL
        is_negated = token in _NEGATIONS
    return None


def outcome_of(text: str) -> TryOutcome | None:
    """What a status such as `keep` or `checks_failed` means, if it is one."""
    meaning = _meaning(text)
    return meaning[0] if meaning else None


def _flag_column(name: str, texts: Sequence[str]) -> VerdictColumn | None:
    is_inverted = names.YES_MEANS_DISCARDED.is_in(name)
    outcomes: list[TryOutcome] = []
    for text in texts:
        flag = as_flag(text)
        if flag is None:
            outcomes.append(outcome_of(text) or TryOutcome.UNKNOWN)
        elif flag != is_inverted:
            outcomes.append(TryOutcome.KEPT)
        else:
            outcomes.append(TryOutcome.DISCARDED)
    kind = VerdictKind.FLAG
    if is_inverted or names.YES_MEANS_KEPT.is_in(name):
        kind = VerdictKind.KEEP_OR_DISCARD
    return VerdictColumn(name, kind, tuple(outcomes))


def _meaning_of_fail(
    texts: Sequence[str], outcomes: Sequence[TryOutcome]
) -> TryOutcome:
    """What a plain "fail" means, which depends on the column's other words."""
    if not any(text.lower() in ("pass", "passed") for text in texts):
        return TryOutcome.FAILED
    if TryOutcome.DISCARDED in outcomes:
        # Another word is for a try that was no gain, so this is for a wrong answer.
        return TryOutcome.INCORRECT
    return TryOutcome.DISCARDED


def as_verdicts(
    name: str, texts: Sequence[str], *, is_named: bool = False
) -> VerdictColumn | None:
    """Read a column as verdicts, or return None if its cells are something else.

    `is_named` says that the settings call it the status, so that any cells will do.
    """
    filled = [text for text in texts if text]
    flags = sum(as_flag(text) is not None for text in filled)
    if filled and flags >= _LEAST_SHARE * len(filled):
        return _flag_column(name, texts)

    meanings = [meaning for text in filled if (meaning := _meaning(text))]
    if names.VERDICT.is_in(name):
        is_verdicts = bool(meanings)
    elif name in names.DESCRIPTION_COLUMNS:
        # Unless it is misnamed, it only mentions such words.
        is_terse = not any(" " in text for text in filled)
        is_verdicts = (
            is_terse and len(set(meanings)) > 1 and len(meanings) == len(filled)
        )
    else:
        short = [text for text in filled if len(_TOKEN.findall(text)) <= _MOST_WORDS]
        known = sum(_meaning(text) is not None for text in short)
        is_verdicts = known > 0 and known >= _LEAST_SHARE * len(filled)
    if not (is_verdicts or is_named):
        return None
    kind = max((kind for _outcome, kind in meanings), default=VerdictKind.FLAG)
    outcomes = [outcome_of(text) or TryOutcome.UNKNOWN for text in texts]
    meaning_of_fail = _meaning_of_fail(filled, outcomes)
    for index, text in enumerate(texts):
        if text.lower() in ("fail", "failed"):
            outcomes[index] = meaning_of_fail
    return VerdictColumn(name, kind, tuple(outcomes))
