"""How far scores are from being probabilities, and two ways to bring them closer.

ECE is the expected calibration error: the gap between a bin's mean score and its rate
of positives, averaged over the bins.
"""

import importlib
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Indices, TieGroups, as_scores, tie_groups

_BINS = 15
_SIMULATED_LABEL_SETS = 200
_CLIP = 1e-7  # keeps the logits of 0 and 1 finite
_MIN_TEMPERATURE = 0.05
_MAX_TEMPERATURE = 20.0


@dataclass(frozen=True)
class Bin:
    """One point of a reliability diagram."""

    rows: int
    mean_score: float
    positive_rate: float


@dataclass(frozen=True)
class Calibration:
    """Five estimates of the ECE, and the Brier score with its three parts."""

    ece_equal_mass: float  # mean absolute gap; the headline figure
    ece_l1_plug_in: float  # the same, but alone in using bins of equal width
    ece_l1_debiased: float  # the headline, less what chance alone would give
    ece_l2_plug_in: float  # root mean squared gap
    ece_l2_debiased: float  # the same, less each bin's sampling variance
    brier: float
    brier_reliability: float
    brier_resolution: float
    brier_uncertainty: float
    bins: tuple[Bin, ...]  # those that hold any rows


def _equal_mass_bins(groups: TieGroups) -> Indices:
    """Give each group the bin of its middle rank, so that ties stay together."""
    middle_rank = np.cumsum(groups.rows) - (groups.rows + 1) / 2
    return (middle_rank * _BINS // groups.rows.sum()).astype(np.intp)


def _equal_width_bins(groups: TieGroups) -> Indices:
    return np.minimum(groups.scores * _BINS, _BINS - 1).astype(np.intp)


def _l1_error(groups: TieGroups, bins: Indices, positives: Floats) -> float:
    """The mean absolute gap, if each group had this many `positives`."""
    excess_by_bin = np.bincount(bins, groups.scores * groups.rows - positives)
    return float(np.abs(excess_by_bin).sum() / groups.rows.sum())


def equal_mass_ece(groups: TieGroups) -> float:
    return _l1_error(groups, _equal_mass_bins(groups), groups.positives)


def brier_score(groups: TieGroups) -> float:
    on_positives = groups.positives * (1 - groups.scores) ** 2
    on_negatives = groups.negatives * groups.scores**2
    return float((on_positives + on_negatives).sum() / groups.rows.sum())


def _error_by_chance(groups: TieGroups, bins: Indices, seed: int) -> float:
    """The error that a perfectly calibrated scorer would show on this many rows."""
    random = np.random.default_rng(seed)
    rows = groups.rows.astype(np.int64)
    errors: list[float] = []
    for _ in range(_SIMULATED_LABEL_SETS):
        positives = random.binomial(rows, groups.scores).astype(np.float64)
        errors.append(_l1_error(groups, bins, positives))
    return math.fsum(errors) / _SIMULATED_LABEL_SETS


def calibration(labels: ArrayLike, scores: ArrayLike, *, seed: int = 1) -> Calibration:
    """Measure calibration over 15 bins. Only `ece_l1_debiased` depends on `seed`."""
    groups = tie_groups(labels, scores, probabilities=True)
    bins = _equal_mass_bins(groups)
    sizes = np.bincount(bins, groups.rows)
    filled = sizes > 0  # a large tie leaves the bins beside its own empty

    # These have an entry for each filled bin.
    rows = sizes[filled]
    weights = rows / sizes.sum()
    means = np.bincount(bins, groups.scores * groups.rows)[filled] / rows
    rates = np.bincount(bins, groups.positives)[filled] / rows

    base_rate = float(groups.positives.sum() / sizes.sum())
    absolute_gap = equal_mass_ece(groups)
    squared_gap = float((weights * (means - rates) ** 2).sum())
    sampling_variance = float((weights * means * (1 - means) / rows).sum())
    return Calibration(
        ece_equal_mass=absolute_gap,
        ece_l1_plug_in=_l1_error(groups, _equal_width_bins(groups), groups.positives),
        ece_l1_debiased=max(0.0, absolute_gap - _error_by_chance(groups, bins, seed)),
        ece_l2_plug_in=math.sqrt(squared_gap),
        ece_l2_debiased=math.sqrt(max(0.0, squared_gap - sampling_variance)),
        brier=brier_score(groups),
        brier_reliability=squared_gap,
        brier_resolution=float((weights * (rates - base_rate) ** 2).sum()),
        brier_uncertainty=base_rate * (1 - base_rate),
        bins=tuple(
            Bin(int(size), float(mean), float(rate))
            for size, mean, rate in zip(rows, means, rates, strict=True)
        ),
    )


def _logits(scores: Floats) -> Floats:
    clipped = np.clip(scores, _CLIP, 1 - _CLIP)
    return np.log(clipped) - np.log1p(-clipped)


def _sigmoid(logits: Floats) -> Floats:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class Temperature:
    """A calibrator that divides each score's logit by a constant. Call it on scores."""

    temperature: float

    def __call__(self, scores: ArrayLike) -> Floats:
        logits = _logits(as_scores(scores, probabilities=True))
        return _sigmoid(logits / self.temperature)


def fit_temperature(labels: ArrayLike, scores: ArrayLike) -> Temperature:
    """Find the temperature, from 0.05 to 20, with the least log loss."""
    groups = tie_groups(labels, scores, probabilities=True)
    logits = _logits(groups.scores)

    def slope(temperature: float) -> float:
        """The loss's derivative by 1/T. The loss is convex in 1/T, so zero is best."""
        expected_positives = groups.rows * _sigmoid(logits / temperature)
        return float((logits * (expected_positives - groups.positives)).sum())

    if not logits.any():  # every score is 0.5, which no temperature moves
        return Temperature(1.0)
    if slope(_MIN_TEMPERATURE) <= 0:
        return Temperature(_MIN_TEMPERATURE)
    if slope(_MAX_TEMPERATURE) >= 0:
        return Temperature(_MAX_TEMPERATURE)
    optimize = importlib.import_module("scipy.optimize")  # slow to load
    best = optimize.brentq(slope, _MIN_TEMPERATURE, _MAX_TEMPERATURE)
    return Temperature(float(best))


@dataclass(frozen=True, eq=False)
class Isotonic:
    """A calibrator that maps scores to rates that never fall. Call it on scores.

    It is linear between the scores that it was fitted on, and flat beyond them.
    """

    scores: Floats
    rates: Floats

    def __call__(self, scores: ArrayLike) -> Floats:
        return np.clip(np.interp(as_scores(scores), self.scores, self.rates), 0, 1)


def fit_isotonic(labels: ArrayLike, scores: ArrayLike) -> Isotonic:
    """Find the rising function of the score with the least squared error."""
    groups = tie_groups(labels, scores)
    rates = groups.positives / groups.rows
    optimize = importlib.import_module("scipy.optimize")
    fitted = optimize.isotonic_regression(rates, weights=groups.rows)
    return Isotonic(groups.scores, fitted.x)
