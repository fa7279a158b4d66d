"""The paired bootstrap's intervals."""

import numpy as np
import pytest
from gatedeck.core.evaluation import api


def draw_scorers(random, rows, runs):
    """Labels, and the runs of a scorer and of a better one.

    The runs share each row's difficulty and differ only by noise, which is where
    stacking them would go wrong.
    """
    labels = random.random(rows) < 0.4

    def scorer(skill):
        return random.normal(skill * labels) + random.normal(0, 0.3, (runs, rows))

    return labels, scorer(1.0), scorer(1.3)


@pytest.mark.slow
@pytest.mark.parametrize("runs", [1, 12])
@pytest.mark.parametrize("metric", ["auroc", "auprc"])
def test_the_95_percent_interval_covers_about_95_percent(metric, runs):
    random = np.random.default_rng(7)
    measure = getattr(api, metric)
    labels, (a,), (b,) = draw_scorers(random, rows=1_000_000, runs=1)
    truth = measure(labels, b) - measure(labels, a)
    covered = []
    for trial in range(300):
        sample = draw_scorers(random, rows=200, runs=runs)
        difference = api.paired_bootstrap(*sample, metric, resamples=400, seed=trial)
        covered.append(difference.ci_lo <= truth <= difference.ci_hi)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_too_many_resamples_with_one_class_void_the_interval():
    labels = [1] + [0] * 30
    rising = np.linspace(0, 1, 31)
    falling = np.linspace(1, 0, 31)
    difference = api.paired_bootstrap(labels, rising, falling, resamples=500)
    assert difference.ci_lo is None
    assert difference.dropped > 25
    assert difference.diff > 0
