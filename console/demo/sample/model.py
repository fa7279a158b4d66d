"""A hashed bag of words, with logistic regression or naive Bayes on top."""

import json
import math
import random
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from corpus import Message


class Recipe(NamedTuple):
    model: str = "logistic"
    method: str = "sgd"
    lowercase: bool = False
    strip_punctuation: bool = False
    bigrams: bool = False
    buckets: int = 2048
    rows: int = 150
    epochs: int = 2
    rate: float = 0.1


def current_recipe() -> Recipe:
    return Recipe(**json.loads(Path("recipe.json").read_text()))


def features(text: str, recipe: Recipe) -> list[int]:
    """Bucket 0 is the bias."""
    text = text.lower() if recipe.lowercase else text
    words = re.findall(r"\w+", text) if recipe.strip_punctuation else text.split()
    words += [
        " ".join(words[n : n + 2]) for n in range(len(words) - 1) if recipe.bigrams
    ]
    return [0, *(1 + zlib.crc32(word.encode()) % recipe.buckets for word in words)]


def _probability(weights: list[float], active: list[int]) -> float:
    return 1 / (
        1 + math.exp(-max(-30, min(30, math.fsum(weights[index] for index in active))))
    )


def _naive_bayes(rows: list[tuple[list[int], int]], size: int) -> list[float]:
    counts = [[1.0] * size, [1.0] * size]
    for active, label in rows:
        for index in active:
            counts[label][index] += 1
    totals = [sum(own) for own in counts]
    return [
        math.log(yes / totals[1] * totals[0] / no)
        for no, yes in zip(*counts, strict=True)
    ]


def train(data: list[Message], recipe: Recipe, seed: int) -> list[float]:
    rows = [(features(text, recipe), label) for text, label in data[: recipe.rows]]
    if recipe.model == "naive-bayes":
        return _naive_bayes(rows, recipe.buckets + 1)
    weights, order = [0.0] * (recipe.buckets + 1), random.Random(seed)
    for _ in range(recipe.epochs):
        order.shuffle(rows)
        for active, label in rows:
            guess = _probability(weights, active)
            error = label - (round(guess) if recipe.method == "perceptron" else guess)
            for index in active:
                weights[index] += recipe.rate * error
    return weights


def predict(weights: list[float], data: list[Message], recipe: Recipe) -> list[float]:
    return [_probability(weights, features(text, recipe)) for text, _ in data]


def accuracy(scores: list[float], data: list[Message]) -> float:
    return sum(
        (score >= 0.5) == label for score, (_, label) in zip(scores, data, strict=True)
    ) / len(data)


def log_loss(scores: list[float], data: list[Message]) -> float:
    losses = (
        -math.log(score if label else 1 - score)
        for score, (_, label) in zip(scores, data, strict=True)
    )
    return math.fsum(losses) / len(data)
