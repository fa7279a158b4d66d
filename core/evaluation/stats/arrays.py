"""Checked arrays, and the tie groups that most statistics start from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def as_labels(labels: ArrayLike) -> Flags:
    """Convert 0s and 1s to booleans. Anything else raises ValueError."""
    values = np.asarray(labels)
    if (
        values.ndim != 1
        or values.size == 0
        or not np.all((values == 0) | (values == 1))
    ):
        raise ValueError("labels must be a flat, non-empty sequence of 0 and 1")
    return values.astype(np.bool_)


def as_scores(
    scores: ArrayLike, rows: int | None = None, *, probabilities: bool = False
) -> Floats:
    """Convert to finite floats, `rows` of them if given, or raise ValueError."""
    values = np.asarray(scores, dtype=np.float64)
    if values.ndim != 1 or (rows is not None and values.size != rows):
        raise ValueError("scores must be a flat sequence, with one for each label")
    if not np.all(np.isfinite(values)):
        raise ValueError("scores must be finite")
    if probabilities and not np.all((values >= 0) & (values <= 1)):
        raise ValueError("scores must be probabilities, from 0 to 1")
    return values


def require_share(target: float) -> None:
    if not 0 <= target <= 1:
        raise ValueError("a target must be from 0 to 1")


@dataclass(frozen=True)
class TieGroups:
    """The rows grouped by score. Each array has one entry for each distinct score.

    What is computed from these cannot depend on the order of the rows.
    """

    scores: Floats  # rising
    rows: Floats  # how many rows have the score
    positives: Floats  # how many of those are positive

    @property
    def negatives(self) -> Floats:
        return self.rows - self.positives


def tie_groups(
    labels: ArrayLike, scores: ArrayLike, *, probabilities: bool = False
) -> TieGroups:
    """Check the labels and scores, and group them by score."""
    is_positive = as_labels(labels)
    values = as_scores(scores, is_positive.size, probabilities=probabilities)
    distinct, group_of_row = np.unique(values, return_inverse=True)
    return TieGroups(
        scores=distinct,
        rows=np.bincount(group_of_row).astype(np.float64),
        positives=np.bincount(group_of_row, weights=is_positive).astype(np.float64),
    )
