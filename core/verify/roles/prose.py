"""What a results report says of one claim."""

import re

from ..evidence import markdown
from ..layout import leading_id

_ANY_CLAIM = r"(?<![\w.])C\d+[a-z]?(?:_v\d+)?(?!\w)"
_NOT_SUPPORTED = re.compile(
    r"(?:not|n't|never|no longer)[ -](?:\w+ ){0,2}support|unsupported|falsified|rejected|refuted|mixed\b(?!-)"
    r"|inconclusive|(?:partial|partly|weak)\w*[ -]support|supported (?:only|in part)",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(if|whether|would|might|may|could|should|unless|but|except|not|no|cannot)\b",
    re.IGNORECASE,
)


def _names(text: str, claim_id: str) -> bool:
    return bool(
        re.search(rf"(?<![\w.]){re.escape(claim_id)}(?!\w|\.\d)", text, re.IGNORECASE)
    )


def _others(text: str, claim_id: str) -> bool:
    return any(
        found.lower() != claim_id.lower() for found in re.findall(_ANY_CLAIM, text)
    )


def sentences_about(report: str, claim_id: str) -> list[str]:
    """Its own section, and elsewhere whatever follows its name until another claim is named."""
    found: list[str] = []
    owner, level = "", 0
    for section in markdown.sections(report):
        if (named := leading_id(section.title)) and (
            named.startswith("C") or named.lower() == claim_id.lower()
        ):
            owner, level = named, section.level
        elif section.level <= level:
            owner = ""
        own = owner.lower() == claim_id.lower()
        rows = [" | ".join(cells) for table in section.tables for cells in table.rows]
        found += [
            row
            for row in rows
            if _names(row, claim_id) or (own and not _others(row, claim_id))
        ]
        prose = re.sub(r"\n(?![-*+] |\d+\. )", " ", "\n".join(section.lines))
        about = own
        for sentence in [
            section.title,
            *re.split(r"(?<=[.;!])\s+|\n|,\s+(?=(?:\w+ )?C\d)", prose),
        ]:
            about = _names(sentence, claim_id) or (
                (about or own) and not _others(sentence, claim_id)
            )
            found += [sentence] if about and sentence else []
    return found


def stated_verdict(sentences: list[str], claim_id: str) -> bool | None:
    """None when the report is silent, hedges, or says both."""
    verdicts: set[bool | None] = set()
    for sentence in sentences:
        if not (
            _names(sentence, claim_id)
            or re.search(r"(?i)\b(verdict|claim|conclusion)\b|^\W*\w+\W*$", sentence)
        ):
            continue
        negative, positive = (
            _NOT_SUPPORTED.search(sentence),
            "supported" in _NOT_SUPPORTED.sub("", sentence).lower(),
        )
        if negative:
            verdicts.add(
                None
                if re.search(r"(?i)\bnot\W+$", sentence[: negative.start()])
                else False
            )
            if positive and not re.search(r"(?i)support$", negative[0]):
                verdicts.add(None)
        elif positive:
            verdicts.add(None if _HEDGE.search(sentence) else True)
    return verdicts.pop() if len(verdicts) == 1 else None
