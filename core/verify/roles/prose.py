"""What a results report says of one claim."""

import re

from ..evidence import markdown
from ..evidence.markdown import MarkdownSection
from ..layout import leading_id

_ANY_CLAIM = r"(?<![\w.])C\d+[a-z]?(?:_v\d+)?(?!\w)"
# A line break within a paragraph, as against one before a bullet.
_SOFT_BREAK = r"\n(?![-*+] |\d+\. )"
# A comma counts where another claim follows: "C1 is supported, but C2 is not".
_SENTENCE_END = r"(?<=[.;!])\s+|\n|,\s+(?=(?:\w+ )?C\d)"

# A sentence that speaks of a verdict, or is a single word such as "Supported."
_ABOUT_A_VERDICT = re.compile(
    r"\b(verdict|claim|conclusion)\b|^\W*\w+\W*$", re.IGNORECASE
)
_DENIAL = (
    r"(?:not|n't|never|no longer)[ -](?:\w+ ){0,2}support"
    r"|unsupported|falsified|rejected|refuted"
)
_RESERVATION = (
    r"mixed\b(?!-)|inconclusive"
    r"|(?:partial|partly|weak)\w*[ -]support|supported (?:only|in part)"
)
_NOT_SUPPORTED = re.compile(f"{_DENIAL}|{_RESERVATION}", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(if|whether|would|might|may|could|should|unless|but|except|not|no|cannot)\b",
    re.IGNORECASE,
)


def _mentions(text: str, claim_id: str) -> bool:
    whole_id = rf"(?<![\w.]){re.escape(claim_id)}(?!\w|\.\d)"
    return re.search(whole_id, text, re.IGNORECASE) is not None


def _mentions_another(text: str, claim_id: str) -> bool:
    mentioned = re.findall(_ANY_CLAIM, text)
    return any(other.lower() != claim_id.lower() for other in mentioned)


def _is_about(text: str, claim_id: str, *, by_default: bool) -> bool:
    """Whether a text is about a claim. `by_default` decides if it names none."""
    if _mentions(text, claim_id):
        return True
    return by_default and not _mentions_another(text, claim_id)


def _rows_about(section: MarkdownSection, claim_id: str, *, own: bool) -> list[str]:
    rows = [" | ".join(cells) for table in section.tables for cells in table.rows]
    return [row for row in rows if _is_about(row, claim_id, by_default=own)]


def _prose_about(section: MarkdownSection, claim_id: str, *, own: bool) -> list[str]:
    text = re.sub(_SOFT_BREAK, " ", "\n".join(section.lines))
    sentences: list[str] = []
    on_topic = False
    for sentence in [section.title, *re.split(_SENTENCE_END, text)]:
        on_topic = _is_about(sentence, claim_id, by_default=own or on_topic)
        if on_topic and sentence:
            sentences.append(sentence)
    return sentences


def sentences_about(report: str, claim_id: str) -> list[str]:
    """Return the sentences and table rows of a report that are about one claim.

    These are its own section, and elsewhere whatever follows its id until another
    claim is named.
    """
    sentences: list[str] = []
    # Whether the claim's own section has begun, and the level of the last heading that
    # named any claim. Subsections belong to that heading.
    own = False
    heading_level = 0
    for section in markdown.sections(report):
        heading_id = leading_id(section.title) or ""
        names_this_claim = heading_id.lower() == claim_id.lower()
        if names_this_claim or heading_id.startswith("C"):
            own = names_this_claim
            heading_level = section.level
        elif section.level <= heading_level:
            own = False
        sentences += _rows_about(section, claim_id, own=own)
        sentences += _prose_about(section, claim_id, own=own)
    return sentences


def passage_about(report: str, claim_id: str, *, is_only_claim: bool) -> list[str]:
    """Return the sentences and rows whose numbers a claim must answer for.

    Besides `sentences_about`, that is all of a paragraph that names no other claim,
    since numbers often come before the verdict. For a study's only claim it is all.
    """
    passages = [
        paragraph
        for paragraph in re.split(r"\n\s*\n", report)
        if _mentions(paragraph, claim_id) and not _mentions_another(paragraph, claim_id)
    ]
    if is_only_claim and not _mentions_another(report, claim_id):
        passages = [report]
    sentences = sentences_about(report, claim_id)
    for section in markdown.sections("\n\n".join(passages)):
        further = _rows_about(section, claim_id, own=True)
        further += _prose_about(section, claim_id, own=True)
        sentences += [each for each in further if each not in sentences]
    return sentences


def _verdicts_in(sentence: str) -> set[bool | None]:
    """Return the verdicts that a sentence gives. None stands for an unclear one."""
    negative = _NOT_SUPPORTED.search(sentence)
    positive = "supported" in _NOT_SUPPORTED.sub("", sentence).lower()
    if negative:
        # "Not rejected" is no verdict.
        if re.search(r"(?i)\bnot\W+$", sentence[: negative.start()]):
            return {None}
        # Nor is "supported on one set and rejected on the other".
        if positive and not re.search(r"(?i)support$", negative[0]):
            return {None}
        return {False}
    if not positive:
        return set()
    if _HEDGE.search(sentence):
        return {None}
    return {True}


def _in_plain_words(sentence: str, claim_id: str) -> str:
    """Say "supported" for the likes of "C1 holds" and "this bears out C1"."""
    claim = re.escape(claim_id)
    pattern = (
        rf"(?<={claim} )holds\b|(?<=not )hold\b|\b(upheld|borne out|confirmed)\b"
        rf"|(?<!to )\b(supports?|confirms?|bears? out|upholds?)(?= {claim}\b)"
    )
    if re.search(r"(?i)\b(nothing|none|neither|little|hardly|barely)\b", sentence):
        return sentence
    return re.sub(pattern, "supported", sentence, flags=re.IGNORECASE)


def stated_verdict(sentences: list[str], claim_id: str) -> bool | None:
    """Return whether the sentences call a claim supported.

    It is None if they are silent, hedge, or say both.
    """
    verdicts: set[bool | None] = set()
    for sentence in sentences:
        if _mentions(sentence, claim_id) or _ABOUT_A_VERDICT.search(sentence):
            verdicts |= _verdicts_in(sentence)
    if not verdicts:
        for sentence in sentences:
            if _mentions(sentence, claim_id):
                verdicts |= _verdicts_in(_in_plain_words(sentence, claim_id))
    if len(verdicts) != 1:
        return None
    return verdicts.pop()


def is_only_reserved(sentences: list[str]) -> bool:
    """Whether the sentences call the support partial or mixed, and never deny it."""
    text = " ".join(sentences).lower()
    return bool(re.search(_RESERVATION, text)) and not re.search(_DENIAL, text)
