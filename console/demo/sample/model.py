"""A hashed bag of words, with logistic regression or naive Bayes on top."""

import functools
import itertools
import json
import math
import random
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from corpus import Message

_BIAS_FEATURE = 0
# Keeps a probability away from exactly 0 and 1, where the log loss is infinite.
_LARGEST_LOGIT = 30


class Recipe(NamedTuple):
    """The settings of a training run. recipe.json overrides these defaults."""

    model: str = "logistic"  # or "naive-bayes"
    method: str = "sgd"  # or "perceptron"
    lowercase: bool = False
    strip_punctuation: bool = False
    bigrams: bool = False
    buckets: int = 2048  # the size of the table that words are hashed into
    rows: int = 150  # how many messages to train on
    epochs: int = 2
    rate: float = 0.1


class _Example(NamedTuple):
    """A message, ready to train on."""

    features: list[int]
    label: int


def current_recipe(domain: str) -> Recipe:
    """A loop's recipe. Each loop edits its own part of recipe.json."""
    return Recipe(**json.loads(Path("recipe.json").read_text())[domain])


# A search or a sweep meets the same texts again and again.
@functools.cache
def _hash_words(
    text: str, strip_punctuation: bool, bigrams: bool, buckets: int
) -> list[int]:
    words = re.findall(r"\w+", text) if strip_punctuation else text.split()
    if bigrams:
        words += [f"{first} {second}" for first, second in itertools.pairwise(words)]
    # Python's own `hash` differs from one run to the next.
    return [1 + zlib.crc32(word.encode()) % buckets for word in words]


def features(text: str, recipe: Recipe) -> list[int]:
    """The indices of the weights that apply to a text: the bias, and one per word."""
    if recipe.lowercase:
        text = text.lower()
    words = _hash_words(text, recipe.strip_punctuation, recipe.bigrams, recipe.buckets)
    return [_BIAS_FEATURE, *words]


def _probability(weights: list[float], active_features: list[int]) -> float:
    logit = math.fsum([weights[index] for index in active_features])
    if abs(logit) > _LARGEST_LOGIT:
        logit = math.copysign(_LARGEST_LOGIT, logit)
    return 1 / (1 + math.exp(-logit))


def _train_naive_bayes(examples: list[_Example], size: int) -> list[float]:
    """Each weight is the log of how much more often attacks have that feature."""
    # Counts start at 1, so that a feature that was never seen has a finite weight.
    attack_counts = [1.0] * size
    routine_counts = [1.0] * size
    for example in examples:
        counts = attack_counts if example.label else routine_counts
        for index in example.features:
            counts[index] += 1
    attack_total = sum(attack_counts)
    routine_total = sum(routine_counts)
    return [
        math.log(in_attacks / attack_total * routine_total / in_routine)
        for in_attacks, in_routine in zip(attack_counts, routine_counts, strict=True)
    ]


def _train_logistic(
    examples: list[_Example], size: int, recipe: Recipe, seed: int
) -> list[float]:
    weights = [0.0] * size
    rng = random.Random(seed)
    for _ in range(recipe.epochs):
        rng.shuffle(examples)
        for example in examples:
            guess = _probability(weights, example.features)
            if recipe.method == "perceptron":
                # A guess on the right side then has no error, and teaches nothing.
                guess = round(guess)
            error = example.label - guess
            for index in example.features:
                weights[index] += recipe.rate * error
    return weights


def train(data: list[Message], recipe: Recipe, seed: int) -> list[float]:
    """Fit a model, and return its weights."""
    examples = [
        _Example(features(message.text, recipe), message.label)
        for message in data[: recipe.rows]
    ]
    size = recipe.buckets + 1  # one more for the bias
    if recipe.model == "naive-bayes":
        return _train_naive_bayes(examples, size)
    return _train_logistic(examples, size, recipe, seed)


def predict(weights: list[float], data: list[Message], recipe: Recipe) -> list[float]:
    """For each message, the probability that it is an attack."""
    return [_probability(weights, features(message.text, recipe)) for message in data]


def accuracy(scores: list[float], data: list[Message]) -> float:
    correct = 0
    for score, message in zip(scores, data, strict=True):
        predicted_label = int(score >= 0.5)
        if predicted_label == message.label:
            correct += 1
    return correct / len(data)


def log_loss(scores: list[float], data: list[Message]) -> float:
    losses: list[float] = []
    for score, message in zip(scores, data, strict=True):
        probability_of_truth = score if message.label else 1 - score
        losses.append(-math.log(probability_of_truth))
    return math.fsum(losses) / len(data)
