"""Bringing the tree and the records to rest: at the end of a cycle, and after a kill."""

from contextlib import suppress

from ...base import clock
from ...base.errors import GatedeckError, Refused
from ...base.files.lines import ignore_error, read_rows
from ...base.files.write import append_rows
from ...base.process import end_group
from ...base.progress import Inform
from ...base.text import slug
from ...runs import actions as runs
from ...workspace.roots import Workspace
from ..actions import run_cycles
from ..gate.contract import Contract, read_contract
from ..models import LoopRunSummary
from .guard import Guard
from .journal import LoopJournal
from .loop_git import Worktree


def cycle_label(journal: LoopJournal) -> str:
    return f"{slug(journal.entry.loop_id)}-{journal.entry.cycles + 1}"


def set_aside(
    contract: Contract,
    journal: LoopJournal,
    why: str,
    keep: frozenset[str] = frozenset(),
) -> str:
    """Stash the edit and undo what measuring it wrote. Returns the stash, or nothing if there was no edit."""
    entry, tree, guard = (
        journal.entry,
        Worktree(contract.git, journal.folder),
        Guard(contract, journal.folder),
    )
    name, stash = (
        f"loop({entry.domain}) {entry.loop_id} cycle {entry.cycles + 1}: {why}",
        "",
    )
    # Ignore rules go back first: under edited ones, a data set or a virtual environment may look like an edit.
    if rules := [
        path
        for path in contract.edit_paths()
        if path.rpartition("/")[2] == ".gitignore"
    ]:
        stash = tree.stash(entry.start, rules, f"{name} (ignore rules)")
    if paths := contract.edit_paths():
        stash = tree.stash(entry.start, paths, name)
    changed = [name for name in guard.changed(entry.fingerprints) if name not in keep]
    guard.restore(entry.fingerprints, changed, cycle_label(journal))
    return stash


def history_has(contract: Contract, **fields: object) -> bool:
    rows = read_rows(contract.baseline.history_file, ignore_error)
    return any(
        all(row.get(key) == value for key, value in fields.items()) for _, row in rows
    )


def finish_recording(
    contract: Contract, journal: LoopJournal, *, repeating: bool = False
) -> None:
    """Move the branch, then append the rows. When `repeating`, any of that may have been done already."""
    entry, tree = journal.entry, Worktree(contract.git, journal.folder)
    number, row = entry.cycles + 1, entry.row or {}
    if entry.commit and contract.git.head() == entry.start:
        contract.git.run(
            "update-ref", "-m", "gatedeck loop", "HEAD", entry.commit, entry.start
        )
    if entry.commit and not tree.contains(
        entry.commit
    ):  # someone moved the branch after the kill
        contract.git.run(
            "update-ref", f"refs/gatedeck/slipped/{cycle_label(journal)}", entry.commit
        )
        journal.note(step="between")
        return
    if entry.commit:
        contract.git.run("reset", "--quiet")
    if entry.verdict and not (
        repeating and history_has(contract, loop_id=entry.loop_id, iteration=number)
    ):
        append_rows(contract.baseline.history_file, entry.verdict)
    if not (
        repeating
        and any(
            c.iteration == number
            for c in run_cycles(contract.layout.ledger, entry.loop_id)
        )
    ):
        append_rows(contract.layout.ledger, row)
    standing = row["metric_after"] if entry.commit else row["metric_before"]
    journal.note(
        step="between",
        cycles=number,
        commits=entry.commits + bool(entry.commit),
        last_value=entry.last_value if standing is None else standing,
    )


def _end_children(workspace: Workspace, journal: LoopJournal) -> None:
    """A proposer that outlived its loop would go on editing."""
    child, run_id = journal.entry.child, journal.entry.child_run
    if child and child.is_alive_here():
        end_group(child.pid)
    if run_id:
        with suppress(GatedeckError):
            runs.wait(workspace, runs.stop(workspace, run_id).id)


def recover(workspace: Workspace, journal: LoopJournal, inform: Inform) -> None:
    entry = journal.entry
    _end_children(workspace, journal)
    contract = read_contract(workspace, entry.domain, entry.start or "HEAD")
    tree = Worktree(contract.git, journal.folder)
    tree.clear_dead_locks(entry.branch)
    if entry.step == "recording":
        finish_recording(contract, journal, repeating=True)
    if entry.step != "editing":
        return
    foreign, commits = tree.foreign_commits(entry.start)
    if contract.git.branch() != entry.branch or (foreign and len(foreign) < commits):
        raise Refused(
            f"the {entry.domain} loop was killed mid-edit on "
            f"{entry.branch} at {entry.start[:7]}, and the branch or its "
            f"commits have changed since. Undo any ungated commit, then: gatedeck loop unlock {entry.domain} --force"
        )
    if foreign:  # the operator has committed since the kill, and that work stands
        journal.note(
            start=contract.git.head(),
            fingerprints=Guard(contract, journal.folder).take(),
        )
    tree.unslip(journal.entry.start, entry.branch, cycle_label(journal))
    lock = frozenset({workspace.relative(contract.baseline.lock_file)})
    if stash := set_aside(contract, journal, "interrupted", keep=lock):
        inform(f"the interrupted edit is kept: git stash apply {stash[:12]}")
    journal.note(step="between")


def close_run(
    contract: Contract, journal: LoopJournal, exit_status: str, reason: str
) -> LoopRunSummary:
    entry = journal.entry
    summary = LoopRunSummary(
        timestamp=clock.iso(clock.now()),
        domain=entry.domain,
        cycles_ran=entry.cycles,
        metric_before=entry.first_value,
        metric_after=entry.last_value,
        exit_status=exit_status,
        pr_url=None,
        loop_id=entry.loop_id,
        branch=entry.branch,
        commits=entry.commits,
        reason=reason,
    )
    if not history_has(contract, loop_id=entry.loop_id, exit_status=exit_status):
        append_rows(contract.baseline.history_file, summary)
    journal.close()
    return summary
