"""The two threshold policies, against a search of every score."""

from gatedeck.core.evaluation import api
from hypothesis import given
from scored_samples import samples


@given(samples)
def test_thresholds_are_the_extreme_ones_that_meet_their_target(sample):
    labels, scores = sample
    negatives = scores[labels == 0]
    positives = scores[labels == 1]
    low_fpr = [score for score in scores if (negatives >= score).mean() <= 0.2]
    high_recall = [score for score in scores if (positives >= score).mean() >= 0.8]
    assert api.detection_threshold(labels, scores, 0.2) == min(low_fpr, default=None)
    assert api.verification_threshold(labels, scores, 0.8) == max(high_recall)
