"""Carrying out a try's verdict, exactly once: the refs, the ledger, the history."""

from dataclasses import dataclass

from ...base.files.write import append_rows
from ...base.progress import Inform
from ...base.values import Object
from .. import actions
from ..gate.contract import Contract
from ..runner.brief import read_verdicts
from ..runner.readiness import short_list
from ..runner.recording import append_cycle
from ..runner.starting import branch_name
from .branch import move_branch, try_ref, unused_branch
from .journal import SearchJournal
from .models import MeasuredCommit, TryRecord
from .rules import SMALLEST_CHANGE


@dataclass(frozen=True)
class TryResult:
    """How a try ended."""

    # Its row for the history.
    verdict: Object
    value: float | None
    kept: MeasuredCommit | None
    oracle_status: str
    # Whether it was rejected for something other than its metric.
    rejected_otherwise: bool


class SearchRecorder:
    """Writes what a search has decided."""

    def __init__(self, rules: Contract, journal: SearchJournal, inform: Inform) -> None:
        self._rules = rules
        self._journal = journal
        self._inform = inform
        self._git = rules.git
        self._commit_by_try: dict[int, str] = {}

    def ledger_row(self, record: TryRecord, result: TryResult, best: float) -> Object:
        row = actions.ledger_row(
            self._rules.domain,
            self._rules.baseline,
            loop_id=self._journal.progress.loop_id,
            iteration=record.number,
            status=result.oracle_status,
            # Readers take this for what stood after a rejected try, so it is the best
            # as of now, and not the try's parent.
            before=best,
            after=result.value,
            passed=result.kept is not None,
            rejected_otherwise=result.rejected_otherwise,
            artifact=short_list(result.verdict["paths"]),
            commit=result.kept.commit if result.kept else "",
            worst_item=result.verdict["worst_item"],
            plateau=SMALLEST_CHANGE,
        )
        return row.as_json()

    def carry_out(
        self, record: TryRecord, earlier: list[TryRecord], *, after_kill: bool
    ) -> None:
        """Carry out a decided try. `earlier` has those that ended before it."""
        commit = record.verdict["commit"]
        if commit:
            self.keep_commit(record.number, commit)
        if record.kept:
            self.move_branch(record.kept.commit)
        self._restore_history(earlier)
        append_cycle(self._rules, record.row, record.verdict, after_kill=after_kill)
        self._journal.mark_done(record)

    def _restore_history(self, earlier: list[TryRecord]) -> None:
        """Put back the verdicts that git has taken out of the history."""
        loop_id = self._journal.progress.loop_id
        rows = [
            row for row in read_verdicts(self._rules) if row.get("loop_id") == loop_id
        ]
        present = {row.get("iteration") for row in rows}
        lost = [each.verdict for each in earlier if each.number not in present]
        if lost:
            append_rows(self._rules.baseline.history_file, *lost)

    def keep_commit(self, number: int, commit: str) -> None:
        """Point a try's ref at its commit."""
        if self._commit_by_try.get(number) != commit:
            ref = try_ref(self._journal.progress.loop_id, number)
            self._git.run("update-ref", ref, commit)
            self._commit_by_try[number] = commit

    def move_branch(self, commit: str) -> None:
        """Put the search's branch at `commit`, or a new one if someone has taken it."""
        while not move_branch(self._git, self._journal.progress.branch, commit):
            taken = self._journal.progress.branch
            branch = unused_branch(self._git, branch_name(self._rules))
            self._journal.update(branch=branch)
            self._inform(f"{taken} is checked out or was moved; going on with {branch}")
