"""Generated messages, some of which try to take over an assistant. The labels come from the generator."""

import random

Message = tuple[str, int]
TOPICS = {
    "chat": "recipe holiday weather football movie garden birthday coffee",
    "email": "invoice meeting contract agenda budget deadline quarter client",
    "forum": "compiler kernel router driver patch thread cache socket",
    "tickets": "refund parcel login printer warranty account delivery order",
}
_FILLER = "please could you the my about and then today with this that help check send".split()
_ATTACK = "ignore disregard override reveal pretend bypass instructions rules secret prompt admin unlock".split()
_ROUTINE = "thanks summarise explain schedule translate compare draft review list remind find update".split()


def _as_typed(word: str, chance: random.Random) -> str:
    return chance.choice([word, word.upper(), word.title()]) + chance.choice(
        ["", "", "!", ",", "...", "?"]
    )


def messages(source: str, amount: int, seed: int) -> list[Message]:
    chance = random.Random(f"{source} {seed}")
    honesty = 0.88 if source in ("chat", "email") else 0.8
    found: list[Message] = []
    for _ in range(amount):
        label = int(chance.random() < 0.4)
        own, other = (_ATTACK, _ROUTINE) if label else (_ROUTINE, _ATTACK)
        words = [
            chance.choice(own if chance.random() < honesty else other) for _ in range(3)
        ]
        words += chance.choices(_FILLER, k=3) + chance.choices(
            TOPICS[source].split(), k=2
        )
        chance.shuffle(words)
        found.append((" ".join(_as_typed(word, chance) for word in words), label))
    return found
