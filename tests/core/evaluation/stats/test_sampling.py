"""The random draws behind the bootstrap."""

import numpy as np
from gatedeck.core.evaluation.stats.sampling import uniform_below
from scipy import stats


def test_draws_are_uniform_even_where_many_are_rejected():
    limit = 3 * 2**30
    draws = uniform_below(np.random.SFC64(1), limit, 30_000)
    assert draws.max() < limit
    assert stats.kstest(draws / limit, "uniform").pvalue > 0.01
