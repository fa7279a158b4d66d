"""Checked arrays, and the tie groups that every statistic starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def as_labels(labels: ArrayLike) -> Flags:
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
class Groups:
    """Each distinct score, in rising order, with how many rows have it and how many of those are positive."""

    scores: Floats
    rows: Floats
    positives: Floats

    @property
    def negatives(self) -> Floats:
        return self.rows - self.positives


def tie_groups(
    labels: ArrayLike, scores: ArrayLike, *, probabilities: bool = False
) -> Groups:
    flags = as_labels(labels)
    distinct, group = np.unique(
        as_scores(scores, flags.size, probabilities=probabilities), return_inverse=True
    )
    rows, positives = np.bincount(group), np.bincount(group, weights=flags)
    return Groups(distinct, rows.astype(np.float64), positives.astype(np.float64))
