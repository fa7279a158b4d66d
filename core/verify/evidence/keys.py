"""What a JSON key means, going by its words and not by its exact spelling.

`claim_supported`, `variantSupportsClaim` and `final_claim_supported_flag` all say the
same thing. A key is its core words, with filler that adds nothing. Any other word
qualifies it, as in `location_claim_supported`, which may be about a part of the claim.
"""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ...base.text import words_of


def _one_of(alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives.split()))


_FILLER = _one_of(
    r"is was does did the a this by with to of for on in under as and "
    r"variant swap swapped final overall binary bool boolean flag indicator raw "
    r"result results status value word experiment exp c\d+[a-z]?"
)
_MAIN = _one_of("main baseline")
_CLAIM = _one_of("claim hypothesis")
_VERDICT = _one_of(r"verdict judge?ment conclusion")
_SUPPORTS = _one_of(r"support(s|ed)? holds? upheld confirm(s|ed)")
_REFUTES = _one_of(r"unsupported refute[sd] falsifie[sd] rejected")
_AGREES = _one_of(
    r"consisten(t|cy) agree(s|d|ment)? concordant replicate[sd] reproduce[sd] "
    r"contribution"
)
_DISAGREES = _one_of(r"inconsistent disagree(s|d|ment)? contradict(s|ed) diverge[sd]")
_CRITERION = _one_of(r"success criteri(on|a) met satisfied")
# With one of these, a key holds something about a judgment, or one that was replaced.
_NOT_THE_JUDGMENT = _one_of(
    r"reason(ing|s)? rationale notes? explanation details? comment evidence summary "
    r"text statement confidence threshold rule date source count n num rate ratio "
    r"fraction score integrity audit expected predicted if old prev(ious)? "
    r"superseded before sanity smoke pilot"
)
_SET_ASIDE = re.compile(
    r"\b(sanity|smoke|pilot|dry ?run|old|prev(ious)?|superseded|history|expected)\b"
)


class KeyMeaning(Enum):
    """What the value of a key says."""

    # Whether the variant's result supports the claim.
    SUPPORT = "support"
    # Whether the variant comes to the main experiment's conclusion.
    AGREEMENT = "agreement"
    # Whether the result meets the claim's criterion, and so supports it.
    CRITERION = "criterion"
    # Support or agreement: the value's word must show which.
    VERDICT = "verdict"
    # Whether the main experiment's result supports the claim.
    MAIN_VERDICT = "main verdict"


class KeyReading(NamedTuple):
    meaning: KeyMeaning
    # Whether true means no, as under `disagrees_with_main`.
    is_negated: bool
    # Whether it has further words, which may narrow it.
    is_qualified: bool
    # Whether it says what it is about, as a bare `verdict` does not.
    names_subject: bool


def _has(words: list[str], pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word) for word in words)


def _meaning(words: list[str]) -> KeyMeaning | None:
    if _has(words, _AGREES) or _has(words, _DISAGREES):
        return KeyMeaning.AGREEMENT
    says_support = _has(words, _SUPPORTS) or _has(words, _REFUTES)
    if _has(words, _MAIN):
        is_verdict = says_support or _has(words, _VERDICT)
        # `verdict_vs_main` compares, and is not the main experiment's own.
        is_own = _MAIN.fullmatch(words[0]) or "vs" not in words
        return KeyMeaning.MAIN_VERDICT if is_verdict and is_own else None
    if says_support or (_has(words, _VERDICT) and _has(words, _CLAIM)):
        return KeyMeaning.SUPPORT
    if _has(words, _VERDICT):
        return KeyMeaning.VERDICT
    if {"criterion", "criteria"} & set(words) and {"met", "satisfied"} & set(words):
        return KeyMeaning.CRITERION
    return None


@lru_cache(maxsize=4096)
def read_key(key: str) -> KeyReading | None:
    """What a key says about the claim, or None if it holds no judgment."""
    words = words_of(key)
    meaning = _meaning(words)
    if meaning is None or _has(words, _NOT_THE_JUDGMENT):
        return None
    core = (_MAIN, _CLAIM, _VERDICT, _SUPPORTS, _REFUTES, _AGREES, _DISAGREES)
    known = (*core, _CRITERION, _FILLER)
    others = [
        word
        for word in words
        if word not in ("not", "robustness")
        and not any(pattern.fullmatch(word) for pattern in known)
    ]
    names_subject = _has(words, _MAIN) or _has(words, _CLAIM)
    if others and not names_subject:
        # `gate_verdict` and `labels_agree` are about something else altogether.
        return None
    says_no = _has(words, _REFUTES) or _has(words, _DISAGREES)
    return KeyReading(
        meaning=meaning,
        is_negated=says_no != ("not" in words),
        is_qualified=bool(others),
        names_subject=names_subject or bool({"variant", "robustness"} & set(words)),
    )


def is_about_main(key: str) -> bool:
    """Whether an object under this key describes the main experiment."""
    words = words_of(key)
    compares = {"vs", "comparison", "versus", "variant"} & set(words)
    return _has(words, _MAIN) and not compares and not _has(words, _AGREES)


def is_set_aside(key: str) -> bool:
    """Whether an object under this key holds a sanity run, or an earlier judgment."""
    return bool(_SET_ASIDE.search(" ".join(words_of(key))))
