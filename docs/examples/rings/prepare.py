"""The data and the score: points on a plane, labelled by the ring that they lie in."""

import math
import random
from collections.abc import Callable

Point = tuple[float, float]
Example = tuple[Point, bool]


def examples(amount: int, seed: int | str) -> list[Example]:
    """One label in ten is wrong."""
    chance = random.Random(seed)
    drawn: list[Example] = []
    for _ in range(amount):
        point = (chance.uniform(-1, 1), chance.uniform(-1, 1))
        is_in_ring = 0.4 < math.hypot(*point) < 0.9
        is_mislabelled = chance.random() < 0.1
        drawn.append((point, is_in_ring != is_mislabelled))
    return drawn


def error_rate(predict: Callable[[Point], bool], split: str) -> float:
    """The share of mistakes on "validation" or "test", which are always the same."""
    data = examples(400, seed=split)
    return sum(predict(point) != label for point, label in data) / len(data)
