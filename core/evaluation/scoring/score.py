"""`eval score`: choose the scorers, get approval for those that cost money, and write their predictions."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.locks import hold
from ...base.files.read import sha256_of
from ...base.process import command_line, gatedeck_command
from ...base.progress import Inform, OnProgress
from ...base.text import count, dollars
from ...base.values import digest
from ...checkpoints import actions as checkpoints
from ...checkpoints.models import Question
from ...config.evaluation import ScorerSettings
from ...config.load import CONFIG_NAME
from ...runs import actions as runs
from ...runs.models import RunSpec
from ...spend import approval
from ...spend.account import Account, CapReached
from ...spend.approval import SpendItem, SpendPlan
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from . import local_model, paid
from .judge import make_judge
from .rows import Dataset, read_dataset, write_predictions


@dataclass(frozen=True)
class ScoreRequest:
    """`model` describes one Hugging Face scorer that is not in the config. `here` keeps such scorers off Slurm."""

    input: Path
    scorers: Sequence[str] = ()
    model: ScorerSettings | None = None
    validation: bool = False
    wait: bool = True
    here: bool = False


@dataclass(frozen=True)
class Scored:
    scorer: str
    rows: int
    unscored: int
    path: str | None
    failure: str = ""


class _WorkChanged(Exception):
    """The input or the config changed while the operator was being asked, so everything is read again."""


def _choose(workspace: Workspace, request: ScoreRequest) -> dict[str, ScorerSettings]:
    if request.model:
        return {
            next(iter(request.scorers), None)
            or Path(request.model.model or "").name: request.model
        }
    configured = workspace.config().evaluation.scorers
    known = {
        name: ScorerSettings(kind="hf", model=model)
        for name, model in local_model.PRESETS.items()
    } | configured
    names = request.scorers or list(configured)
    if unknown := [name for name in names if name not in known]:
        raise BadInput(
            f"there is no scorer {unknown[0]}; use {', '.join(known)}, or add it to [evaluation.scorers]"
        )
    if not names:
        raise BadInput(
            "no scorer is configured; add [evaluation.scorers.NAME], or give --scorer or --model"
        )
    return {name: known[name] for name in names}


def _paid_work(
    workspace: Workspace, scorers: Mapping[str, ScorerSettings], dataset: Dataset
) -> list[paid.Work]:
    judges = [
        make_judge(workspace, name, settings)
        for name, settings in scorers.items()
        if settings.kind != "hf"
    ]
    return [paid.Work(workspace.root, judge, dataset) for judge in judges]


def dry_run(workspace: Workspace, request: ScoreRequest) -> list[SpendItem]:
    """What the paid scorers would cost. It needs no key, and writes and sends nothing."""
    dataset = read_dataset(workspace, request.input, request.validation)
    return [
        work.price()
        for work in _paid_work(workspace, _choose(workspace, request), dataset)
    ]


def proposed_cap(items: Sequence[SpendItem]) -> float:
    """Half as much again as the estimate, up to the worst case, in whole cents."""
    estimate, worst = (
        sum(item.estimate or 0 for item in items),
        sum(item.worst_case or 0 for item in items),
    )
    one_call = max((item.worst_case or 0) / (item.calls or 1) for item in items)
    return (
        max(1, math.ceil(round(100 * min(worst, 1.5 * estimate + one_call), 6))) / 100
    )


def _arguments(
    workspace: Workspace, request: ScoreRequest, names: Sequence[str]
) -> list[str]:
    path = workspace.relative(request.input)
    chosen = [f"--scorer={name}" for name in names]
    return [
        "eval",
        "score",
        f"./{path}" if path.startswith("-") else path,
        *chosen,
        *["--val"] * request.validation,
    ]


def _job(works: Sequence[paid.Work], sha256: str) -> str:
    judges = [
        (
            w.judge.name,
            w.judge.vendor.model,
            w.judge.vendor.price,
            w.judge.prompt_version,
        )
        for w in works
    ]
    return f"score-{digest([sha256, judges, [w.judge.settings.base_url for w in works]])[:12]}"


def _approve(
    workspace: Workspace,
    actor: Actor,
    request: ScoreRequest,
    works: list[paid.Work],
    items: list[SpendItem],
    inform: Inform,
) -> Account:
    dataset, names, settings = (
        works[0].dataset,
        [work.judge.name for work in works],
        workspace.config(),
    )

    def question() -> Question:
        if workspace.config() != settings or sha256_of(dataset.path) != dataset.sha256:
            raise _WorkChanged
        return Question(
            kind="spend",
            title=f"Score {count(len(dataset.rows), 'row')} of {dataset.path.name} with {', '.join(names)}",
            plan=SpendPlan(items=items, cap=proposed_cap(items)).model_dump(
                mode="json"
            ),
            bind=[workspace.relative(dataset.path), CONFIG_NAME],
            resume=_arguments(workspace, request, names),
        )

    ask = partial(
        checkpoints.ask,
        workspace,
        actor,
        timeout=None if request.wait else 0,
        inform=inform,
    )
    return approval.obtain(workspace, _job(works, dataset.sha256), question, ask)


def _finish(workspace: Workspace, work: paid.Work) -> Scored:
    judge, dataset = work.judge, work.dataset
    state = judge.settings.contamination_state or "vendor_black_box"
    path = (
        write_predictions(workspace, dataset, judge.name, work.scores, state)
        if work.scores
        else None
    )
    unscored = sum(row.text not in work.scores for row in dataset.rows.values())
    return Scored(
        judge.name,
        len(dataset.rows),
        unscored,
        path,
        next(iter(work.failures.values()), ""),
    )


def _score_paid(
    workspace: Workspace,
    actor: Actor,
    request: ScoreRequest,
    works: list[paid.Work],
    progress: OnProgress,
    inform: Inform,
) -> list[Scored]:
    items = [work.price() for work in works]
    for work in works:
        if work.waiting:
            work.judge.vendor.require_ready()
    if any(item.worst_case for item in items):
        account = _approve(workspace, actor, request, works, items, inform)
        inform(
            f"spending under {account.approval}: {dollars(account.spent())} of a cap of {dollars(account.cap)} so far"
        )
    else:  # an earlier run may have been killed after its last answer
        account = approval.open_account(workspace, _job(works, works[0].dataset.sha256))
    estimates = {
        work.judge.target: item.estimate or 0
        for work, item in zip(works, items, strict=True)
    }
    results: list[Scored] = []
    try:
        for work in works:
            paid.send(work, account, partial(progress, work.judge.name))
            results.append(_finish(workspace, work))
    except CapReached as reached:
        assert account is not None
        left = count(sum(len(work.waiting) for work in works), "call")
        again = command_line(
            _arguments(workspace, request, [work.judge.name for work in works])
        )
        account.close(
            estimates,
            f"To ask for the other {left}, score it again (p on Evaluation): {again}",
        )
        raise Refused(
            f"{reached}. The answers so far are cached; run this again to ask for the other {left}"
        ) from None
    finally:
        if account:
            account.post(estimates)
    if account:
        account.stop()
    return results


def _on_cluster(
    workspace: Workspace,
    request: ScoreRequest,
    name: str,
    settings: ScorerSettings,
    inform: Inform,
) -> Scored:
    options = {
        "model": settings.model,
        "revision": settings.revision,
        "positive-label": settings.positive_label,
    }
    described = [
        f"--{option}={value}"
        for option, value in options.items()
        if value and request.model
    ]
    arguments = [*_arguments(workspace, request, [name]), *described, "--here"]
    command = gatedeck_command("-C", str(workspace.root), *arguments)
    spec = RunSpec(
        id=runs.new_id(f"score {name}"),
        title=f"scorer {name}",
        command=command,
        backend="slurm",
    )
    inform(f"{name} runs on the cluster as {runs.start(workspace, spec).id}")
    if (run := runs.wait(workspace, spec.id)).state != "done":
        raise Unchecked(f"{name} ended as {run.state}; see gatedeck runs logs {run.id}")
    dataset = read_dataset(workspace, request.input, request.validation)
    return Scored(name, len(dataset.rows), 0, dataset.output_for(name))


def _score_local(
    workspace: Workspace,
    dataset: Dataset,
    name: str,
    settings: ScorerSettings,
    progress: OnProgress,
) -> Scored:
    scores = local_model.score_texts(
        workspace.root, settings, dataset.texts, partial(progress, name)
    )
    state = settings.contamination_state or "suspected_contamination"
    return Scored(
        name,
        len(dataset.rows),
        0,
        write_predictions(workspace, dataset, name, scores, state),
    )


def score(
    workspace: Workspace,
    actor: Actor,
    request: ScoreRequest,
    progress: OnProgress,
    inform: Inform,
) -> list[Scored]:
    """Free scorers go first, so that they never wait for an approval."""
    scorers, dataset = (
        _choose(workspace, request),
        read_dataset(workspace, request.input, request.validation),
    )
    works = _paid_work(workspace, scorers, dataset)
    actor.require_writable()
    workspace.hide_runs_from_git()
    clustered = workspace.config().runs.scorers == "slurm" and not request.here
    results = [
        _on_cluster(workspace, request, name, settings, inform)
        if clustered
        else _score_local(workspace, dataset, name, settings, progress)
        for name, settings in scorers.items()
        if settings.kind == "hf"
    ]
    try:
        with ExitStack() as locks:
            for name in (
                work.judge.name for work in works
            ):  # two at once would pay twice for the same rows
                if (
                    locks.enter_context(
                        hold(workspace.private("judges", digest(name)[:16]), wait=False)
                    )
                    is None
                ):
                    raise Refused(
                        f"another `gatedeck eval score` is using {name}; wait for it, or stop it"
                    )
            return results + (
                _score_paid(workspace, actor, request, works, progress, inform)
                if works
                else []
            )
    except _WorkChanged:
        return score(workspace, actor, request, progress, inform)
