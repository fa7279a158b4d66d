"""Measuring each commit of a confirmation on each of its seeds."""

import re
import statistics
import threading
from functools import partial

from ...base.errors import Unchecked
from ...base.files.table import column_name
from ...base.progress import Inform
from ...base.text import number, short_id
from ...base.vocabulary import words_of
from ...config.loops import LoopSettings
from ..gate.oracle_call import require_oracle, run_and_read
from ..readers.snapshots import OracleReading
from ..workers.measured import MeasuredTrees
from ..workers.pool import Worker, add_heading, worker_pool
from .journal import ConfirmJournal
from .plan import ConfirmPlan, PlannedCommit

# The words by which a script tells a hold-out's number, and a validation set's.
_HOLDOUT_WORDS = ("holdout", "heldout", "test")
_VALIDATION_WORDS = ("val", "valid", "validation", "eval", "dev")


class ConfirmRunner:
    """Measures each commit of a plan on each seed, unless that was done before."""

    def __init__(
        self,
        plan: ConfirmPlan,
        trees: dict[str, str],
        journal: ConfirmJournal,
        inform: Inform,
    ) -> None:
        self._plan = plan
        self._rules = plan.rules
        # The tree to measure for each commit.
        self._trees = trees
        self._journal = journal
        self._inform = inform
        self._on_metric = MeasuredTrees(journal.work_folder / "measured.jsonl")
        self._on_holdout = MeasuredTrees(journal.work_folder / "holdout.jsonl")
        self._ends = (plan.commits[0].id, plan.commits[-1].id)
        self._lock = threading.Lock()
        self._jobs_left = [
            (commit.id, seed)
            for seed in journal.seeds
            for commit in plan.commits
            if not self._is_done(commit.id, seed)
        ]
        self._jobs_done = plan.runs - len(self._jobs_left)

    def _needs_holdout(self, commit: str) -> bool:
        return self._rules.settings.holdout is not None and commit in self._ends

    def _is_done(self, commit: str, seed: int) -> bool:
        tree = self._trees[commit]
        if self._needs_holdout(commit) and not self._on_holdout.find(tree, seed):
            return False
        return self._on_metric.find(tree, seed) is not None

    def run(self) -> None:
        if self._jobs_done:
            self._inform(
                f"carrying on after {self._jobs_done} of {self._plan.runs} runs"
            )
        size = min(self._plan.workers, len(self._jobs_left))
        folder = self._journal.folder
        with worker_pool(self._rules, folder, "confirm", size, self._ends[0]) as pool:
            pool.run(self._work)

    def _work(self, worker: Worker) -> None:
        while True:
            with self._lock:
                if not self._jobs_left:
                    return
                commit, seed = self._jobs_left.pop(0)
            value = self._measure(worker, commit, seed)
            with self._lock:
                self._jobs_done += 1
                self._inform(
                    f"confirming [{self._jobs_done}/{self._plan.runs}]: "
                    f"{short_id(commit)} on seed {seed} gives {number(value, 6)}"
                )

    def _measure(self, worker: Worker, commit: str, seed: int) -> float | None:
        """Run the oracle and then the hold-out, which may load what that trained."""
        settings = self._rules.settings
        tree = self._trees[commit]
        worker.worktree.show(commit, edit=tree)
        run = partial(self._run, worker, commit, seed)
        oracle = partial(run, require_oracle(self._rules), self._rules.metric_names)
        made = self._on_metric.measure(tree, seed, oracle)
        if settings.holdout and self._needs_holdout(commit):
            names = self._rules.metric_names
            if settings.holdout_metric:
                names = [settings.holdout_metric]
            holdout = partial(run, settings.holdout, names, is_holdout=True)
            self._on_holdout.measure(tree, seed, holdout)
        return made.reading.value

    def _run(
        self,
        worker: Worker,
        commit: str,
        seed: int,
        command: list[str],
        names: list[str],
        is_holdout: bool = False,
    ) -> OracleReading:
        """Raises if there is no value, so that a later attempt runs it again."""
        workspace = self._rules.workspace
        log_name = f"{short_id(commit)}-{seed}.log"
        log = workspace.private("confirmations", self._journal.id, log_name)
        what = "the hold-out" if is_holdout else "the oracle"
        add_heading(log, f"{what} on {short_id(commit)}, seed {seed}")
        call = worker.oracle_call(seed, log, may_print=True)
        reading = run_and_read(
            worker.worktree.contract_at(commit), command, names, call
        )
        is_plain = len(names) == 1 and not self._rules.settings.holdout_metric
        if is_holdout and is_plain:
            reading = _under_holdouts_name(reading, names[0], self._rules.settings)
        if reading.value is None:
            misfire = reading.misfire.replace("the oracle", what, 1)
            cure = "`link` names the files outside git that a worktree needs"
            if is_holdout and reading.numbers:
                cure = "`holdout_metric` names its number, in the metric's direction"
            raise Unchecked(
                f"{short_id(commit)} cannot be measured on seed {seed}: {misfire}. "
                f"The log is {workspace.relative(log)}, and {cure}"
            )
        return reading

    def values(self, commit: PlannedCommit, *, on_holdout: bool = False) -> list[float]:
        """A commit's value on each seed."""
        measured = self._on_holdout if on_holdout else self._on_metric
        values: list[float] = []
        for seed in self._journal.seeds:
            made = measured.find(self._trees[commit.id], seed)
            assert made is not None and made.reading.value is not None
            values.append(made.reading.value)
        return values

    def mean_seconds(self) -> float:
        return round(
            statistics.fmean(each.seconds for each in self._on_metric.all()), 3
        )


def _words(name: str) -> tuple[str, ...]:
    """The words of a name, in which "hold-out" and "held out" are one."""
    return words_of(re.sub(r"(hold|held)[\W_]out", r"\1out", column_name(name)))


def _under_holdouts_name(
    reading: OracleReading, name: str, settings: LoopSettings
) -> OracleReading:
    """A reading of `test/loss`, say, if the hold-out reports that for `val_loss`.

    A script may print its validation score too, which must not pass for the hold-out's.
    """
    stem = [word for word in _words(name) if word not in _VALIDATION_WORDS]
    for split in _HOLDOUT_WORDS:
        for reported, value in reading.numbers.items():
            if sorted(_words(reported)) == sorted([split, *stem]):
                return OracleReading(value * (settings.scale or 1), misfire="")
    return reading
