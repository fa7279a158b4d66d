"""The records that span runs: intervals over rows, and intervals across folds."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from statistics import fmean

import numpy as np

from ..base.text import count
from ..base.values import grouped
from ..config.evaluation import EvaluationSettings
from .models import BootstrapCell, CrossFoldRecord, MetricsRecord, OnSkip
from .predictions import PredictionRun
from .rules import AUROC_CHANCE
from .stats.arrays import Floats, Indices
from .stats.bootstrap import Interval, mean_value, percentile_interval, resample
from .stats.folds import cross_fold_interval
from .stats.ranking import METRICS, Ranking


@dataclass(frozen=True, eq=False)
class _Resampled:
    """One rung's results on one set of rows. Both are keyed by metric."""

    estimates: dict[str, float]
    draws: dict[str, Floats]
    # The share of positives among those rows, averaged over the rung's runs.
    prevalence: float


@dataclass(frozen=True, eq=False)
class _RowSet:
    """A set of rows to resample, and the rungs that are wanted on it."""

    rows: Indices
    rungs: set[str] = field(default_factory=set[str])
    # It lacks a rung that has no run with both classes among these rows.
    results: dict[str, _Resampled] = field(default_factory=dict[str, _Resampled])


def _rows_of_any(runs: Sequence[PredictionRun]) -> Indices:
    return reduce(np.union1d, [run.rows for run in runs])


def _shared_rows(
    runs_a: Sequence[PredictionRun], runs_b: Sequence[PredictionRun]
) -> Indices:
    """The rows on which two rungs can fairly be compared.

    Folds may test different rows. But within a fold every run must have a row, or a
    run could gain by leaving out the hard ones.
    """
    shared = np.intersect1d(_rows_of_any(runs_a), _rows_of_any(runs_b))
    for runs in grouped([*runs_a, *runs_b], lambda run: run.fold).values():
        scored = np.concatenate([run.rows for run in runs])
        rows, times_scored = np.unique(scored, return_counts=True)
        shared = np.setdiff1d(shared, rows[times_scored < len(runs)])
    return shared


def _rankings(runs: Sequence[PredictionRun], rows: Indices) -> list[Ranking]:
    """Rank each run on its share of `rows`, leaving out those with a single class."""
    rankings: list[Ranking] = []
    for run in runs:
        kept = np.isin(run.rows, rows)
        positions = np.searchsorted(rows, run.rows[kept])
        ranking = Ranking(run.labels[kept], run.scores[kept], positions)
        if ranking.has_both_classes:
            rankings.append(ranking)
    return rankings


def _prevalence(runs: Sequence[PredictionRun], rows: Indices) -> float:
    """The mean share of positives among `rows`, in the runs that have both classes."""
    labels = [run.labels[np.isin(run.rows, rows)] for run in runs]
    return fmean(float(each.mean()) for each in labels if each.any() and not each.all())


class SliceBootstrap:
    """The bootstrap of one slice: each rung on its rows, and each pair on theirs.

    Those are usually all the same rows, so each distinct set is resampled only once.
    Call `run` before asking for results.
    """

    def __init__(
        self, name: str, runs: Sequence[PredictionRun], settings: EvaluationSettings
    ) -> None:
        self._name = name
        self._settings = settings
        self._runs = grouped(runs, lambda run: run.rung)
        self._row_sets: dict[bytes, _RowSet] = {}
        self._alone = {
            rung: self._want(_rows_of_any(own), rung)
            for rung, own in self._runs.items()
        }
        self._pairs = {
            (a, b): self._want(_shared_rows(self._runs[a], self._runs[b]), a, b)
            for a, b in itertools.combinations(self._runs, 2)
        }

    def _want(self, rows: Indices, *rungs: str) -> _RowSet:
        """Note that these rungs are to be resampled on these rows."""
        row_set = self._row_sets.setdefault(rows.tobytes(), _RowSet(rows))
        row_set.rungs.update(rungs)
        return row_set

    def run(self, advance: Callable[[float], None]) -> None:
        """Do the resampling. `advance` gets the share of it that is done."""

        def advance_within(done: int, share: float) -> None:
            advance((done + share) / len(self._row_sets))

        for done, row_set in enumerate(self._row_sets.values()):
            self._resample(row_set, partial(advance_within, done))

    def _resample(self, row_set: _RowSet, advance: Callable[[float], None]) -> None:
        usable: dict[str, list[Ranking]] = {}
        for rung in sorted(row_set.rungs):
            rankings = _rankings(self._runs[rung], row_set.rows)
            if rankings:
                usable[rung] = rankings
        if not usable:
            return
        draws_by_rung = resample(
            rungs=list(usable.values()),
            rows=row_set.rows.size,
            metrics=list(METRICS.values()),
            resamples=self._settings.resamples,
            seed=self._settings.seed,
            advance=advance,
        )
        for (rung, rankings), draws in zip(usable.items(), draws_by_rung, strict=True):
            estimates = {
                name: mean_value(rankings, metric) for name, metric in METRICS.items()
            }
            draws_by_metric = dict(zip(METRICS, draws, strict=True))
            row_set.results[rung] = _Resampled(
                estimates, draws_by_metric, _prevalence(self._runs[rung], row_set.rows)
            )

    def auprc_interval(self, rung: str) -> Interval | None:
        """A rung's own interval. None if none of its runs has both classes here."""
        row_set = self._alone.get(rung)
        result = row_set.results.get(rung) if row_set else None
        if result is None:
            return None
        return percentile_interval(result.draws["auprc"])

    def paired_cells(self, skip: OnSkip) -> Iterator[BootstrapCell]:
        """Compare every pair of rungs by every metric."""
        for (a, b), shared in self._pairs.items():
            what = f"{a} against {b} on {self._name}"
            if not shared.rows.size:
                skip(what, "they have no row in common")
                continue
            if a not in shared.results or b not in shared.results:
                skip(what, "one class only")
                continue
            in_either = np.union1d(self._alone[a].rows, self._alone[b].rows)
            unshared = in_either.size - shared.rows.size
            if unshared:
                left_out = f"{count(unshared, 'row')} of {what}"
                skip(left_out, "some runs did not score them")
            for metric in METRICS:
                cell = self._paired_cell(a, b, metric)
                if cell.reason:
                    skip(f"the {metric} interval of {what}", cell.reason)
                yield cell

    def _paired_cell(self, a: str, b: str, metric: str) -> BootstrapCell:
        shared = self._pairs[a, b]
        of_a = shared.results[a]
        of_b = shared.results[b]
        resamples = self._settings.resamples
        interval = percentile_interval(of_b.draws[metric] - of_a.draws[metric])
        reason = None
        if interval.is_void:
            dropped = f"{interval.dropped:,} of {resamples:,}"
            reason = f"{dropped} resamples had one class, over 5%"
        return BootstrapCell(
            rung_a=a,
            rung_b=b,
            slice_name=self._name,
            metric=metric,
            n_resamples=resamples,
            seed=self._settings.seed,
            point_estimate_a=of_a.estimates[metric],
            point_estimate_b=of_b.estimates[metric],
            point_estimate_diff=of_b.estimates[metric] - of_a.estimates[metric],
            ci_lo=interval.low,
            ci_hi=interval.high,
            n_rows=shared.rows.size,
            n_dropped=interval.dropped,
            reason=reason,
            chance=of_a.prevalence if metric == "auprc" else AUROC_CHANCE,
        )


def _cross_fold_record(
    cells: Sequence[MetricsRecord], metric: str, settings: EvaluationSettings
) -> CrossFoldRecord:
    """Make the record for one metric, from one rung's runs on one slice."""
    by_fold: dict[int, list[float]] = {}
    for cell in cells:
        by_fold.setdefault(cell.fold, []).append(getattr(cell, metric))
    resamples = settings.resamples
    interval = cross_fold_interval(by_fold, resamples=resamples, seed=settings.seed)
    return CrossFoldRecord(
        rung=cells[0].rung,
        slice_name=cells[0].slice_name,
        metric=metric,
        k_folds=len(by_fold),
        n_seeds_per_fold=min(len(values) for values in by_fold.values()),
        cv_clt_point_estimate=interval.mean,
        cv_clt_ci_lo=interval.mean - interval.halfwidth,
        cv_clt_ci_hi=interval.mean + interval.halfwidth,
        cv_clt_ci_halfwidth=interval.halfwidth,
        block_bootstrap_ci_lo=interval.block_low,
        block_bootstrap_ci_hi=interval.block_high,
        block_bootstrap_ci_halfwidth=interval.block_halfwidth,
        block_bootstrap_n_resamples=0 if interval.block_low is None else resamples,
        a_008_flag_fired=interval.flagged,
        cv_clt_over="folds" if len(by_fold) > 1 else "seeds",
    )


def cross_fold_records(
    cells: Sequence[MetricsRecord], settings: EvaluationSettings, skip: OnSkip
) -> Iterator[CrossFoldRecord]:
    """Measure how much each rung's metrics on each slice vary between its runs."""
    groups = grouped(cells, lambda cell: (cell.rung, cell.slice_name))
    for (rung, slice_name), group in groups.items():
        defined = [cell for cell in group if cell.auprc is not None]
        if len(defined) < 2:
            what = f"the cross-fold interval of {rung} on {slice_name}"
            skip(what, "it needs two runs with both classes")
            continue
        for metric in METRICS:
            yield _cross_fold_record(defined, metric, settings)
