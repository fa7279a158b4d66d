"""The two threshold policies. A row is flagged when its score is at or above the threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, as_labels, as_scores, require_share, tie_groups


@dataclass(frozen=True)
class Rates:
    """Each is None where it has no denominator."""

    recall: float | None
    fpr: float | None
    precision: float | None


def rates_at(labels: ArrayLike, scores: ArrayLike, threshold: float | None) -> Rates:
    """What a threshold achieves. None flags nothing."""
    positive = as_labels(labels)
    flagged = as_scores(scores, positive.size) >= (
        np.inf if threshold is None else threshold
    )

    def share(part: ArrayLike, whole: ArrayLike) -> float | None:
        return (
            int(np.count_nonzero(part)) / total
            if (total := int(np.count_nonzero(whole)))
            else None
        )

    hits = flagged & positive
    return Rates(
        share(hits, positive),
        share(flagged & ~positive, ~positive),
        share(hits, flagged),
    )


def _share_at_or_above(counts: Floats, missing: str) -> Floats:
    if not counts.any():
        raise ValueError(f"the validation rows have no {missing}")
    return np.cumsum(counts[::-1])[::-1] / counts.sum()


def detection_threshold(
    labels: ArrayLike, scores: ArrayLike, target_fpr: float = 0.01
) -> float | None:
    """The lowest score with an FPR within the target. None when only flagging nothing achieves that."""
    require_share(target_fpr)
    groups = tie_groups(labels, scores)
    within = groups.scores[
        _share_at_or_above(groups.negatives, "negatives") <= target_fpr
    ]
    return float(within[0]) if within.size else None


def verification_threshold(
    labels: ArrayLike, scores: ArrayLike, target_recall: float = 0.99
) -> float:
    """The highest score with at least the target recall. Check its FPR: flagging everything always qualifies."""
    require_share(target_recall)
    groups = tie_groups(labels, scores)
    return float(
        groups.scores[
            _share_at_or_above(groups.positives, "positives") >= target_recall
        ][-1]
    )
