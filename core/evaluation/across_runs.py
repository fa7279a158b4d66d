"""The records that span runs: paired comparisons, each rung's own interval, and cross-fold intervals."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..base.text import count
from ..base.values import grouped
from ..config.evaluation import EvaluationSettings
from .models import BootstrapCell, CrossFoldRecord, MetricsRecord
from .per_run import Skip
from .predictions import Run
from .stats.arrays import Floats, Indices
from .stats.bootstrap import Interval, mean_value, percentile_interval, resample
from .stats.folds import cross_fold_interval
from .stats.ranking import METRICS, Ranking


@dataclass(frozen=True, eq=False)
class _Resampled:
    """One rung on one set of rows. Both fields run over METRICS."""

    values: list[float]
    draws: Floats


class SliceBootstrap:
    """The rungs of one slice. Those that are scored on the same rows are resampled in one pass."""

    def __init__(
        self,
        name: str,
        runs: Sequence[Run],
        settings: EvaluationSettings,
        advance: Callable[[float], None],
    ) -> None:
        self._name, self._settings = name, settings
        self._runs = grouped(runs, lambda run: run.rung)
        self._rows: dict[str, Indices] = {
            rung: reduce(np.union1d, [run.rows for run in own])
            for rung, own in self._runs.items()
        }
        self._pairs = {
            pair: self._shared_rows(*pair)
            for pair in itertools.combinations(self._runs, 2)
        }
        wanted = [
            *self._rows.items(),
            *((rung, rows) for pair, rows in self._pairs.items() for rung in pair),
        ]
        passes = grouped(wanted, lambda item: item[1].tobytes())
        self._done: dict[tuple[str, bytes], _Resampled] = {}
        for index, items in enumerate(passes.values()):
            rungs = sorted({rung for rung, _ in items})
            self._resample(
                rungs,
                items[0][1],
                lambda share, index=index: advance((index + share) / len(passes)),
            )

    def _shared_rows(self, a: str, b: str) -> Indices:
        """Folds may test different rows. Within a fold every run must have a row, or it would favour one side."""
        shared = np.intersect1d(self._rows[a], self._rows[b])
        for runs in grouped(
            [*self._runs[a], *self._runs[b]], lambda run: run.fold
        ).values():
            rows, seen = np.unique(
                np.concatenate([run.rows for run in runs]), return_counts=True
            )
            shared = np.setdiff1d(shared, rows[seen < len(runs)])
        return shared

    def _rankings(self, rung: str, rows: Indices) -> Iterator[Ranking]:
        for run in self._runs[rung]:
            kept = np.isin(run.rows, rows)
            ranking = Ranking(
                run.labels[kept],
                run.scores[kept],
                np.searchsorted(rows, run.rows[kept]),
            )
            if ranking.has_both_classes:
                yield ranking

    def _resample(
        self, rungs: Sequence[str], rows: Indices, advance: Callable[[float], None]
    ) -> None:
        usable = {
            rung: runs for rung in rungs if (runs := list(self._rankings(rung, rows)))
        }
        if usable:
            metrics, settings = list(METRICS.values()), self._settings
            draws = resample(
                list(usable.values()),
                rows.size,
                metrics,
                settings.resamples,
                settings.seed,
                advance,
            )
            for (rung, runs), own in zip(usable.items(), draws, strict=True):
                self._done[rung, rows.tobytes()] = _Resampled(
                    [mean_value(runs, m) for m in metrics], own
                )

    def auprc_interval(self, rung: str) -> Interval | None:
        found = self._done.get((rung, self._rows[rung].tobytes()))
        return (
            percentile_interval(found.draws[list(METRICS).index("auprc")])
            if found
            else None
        )

    def cells(self, skip: Skip) -> Iterator[BootstrapCell]:
        for (a, b), rows in self._pairs.items():
            what = f"{a} against {b} on {self._name}"
            first, second = (self._done.get((rung, rows.tobytes())) for rung in (a, b))
            if first is None or second is None:
                skip(
                    what,
                    "one class only" if rows.size else "they have no row in common",
                )
                continue
            if unshared := np.union1d(self._rows[a], self._rows[b]).size - rows.size:
                skip(
                    f"{count(unshared, 'row')} of {what}",
                    "some runs did not score them",
                )
            for index, metric in enumerate(METRICS):
                interval = percentile_interval(second.draws[index] - first.draws[index])
                void = f"{interval.dropped:,} of {self._settings.resamples:,} resamples had one class, over 5%"
                if interval.low is None:
                    skip(f"the {metric} interval of {what}", void)
                yield BootstrapCell(
                    rung_a=a,
                    rung_b=b,
                    slice_name=self._name,
                    metric=metric,
                    n_resamples=self._settings.resamples,
                    seed=self._settings.seed,
                    point_estimate_a=first.values[index],
                    point_estimate_b=second.values[index],
                    point_estimate_diff=second.values[index] - first.values[index],
                    ci_lo=interval.low,
                    ci_hi=interval.high,
                    n_rows=rows.size,
                    n_dropped=interval.dropped,
                    reason=void if interval.low is None else None,
                )


def cross_fold(
    cells: Sequence[MetricsRecord], settings: EvaluationSettings, skip: Skip
) -> Iterator[CrossFoldRecord]:
    for (rung, slice_name), own in grouped(
        cells, lambda cell: (cell.rung, cell.slice_name)
    ).items():
        defined = [cell for cell in own if cell.auprc is not None]
        if len(defined) < 2:
            skip(
                f"the cross-fold interval of {rung} on {slice_name}",
                "it needs two runs with both classes",
            )
            continue
        folds = grouped(defined, lambda cell: cell.fold)
        for metric in METRICS:
            by_fold = {
                fold: [getattr(cell, metric) for cell in runs]
                for fold, runs in folds.items()
            }
            found = cross_fold_interval(
                by_fold, resamples=settings.resamples, seed=settings.seed
            )
            yield CrossFoldRecord(
                rung=rung,
                slice_name=slice_name,
                metric=metric,
                k_folds=len(folds),
                n_seeds_per_fold=min(map(len, folds.values())),
                cv_clt_point_estimate=found.mean,
                cv_clt_ci_lo=found.mean - found.halfwidth,
                cv_clt_ci_hi=found.mean + found.halfwidth,
                cv_clt_ci_halfwidth=found.halfwidth,
                block_bootstrap_ci_lo=found.block_low,
                block_bootstrap_ci_hi=found.block_high,
                block_bootstrap_ci_halfwidth=found.block_halfwidth,
                block_bootstrap_n_resamples=0
                if found.block_low is None
                else settings.resamples,
                a_008_flag_fired=found.flagged,
            )
