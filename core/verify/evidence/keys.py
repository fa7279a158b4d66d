"""What a JSON key means, going by its words and not by its exact spelling.

`claim_supported`, `variantSupportsClaim` and `final_claim_supported_flag` all say the
same thing. A key is its core words, with filler that adds nothing. Any other word
qualifies it, as in `location_claim_supported`, which may be about a part of the claim.
"""

import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ...base.vocabulary import Vocabulary, spaced, words_of

_FILLER = Vocabulary(
    "is was does did the a this by with to of for on in under as and not robustness "
    "variant swap swapped final overall binary bool boolean flag indicator raw "
    r"result results status value word experiment exp c\d+[a-z]?"
)
_MAIN = Vocabulary("main baseline")
_CLAIM = Vocabulary("claim hypothesis")
_VERDICT = Vocabulary("verdict judgment judgement conclusion")
_SUPPORTS = Vocabulary(
    "support supports supported hold holds upheld confirms confirmed"
)
_REFUTES = Vocabulary("unsupported refutes refuted falsifies falsified rejected")
_AGREES = Vocabulary(
    "consistent consistency agree agrees agreed agreement concordant replicates "
    "replicated reproduces reproduced contribution"
)
_DISAGREES = Vocabulary(
    "inconsistent disagree disagrees disagreed disagreement contradicts contradicted "
    "diverges diverged"
)
_CRITERION = Vocabulary("success criterion criteria")
_MET = Vocabulary("met satisfied")
_MEANINGFUL = (_MAIN, _CLAIM, _VERDICT, _SUPPORTS, _REFUTES, _AGREES, _DISAGREES)
# With one of these, a key holds something about a judgment, or one that was replaced.
_NOT_THE_JUDGMENT = Vocabulary(
    "reason reasons reasoning rationale note notes explanation detail details comment "
    "evidence summary text statement confidence threshold rule date source count n num "
    "rate ratio fraction score integrity audit predicted if before null "
    "alternative"
)
_SET_ASIDE = Vocabulary(
    "sanity smoke pilot dry dryrun old prev previous superseded history expected"
)
# An object under one of these is about another run, or was written beforehand.
_OTHER_RUN = Vocabulary(
    "original reference control controls null hypothesis plan planned config "
    "prereg preregistration prediction"
)
_COMPARES = Vocabulary("vs versus comparison")
_NO_REAL_RUN = re.compile(r"(sanity|smoke|dry run|not run|did not run|skipped)\b")
_NO_REAL_RUN_FLAG = re.compile(
    r"(is )?(dry run|smoke test|mock|simulated|skipped)"
    r"|is sanity|sanity (only|run|mode)"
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


def _meaning(key: str) -> KeyMeaning | None:
    if _AGREES.is_in(key) or _DISAGREES.is_in(key):
        return KeyMeaning.AGREEMENT
    says_support = _SUPPORTS.is_in(key) or _REFUTES.is_in(key)
    if _MAIN.is_in(key):
        # `verdict_vs_main` compares, and is not the main experiment's own.
        is_verdict = says_support or _VERDICT.is_in(key)
        is_own = is_verdict and not _COMPARES.is_in(key)
        return KeyMeaning.MAIN_VERDICT if is_own else None
    if says_support or (_VERDICT.is_in(key) and _CLAIM.is_in(key)):
        return KeyMeaning.SUPPORT
    if _VERDICT.is_in(key):
        return KeyMeaning.VERDICT
    if _CRITERION.is_in(key) and _MET.is_in(key):
        return KeyMeaning.CRITERION
    return None


@lru_cache(maxsize=4096)
def read_key(key: str) -> KeyReading | None:
    """What a key says about the claim, or None if it holds no judgment."""
    meaning = _meaning(key)
    if meaning is None or _NOT_THE_JUDGMENT.is_in(key) or is_set_aside(key):
        return None
    words = words_of(key)
    others = list(words)
    for vocabulary in (*_MEANINGFUL, _CRITERION, _MET, _FILLER):
        others = vocabulary.others_in(others)
    names_subject = _MAIN.is_in(key) or _CLAIM.is_in(key)
    if others and not names_subject:
        # `gate_verdict` and `labels_agree` are about something else altogether.
        return None
    says_no = _REFUTES.is_in(key) or _DISAGREES.is_in(key)
    return KeyReading(
        meaning=meaning,
        is_negated=says_no != ("not" in words),
        is_qualified=bool(others),
        names_subject=names_subject or "variant" in words or "robustness" in words,
    )


def is_about_main(key: str) -> bool:
    """Whether an object under this key describes the main experiment."""
    compares = _COMPARES.is_in(key) or _AGREES.is_in(key) or "variant" in words_of(key)
    return _MAIN.is_in(key) and not compares


def is_set_aside(name: str) -> bool:
    """Whether a key or a path is that of a sanity run, or of an earlier judgment."""
    return _SET_ASIDE.is_in(name)


def is_about_another_run(key: str) -> bool:
    return _OTHER_RUN.is_in(key) and "variant" not in words_of(key)


def says_it_was_no_real_run(fields: Mapping[str, object]) -> bool:
    """Whether an object calls itself a sanity run, a dry run, or one never made."""
    for key, value in fields.items():
        words = spaced(key)
        if value is True and _NO_REAL_RUN_FLAG.fullmatch(words):
            return True
        is_kind = words in ("mode", "run mode", "run type", "kind", "status")
        if (
            is_kind
            and isinstance(value, str)
            and _NO_REAL_RUN.match(spaced(value[:40]))
        ):
            return True
    return False
