"""The interval across runs."""

import math

import numpy as np
import pytest
from gatedeck.core.evaluation import api
from scipy import stats
from scored_samples import close

UNLIKE_FOLDS = {
    0: [0.60, 0.61, 0.60],
    1: [0.61, 0.60, 0.62],
    2: [0.80, 0.81, 0.80],
    3: [0.80, 0.82, 0.81],
}


def t_interval(values):
    return stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))


def test_the_interval_is_students_t_over_the_folds_means():
    _, high = t_interval([np.mean(fold) for fold in UNLIKE_FOLDS.values()])
    interval = api.cross_fold_interval(UNLIKE_FOLDS)
    assert interval.mean + interval.halfwidth == close(high)


def test_with_one_fold_it_is_over_the_seeds():
    _, high = t_interval([0.6, 0.7, 0.9])
    interval = api.cross_fold_interval({0: [0.6, 0.7, 0.9], 1: []})
    assert interval.mean + interval.halfwidth == close(high)


def test_a_fold_with_more_seeds_weighs_no_more():
    assert api.cross_fold_interval({0: [0.6] * 9, 1: [0.8]}).mean == close(0.7)


@pytest.mark.parametrize(
    ("folds", "seeds", "fold_deviation"),
    [(4, 3, 0.03), (3, 5, 0.1), (4, 3, 0), (1, 5, 0)],
)
def test_it_covers_the_true_mean_95_times_in_100(folds, seeds, fold_deviation):
    random = np.random.default_rng(1)
    trials = 1500
    covered = 0
    for _ in range(trials):
        effects = random.normal(0.7, fold_deviation, (folds, 1))
        values = effects + random.normal(0, 0.01, (folds, seeds))
        interval = api.cross_fold_interval(dict(enumerate(values)), resamples=1)
        covered += abs(interval.mean - 0.7) <= interval.halfwidth
    assert covered / trials == pytest.approx(0.95, abs=0.015)


def test_the_bootstrap_resamples_the_folds_means():
    interval = api.cross_fold_interval({0: [0.5, 0.7], 1: [0.7, 0.9]})
    assert (interval.block_low, interval.block_high) == (close(0.6), close(0.8))


def test_only_a_bootstrap_that_is_half_as_wide_again_is_flagged():
    assert not api.cross_fold_interval(UNLIKE_FOLDS).flagged
    assert api.FoldInterval(0.7, 0.01, block_low=0.68, block_high=0.72).flagged


def test_one_fold_has_no_block_bounds():
    assert api.cross_fold_interval({0: [0.6, 0.8]}).block_low is None


@pytest.mark.parametrize(
    ("values", "resamples", "cause"),
    [
        ([0.6], 10, "needs at least two values"),
        ([0.6, math.nan], 10, "needs finite values"),
        ([0.6, 0.8], 0, "resamples must be at least 1"),
    ],
)
def test_a_refusal_gives_its_one_cause(values, resamples, cause):
    with pytest.raises(ValueError, match=f"{cause}$"):
        api.cross_fold_interval({0: values}, resamples=resamples)
