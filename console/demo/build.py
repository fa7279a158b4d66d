"""Building the sample workspace.

None of its history is invented. It is made by running gatedeck's own operations on the
small project in `sample/`.
"""

import json
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import resources
from pathlib import Path

from ...core.base.errors import BadInput, Unchecked
from ...core.base.files.read import read_object
from ...core.base.files.write import write_atomic, write_json
from ...core.base.git import Git
from ...core.base.process import run_command
from ...core.base.progress import Inform
from ...core.loops.confirm.models import ConfirmRequest
from ...core.loops.layout import DomainLayout
from ...core.operations import checkpoints, evaluation, gains, goldens, init, loops
from ...core.operations.evaluation import ScoreRequest
from ...core.operations.verify import VerifyRequest, verify
from ...core.workspace.actor import Actor
from ...core.workspace.roots import Workspace

# Set in the sample itself, so that the user's own git settings cannot get in the way.
_GIT_SETTINGS = {
    "user.name": "gatedeck demo",
    "user.email": "demo@localhost",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
    # Otherwise each of the many commits starts a second process.
    "maintenance.auto": "false",
}
_POLARITY_OF_LOOP = {"accuracy": "higher-is-better", "log-loss": "lower-is-better"}
# The loop whose first runs tune.py drives.
_TUNED_LOOP = "log-loss"
_SEARCH = "val_accuracy"
_REGRESSION_THRESHOLD = 0.01
_SCRIPT_SECONDS = 300


class _SampleBuilder:
    """The steps that fill a new sample, in the order in which they must run."""

    def __init__(
        self, workspace: Workspace, actor: Actor, background: ThreadPoolExecutor
    ) -> None:
        self._workspace = workspace
        self._actor = actor
        self._root = workspace.root
        self._git = Git(workspace.root)
        self._background = background
        self._overnight: Future[None]

    def _python(self, script: str, *arguments: str) -> str:
        """Run one of the sample's scripts, and return what it printed."""
        # They need only the standard library, and start sooner with -S.
        command = [sys.executable, "-S", script, *arguments]
        result = run_command(command, self._root, _SCRIPT_SECONDS)
        if result.failure:
            raise Unchecked(f"the sample's {script} {result.summary}")
        return result.stdout

    def _commit(self, message: str) -> None:
        self._git.run("add", "--all")
        self._git.run("commit", "--quiet", "--allow-empty", "--message", message)

    def copy_project(self) -> None:
        for file in resources.files(__package__ or "").joinpath("sample").iterdir():
            if file.is_file():
                folder = "refine-logs" if file.name.startswith("EXPERIMENT_") else ""
                write_atomic(self._root / folder / file.name, file.read_bytes())
        # Written here, because a wheel drops dotfiles.
        write_atomic(self._root / ".gitignore", "__pycache__/\n")
        self._git.run("init", "--quiet", "--initial-branch=main")
        for key, value in _GIT_SETTINGS.items():
            self._git.run("config", key, value)
        self._commit("Add a tiny detector of prompt injections")

    def pin_golden(self) -> None:
        reason = "Pin the trainer before any loop edits it"
        asked = goldens.update(self._workspace, self._actor, None, reason, wait=False)
        if asked.waiting_on:
            checkpoints.decide(
                self._workspace,
                self._actor,
                asked.waiting_on,
                "approve",
                note="approved while the sample was built",
                restart=False,
            )
            goldens.update(self._workspace, self._actor, None, reason, wait=False)
        self._commit(reason)

    def _measure_baseline(self, layout: DomainLayout, polarity: str) -> None:
        self._python("oracle.py", layout.domain, str(layout.last))
        measured = read_object(layout.last)
        baseline = {
            "metric": measured["metric_name"],
            "metric_polarity": polarity,
            "primary_baseline": measured["metric_value"],
            "regression_threshold": _REGRESSION_THRESHOLD,
            "scope_boundary": {
                "allow_edit": ["recipe.json", "model.py"],
                "protected": ["oracle.py", "corpus.py"],
            },
        }
        write_json(layout.baseline, baseline)
        self._commit(f"Measure the baseline of {layout.domain}")

    def measure_baselines(self) -> None:
        for domain, polarity in _POLARITY_OF_LOOP.items():
            self._measure_baseline(DomainLayout(self._root, domain), polarity)

    def _tune(self) -> None:
        """Run tune.py and record its tries, which are far quicker than gated ones."""
        for line in self._python("tune.py").splitlines():
            outcome = json.loads(line)
            loops.record(
                self._workspace,
                self._actor,
                _TUNED_LOOP,
                loop_id=outcome["loop_id"],
                iteration=None,
                status="couldnt_run" if outcome["after"] is None else "ok",
                before=outcome["before"],
                after=outcome["after"],
                passed=outcome["kept"],
                # A ledger has no field for a description, and this is shown instead.
                artifact=outcome["description"],
                commit=outcome["commit"],
            )

    def run_experiments(self) -> None:
        """Do the work that needs no gate. No part reads what another writes."""
        with ThreadPoolExecutor() as pool:
            search = pool.submit(self._python, "search.py")
            experiment = pool.submit(self._python, "experiment.py", "--main")
            self._tune()
            # These raise if a script has failed.
            search.result()
            experiment.result()
        self._commit("Record the tuning, the random search and the main experiment")

    def run_loops(self) -> None:
        for domain in _POLARITY_OF_LOOP:
            layout = DomainLayout(self._root, domain)
            loops.run_loop(self._workspace, self._actor, domain)
            self._python("oracle.py", domain, str(layout.last), "--snapshot")
        goldens.check_harness(self._workspace, self._actor, None)

    def start_search(self) -> None:
        """It has worktrees of its own, so the next steps go on beside it."""

        def python(script: str) -> list[str]:
            return ["{python}", "-S", script]

        request = init.SearchRequest(
            name=_SEARCH,
            polarity="higher-is-better",
            oracle=python("train.py"),
            edit=["train.py"],
            protect=["corpus.py"],
            propose=python("tweak.py"),
            holdout=python("final_eval.py"),
            commit=True,
        )
        init.set_up_search(self._workspace, self._actor, request)
        self._overnight = self._background.submit(self._search_overnight)

    def _search_overnight(self) -> None:
        """Run the search, and learn which of its edits carry the gain."""
        loops.run_loop(self._workspace, self._actor, _SEARCH)
        request = ConfirmRequest(_SEARCH, each=True, workers=2)
        gains.confirm(self._workspace, self._actor, request)

    def evaluate(self) -> None:
        self._python("predict.py")
        evaluation.evaluate(self._workspace, self._actor)
        # This stops at the spend checkpoint, which is left for the visitor.
        request = ScoreRequest(self._root / "messages.jsonl", wait=False)
        evaluation.score(self._workspace, self._actor, request)

    def verify_claims(self) -> None:
        unattended = {"max_claims": 4, "auto_deploy": True, "sanity_first": False}
        verify(self._workspace, self._actor, VerifyRequest(None, unattended))
        # One claim gets a second variant, so that there are two to compare.
        widened = {**unattended, "dimensions": ["dataset", "model"]}
        verify(self._workspace, self._actor, VerifyRequest("C1", widened, resume=True))
        self._overnight.result()
        self._commit("Record the loops, the evaluation and the first verification")
        # This stops at the deploy gate, which is left for the visitor.
        attended = {
            "dimensions": ["method", "dataset", "model"],
            "auto_deploy": False,
            "sanity_first": True,
            "stop_after": [2],
        }
        request = VerifyRequest("C7", attended, resume=True, wait=False)
        verify(self._workspace, self._actor, request)


def build(folder: Path, actor: Actor, inform: Inform) -> Workspace:
    """Build the sample in `folder`. A sample that is there already is left as it is."""
    workspace = Workspace(folder)
    if folder.exists() and any(folder.iterdir()):
        if workspace.config().sample_data:
            return workspace
        raise BadInput(f"{folder} is not empty; name a new folder, or none")
    actor.require_ready(workspace)
    background = ThreadPoolExecutor()
    builder = _SampleBuilder(workspace, actor, background)
    steps = {
        "writing a small project": builder.copy_project,
        "pinning its trainer with a golden": builder.pin_golden,
        "measuring two baselines": builder.measure_baselines,
        "running two searches and the main experiment": builder.run_experiments,
        "running two loops behind the gate": builder.run_loops,
        "starting an overnight search": builder.start_search,
        "training and comparing three models": builder.evaluate,
        "verifying seven claims": builder.verify_claims,
    }
    with background:
        for description, step in steps.items():
            inform(f"{description}…")
            step()
    return workspace
