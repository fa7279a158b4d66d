"""What a search's workers share: whose turn it is, what is best, and when to stop."""

import statistics
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...base import clock
from ...base.cancelling import raise_if_cancelled
from ...base.errors import BadInput, Refused
from ...base.progress import Inform
from ...llm.agent_budget import AgentBudget, AgentLimits
from ...spend.journal import SpendEvent
from ..gate.contract import Contract
from ..models import Cycle
from ..readers.ledger import parse_cycle
from ..rules import limits_for
from ..runner.brief import read_goal
from ..runner.endings import LoopEnding, RunTally, halted, reached_cap, reached_target
from ..runner.loop_git import LoopGit
from ..runner.readiness import short_list
from ..workers.measured import MeasuredTrees
from .branch import try_ref
from .journal import SearchJournal
from .models import MeasuredCommit, TryRecord
from .recording import SearchRecorder, TryResult
from .rules import failures_in_a_row, out_of_patience

_WAIT_SECONDS = 0.2
_PATHS_REMEMBERED = 50


@dataclass(frozen=True)
class Turn:
    """A try for a worker to make or to go on with, and the money for its agent."""

    record: TryRecord
    reservation: SpendEvent | None = None


class SearchBoard:
    """The state of a running search. Every change goes through its journal."""

    def __init__(self, rules: Contract, journal: SearchJournal, inform: Inform) -> None:
        self.rules = rules
        self.journal = journal
        self.inform = inform
        self.measured = MeasuredTrees(journal.folder / "measured.jsonl")
        self.recorder = SearchRecorder(rules, journal, inform)
        self.budget = None
        if rules.settings.agent:
            settings = rules.settings
            self.budget = AgentBudget(
                rules.workspace,
                journal.progress.loop_id,
                target=f"{settings.agent} in {rules.domain}",
                limits=AgentLimits(settings.max_usd, settings.max_usd_per_try),
            )
        self.ending: LoopEnding | None = None
        self._git = rules.git
        self.loop_git = LoopGit(self._git, journal.folder)
        self._trees: dict[str, str] = {}
        self._changed = threading.Condition()
        self._goal = ""
        # The clock reads the seconds used, counted through every restart.
        self._clock_zero = time.monotonic() - journal.progress.seconds_used
        self._done: list[TryRecord] = []
        self._cycles: list[Cycle] = []
        for record in journal.done():
            self._count(record)
        # The tries that workers have, and those that a kill has left for them.
        self._under_way: dict[int, TryRecord] = {}
        self._interrupted: list[TryRecord] = []

    def recover(self) -> None:
        """Finish or hand out again what a kill cut short. Its commands have ended."""
        progress = self.journal.progress
        records = self.journal.under_way()
        refs = [try_ref(progress.loop_id, record.number) for record in records]
        self.loop_git.clear_locks_of([f"refs/heads/{progress.branch}", *refs])
        if self.budget:
            self.budget.settle_interrupted()
        for record in records:
            if record.step == "decided":
                self._carry_out(record, after_kill=True)
            elif record.step == "proposing":
                self.journal.forget(record)
            else:
                self._interrupted.append(record)

    # Looking.

    @property
    def done(self) -> list[TryRecord]:
        with self._changed:
            return list(self._done)

    @property
    def kept(self) -> list[MeasuredCommit]:
        return [record.kept for record in self.done if record.kept]

    @property
    def best(self) -> MeasuredCommit:
        """The last kept commit, on which every new edit is made."""
        progress = self.journal.progress
        assert progress.start_value is not None
        start = MeasuredCommit(commit=progress.start, value=progress.start_value)
        return [start, *self.kept][-1]

    def tree_of(self, commit: str) -> str:
        if commit not in self._trees:
            self._trees[commit] = self._git.run("rev-parse", f"{commit}^{{tree}}")
        return self._trees[commit]

    def descriptions_under_way(self) -> list[str]:
        with self._changed:
            records = list(self._under_way.values())
        return [record.description for record in records if record.description]

    def goal(self) -> str:
        """The goal as it is now, or as it last was if its file cannot be read."""
        with suppress(BadInput):
            self._goal = read_goal(self.rules)
        return self._goal

    # Taking turns.

    def stop(self, ending: LoopEnding) -> None:
        """Hand out no more tries."""
        with self._changed:
            self.ending = self.ending or ending

    def stop_for_changed_data(self, paths: list[str]) -> LoopEnding:
        """Hand out no more tries, since data behind a link cannot be put back."""
        reason = (
            f"protected {short_list(paths)} changed; put it back, or accept it with "
            f"`gatedeck loop run {self.rules.domain} --fresh`"
        )
        ending = LoopEnding("killed", reason)
        with self._changed:
            self.journal.update(changed_data=paths[:_PATHS_REMEMBERED])
            self.stop(ending)
        return ending

    def take_check_of_best(self) -> bool:
        """Whether so many tries have failed that the caller must measure the best."""
        with self._changed:
            since_check = self._cycles[self.journal.progress.best_checked_after :]
            failures = failures_in_a_row(since_check)
            if self.ending or failures < self.rules.settings.max_crashes:
                return False
            self.journal.update(best_checked_after=len(self._cycles))
            return True

    def next_turn(self, worker: int) -> Turn | None:
        """The worker's next try. None once the search has ended."""
        with self._changed:
            while not self.ending:
                raise_if_cancelled()
                turn = self._turn_or_ending(worker)
                if isinstance(turn, Turn):
                    self.save(turn.record)
                    return turn
                if self._under_way:
                    # Another worker may yet find a new best, or hand back money.
                    self._changed.wait(_WAIT_SECONDS)
                else:
                    self.ending = turn
            return None

    def _turn_or_ending(self, worker: int) -> Turn | LoopEnding:
        if self._interrupted:
            return Turn(self._interrupted.pop(0).model_copy(update={"worker": worker}))
        ending = self._ending_now()
        if ending:
            return ending
        try:
            reservation = self._reserve()
        except Refused as refusal:
            return LoopEnding("max-iter", str(refusal))
        taken = {*self._under_way, *(record.number for record in self._done)}
        record = TryRecord(
            number=next(number for number in count(1) if number not in taken),
            worker=worker,
            step="proposing",
            since=clock.now(),
            parent=self.best,
        )
        return Turn(record, reservation)

    def _reserve(self) -> SpendEvent | None:
        if self.budget is None:
            return None
        records = [*self._done, *self._under_way.values()]
        costs = [record.usd for record in records if record.usd]
        return self.budget.reserve(statistics.fmean(costs or [0]))

    def settle(self, reservation: SpendEvent | None, usd: float | None) -> None:
        if self.budget and reservation:
            with self._changed:
                self.budget.settle(reservation, usd)
                self._changed.notify_all()

    def _ending_now(self) -> LoopEnding | None:
        rules = self.rules
        max_cycles = self.journal.progress.max_cycles
        limits = limits_for(rules.baseline, rules.settings)
        tally = RunTally(
            cycles=len(self._done) + len(self._under_way),
            commits=len(self.kept),
            seconds=time.monotonic() - self._clock_zero,
        )
        ending = (
            halted(rules)
            or reached_target(rules, self.best.value)
            or reached_cap(tally, limits, max_cycles)
        )
        reason = out_of_patience(self._cycles, rules.baseline.polarity, rules.settings)
        if ending is None and reason:
            return LoopEnding("plateau", reason)
        return ending

    # Recording.

    def save(self, record: TryRecord, **changes: Any) -> TryRecord:
        """Write down a try's next step, and return its record."""
        record = record.model_copy(update={**changes, "since": clock.now()})
        with self._changed:
            self.journal.save(record)
            self._under_way[record.number] = record
        return record

    def decide(self, record: TryRecord, result: TryResult) -> bool:
        """End a try. False, with nothing done, for a winner over an outdated parent."""
        with self._changed:
            # A check that was cut short has rejected nothing.
            raise_if_cancelled()
            if result.kept and record.parent.commit != self.best.commit:
                return False
            record = self.save(
                record,
                step="decided",
                order=len(self._done) + 1,
                kept=result.kept,
                row=self.recorder.ledger_row(record, result, self.best.value),
                verdict=result.verdict,
            )
            self._carry_out(record, after_kill=False)
            del self._under_way[record.number]
            self.journal.update(seconds_used=time.monotonic() - self._clock_zero)
            self._changed.notify_all()
            return True

    def _carry_out(self, record: TryRecord, *, after_kill: bool) -> None:
        self.recorder.carry_out(record, self._done, after_kill=after_kill)
        self._count(record)

    def _count(self, record: TryRecord) -> None:
        cycle = parse_cycle(record.row, self.journal.folder, record.order)
        assert cycle is not None
        self._done.append(record)
        self._cycles.append(cycle)
