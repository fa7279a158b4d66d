"""Calibration, against scikit-learn, SciPy and its definitions."""

import numpy as np
import pytest
from gatedeck.core.evaluation import api
from hypothesis import given
from scipy import optimize
from scored_samples import close, samples
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def bin_means(values):
    """The means of 15 bins of 20 rows."""
    return values.reshape(15, 20).mean(axis=1)


@given(samples)
def test_brier_and_isotonic_agree_with_scikit_learn(sample):
    labels, scores = sample
    assert api.brier(labels, scores) == close(brier_score_loss(labels, scores))
    new_scores = np.linspace(0, 1, 41)
    ours = api.fit_isotonic(labels, scores)
    theirs = IsotonicRegression(out_of_bounds="clip").fit(scores, labels)
    assert ours(new_scores) == close(theirs.predict(new_scores))


def test_calibration_follows_its_definitions():
    random = np.random.default_rng(1)
    scores = np.sort(random.random(300))
    labels = random.random(300) < scores**2
    means = bin_means(scores)
    rates = bin_means(labels)
    measured = api.calibration(labels, scores)

    assert measured.ece_equal_mass == close(np.abs(means - rates).mean())
    width_bins = np.minimum((scores * 15).astype(int), 14)
    excesses = [(scores - labels)[width_bins == index].sum() for index in range(15)]
    assert measured.ece_l1_plug_in == close(np.abs(excesses).sum() / 300)

    squared_gaps = (means - rates) ** 2
    variances = means * (1 - means) / 20
    assert measured.ece_l2_plug_in**2 == close(squared_gaps.mean())
    assert measured.ece_l2_debiased**2 == close((squared_gaps - variances).mean())
    assert measured.brier_reliability == close(squared_gaps.mean())
    assert measured.brier_resolution == close(rates.var())
    assert measured.brier_uncertainty == close(labels.var())

    simulated_rates = [bin_means(random.random(300) < scores) for _ in range(2000)]
    by_chance = np.abs(means - simulated_rates).mean()
    debiased = measured.ece_equal_mass - by_chance
    assert measured.ece_l1_debiased == pytest.approx(debiased, abs=0.004)


def test_tied_scores_share_a_bin():
    assert len(api.calibration([0, 1] * 50, [0.5] * 100).bins) == 1


def test_temperature_minimises_log_loss():
    random = np.random.default_rng(2)
    true_logits = random.normal(0, 1, 2000)
    labels = random.random(2000) < sigmoid(true_logits)
    overconfident = 3 * true_logits

    def loss(temperature):
        return log_loss(labels, sigmoid(overconfident / temperature))

    best = optimize.minimize_scalar(loss, bounds=(0.05, 20))
    fitted = api.fit_temperature(labels, sigmoid(overconfident))
    assert fitted.temperature == pytest.approx(best.x, abs=1e-3)


def test_temperature_stays_within_its_bounds():
    assert api.fit_temperature([0, 1], [0.4, 0.6]).temperature == 0.05
    assert api.fit_temperature([1, 0], [0.4, 0.6]).temperature == 20
