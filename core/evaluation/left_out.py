"""Which rows of a slice each run should have scored, and did not.

`eval score` records the rows that it gave to a scorer in vain. For other predictions,
what a run lacks shows only beside the runs that were tested on the same rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.values import grouped
from .models import UNNUMBERED
from .predictions import PredictionRun, Predictions
from .stats.arrays import Flags


class RunOnSlice(NamedTuple):
    """A run that is cut down to one slice."""

    run: PredictionRun
    # The label of each row of the slice that it has no score for.
    left_out: Flags


def _scored_by_any(runs: Sequence[PredictionRun], size: int) -> Flags:
    is_scored = np.zeros(size, dtype=np.bool_)
    for run in runs:
        is_scored[run.rows] = True
    return is_scored


def _is_partition(folds: Sequence[PredictionRun], size: int) -> bool:
    """Whether these runs share no row, as the folds of a cross-validation do."""
    return int(_scored_by_any(folds, size).sum()) == sum(run.rows.size for run in folds)


def runs_on(predictions: Predictions, sources: Sequence[str]) -> list[RunOnSlice]:
    """The runs that were given any row of these sources, cut down to those rows."""
    in_slice = predictions.rows_from(sources)
    size = in_slice.size
    runs = [run.within(in_slice) for run in predictions.runs]
    # A run of a fold answers for that fold's rows, and any other run for all rows.
    due_by_fold = {
        fold: _scored_by_any(own, size)
        for fold, own in grouped(runs, lambda run: run.fold).items()
    }
    due_by_fold[UNNUMBERED] = in_slice
    repeats = grouped(runs, lambda run: (run.rung, run.seed))

    on_slice: list[RunOnSlice] = []
    for run in runs:
        was_given_rows = run.rows.size or in_slice[predictions.unscored[run.key]].any()
        if not was_given_rows:
            continue
        # Another rung or seed may split the rows otherwise, and that is no omission.
        folds = repeats[run.rung, run.seed]
        is_scored = _scored_by_any(folds if _is_partition(folds, size) else [run], size)
        is_missing = due_by_fold[run.fold] & ~is_scored
        on_slice.append(RunOnSlice(run, predictions.labels[is_missing]))
    return on_slice
