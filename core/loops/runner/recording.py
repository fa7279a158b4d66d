"""Writing down how a cycle or a run ended, exactly once, even across a kill.

The *ledger* gets a row for each cycle. The *history* gets a row for each verdict of
the gate, and a summary of each run.
"""

from ...base import clock
from ...base.files.lines import ignore_error, read_rows
from ...base.files.write import append_rows
from ..cycle_journal import append_cycles, cycles_of_run, read_cycles
from ..gate.contract import Contract
from ..models import LoopRunSummary
from .branch import LoopBranch, keep_reachable
from .journal import LoopJournal, LoopProgress
from .loop_git import LoopGit


def history_has(contract: Contract, **fields: object) -> bool:
    """Whether some row of the domain's history has all of these values."""
    for _, row in read_rows(contract.baseline.history_file, ignore_error):
        if all(row.get(key) == value for key, value in fields.items()):
            return True
    return False


def _history_has_cycle(contract: Contract, progress: LoopProgress) -> bool:
    return history_has(
        contract, loop_id=progress.loop_id, iteration=progress.cycle_number
    )


def _ledger_has_cycle(contract: Contract, progress: LoopProgress) -> bool:
    recorded = read_cycles(contract.workspace, contract.domain, ignore_error)
    cycles = cycles_of_run(recorded, progress.loop_id)
    return any(cycle.iteration == progress.cycle_number for cycle in cycles)


def finish_cycle(
    contract: Contract, journal: LoopJournal, *, after_kill: bool = False
) -> None:
    """Carry out the outcome that the journal holds: move the branch, append the rows.

    `after_kill` says that any of this may have been done already.
    """
    progress = journal.progress
    if progress.commit:
        git = contract.git
        branch = LoopBranch(git, progress.branch)
        branch.advance(progress.start, progress.commit)
        if not branch.contains(progress.commit):
            # Someone has moved or left the branch, so the cycle does not count.
            keep_reachable(git, progress.commit, progress.cycle_label)
            journal.update(step="between")
            return
        if git.head() == progress.commit:
            # The commit was built in a scratch index, so the real one lags behind.
            paths = git.changed_between(progress.start, progress.commit)
            LoopGit(git.at_top(), journal.folder).reset_index(paths)

    if progress.verdict and not (after_kill and _history_has_cycle(contract, progress)):
        append_rows(contract.baseline.history_file, progress.verdict)
    ledger_row = progress.row or {}
    # Even with no new row: a kill may have left it in the private journal only.
    is_recorded = after_kill and _ledger_has_cycle(contract, progress)
    new_rows = [] if is_recorded else [ledger_row]
    append_cycles(contract.workspace, contract.domain, *new_rows)

    if progress.commit:
        commits = progress.commits + 1
        value_now = ledger_row["metric_after"]
    else:
        commits = progress.commits
        value_now = ledger_row["metric_before"]
    journal.update(
        step="between",
        cycles=progress.cycle_number,
        commits=commits,
        last_value=progress.last_value if value_now is None else value_now,
    )


def finish_run(
    contract: Contract, journal: LoopJournal, exit_status: str, reason: str
) -> LoopRunSummary:
    """Append the run's summary to the history, and delete its journal."""
    progress = journal.progress
    summary = LoopRunSummary(
        timestamp=clock.iso(clock.now()),
        domain=progress.domain,
        cycles_ran=progress.cycles,
        metric_before=progress.first_value,
        metric_after=progress.last_value,
        exit_status=exit_status,
        pr_url=None,
        loop_id=progress.loop_id,
        branch=progress.branch,
        commits=progress.commits,
        reason=reason,
    )
    # A kill just before the journal was deleted has left the summary there already.
    if not history_has(contract, loop_id=progress.loop_id, exit_status=exit_status):
        append_rows(contract.baseline.history_file, summary)
    journal.delete()
    return summary
