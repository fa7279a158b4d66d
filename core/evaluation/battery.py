"""From predictions to every record. Nothing here reads or writes."""

from dataclasses import dataclass

from ..base.errors import BadInput
from ..base.progress import OnProgress
from ..base.text import count
from ..base.values import grouped
from ..config.evaluation import EvaluationSettings
from . import across_runs, per_run, rules
from .layout import IID, POOLED
from .models import Battery, Skipped
from .predictions import Predictions

# The step under way, and the share of it that is done.


@dataclass(frozen=True)
class Computed:
    battery: Battery
    notes: list[str]
    skipped: list[Skipped]


def slices_of(sources: list[str], ood: list[str]) -> dict[str, list[str]]:
    """Each slice's sources: every source alone, then the two pools."""
    pools = {
        POOLED: [s for s in sources if s in ood],
        IID: [s for s in sources if s not in ood],
    }
    if POOLED in sources or (IID in sources and IID in ood):
        raise BadInput(
            f"a source is called {POOLED if POOLED in sources else IID}, which names a pool; rename it"
        )
    return {
        name: members
        for name, members in ({s: [s] for s in sources} | pools).items()
        if members
    }


def _leaks(test: Predictions, val: Predictions) -> list[str]:
    def identities(predictions: Predictions) -> list[object]:
        return list(zip(predictions.keys, predictions.text_hashes, strict=True))

    in_test, in_val, tested = (
        identities(test),
        identities(val),
        {run.key: run for run in test.runs},
    )
    for run in val.runs:
        if run.key in tested and (
            both := {in_val[i] for i in run.rows}
            & {in_test[i] for i in tested[run.key].rows}
        ):
            return [
                f"{run.name} has {count(len(both), 'row')} in both validation and test, which flatters its fit"
            ]
    return []


def _notes(
    test: Predictions, val: Predictions, settings: EvaluationSettings
) -> list[str]:
    rungs, tested, sources = (
        {run.rung for run in test.runs},
        {run.key for run in test.runs},
        test.sources,
    )
    unknown = sorted(
        {rung for pair in settings.headline_pairs for rung in pair} - rungs
    )
    return [
        *test.notes,
        *val.notes,
        *rules.near_duplicates("rungs", (run.rung for run in (*test.runs, *val.runs))),
        *rules.near_duplicates("sources", sources),
        *(
            f"ood_slices names {name}, but no row has that source"
            for name in settings.ood_slices
            if name not in sources
        ),
        *(
            []
            if settings.ood_slices
            else [f"ood_slices is not set, so every source counts as {IID}"]
        ),
        *(f"headline_pairs names {rung}, but no row has that rung" for rung in unknown),
        *(
            f"{run.name} has validation rows but no test rows"
            for run in val.runs
            if run.key not in tested
        ),
        *_leaks(test, val),
    ]


def compute(
    test: Predictions,
    val: Predictions,
    settings: EvaluationSettings,
    progress: OnProgress,
) -> Computed:
    battery, skipped = Battery(), list[Skipped]()

    def skip(what: str, reason: str) -> None:
        skipped.append(Skipped(what=what, reason=reason))

    slices = slices_of(test.sources, settings.ood_slices)
    for index, (name, sources) in enumerate(slices.items()):

        def advance(share: float, index: int = index) -> None:
            progress("Metrics and bootstrap", (index + share) / len(slices))

        rows = test.rows_from(sources)
        runs = [part for run in test.runs if (part := run.within(rows)).rows.size]
        cells = [per_run.metrics_of(run, name, settings.seed) for run in runs]
        for rung, undefined in grouped(
            (cell for cell in cells if cell.reason), lambda cell: cell.rung
        ).items():
            skip(
                f"ranking metrics of {rung} on {name}, in {count(len(undefined), 'run')}",
                undefined[0].reason or "",
            )
        bootstrap = across_runs.SliceBootstrap(name, runs, settings, advance)
        for summary in rules.summarise(cells):
            found = bootstrap.auprc_interval(summary.rung)
            if found and found.low is None:
                skip(
                    f"the AUPRC interval of {summary.rung} on {name}",
                    "over 5% of the resamples had one class",
                )
            bounds = (
                {"auprc_ci_lo": found.low, "auprc_ci_hi": found.high} if found else {}
            )
            battery.slices.append(summary.model_copy(update=bounds))
        battery.metrics.extend(cells)
        battery.pairs.extend(bootstrap.cells(skip))
        advance(1)
    battery.cross_fold.extend(across_runs.cross_fold(battery.metrics, settings, skip))
    validation = {run.key: run for run in val.runs}
    for done, run in enumerate(test.runs, 1):
        per_run.add_fitted(battery, run, validation.get(run.key), settings, skip)
        progress("Calibration and thresholds", done / len(test.runs))
    return Computed(battery, _notes(test, val, settings), skipped)
