"""How far scores are from probabilities, and two ways to bring them closer."""

import importlib
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Groups, Indices, as_scores, tie_groups

BINS = 15
_LABEL_SETS = 200
_CLIP = 1e-7
_TEMPERATURES = (0.05, 20.0)


@dataclass(frozen=True)
class Bin:
    rows: int
    mean_score: float
    positive_rate: float


@dataclass(frozen=True)
class Calibration:
    """The ECE family, and Brier with its parts. Only `ece_l1_plug_in` uses equal-width bins."""

    ece_equal_mass: float
    ece_l1_plug_in: float
    ece_l1_debiased: float
    ece_l2_plug_in: float
    ece_l2_debiased: float
    brier: float
    brier_reliability: float
    brier_resolution: float
    brier_uncertainty: float
    bins: tuple[Bin, ...]


def _equal_mass(groups: Groups) -> Indices:
    """Tied scores stay together, in the bin of their middle rank."""
    middle = np.cumsum(groups.rows) - (groups.rows + 1) / 2
    return (middle * BINS // groups.rows.sum()).astype(np.intp)


def _equal_width(groups: Groups) -> Indices:
    return np.minimum(groups.scores * BINS, BINS - 1).astype(np.intp)


def _l1_error(groups: Groups, bins: Indices, positives: Floats) -> float:
    return float(
        np.abs(np.bincount(bins, groups.scores * groups.rows - positives)).sum()
        / groups.rows.sum()
    )


def headline_error(groups: Groups) -> float:
    return _l1_error(groups, _equal_mass(groups), groups.positives)


def brier_score(groups: Groups) -> float:
    squares = (
        groups.positives * (1 - groups.scores) ** 2
        + groups.negatives * groups.scores**2
    )
    return float(squares.sum() / groups.rows.sum())


def _error_by_chance(groups: Groups, bins: Indices, seed: int) -> float:
    """The error that a perfectly calibrated scorer would show on this many rows."""
    random, rows = np.random.default_rng(seed), groups.rows.astype(np.int64)
    draws = (
        random.binomial(rows, groups.scores).astype(np.float64)
        for _ in range(_LABEL_SETS)
    )
    return (
        math.fsum(_l1_error(groups, bins, positives) for positives in draws)
        / _LABEL_SETS
    )


def calibration(labels: ArrayLike, scores: ArrayLike, *, seed: int = 1) -> Calibration:
    """Calibration over 15 bins. `seed` draws the label sets behind `ece_l1_debiased`."""
    groups = tie_groups(labels, scores, probabilities=True)
    bins = _equal_mass(groups)
    sizes = np.bincount(bins, groups.rows)
    filled = sizes > 0
    rows, weights = sizes[filled], sizes[filled] / sizes.sum()
    means = np.bincount(bins, groups.scores * groups.rows)[filled] / rows
    rates = np.bincount(bins, groups.positives)[filled] / rows
    base_rate, headline = (
        float(groups.positives.sum() / sizes.sum()),
        headline_error(groups),
    )
    squared = float((weights * (means - rates) ** 2).sum())
    return Calibration(
        ece_equal_mass=headline,
        ece_l1_plug_in=_l1_error(groups, _equal_width(groups), groups.positives),
        ece_l1_debiased=max(0.0, headline - _error_by_chance(groups, bins, seed)),
        ece_l2_plug_in=math.sqrt(squared),
        ece_l2_debiased=math.sqrt(
            max(0.0, squared - float((weights * means * (1 - means) / rows).sum()))
        ),
        brier=brier_score(groups),
        brier_reliability=squared,
        brier_resolution=float((weights * (rates - base_rate) ** 2).sum()),
        brier_uncertainty=base_rate * (1 - base_rate),
        bins=tuple(
            Bin(int(n), float(c), float(a))
            for n, c, a in zip(rows, means, rates, strict=True)
        ),
    )


def _logits(scores: Floats) -> Floats:
    clipped = np.clip(scores, _CLIP, 1 - _CLIP)
    return np.log(clipped) - np.log1p(-clipped)


def _sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class Temperature:
    """Call it on scores to calibrate them."""

    temperature: float

    def __call__(self, scores: ArrayLike) -> Floats:
        return _sigmoid(
            _logits(as_scores(scores, probabilities=True)) / self.temperature
        )


def fit_temperature(labels: ArrayLike, scores: ArrayLike) -> Temperature:
    """The temperature, from 0.05 to 20, with the least log loss."""
    groups = tie_groups(labels, scores, probabilities=True)
    logits = _logits(groups.scores)

    def slope(temperature: float) -> float:
        """Of the loss against 1/T, in which it is convex."""
        return float(
            (
                logits
                * (groups.rows * _sigmoid(logits / temperature) - groups.positives)
            ).sum()
        )

    coldest, hottest = _TEMPERATURES
    if not logits.any():
        return Temperature(1.0)
    if slope(coldest) <= 0 or slope(hottest) >= 0:
        return Temperature(coldest if slope(coldest) <= 0 else hottest)
    return Temperature(
        float(importlib.import_module("scipy.optimize").brentq(slope, coldest, hottest))
    )


@dataclass(frozen=True, eq=False)
class Isotonic:
    """Call it on scores to calibrate them. It is linear between the scores it was fitted on, and flat beyond."""

    scores: Floats
    rates: Floats

    def __call__(self, scores: ArrayLike) -> Floats:
        return np.clip(np.interp(as_scores(scores), self.scores, self.rates), 0, 1)


def fit_isotonic(labels: ArrayLike, scores: ArrayLike) -> Isotonic:
    """The rising step function with the least squared error."""
    groups = tie_groups(labels, scores)
    regress = importlib.import_module("scipy.optimize").isotonic_regression
    return Isotonic(
        groups.scores, regress(groups.positives / groups.rows, weights=groups.rows).x
    )
