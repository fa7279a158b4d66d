"""Computing every record from the predictions. Nothing here reads or writes a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ..base.errors import BadInput
from ..base.progress import OnProgress
from ..base.text import count
from ..base.values import grouped
from ..config.evaluation import EvaluationSettings
from . import per_run, rules
from .across_runs import SliceBootstrap, cross_fold_records
from .layout import IID, POOLED
from .left_out import RunOnSlice, runs_on
from .models import Battery, OnSkip, ScoredBy, Skipped, SliceSummary
from .predictions import Predictions


@dataclass(frozen=True)
class ComputedBattery:
    """The outcome of `eval run`: the records, and what to know when reading them."""

    battery: Battery
    notes: list[str]  # oddities of the predictions or the settings
    skipped: list[Skipped]
    scored_by: list[ScoredBy]
    # The files under evals/ that played no part. Whoever read the others fills it in.
    unread: Sequence[str] = ()


def _slices(sources: list[str], ood_sources: list[str]) -> dict[str, list[str]]:
    """Map each slice to its sources: first every source alone, then the two pools."""
    if POOLED in sources:
        raise BadInput(f"a source is called {POOLED}, which names a pool; rename it")
    # A source may be called iid if it is in that pool, which then takes its place.
    if IID in sources and IID in ood_sources:
        raise BadInput(f"a source is called {IID}, which names a pool; rename it")
    slices = {source: [source] for source in sources}
    slices[POOLED] = [source for source in sources if source in ood_sources]
    slices[IID] = [source for source in sources if source not in ood_sources]
    return {name: members for name, members in slices.items() if members}


def _with_interval(
    summary: SliceSummary, bootstrap: SliceBootstrap, skip: OnSkip
) -> SliceSummary:
    interval = bootstrap.auprc_interval(summary.rung)
    if interval is None:
        return summary
    if interval.is_void:
        what = f"the AUPRC interval of {summary.rung} on {summary.slice_name}"
        skip(what, "over 5% of the resamples had one class")
    bounds = {"auprc_ci_lo": interval.low, "auprc_ci_hi": interval.high}
    return summary.model_copy(update=bounds)


def _add_slice(
    battery: Battery,
    name: str,
    runs: Sequence[RunOnSlice],
    settings: EvaluationSettings,
    skip: OnSkip,
    advance: Callable[[float], None],
) -> None:
    """Add one slice's metrics, summaries and comparisons to the battery."""
    cells = [
        per_run.metrics_of(run, left_out, name, settings.seed) for run, left_out in runs
    ]
    battery.metrics.extend(cells)
    undefined = [cell for cell in cells if cell.reason]
    for rung, own in grouped(undefined, lambda cell: cell.rung).items():
        what = f"ranking metrics of {rung} on {name}, in {count(len(own), 'run')}"
        skip(what, own[0].reason or "")

    with_scores = [run for run, _left_out in runs if run.rows.size]
    bootstrap = SliceBootstrap(name, with_scores, settings)
    bootstrap.run(advance)
    for summary in rules.summarise(cells):
        battery.slices.append(_with_interval(summary, bootstrap, skip))
    battery.pairs.extend(bootstrap.paired_cells(skip))
    advance(1)


def _settings_notes(test: Predictions, settings: EvaluationSettings) -> Iterator[str]:
    """Note the settings that do not fit the predictions."""
    sources = test.sources
    for source in settings.ood_slices:
        if source not in sources:
            yield f"ood_slices names {source}, but no row has that source"
    if not settings.ood_slices:
        yield f"ood_slices is not set, so every source counts as {IID}"
    featured = {rung for pair in settings.headline_pairs for rung in pair}
    for rung in sorted(featured - {run.rung for run in test.runs}):
        yield f"headline_pairs names {rung}, but no row has that rung"


def _validation_notes(test: Predictions, validation: Predictions) -> Iterator[str]:
    """Note runs with no test rows, and the first that has rows in both sets."""
    tested = {run.key: run for run in test.runs}
    for run in validation.runs:
        if run.key not in tested:
            yield f"{run.name} has validation rows but no test rows"

    # Both folders may number their rows from 0, so the text has to match as well.
    test_rows = list(zip(test.keys, test.text_hashes, strict=True))
    validation_rows = list(zip(validation.keys, validation.text_hashes, strict=True))
    for run in validation.runs:
        if run.key not in tested:
            continue
        fitted_on: set[object] = {validation_rows[row] for row in run.rows}
        tested_on: set[object] = {test_rows[row] for row in tested[run.key].rows}
        leaked = len(fitted_on & tested_on)
        if leaked:
            yield (
                f"{run.name} has {count(leaked, 'row')} in both validation and test, "
                "which flatters its fit"
            )
            return


def _left_out_of_validation(validation: Predictions) -> Iterator[str]:
    for run, left_out in runs_on(validation, validation.sources):
        if left_out.size:
            positives = int(left_out.sum())
            yield (
                f"{run.name} left out {count(positives, 'positive')} and "
                f"{count(left_out.size - positives, 'negative')} of the validation "
                "rows, so its calibrators and thresholds rest on the others"
            )


def _revision_notes(scored_by: Sequence[ScoredBy]) -> Iterator[str]:
    for rung, files in grouped(scored_by, lambda each: each.rung).items():
        models = sorted({rules.model_text(each) for each in files})
        if len(models) > 1:
            yield (
                f"the predictions of {rung} come from {' and from '.join(models)}; "
                "score every file with one of them"
            )


def _notes(
    test: Predictions, validation: Predictions, settings: EvaluationSettings
) -> list[str]:
    rungs = [run.rung for run in test.runs + validation.runs]
    return [
        *test.notes,
        *validation.notes,
        *rules.near_duplicates("rungs", rungs),
        *rules.near_duplicates("sources", test.sources),
        *_settings_notes(test, settings),
        *_validation_notes(test, validation),
        *_left_out_of_validation(validation),
        *_revision_notes(test.scored_by + validation.scored_by),
    ]


def compute(
    test: Predictions,
    validation: Predictions,
    settings: EvaluationSettings,
    progress: OnProgress,
) -> ComputedBattery:
    """Compute every record. What cannot be computed is listed, and is no error."""
    battery = Battery()
    skipped: list[Skipped] = []
    slices = _slices(test.sources, settings.ood_slices)

    def skip(what: str, reason: str) -> None:
        skipped.append(Skipped(what=what, reason=reason))

    def advance_within(done: int, share: float) -> None:
        progress("Metrics and bootstrap", (done + share) / len(slices))

    for done, (name, sources) in enumerate(slices.items()):
        runs = runs_on(test, sources)
        _add_slice(battery, name, runs, settings, skip, partial(advance_within, done))
    battery.cross_fold.extend(cross_fold_records(battery.metrics, settings, skip))

    validation_runs = {run.key: run for run in validation.runs}
    for done, run in enumerate(test.runs, 1):
        per_run.add_calibration_and_thresholds(
            battery, run, validation_runs.get(run.key), settings, skip
        )
        progress("Calibration and thresholds", done / len(test.runs))
    notes = _notes(test, validation, settings)
    scored_by = list(dict.fromkeys(test.scored_by))
    return ComputedBattery(battery, notes, skipped, scored_by)
