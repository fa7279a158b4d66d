"""Finding the domains and reading everything that each has left."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..base.errors import BadInput, FileError
from ..base.files.read import read_object
from ..base.files.source import Source
from ..config.load import Config
from ..config.loops import LoopSettings, Polarity
from ..workspace.roots import Workspace, safe_name
from .layout import LEDGER_SUFFIX, QUALITY, RESULTS_DOMAIN, SNAPSHOT_NAME, DomainLayout
from .models import Baseline, Cycle, HistoryEntry, LedgerSummary, LoadedLedger
from .readers.baseline import parse_baseline
from .readers.ledger import SEED, read_history, read_ledger, summarise
from .readers.results_tsv import read_results
from .readers.snapshots import METRIC_NOT_FOUND, SnapshotSeries, read_series


@dataclass(frozen=True)
class Domain:
    """`tries` holds the rows of a results.tsv. A ledger's rows may be too many to keep."""

    layout: DomainLayout
    settings: LoopSettings
    baseline: Baseline
    metric: str | None
    polarity: Polarity | None
    baseline_value: float | None
    series: SnapshotSeries
    ledger: LedgerSummary
    ledger_path: Path
    history: tuple[HistoryEntry, ...]
    notes: tuple[str, ...]
    tries: tuple[Cycle, ...] = ()

    @property
    def name(self) -> str:
        return self.layout.domain


def _notes(
    name: str, baseline: Baseline, series: SnapshotSeries, ledger: LedgerSummary
) -> tuple[str, ...]:
    notes: list[str] = []
    measured = any(snapshot.value is not None for snapshot in series.snapshots)
    if series.inferred_percent:
        notes.append(
            "Snapshots look like percentages and were divided by 100. This was inferred."
        )
    if not measured and any(
        snapshot.gap == METRIC_NOT_FOUND for snapshot in series.snapshots
    ):
        notes.append(
            f'No rule finds the metric. Set metric = "dotted.path" under [loops.{name}] in gatedeck.toml.'
        )
    if not baseline.exists:
        notes.append("There is no baseline.json, so nothing can count as a regression.")
    elif not baseline.metric and not ledger.cycles:
        notes.append("The baseline names no metric.")
    elif baseline.threshold is None:
        notes.append("The baseline has no regression_threshold, so any loss counts.")
    return tuple(notes)


def _ledger(
    source: Source, layout: DomainLayout, loaded: LoadedLedger | None
) -> LedgerSummary:
    if loaded is None:
        return read_ledger(source, layout.ledger)
    for error in loaded.errors:
        source.report(error)
    return loaded.summary


def _read_domain(
    source: Source,
    layout: DomainLayout,
    settings: LoopSettings,
    loaded: LoadedLedger | None,
) -> Domain:
    baseline = source.load(
        layout.baseline,
        lambda path: parse_baseline(layout, read_object(path), settings),
    )
    unreadable = baseline is None and layout.baseline.exists()
    baseline = baseline or parse_baseline(layout, None, settings)
    series, ledger = (
        read_series(source, layout, baseline, settings),
        _ledger(source, layout, loaded),
    )
    history = source.memo(
        ("history", baseline.history_file),
        partial(read_history, source, baseline.history_file),
    )
    names = [
        *(s.metric_name for s in series.snapshots),
        *(cycle.metric_name for cycle in ledger.recent[-1:]),
    ]
    return Domain(
        layout=layout,
        settings=settings,
        baseline=baseline,
        metric=baseline.metric or next(filter(None, reversed(names)), None),
        polarity=settings.polarity if unreadable else baseline.polarity,
        baseline_value=baseline.value,
        series=series,
        ledger=ledger,
        ledger_path=layout.ledger,
        history=history,
        notes=("baseline.json is unreadable.",)
        if unreadable
        else _notes(layout.domain, baseline, series, ledger),
    )


def _read_results(
    source: Source, layout: DomainLayout, settings: LoopSettings
) -> Domain:
    path = layout.root / "results.tsv"
    results = read_results(source, path, settings)
    return Domain(
        layout=layout,
        settings=settings,
        baseline=parse_baseline(layout, None, settings),
        metric=results.metric,
        polarity=results.polarity,
        baseline_value=next(
            (cycle.metric_after for cycle in results.cycles if cycle.kept), None
        ),
        series=SnapshotSeries((), 1, False),
        ledger=summarise(results.cycles),
        ledger_path=path,
        history=(),
        notes=(results.note,) if results.note else (),
        tries=results.cycles,
    )


def ledger_paths(source: Source) -> dict[str, Path]:
    """The ledger of each domain that has one."""
    paths = {
        path.name.removesuffix(LEDGER_SUFFIX): path
        for path in source.files(source.root / QUALITY / "loops")
        if path.name.endswith(LEDGER_SUFFIX)
    }
    paths.pop(SEED, None)
    return paths


def domain_names(source: Source) -> list[str]:
    """The domains under state/quality."""
    names = set(ledger_paths(source))
    for folder in source.folders(source.root / QUALITY):
        for path in source.files(folder):
            if path.name == "baseline.json" or SNAPSHOT_NAME.fullmatch(path.name):
                names.add(folder.name)
    return sorted(names - {SEED})


def read_domains(
    source: Source, config: Config, ledgers: Mapping[str, LoadedLedger] | None = None
) -> list[Domain]:
    """Every domain. A ledger that is among `ledgers` is not read again."""
    domains: list[Domain] = []
    names = source.memo("domain names", partial(domain_names, source))
    for name in names:
        layout = DomainLayout(source.root, name)
        settings = config.loop(name)
        loaded = (ledgers or {}).get(name)
        read = partial(_read_domain, source, layout, settings, loaded)
        domains.append(source.memo(("domain", name), read, (settings, loaded)))
    results_path = source.root / "results.tsv"
    if source.stamp(results_path) is None:
        return domains
    if RESULTS_DOMAIN in names:
        problem = f"is hidden by {QUALITY}/results; rename that"
        source.report(FileError(results_path, problem))
        return domains
    layout = DomainLayout(source.root, RESULTS_DOMAIN)
    settings = config.loop(RESULTS_DOMAIN)
    read = partial(_read_results, source, layout, settings)
    return [*domains, source.memo("results.tsv", read, settings)]


def unknown_domain(workspace: Workspace, name: str) -> BadInput:
    known = ", ".join(domain_names(Source(workspace.root))) or "none yet"
    return BadInput(
        f"there is no {QUALITY}/{name}/baseline.json; create it, or use one of these domains: {known}"
    )


def current_baseline(workspace: Workspace, name: str) -> tuple[DomainLayout, Baseline]:
    """The baseline in the working tree, for actions that work without one too."""
    layout = DomainLayout(workspace.root, safe_name(name, "domain"))
    data = read_object(layout.baseline) if layout.baseline.exists() else None
    return layout, parse_baseline(layout, data, workspace.config().loop(name))
