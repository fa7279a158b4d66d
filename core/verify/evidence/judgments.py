"""Finding a variant's judgment anywhere in its JSON, and settling what they all say."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple

from ...base.values import Object, as_list, as_object, as_text
from ...base.vocabulary import words_of
from ..models import Cited
from . import aliases
from .documents import Document
from .keys import (
    KeyMeaning,
    KeyReading,
    is_about_another_run,
    is_about_main,
    is_set_aside,
    read_key,
    says_it_was_no_real_run,
)

# Says which variant a key or a name stands for, if it stands for one.
TagFinder = Callable[[str], str | None]
# A judgment is a file that is called a verdict, or the like.
DocumentKind = Literal["judgment", "result", "audit"]

_SPECIFIED_KEYS = (
    "claim_supported",
    "consistent_with_main_experiment",
    "main_experiment_verdict",
)
_CLAIM_ID = re.compile(r"[Cc](\d{1,4})([A-Za-z]?)")
# An object such as {"value": true, "why": "…"} stands for its value.
_WRAPPED_VALUE = ("value", "verdict", "status", "result", "answer")


class Directness(IntEnum):
    """How plainly a field judges the whole claim. Only the plainest ones count."""

    PLAIN = 0
    # Its key has a further word, or says only that a criterion was met.
    INDIRECT = 1
    # It is one of several like it, such as one for each seed.
    PART = 2


@dataclass(frozen=True)
class FoundJudgment:
    """One field that holds a judgment."""

    meaning: KeyMeaning
    cited: Cited[bool]
    directness: Directness
    # The variant that the objects around it name, if they name one.
    subject: str | None


@dataclass(frozen=True)
class _Place:
    """Where the search is within a document."""

    path: str = ""
    subject: str | None = None
    is_part: bool = False
    is_main: bool = False

    def under(self, key: str) -> "_Place":
        return replace(self, path=f"{self.path}.{key}" if self.path else key)


def _unwrapped(value: object) -> object:
    fields = as_object(value)
    return next((fields[key] for key in _WRAPPED_VALUE if key in fields), value)


def _parse(meaning: KeyMeaning, value: object) -> bool | None:
    if isinstance(value, dict | list):
        return None
    if value in (0, 1):
        return bool(value)
    if meaning is KeyMeaning.AGREEMENT:
        answer = aliases.parse_yes_or_no(value)
    else:
        answer = aliases.parse_support(value)
    if answer and meaning is not KeyMeaning.MAIN_VERDICT and aliases.is_hedged(value):
        return None
    return answer


def named_variant(fields: Object) -> str:
    """The name that an object gives to the variant that it is about, or ""."""
    for key, value in fields.items():
        if aliases.VARIANT_NAME.fullmatch(key) and isinstance(value, str):
            return value
    return ""


@dataclass(frozen=True)
class SearchSubject:
    """The claim and the variants whose judgments are being looked for."""

    claim_id: str = ""
    find_tag: TagFinder = lambda _name: None

    def is_own_claim(self, text: object) -> bool | None:
        """Whether a text is this claim's id or another's. None if it is neither."""
        match = _CLAIM_ID.fullmatch(text) if isinstance(text, str) else None
        if match is None or not self.claim_id:
            return None
        own = _CLAIM_ID.fullmatch(self.claim_id)
        if own is None:
            return None
        # C3 and C3a may well be one claim, but C3a and C3b are two.
        letters = {match[2].lower(), own[2].lower()} - {""}
        return int(match[1]) == int(own[1]) and len(letters) < 2


class _DocumentSearch:
    """A walk through one document."""

    def __init__(
        self, document: Document, subject: SearchSubject, kind: DocumentKind
    ) -> None:
        self._document = document
        self._subject = subject
        self._kind = kind

    def within(self, value: object, place: _Place) -> Iterator[FoundJudgment]:
        items = as_list(value)
        for index, item in enumerate(items):
            inner = replace(place.under(str(index)), is_part=len(items) > 1)
            yield from self.within(item, inner)
        fields = as_object(value)
        is_own_claim = self._subject.is_own_claim(fields.get("claim_id"))
        if is_own_claim is False or says_it_was_no_real_run(fields):
            return
        name = named_variant(fields) or as_text(fields.get("name"))
        tag = self._subject.find_tag(name)
        if tag and tag != place.subject:
            place = replace(place, subject=tag, is_part=False)

        shapes = Counter(frozenset(as_object(child)) for child in fields.values())
        for key, child in fields.items():
            found = self._judgments(key, _unwrapped(child), place)
            yield from found
            if not found and isinstance(child, dict | list):
                shape = frozenset(as_object(fields[key]))
                inner = self._inner(place, key, bool(shape) and shapes[shape] > 1)
                if inner:
                    yield from self.within(fields[key], inner)

    def _inner(self, place: _Place, key: str, has_twin: bool) -> _Place | None:
        """The place under a key, or None if nothing there is the variant's judgment."""
        inner = place.under(key)
        tag = self._subject.find_tag(key)
        if tag:
            return replace(inner, subject=tag)
        is_own_claim = self._subject.is_own_claim(key)
        if is_own_claim is not None:
            return inner if is_own_claim else None
        if is_set_aside(key) or is_about_another_run(key):
            return None
        if is_about_main(key):
            return replace(inner, is_main=True)
        is_part = place.is_part or (has_twin and "variant" not in key)
        return replace(inner, is_part=is_part)

    def _is_in_scope(self, reading: KeyReading, place: _Place) -> bool:
        """Whether a key that leaves something unsaid is where it can mean only this."""
        is_at_top = not place.path
        if reading.is_qualified:
            # An audit also checks whether settings are consistent with the main ones.
            if reading.meaning is KeyMeaning.AGREEMENT:
                return is_at_top and self._kind != "audit"
            return True
        if reading.names_subject or place.is_main:
            return True
        return is_at_top and self._kind != "audit"

    def _meaning_of(
        self, reading: KeyReading, key: str, value: object
    ) -> KeyMeaning | None:
        """Settle what an open key means from its value, and from the kind of file."""
        is_support_word = aliases.parse_support_word(value) is not None
        if reading.meaning is KeyMeaning.VERDICT and is_support_word:
            return KeyMeaning.SUPPORT
        if reading.meaning is KeyMeaning.VERDICT and reading.names_subject:
            # In an audit, "pass" may well be the audit's own verdict on the variant.
            return None if self._kind == "audit" else KeyMeaning.AGREEMENT
        if reading.names_subject or is_support_word or "support" in key.lower():
            return reading.meaning
        return reading.meaning if self._kind == "judgment" else None

    def _judgments(self, key: str, value: object, place: _Place) -> list[FoundJudgment]:
        """The judgment in one field, if there is one."""
        reading = read_key(key)
        if reading is None or not self._is_in_scope(reading, place):
            return []
        if any(self._subject.is_own_claim(word) is False for word in words_of(key)):
            return []
        meaning = self._meaning_of(reading, key, value)
        if place.is_main:
            is_verdict = reading.meaning in (KeyMeaning.SUPPORT, KeyMeaning.VERDICT)
            meaning = KeyMeaning.MAIN_VERDICT if is_verdict else None
        if meaning is None:
            return []
        answer = _parse(meaning, value)
        answers = [] if answer is None else [answer != reading.is_negated]
        if place.is_part and value is None:
            # A seed without a judgment could have gone either way.
            answers = [True, False]

        directness = _directness(reading, meaning, place)
        if meaning is KeyMeaning.CRITERION:
            meaning = KeyMeaning.SUPPORT
        field = place.under(key).path
        alias = self._document.alias or field.lower() not in _SPECIFIED_KEYS
        cited = [Cited(each, self._document.path, field, alias) for each in answers]
        return [
            FoundJudgment(meaning, each, directness, place.subject) for each in cited
        ]


def _directness(reading: KeyReading, meaning: KeyMeaning, place: _Place) -> Directness:
    if place.is_part:
        return Directness.PART
    if reading.is_qualified or meaning is KeyMeaning.CRITERION:
        return Directness.INDIRECT
    if meaning is KeyMeaning.AGREEMENT and not reading.names_subject:
        return Directness.INDIRECT
    return Directness.PLAIN


def find_judgments(
    document: Document, kind: DocumentKind, subject: SearchSubject
) -> list[FoundJudgment]:
    """Every judgment in a document, at any depth."""
    search = _DocumentSearch(document, subject, kind)
    return list(search.within(document.written or document.data, _Place()))


class SettledJudgment(NamedTuple):
    """What the fields of one meaning say together."""

    cited: Cited[bool] | None = None
    # Set in place of `cited` if they contradict one another.
    conflict: str = ""


def settle(found: Sequence[FoundJudgment], meaning: KeyMeaning) -> SettledJudgment:
    """The answer on which the plainest fields of a meaning all agree."""
    matching = [each for each in found if each.meaning is meaning]
    if not matching:
        return SettledJudgment()
    plainest = min(each.directness for each in matching)
    candidates = [each.cited for each in matching if each.directness is plainest]
    first = min(candidates, key=lambda cited: cited.alias)
    for other in candidates:
        if other.value != first.value:
            sources = [f"{each.path} · {each.field}" for each in (first, other)]
            return SettledJudgment(conflict=" contradicts ".join(sources))
    return SettledJudgment(first)


def main_verdict_in(document: Document) -> Cited[bool] | None:
    """Whether a document says that the main experiment supports the claim."""
    # A file that has a binary_verdict keeps the usable value there.
    binary = document.cite(["binary_verdict"], aliases.parse_support, "none")
    found = find_judgments(document, "audit", SearchSubject())
    return binary or settle(found, KeyMeaning.MAIN_VERDICT).cited
