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


def test_the_interval_uses_students_t():
    values = np.concatenate(list(UNLIKE_FOLDS.values()))
    _, high = stats.t.interval(0.95, 11, values.mean(), stats.sem(values))
    interval = api.cross_fold_interval(UNLIKE_FOLDS)
    assert interval.mean + interval.halfwidth == close(high)


def test_only_unlike_folds_are_flagged():
    assert api.cross_fold_interval(UNLIKE_FOLDS).flagged
    assert not api.cross_fold_interval({0: [0.6, 0.8], 1: [0.61, 0.8]}).flagged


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
