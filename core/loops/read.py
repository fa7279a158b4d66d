"""Finding the domains and reading everything that each has left."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.errors import BadInput
from ..base.files.read import read_object
from ..base.files.source import Source
from ..base.text import first_few
from ..config.load import Config
from ..config.loops import LoopSettings
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace, safe_name
from .confirm.read import read_confirmations
from .cycle_journal import LEDGERS_IN_JOURNAL, add_to_summary
from .domain import Domain
from .layout import (
    BASELINE_FILE,
    LAST_FILE,
    LEDGER_SUFFIX,
    LEDGERS,
    QUALITY,
    SNAPSHOT_NAME,
    DomainLayout,
)
from .log_domains import read_with_log
from .logs.find import logs_by_domain
from .measurements import measurements_path, read_measurements
from .models import (
    Baseline,
    LedgerSummary,
    LoadedLedger,
)
from .notes import read_notes
from .pins import changed_for_viewing
from .readers.baseline import parse_baseline
from .readers.history import read_history
from .readers.ledger import SEED, read_ledger
from .readers.snapshots import (
    METRIC_NOT_FOUND,
    SnapshotSeries,
    numeric_paths,
    read_last,
    read_series,
)
from .search.journal import read_unfinished, search_folder

_PATHS_IN_NOTE = 12


def _notes(
    name: str,
    baseline: Baseline,
    series: SnapshotSeries,
    ledger: LedgerSummary,
    paths: Sequence[str],
    is_search: bool,
) -> tuple[str, ...]:
    notes: list[str] = []
    if series.inferred_percent:
        notes.append(
            "Snapshots look like percentages and were divided by 100. "
            "This was inferred."
        )
    any_measured = any(each.value is not None for each in series.snapshots)
    any_without_metric = any(each.gap == METRIC_NOT_FOUND for each in series.snapshots)
    if any_without_metric and not any_measured:
        notes.append(
            'No rule finds the metric. Set metric = "dotted.path" under '
            f"[loops.{name}] in gatedeck.toml."
        )
    if paths:
        offered = first_few(paths, _PATHS_IN_NOTE)
        notes.append(f"The snapshots have numbers at {offered}.")
    if not baseline.exists:
        notes.append("There is no baseline.json, so nothing can count as a regression.")
    elif not baseline.metric and not ledger.cycles:
        notes.append("The baseline names no metric.")
    elif baseline.threshold is None and not is_search:
        notes.append("The baseline has no regression_threshold, so any loss counts.")
    return tuple(notes)


def _metric_name(
    baseline: Baseline, series: SnapshotSeries, ledger: LedgerSummary
) -> str | None:
    """The name in the baseline, else in the last cycle, else in the latest snapshot."""
    if baseline.metric:
        return baseline.metric
    if ledger.recent and ledger.recent[-1].metric_name:
        return ledger.recent[-1].metric_name
    for snapshot in reversed(series.snapshots):
        if snapshot.metric_name:
            return snapshot.metric_name
    return None


def _ledger_summary(
    source: Source, layout: DomainLayout, loaded: LoadedLedger | None
) -> LedgerSummary:
    if loaded is None:
        return read_ledger(source, layout.ledger)
    for error in loaded.errors:
        source.report(error)
    return loaded.summary


def _read_domain(
    source: Source,
    journal: PrivateJournal,
    layout: DomainLayout,
    settings: LoopSettings,
    loaded: LoadedLedger | None,
) -> Domain:
    written = source.load(
        layout.baseline,
        lambda path: parse_baseline(layout, read_object(path), settings),
    )
    unreadable = written is None and layout.baseline.exists()
    baseline = written or parse_baseline(layout, None, settings)
    series = read_series(source, layout, baseline, settings)
    with source.noting_problems() as bad_lines:
        in_file = _ledger_summary(source, layout, loaded)
    in_full = add_to_summary(source, journal, layout, in_file)
    ledger = in_full.summary
    history = source.memo(
        ("history", baseline.history_file),
        partial(read_history, source, baseline.history_file),
    )
    measured = None
    if settings.noise:
        path = measurements_path(journal, layout.domain)
        measured = source.load(path, read_measurements)
    changed_pins = source.memo(
        ("pins", layout.domain),
        partial(changed_for_viewing, source, journal, layout.domain),
        journal,
    )
    paths = numeric_paths(source, series)
    lone_reading = None
    if not (series.snapshots or ledger.cycles):
        lone_reading = read_last(source, layout, baseline, settings)
    if unreadable:
        # The file may say lower-is-better, so the default could judge it all backwards.
        polarity = settings.polarity
        notes = ("baseline.json is unreadable.",)
    else:
        polarity = baseline.polarity
        notes = _notes(
            layout.domain, baseline, series, ledger, paths, settings.is_search
        )
    return Domain(
        layout=layout,
        settings=settings,
        baseline=baseline,
        metric=_metric_name(baseline, series, ledger),
        polarity=polarity,
        baseline_value=baseline.value,
        series=series,
        ledger=ledger,
        ledger_path=layout.ledger,
        history=history,
        notes=notes,
        lone_reading=lone_reading,
        numeric_paths=paths,
        # A cycle on a damaged line is not lost, and has a problem of its own.
        rewound=None if bad_lines else in_full.rewound,
        only_in_journal=in_full.only_in_journal,
        measured=tuple(measured or ()),
        changed_pins=changed_pins,
    )


def _with_gain(source: Source, journal: PrivateJournal, domain: Domain) -> Domain:
    """A domain with its confirmations, its notes and any search that is under way."""
    search = None
    if domain.settings.is_search:
        search = read_unfinished(source, search_folder(journal, domain.name))
    return replace(
        domain,
        confirmations=read_confirmations(source, domain.layout),
        operator_notes=read_notes(source, domain.layout),
        unfinished_search=search,
    )


def ledger_paths(source: Source) -> dict[str, Path]:
    """The ledger of each domain that has one."""
    paths = {
        path.name.removesuffix(LEDGER_SUFFIX): path
        for path in source.files(source.root / LEDGERS)
        if path.name.endswith(LEDGER_SUFFIX)
    }
    paths.pop(SEED, None)
    return paths


def domain_names(source: Source) -> list[str]:
    """The domains under state/quality: each has a ledger, a baseline or a reading."""
    names = set(ledger_paths(source))
    # Git may have removed a ledger that was all there was of its domain.
    journal = PrivateJournal.for_reading(Workspace(source.root))
    names.update(
        path.stem for path in source.files(journal.folder / LEDGERS_IN_JOURNAL)
    )
    for folder in source.folders(source.root / QUALITY):
        for path in source.files(folder):
            is_usual = path.name in (BASELINE_FILE, LAST_FILE)
            if is_usual or SNAPSHOT_NAME.fullmatch(path.name):
                names.add(folder.name)
    return sorted(names - {SEED})


def read_domains(
    source: Source, config: Config, ledgers: Mapping[str, LoadedLedger] | None = None
) -> list[Domain]:
    """Read every domain. A ledger that is among `ledgers` is not read again."""
    ledgers = ledgers or {}
    domains: dict[str, Domain] = {}
    journal = PrivateJournal.for_reading(Workspace(source.root))
    names = source.memo("domain names", partial(domain_names, source), journal)
    for name in names:
        layout = DomainLayout(source.root, name)
        settings = config.loop(name)
        loaded = ledgers.get(name)
        read = partial(_read_domain, source, journal, layout, settings, loaded)
        inputs = (settings, loaded, journal)
        domains[name] = source.memo(("domain", name), read, inputs)

    for name, path in logs_by_domain(source, config, names).items():
        layout = DomainLayout(source.root, name)
        settings = config.loop(name)
        in_state = domains.get(name)
        read = partial(read_with_log, source, layout, settings, path, in_state)
        domain = source.memo(("log", name), read, (settings, path, in_state))
        if domain:
            domains[name] = domain
    return [
        source.memo(("gain", name), partial(_with_gain, source, journal, each), each)
        for name, each in domains.items()
    ]


def unknown_loop(name: str, domains: Sequence[Domain]) -> BadInput:
    """The error for a name that none of `domains` has. It lists theirs."""
    known = ", ".join(domain.name for domain in domains) or "none"
    return BadInput(f"there is no loop {name}; known: {known}")


def read_named_domain(workspace: Workspace, config: Config, name: str) -> Domain:
    """Read one domain, whether it is in `state/` or is only a log."""
    domains = read_domains(Source(workspace.root), config)
    for domain in domains:
        if domain.name == name:
            return domain
    raise unknown_loop(name, domains)


def unknown_domain(workspace: Workspace, name: str) -> BadInput:
    """The error for a name that is no domain. It lists those that are."""
    known = ", ".join(domain_names(Source(workspace.root))) or "none yet"
    return BadInput(
        f"there is no {QUALITY}/{name}/{BASELINE_FILE}; "
        f"create it, or use one of these domains: {known}"
    )


def current_baseline(workspace: Workspace, name: str) -> tuple[DomainLayout, Baseline]:
    """A domain's paths and its baseline in the working tree, or defaults without one.

    The gate must not use this: a loop could have edited the file to loosen it.
    """
    layout = DomainLayout(workspace.root, safe_name(name, "domain"))
    document = None
    if layout.baseline.exists():
        document = read_object(layout.baseline)
    return layout, parse_baseline(layout, document, workspace.config().loop(name))
