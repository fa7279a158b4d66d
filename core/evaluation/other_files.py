"""The files under `evals/` that `eval run` neither reads nor writes.

Other tools keep further metrics and intervals there, under names of their own. A table
is recognised by its columns, and whatever is not recognised is named.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..base.files.records import Model
from ..base.files.source import Source
from . import layout
from .files import files_besides, input_files, is_table, read_records
from .models import Battery, MarginalCell, MetricsRecord, SliceSummary
from .tabular import has_columns_of

_SAME_ESTIMATE = 1e-3  # allows for a file that was rounded to three places


class OtherTable(NamedTuple):
    """A file that was recognised. Its fields are printed as JSON."""

    path: str
    kind: str  # "metrics" or "marginals"
    records: int  # those that are shown
    superseded: int  # those for which another file has the last word


@dataclass(frozen=True)
class OtherFiles:
    """What those files hold, and which of them were not read."""

    metrics: list[MetricsRecord]
    marginals: list[MarginalCell]
    read: list[OtherTable]
    unread: list[str]


def _metrics_key(cell: MetricsRecord) -> Hashable:
    return cell.rung, cell.fold, cell.seed, cell.slice_name


def _marginal_key(cell: MarginalCell) -> Hashable:
    return cell.rung, cell.slice_name, cell.metric, cell.seed, cell.ci_method


# Each kind of record, with its model and with what identifies one.
_KINDS: dict[str, tuple[type[Model], Callable[[Any], Hashable]]] = {
    "metrics": (MetricsRecord, _metrics_key),
    "marginals": (MarginalCell, _marginal_key),
}


def _kind_of(path: Path) -> str | None:
    for kind, (model, _key) in _KINDS.items():
        if has_columns_of(path, model):
            return kind
    return None


def _read_if_recognised(source: Source, path: Path) -> tuple[str, list[Any]] | None:
    kind = source.load(path, _kind_of)
    if kind is None:
        return None
    model, _key = _KINDS[kind]
    return kind, read_records(source, path, model)


def _candidates(source: Source, names: Sequence[str]) -> Iterator[tuple[str, Path]]:
    for name in names:
        path = source.root / name
        folder, _, file = name.rpartition("/")
        if folder in layout.RESULT_FOLDERS and is_table(path) and file[0] != ".":
            yield name, path


def read_other_files(source: Source, battery: Battery, *, is_ours: bool) -> OtherFiles:
    """`is_ours` says that `eval run` computed the battery."""
    names = files_besides(
        source, {source.relative(path) for path in input_files(source)}
    )
    # What gatedeck has computed for a rung is never mixed with an older tool's figures.
    computed = {cell.rung for cell in battery.metrics if is_ours}
    records: dict[str, list[Any]] = {kind: [] for kind in _KINDS}
    seen = {_metrics_key(cell) for cell in battery.metrics}
    tables: list[OtherTable] = []
    for name, path in _candidates(source, names):
        table = source.memo(name, partial(_read_if_recognised, source, path))
        if table is None:
            continue
        kind, cells = table
        _model, key = _KINDS[kind]
        before = len(records[kind])
        for cell in cells:
            if cell.rung not in computed and key(cell) not in seen:
                seen.add(key(cell))
                records[kind].append(cell)
        shown = len(records[kind]) - before
        tables.append(OtherTable(name, kind, shown, len(cells) - shown))
    read = {table.path for table in tables}
    unread = [name for name in names if name not in read]
    return OtherFiles(records["metrics"], records["marginals"], tables, unread)


def with_stored_interval(
    summary: SliceSummary, marginals: Sequence[MarginalCell]
) -> SliceSummary:
    """Give a single run that has no interval for its AUPRC the one in `marginals`.

    For several runs a stored interval is shown but not relied on. Tools commonly stack
    the runs' rows, which gives another estimate and far too narrow an interval.
    """
    mean = summary.auprc_mean
    if summary.auprc_ci_lo is not None or summary.n_observations != 1 or mean is None:
        return summary
    for cell in marginals:
        if (cell.rung, cell.slice_name, cell.metric) != (
            summary.rung,
            summary.slice_name,
            "auprc",
        ):
            continue
        estimate = cell.point_estimate
        if estimate is not None and math.isclose(
            estimate, mean, abs_tol=_SAME_ESTIMATE
        ):
            bounds = {"auprc_ci_lo": cell.ci_lo, "auprc_ci_hi": cell.ci_hi}
            return summary.model_copy(update=bounds)
    return summary


def stacked_runs(cell: MarginalCell, metrics: Sequence[MetricsRecord]) -> int:
    """How many runs' scores a marginal interval pools. Over 1, it may be too narrow."""
    runs = [
        each
        for each in metrics
        if each.rung == cell.rung and each.slice_name == cell.slice_name
    ]
    if not runs or not cell.n_obs:
        return 1
    return max(1, round(cell.n_obs / max(1, *(run.n_rows for run in runs))))
