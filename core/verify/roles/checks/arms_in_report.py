"""Whether a report gives the baseline's number as ours, and ours as the baseline's."""

import re
from collections.abc import Iterator

from ....base.values import grouped
from ....base.vocabulary import Vocabulary, words_of
from ...metric_words import Arm, arm_of
from ..questions import AuditCheck
from .citations import Citation, citations_in
from .findings import finding
from .known_numbers import KnownNumbers

_CHANGE = Vocabulary(
    r"ris\w+ rose rais\w+ improv\w+ increas\w+ lift\w* boost\w* grew up drop\w* fell "
    r"falls? reduc\w+ lower\w* decreas\w+ cuts? down"
)
# After a number, these words give it to the arm that follows: "0.7 for the baseline".
_FOR_AN_ARM = re.compile(r"\s*(\w+ )?(for|with|from|by|of)( the)? (?P<arm>\w+)")
# What follows these is another arm than the one before: "ours has 0.9 against 0.7".
_CONTRAST = re.compile(r"\b(against|versus|vs|compared|than|over)\b|\d\.\d")


def _arm_named(citation: Citation) -> Arm | None:
    """The arm that the report gives a number to."""
    after = _FOR_AN_ARM.match(citation.after)
    if after and arm_of(after["arm"]):
        return arm_of(after["arm"])
    if "|" in citation.sentence:
        return arm_of(citation.sentence.split("|")[0])
    if _CHANGE.is_in(citation.sentence) and re.search(
        r"\bfrom .*\d.* to \d", citation.sentence
    ):
        last_word = "".join(words_of(citation.before)[-1:])
        if last_word in ("from", "to"):
            return "baseline" if last_word == "from" else "ours"
    return arm_of(_CONTRAST.split(citation.before)[-1] or "")


def _arm_recorded(citation: Citation, known: KnownNumbers) -> Arm | None:
    """The arm that the results give a number to, if they give it to one only."""
    matching = [
        each
        for each in (*known.recorded, *known.means)
        if citation.is_rounded_from(each.value)
    ]
    arms: set[Arm | None] = {arm_of(each.name) for each in matching}
    return arms.pop() if len(arms) == 1 else None


def in_report(report: str, result: object) -> Iterator[AuditCheck]:
    """It fails if both arms have the other's number, and warns if one has."""
    of_an_arm = list(filter(_arm_named, citations_in(report)))
    if not of_an_arm:
        return
    known = KnownNumbers(result)
    crossed = [
        citation
        for citation in of_an_arm
        if {_arm_named(citation), _arm_recorded(citation, known)}
        == {"ours", "baseline"}
    ]
    by_arm = grouped(crossed, _arm_named)
    for arm, (citation, *_others) in by_arm.items():
        details = f"the report gives the other arm's {citation.text} to {arm}"
        yield finding(details, is_sure=len(by_arm) > 1)
