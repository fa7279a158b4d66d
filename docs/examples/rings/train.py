"""Fits a nearest-neighbour classifier, and prints its validation error."""

import math
import os
from collections.abc import Callable

from prepare import Point, error_rate, examples

ROWS = 40
NEIGHBOURS = 1
DECAY = 0


def train() -> Callable[[Point], bool]:
    data = examples(ROWS, seed=int(os.environ.get("GATEDECK_SEED", 0)))

    def predict(point: Point) -> bool:
        by_distance = sorted((math.dist(point, other), label) for other, label in data)
        nearest = by_distance[:NEIGHBOURS]
        votes = [
            math.exp(-DECAY * distance) * (1 if label else -1)
            for distance, label in nearest
        ]
        return sum(votes) / len(votes) > 0

    return predict


if __name__ == "__main__":
    print(f"val_error: {error_rate(train(), 'validation'):.4f}")
