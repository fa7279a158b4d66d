"""The ranking metrics, against scikit-learn."""

import numpy as np
import pytest
from gatedeck.core.evaluation import api
from gatedeck.core.evaluation.stats.ranking import Ranking, average_precision, roc_area
from gatedeck.core.evaluation.stats.sampling import RowSampler
from gatedeck.core.evaluation.stats.scratch import Scratch
from hypothesis import given
from scored_samples import close, samples
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve


@given(samples)
def test_metrics_agree_with_scikit_learn(sample):
    labels, scores = sample
    assert api.auprc(labels, scores) == close(average_precision_score(labels, scores))
    assert api.auroc(labels, scores) == close(roc_auc_score(labels, scores))
    fpr, recall, _ = roc_curve(labels, scores, drop_intermediate=False)
    for target in (0.01, 0.25, 0.5):
        best = recall[fpr <= target].max()
        assert api.recall_at_fpr(labels, scores, target) == close(best)


def test_one_class_gives_none():
    assert api.auprc([1, 1], [0.2, 0.3]) is None
    assert api.auroc([0, 0], [0.2, 0.3]) is None


@pytest.mark.parametrize("rows", [37, 70_000])  # counted in 16 bits, and in 32
def test_a_resample_scores_as_its_rows_would(rows):
    random = np.random.default_rng(0)
    labels = random.random(rows) < 0.4
    scores = np.round(random.normal(labels), 1)
    counts = next(RowSampler(rows).blocks(4, seed=[3]))
    curve = Ranking(labels, scores).curve(counts, Scratch())
    assert (counts.sum(axis=0) == rows).all()
    for column in range(4):
        drawn = np.repeat(np.arange(rows), counts[:, column])
        expected_auprc = average_precision_score(labels[drawn], scores[drawn])
        expected_auroc = roc_auc_score(labels[drawn], scores[drawn])
        assert average_precision(curve)[column] == close(expected_auprc)
        assert roc_area(curve)[column] == close(expected_auroc)
