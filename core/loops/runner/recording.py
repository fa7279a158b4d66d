"""Writing down how a cycle or a run ended, exactly once, even across a kill.

The *ledger* gets a row for each cycle. The *history* gets a row for each verdict of
the gate, and a summary of each run.
"""

from ...base import clock
from ...base.files.lines import ignore_error, read_rows
from ...base.files.write import append_rows
from ...base.values import Object
from ..cycles_on_record import CyclesOnRecord, append_cycles
from ..gate.contract import Contract
from ..models import LoopRunSummary
from .branch import LoopBranch, keep_reachable
from .journal import LoopJournal
from .loop_git import LoopGit


def history_has(contract: Contract, **fields: object) -> bool:
    """Whether some row of the domain's history has all of these values."""
    for _, row in read_rows(contract.baseline.history_file, ignore_error):
        if all(row.get(key) == value for key, value in fields.items()):
            return True
    return False


def _ledger_has_cycle(contract: Contract, loop_id: str, iteration: int) -> bool:
    on_record = CyclesOnRecord.of(contract.workspace, contract.domain)
    cycles = on_record.cycles_of_run(loop_id)
    return any(cycle.iteration == iteration for cycle in cycles)


def append_cycle(
    contract: Contract, row: Object, verdict: Object | None, *, after_kill: bool
) -> None:
    """Append a cycle's row to the ledger, and its verdict to the history.

    `after_kill` says that either may be there already.
    """
    loop_id = row["loop_id"]
    iteration = row["iteration"]
    has_verdict = after_kill and history_has(
        contract, loop_id=loop_id, iteration=iteration
    )
    if verdict and not has_verdict:
        append_rows(contract.baseline.history_file, verdict)
    # Even with no new row: a kill may have left it in the private journal only.
    has_row = after_kill and _ledger_has_cycle(contract, loop_id, iteration)
    new_rows = [] if has_row else [row]
    append_cycles(contract.workspace, contract.domain, *new_rows)


def append_summary(contract: Contract, summary: LoopRunSummary) -> None:
    """Append a run's summary to the history, unless a kill has left it there."""
    status = summary.exit_status
    if not history_has(contract, loop_id=summary.loop_id, exit_status=status):
        append_rows(contract.baseline.history_file, summary)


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

    ledger_row = progress.row or {}
    append_cycle(contract, ledger_row, progress.verdict, after_kill=after_kill)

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
    append_summary(contract, summary)
    journal.delete()
    return summary
