"""Choosing a threshold, and measuring what it achieves.

A row is flagged when its score is at or above the threshold. The *detection* policy
holds the false positive rate (FPR) down, and the *verification* policy holds recall up.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Flags, Floats, as_labels, as_scores, require_share, tie_groups


@dataclass(frozen=True)
class Rates:
    """What a threshold achieves. A rate is None where its denominator is zero."""

    recall: float | None
    fpr: float | None
    precision: float | None


def _share(part: Flags, whole: Flags) -> float | None:
    total = int(np.count_nonzero(whole))
    if not total:
        return None
    return int(np.count_nonzero(part)) / total


def rates_at(labels: ArrayLike, scores: ArrayLike, threshold: float | None) -> Rates:
    """Measure what a threshold achieves. A threshold of None flags nothing."""
    positive = as_labels(labels)
    if threshold is None:
        threshold = np.inf
    flagged = as_scores(scores, positive.size) >= threshold
    hits = flagged & positive
    return Rates(
        recall=_share(hits, positive),
        fpr=_share(flagged & ~positive, ~positive),
        precision=_share(hits, flagged),
    )


def _share_at_or_above(counts: Floats, class_name: str) -> Floats:
    """The share of a class that each score flags, given its count at rising scores."""
    if not counts.any():
        raise ValueError(f"the validation rows have no {class_name}")
    return np.cumsum(counts[::-1])[::-1] / counts.sum()


def detection_threshold(
    labels: ArrayLike, scores: ArrayLike, target_fpr: float = 0.01
) -> float | None:
    """Find the lowest score whose FPR is within the target.

    None means that only flagging nothing achieves that.
    """
    require_share(target_fpr)
    groups = tie_groups(labels, scores)
    fpr = _share_at_or_above(groups.negatives, "negatives")
    qualifying = groups.scores[fpr <= target_fpr]
    if not qualifying.size:
        return None
    return float(qualifying[0])


def verification_threshold(
    labels: ArrayLike, scores: ArrayLike, target_recall: float = 0.99
) -> float:
    """Find the highest score with at least the target recall.

    Flagging everything always qualifies, so check the FPR of the result.
    """
    require_share(target_recall)
    groups = tie_groups(labels, scores)
    recall = _share_at_or_above(groups.positives, "positives")
    qualifying = groups.scores[recall >= target_recall]
    return float(qualifying[-1])
