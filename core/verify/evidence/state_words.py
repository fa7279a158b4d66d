"""The word in which a report gives a claim's state, which may be an invented one."""

import re
from typing import get_args

from ..models import ClaimState
from . import aliases

STATE = (
    r"(PASS|FAIL|INCONCLUSIVE|ZERO[_ ]ELIGIBLE(?:[_ ]VARIANTS)?|INTEGRITY[_ -]ONLY"
    r"|PENDING)(?![A-Za-z])"
)
# More words that make another of a state, as in PASS_BY_CONSTRUCTION or PASS WITH CARE.
_CONTINUED = re.compile(r"(?:_[^\W_]+|(?:-| (?=(?:BY|WITH|AFTER|ON|IF) ))[A-Z ]+\b)+")
_CAPITALS = re.compile(
    r"[\W_]*((?:NOT )?[A-Z]{4,}(?:[_-][A-Za-z]+| [A-Z]{2,}\b)*)(?![a-z0-9])"
)
_LONGEST_WORD = 60


def is_real(word: str | None) -> bool:
    """Whether a word is one of the states that the rules give."""
    return word in get_args(ClaimState)


def leading_state(text: str) -> str | None:
    """Return the state that a text starts with, after any emoji or punctuation.

    One that runs on into further words is returned as it was written.
    """
    match = re.match(rf"[\W_]*{STATE}", text, re.IGNORECASE)
    if match is None:
        return None
    continued = _CONTINUED.match(text, match.end())
    if continued:
        return (match[1] + continued[0].rstrip())[:_LONGEST_WORD]
    word = re.sub(r"[ -]", "_", match[1].upper())
    return "ZERO_ELIGIBLE_VARIANTS" if word.startswith("ZERO") else word


def any_state(text: str) -> str | None:
    """As `leading_state`, for a place that holds a state whatever its word is."""
    state = leading_state(text)
    match = _CAPITALS.match(text)
    if state or match is None:
        return state
    # SUPPORTED and WARN are verdicts of another kind, in a column that was mistaken.
    word = match[1]
    if aliases.parse_support_word(word) is not None or aliases.parse_severity(word):
        return None
    return word[:_LONGEST_WORD]
