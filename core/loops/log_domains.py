"""Making a domain of another tool's log, alone or with what state/quality has."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..base.files.source import Source
from ..config.loops import LoopSettings
from .domain import Domain
from .layout import DomainLayout
from .logs.models import LogReading, LogRequest
from .models import Cycle
from .readers.baseline import parse_baseline
from .readers.ledger import combine, summarise
from .readers.snapshots import SnapshotSeries


def _first_kept_value(cycles: Sequence[Cycle]) -> float | None:
    for cycle in cycles:
        if cycle.kept:
            return cycle.metric_after
    return None


def _only_log(layout: DomainLayout, settings: LoopSettings, log: LogReading) -> Domain:
    """A log as a domain, whose baseline is the first try that was kept."""
    return Domain(
        layout=layout,
        settings=settings,
        baseline=parse_baseline(layout, None, settings),
        metric=log.metric,
        polarity=log.polarity,
        baseline_value=_first_kept_value(log.tries),
        series=SnapshotSeries(snapshots=(), scale=1, inferred_percent=False),
        ledger=summarise(log.tries),
        ledger_path=log.path,
        history=(),
        notes=log.notes,
        log=log,
    )


def _with_log(domain: Domain, log: LogReading) -> Domain:
    """A domain of state/quality together with the log of the same name."""
    tries = summarise(log.tries)
    merged = replace(
        domain,
        metric=domain.metric or log.metric,
        ledger=combine(tries, domain.ledger),
        notes=(*domain.notes, *log.notes),
        lone_reading=None if log.tries else domain.lone_reading,
        log=log,
    )
    if not domain.ledger.recent:
        merged = replace(merged, ledger_path=log.path)
    if not domain.baseline.exists:
        first_kept = _first_kept_value(log.tries)
        merged = replace(
            merged, polarity=log.polarity, baseline_value=first_kept, notes=log.notes
        )
    return merged


def read_with_log(
    source: Source,
    layout: DomainLayout,
    settings: LoopSettings,
    path: Path,
    domain: Domain | None,
) -> Domain | None:
    """Read a domain's log into what state/quality has of it, if either is there."""
    # Most workspaces have no log, and need not load the readers.
    from .logs.read import read_log

    baseline = domain.baseline if domain and domain.baseline.exists else None
    log = read_log(source, LogRequest(path, layout.domain, settings, baseline))
    if log is None:
        return domain
    if domain is None:
        return _only_log(layout, settings, log)
    return _with_log(domain, log)
