"""Building the sample. All of its history is made by running gatedeck's own actions on a real little project."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import resources
from pathlib import Path

from ...core.base.errors import BadInput, Unchecked, Waiting
from ...core.base.files.read import read_object
from ...core.base.files.write import write_atomic, write_json
from ...core.base.git import Git
from ...core.base.process import run_command
from ...core.evaluation.actions import run_battery
from ...core.evaluation.scoring import score
from ...core.loops.layout import DomainLayout
from ...core.loops.runner.loop import run_loop
from ...core.numeric.harness import check, find_harness
from ...core.numeric.update import update
from ...core.operations import answers
from ...core.verify.engine import pipeline
from ...core.verify.engine.begin import VerifyRequest
from ...core.workspace.roots import Workspace

_GIT_SETTINGS = {
    "user.name": "gatedeck demo",
    "user.email": "demo@localhost",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
}
_LOOPS = {"accuracy": ("higher-is-better", 0.01), "log-loss": ("lower-is-better", 0.01)}


def _quiet(*_: object) -> None:
    pass


def _python(workspace: Workspace, *arguments: str) -> None:
    if (
        outcome := run_command([sys.executable, *arguments], workspace.root, 300)
    ).failure:
        raise Unchecked(f"the sample's {arguments[0]} {outcome.summary}")


def _commit(workspace: Workspace, message: str) -> None:
    git = Git(workspace.root)
    git.run("add", "--all")
    git.run("commit", "--quiet", "--allow-empty", "--message", message)


def _copy_project(workspace: Workspace) -> None:
    for file in resources.files(__package__ or "").joinpath("sample").iterdir():
        if file.is_file():
            folder = "refine-logs" if file.name.startswith("EXPERIMENT_") else ""
            write_atomic(workspace.root / folder / file.name, file.read_bytes())
    write_atomic(workspace.root / ".gitignore", "__pycache__/\n")
    git = Git(workspace.root)
    git.run("init", "--quiet", "--initial-branch=main")
    for key, value in _GIT_SETTINGS.items():
        git.run("config", key, value)
    _commit(workspace, "Add a tiny detector of prompt injections")


def _pin_golden(workspace: Workspace) -> None:
    harness, reason = (
        find_harness(workspace, workspace.config(), None),
        "Pin the trainer before any loop edits it",
    )
    try:
        update(harness, reason, wait=False, inform=_quiet)
    except Waiting as waiting:
        answers.decide(
            workspace,
            waiting.checkpoint_id,
            "approve",
            "approved while the sample was built",
        )
        update(harness, reason, wait=False, inform=_quiet)
    _commit(workspace, reason)


def _run_loops(workspace: Workspace) -> None:
    for domain, (polarity, threshold) in _LOOPS.items():
        layout = DomainLayout(workspace.root, domain)
        _python(workspace, "oracle.py", domain, str(layout.last))
        measured = read_object(layout.last)
        baseline = {
            "metric": measured["metric_name"],
            "metric_polarity": polarity,
            "primary_baseline": measured["metric_value"],
            "regression_threshold": threshold,
            "scope_boundary": {
                "allow_edit": ["recipe.json", "model.py"],
                "protected": ["oracle.py", "corpus.py"],
            },
        }
        write_json(layout.baseline, baseline)
        _commit(workspace, f"Measure the baseline of {domain}")
        run_loop(workspace, domain)
        _python(workspace, "oracle.py", domain, str(layout.last), "--snapshot")
    check(find_harness(workspace, workspace.config(), None))


def _evaluate(workspace: Workspace) -> None:
    _python(workspace, "predict.py")
    run_battery(workspace, {}, _quiet)
    with suppress(Waiting):
        score.score(
            workspace,
            score.ScoreRequest(workspace.root / "messages.jsonl", wait=False),
            _quiet,
            _quiet,
        )


def _verify(workspace: Workspace) -> None:
    _python(workspace, "experiment.py", "--main")
    pipeline.verify(
        workspace,
        VerifyRequest(
            None, {"max_claims": 4, "auto_deploy": True, "sanity_first": False}
        ),
    )
    _commit(workspace, "Record the loops, the evaluation and the first verification")
    last = {
        "dimensions": ["method", "dataset", "model"],
        "auto_deploy": False,
        "sanity_first": True,
        "stop_after": [2],
    }
    with suppress(Waiting):
        pipeline.verify(workspace, VerifyRequest("C7", last, resume=True, wait=False))


_STEPS = {
    "writing a small project": _copy_project,
    "pinning its trainer with a golden": _pin_golden,
    "running two loops behind the gate": _run_loops,
    "training and comparing three models": _evaluate,
    "verifying seven claims": _verify,
}


def build(folder: Path, inform: Callable[[str], None]) -> Workspace:
    """A sample that is there already is left as it is."""
    workspace = Workspace(folder)
    if folder.exists() and any(folder.iterdir()):
        if workspace.config().sample_data:
            return workspace
        raise BadInput(f"{folder} is not empty; name a new folder, or none")
    for step, run in _STEPS.items():
        inform(f"{step}…")
        run(workspace)
    return workspace
