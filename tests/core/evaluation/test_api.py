"""What the public statistics promise as a whole."""

import numpy as np
import pytest
from gatedeck.core.evaluation import api
from hypothesis import given
from hypothesis import strategies as st
from scored_samples import samples


@pytest.mark.slow
@given(samples, st.randoms())
def test_nothing_depends_on_row_order(sample, random):
    labels, scores = sample
    order = random.sample(range(labels.size), labels.size)

    def everything(labels, scores):
        other_scores = scores**2 / 2 + labels / 9
        return (
            api.calibration(labels, scores),
            api.fit_temperature(labels, scores),
            api.paired_bootstrap(labels, scores, other_scores, resamples=40),
        )

    assert everything(labels, scores) == everything(labels[order], scores[order])


@pytest.mark.parametrize(
    ("labels", "scores"),
    [
        ([0, 2], [0, 1]),
        ([0, 1], [0.5]),
        ([0, 1], [0.5, np.nan]),
        ([], []),
        ([0, 1], [0, 3]),
    ],
)
def test_bad_arrays_are_refused(labels, scores):
    with pytest.raises(ValueError):
        api.brier(labels, scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "f1"}, "metric must be auprc or auroc"),
        ({"resamples": 0}, "resamples must be at least 1"),
    ],
)
def test_a_bad_option_of_the_bootstrap_is_named_alone(options, message):
    with pytest.raises(ValueError, match=f"^{message}$"):
        api.paired_bootstrap([0, 1], [0.1, 0.9], [0.2, 0.8], **options)
