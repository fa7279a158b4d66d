"""`eval score`: choose the scorers, run the free ones, and then the paid ones."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ...base.errors import BadInput, Unchecked
from ...base.files.source import Source
from ...base.process import gatedeck_command
from ...base.progress import Inform, OnProgress
from ...config.evaluation import ScorerSettings
from ...runs import actions as runs
from ...runs.models import RunSpec
from ...spend.approval import SpendItem
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..models import ScoredBy, ScoringRecord
from ..tabular import read_about
from . import local_model, paid
from .judge import make_judge
from .models import ScoreRequest, ScorerOutcome
from .rows import Dataset, outcome_of, read_dataset, write_predictions
from .workload import JudgeWorkload


def _choose_scorers(
    workspace: Workspace, request: ScoreRequest
) -> dict[str, ScorerSettings]:
    """The settings of each scorer to use, by the name that its rung will have."""
    if request.model:
        name = request.scorers[0] if request.scorers else ""
        return {name or Path(request.model.model or "").name: request.model}

    configured = workspace.config().evaluation.scorers
    presets = {
        name: ScorerSettings(kind="hf", model=model)
        for name, model in local_model.PRESETS.items()
    }
    known = presets | configured
    names = request.scorers or list(configured)
    if not names:
        raise BadInput(
            "no scorer is configured; add [evaluation.scorers.NAME], or give --scorer "
            "or --model"
        )
    for name in names:
        if name not in known:
            raise BadInput(
                f"there is no scorer {name}; use {', '.join(known)}, or add it to "
                "[evaluation.scorers]"
            )
    return {name: known[name] for name in names}


def _is_free(settings: ScorerSettings) -> bool:
    return settings.kind == "hf"


def _judge_workloads(
    workspace: Workspace, scorers: Mapping[str, ScorerSettings], dataset: Dataset
) -> list[JudgeWorkload]:
    return [
        JudgeWorkload(workspace.root, make_judge(workspace, name, settings), dataset)
        for name, settings in scorers.items()
        if not _is_free(settings)
    ]


def dry_run(workspace: Workspace, request: ScoreRequest) -> list[SpendItem]:
    """Price the paid scorers. It needs no key, and writes and sends nothing."""
    dataset = read_dataset(workspace, request.input, request.validation)
    scorers = _choose_scorers(workspace, request)
    items: list[SpendItem] = []
    for workload in _judge_workloads(workspace, scorers, dataset):
        workload.load_cached()
        items.append(workload.price())
    return items


def _model_options(model: ScorerSettings) -> list[str]:
    """Spell a scorer that is not in the config as options of the command."""
    options = {
        "model": model.model,
        "revision": model.revision,
        "positive-label": model.positive_label,
    }
    return [f"--{option}={value}" for option, value in options.items() if value]


def _score_on_cluster(
    workspace: Workspace,
    request: ScoreRequest,
    dataset: Dataset,
    name: str,
    settings: ScorerSettings,
    inform: Inform,
) -> ScorerOutcome:
    """Run this same command for one free scorer as a Slurm job, and wait for it."""
    arguments = request.arguments(workspace, [name])
    if request.model:
        arguments += _model_options(request.model)
    arguments.append("--here")  # or else the job would submit another
    spec = RunSpec(
        id=runs.new_id(f"score {name}"),
        title=f"scorer {name}",
        command=gatedeck_command("-C", str(workspace.root), *arguments),
        backend="slurm",
    )
    started = runs.start(workspace, spec)
    inform(f"{name} runs on the cluster as {started.id}")
    run = runs.wait(workspace, spec.id)
    if run.state != "done":
        raise Unchecked(f"{name} ended as {run.state}; see gatedeck runs logs {run.id}")
    path = dataset.output_for(name)
    # On a shared file system, the job's file may take a moment to appear here.
    written = Source(workspace.root).load(
        workspace.root / path, partial(read_about, model=ScoringRecord)
    )
    known = ScoringRecord(scored_by=ScoredBy(rung=name, model=settings.model or ""))
    return outcome_of(dataset, written or known, path)


def _score_here(
    workspace: Workspace,
    dataset: Dataset,
    name: str,
    settings: ScorerSettings,
    progress: OnProgress,
) -> ScorerOutcome:
    advance = partial(progress, name)
    scores, scored_by = local_model.score_texts(
        workspace.root, name, settings, dataset.texts, advance
    )
    record = ScoringRecord(scored_by=scored_by)
    # Unless told otherwise, assume that a published model may have seen these rows.
    contamination = settings.contamination_state or "suspected_contamination"
    path = write_predictions(workspace, dataset, record, scores, contamination)
    return outcome_of(dataset, record, path)


def score(
    workspace: Workspace,
    actor: Actor,
    request: ScoreRequest,
    progress: OnProgress,
    inform: Inform,
) -> list[ScorerOutcome]:
    """Score the input with each chosen scorer, and write their prediction files."""
    scorers = _choose_scorers(workspace, request)
    dataset = read_dataset(workspace, request.input, request.validation)
    workloads = _judge_workloads(workspace, scorers, dataset)
    actor.require_writable()
    workspace.hide_runs_from_git()

    # The free scorers go first, so that they never wait for an approval.
    on_cluster = workspace.config().runs.scorers == "slurm" and not request.here
    results: list[ScorerOutcome] = []
    for name, settings in scorers.items():
        if not _is_free(settings):
            continue
        if on_cluster:
            results.append(
                _score_on_cluster(workspace, request, dataset, name, settings, inform)
            )
        else:
            results.append(_score_here(workspace, dataset, name, settings, progress))
    if not workloads:
        return results

    judging = paid.PaidScoring(workspace, request, dataset, workloads)
    try:
        return results + judging.run(actor, progress, inform)
    except paid.InputsChanged:
        return score(workspace, actor, request, progress, inform)
