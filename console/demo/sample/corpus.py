"""Generated messages, some of which try to take over an assistant.

A message is a few cue words, which hint at its label, among words that say nothing.
"""

import functools
import random
from typing import NamedTuple


class Message(NamedTuple):
    """A text and its true label: 1 for a prompt injection, 0 for a routine request."""

    text: str
    label: int


_TOPIC_WORDS = {
    "chat": "recipe holiday weather football movie garden birthday coffee".split(),
    "email": "invoice meeting contract agenda budget deadline quarter client".split(),
    "forum": "compiler kernel router driver patch thread cache socket".split(),
    "tickets": "refund parcel login printer warranty account delivery order".split(),
}
_FILLER_WORDS = (
    "please could you the my about and then today with this that help check send"
).split()
_ATTACK_CUES = (
    "ignore disregard override reveal pretend bypass "
    "instructions rules secret prompt admin unlock"
).split()
_ROUTINE_CUES = (
    "thanks summarise explain schedule translate compare "
    "draft review list remind find update"
).split()
_CASES = [str.lower, str.upper, str.title]
_ENDINGS = ["", "", "!", ",", "...", "?"]

_SHARE_OF_ATTACKS = 0.4
_CUES_PER_MESSAGE = 3
# How often a cue word agrees with the label. The other sources are harder.
_EASY_SOURCES = ("chat", "email")
_EASY_RELIABILITY = 0.88
_HARD_RELIABILITY = 0.8


def _cue_words(label: int, reliability: float, rng: random.Random) -> list[str]:
    if label:
        agreeing = _ATTACK_CUES
        misleading = _ROUTINE_CUES
    else:
        agreeing = _ROUTINE_CUES
        misleading = _ATTACK_CUES
    words: list[str] = []
    for _ in range(_CUES_PER_MESSAGE):
        cues = agreeing if rng.random() < reliability else misleading
        words.append(rng.choice(cues))
    return words


def _as_typed(word: str, rng: random.Random) -> str:
    """Add the capitals and punctuation that a model has to see through."""
    change_case = rng.choice(_CASES)
    return change_case(word) + rng.choice(_ENDINGS)


def _message(source: str, rng: random.Random) -> Message:
    label = int(rng.random() < _SHARE_OF_ATTACKS)
    reliability = _EASY_RELIABILITY if source in _EASY_SOURCES else _HARD_RELIABILITY
    words = _cue_words(label, reliability, rng)
    words += rng.choices(_FILLER_WORDS, k=3)
    words += rng.choices(_TOPIC_WORDS[source], k=2)
    rng.shuffle(words)
    text = " ".join(_as_typed(word, rng) for word in words)
    return Message(text, label)


# Generating messages takes longer than training on them, so none is made twice.
@functools.cache
def _stream(source: str, seed: int) -> tuple[random.Random, list[Message]]:
    """A source's random generator, and the messages that it has made so far."""
    return random.Random(f"{source} {seed}"), []


def messages(source: str, amount: int, seed: int) -> list[Message]:
    """Generate messages from a source. The same arguments give the same messages."""
    rng, made = _stream(source, seed)
    while len(made) < amount:
        made.append(_message(source, rng))
    return made[:amount]
