"""Running a confirmation: every commit on every seed, across kills, and its record."""

import statistics
import threading
from functools import partial
from itertools import pairwise

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.table import column_name
from ...base.progress import Inform, ignore
from ...base.text import number
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..gate.oracle_call import require_oracle, run_and_read
from ..readers.snapshots import OracleReading
from ..runner.branch import short_id
from ..workers.measured import MeasuredTrees
from ..workers.pool import Worker, add_heading, worker_pool
from . import rules as gain_rules
from .evaluator import OriginalEvaluator
from .journal import ConfirmJournal, open_journal
from .models import CommitGain, Confirmation, ConfirmRequest, HoldoutGain
from .plan import ConfirmPlan, PlannedCommit, plan_confirmation

# What a hold-out's script may call the metric, if not by its own name.
_HOLDOUT_PREFIXES = ("holdout_", "test_")


class _ConfirmRunner:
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
        if is_holdout:
            reading = _under_holdouts_name(reading, names)
        if reading.value is None:
            misfire = reading.misfire.replace("the oracle", what, 1)
            cure = "`link` names the files outside git that a worktree needs"
            if is_holdout and reading.numbers:
                cure = "`holdout_metric` names the hold-out's number"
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


def _under_holdouts_name(reading: OracleReading, names: list[str]) -> OracleReading:
    """A reading of `test_accuracy`, say, if the hold-out reports one for `accuracy`.

    A script may print its validation score too, which must not pass for the hold-out's.
    """
    if len(names) != 1:
        return reading
    stem = column_name(names[0]).removeprefix("val_").removeprefix("eval_")
    for prefix in _HOLDOUT_PREFIXES:
        value = reading.numbers.get(prefix + stem)
        if value is not None:
            return OracleReading(value, misfire="")
    return reading


def _commit_gains(plan: ConfirmPlan, runner: _ConfirmRunner) -> list[CommitGain]:
    polarity = plan.rules.baseline.polarity
    gains: list[CommitGain] = []
    for earlier, later in pairwise(plan.commits):
        values = runner.values(later)
        paired = gain_rules.paired_gains(runner.values(earlier), values, polarity)
        interval = gain_rules.interval_of(paired)
        subject = ["log", "-1", "--no-show-signature", "--format=%s", later.id]
        commit_gain = CommitGain(
            **dict(interval),
            commit=later.id,
            description=later.description or plan.rules.git.run(*subject),
            claimed_gain=plan.claimed(earlier, later),
            carries=interval.ci_lo > 0,
            values=values,
        )
        gains.append(commit_gain)
    return gains


def _conclude(
    plan: ConfirmPlan,
    runner: _ConfirmRunner,
    evaluator: OriginalEvaluator,
    journal: ConfirmJournal,
) -> Confirmation:
    polarity = plan.rules.baseline.polarity
    first, *_between, last = plan.commits
    before = runner.values(first)
    after = runner.values(last)
    gains = gain_rules.paired_gains(before, after, polarity)
    interval = gain_rules.interval_of(gains)

    holdout = None
    holdout_gains: list[float] = []
    if plan.rules.settings.holdout:
        from_values = runner.values(first, on_holdout=True)
        to_values = runner.values(last, on_holdout=True)
        holdout_gains = gain_rules.paired_gains(from_values, to_values, polarity)
        holdout = HoldoutGain(
            **dict(gain_rules.interval_of(holdout_gains)),
            uses=journal.holdout_uses(),
            from_values=from_values,
            to_values=to_values,
        )
    verdict = gain_rules.verdict_of(interval, holdout)
    seeds_needed = None
    if verdict == "unconfirmed":
        seeds_needed = gain_rules.seeds_to_settle(gains, holdout_gains)
    claimed = plan.claimed(first, last)
    return Confirmation(
        **dict(interval),
        id=journal.id,
        at=clock.now().replace(microsecond=0),
        domain=plan.rules.domain,
        metric=" + ".join(plan.rules.metric_names),
        polarity=polarity,
        from_commit=first.id,
        to_commit=last.id,
        seeds=journal.seeds,
        from_values=before,
        to_values=after,
        claimed_gain=claimed,
        overclaimed=gain_rules.is_overclaimed(claimed, interval),
        verdict=verdict,
        seeds_needed=seeds_needed,
        ignores_seed=len(set(before)) == len(set(after)) == 1,
        holdout=holdout,
        commits=_commit_gains(plan, runner) if plan.is_of_each else [],
        evaluator_digest=evaluator.digest,
        evaluator_changed=evaluator.changed(),
        unprotected_changed=evaluator.unprotected_changed(),
        run_seconds=runner.mean_seconds(),
    )


def confirm(
    workspace: Workspace, actor: Actor, request: ConfirmRequest, inform: Inform = ignore
) -> Confirmation:
    """Measure a loop's gain again on fresh seeds, and store what that shows.

    One that was cut short goes on with its seeds, if it is asked for in the same way.
    """
    actor.require_writable()
    plan = plan_confirmation(workspace, request)
    rules = plan.rules
    for doubt in plan.doubts:
        inform(f"the log's reading is a guess: {doubt}")
    commits = [commit.id for commit in plan.commits]
    evaluator = OriginalEvaluator(rules, commits)
    trees = {commit: evaluator.laid_over(commit) for commit in commits}
    with open_journal(plan, list(trees.values())) as journal:
        runner = _ConfirmRunner(plan, trees, journal, inform)
        runner.run()
        return journal.finish(_conclude(plan, runner, evaluator, journal))
