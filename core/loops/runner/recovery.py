"""Undoing an edit that is not kept, and putting things in order after a kill."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

from ...base.errors import GatedeckError, Refused
from ...base.family import Family
from ...base.progress import Inform
from ...runs import actions as runs
from ...workspace.roots import Workspace
from ..gate.contract import Contract, read_contract
from .guard import TamperGuard
from .journal import LoopJournal, LoopProgress
from .loop_git import PROPOSER_COMMITTER, LoopGit, short_id, short_stash_id
from .recording import finish_cycle


def stash_edit(
    contract: Contract, journal: LoopJournal, why: str, leave: Collection[str] = ()
) -> str:
    """Stash the edit, and restore the guard's files except those named in `leave`.

    That also undoes what the oracle wrote in measuring the edit. Returns the stash's
    id, or "" if there was no edit.
    """
    progress = journal.progress
    loop_git = LoopGit(contract.git, journal.folder)
    message = (
        f"loop({progress.domain}) {progress.loop_id} "
        f"cycle {progress.cycle_number}: {why}"
    )
    stash = ""
    # Ignore rules go back first. Under edited ones, a data set or a virtual
    # environment may look like part of the edit.
    ignore_files = [
        path
        for path in contract.edited_paths()
        if PurePosixPath(path).name == ".gitignore"
    ]
    if ignore_files:
        ignore_message = f"{message} (ignore rules)"
        stash = loop_git.stash(progress.start, ignore_files, ignore_message)
    paths = contract.edited_paths()
    if paths:
        stash = loop_git.stash(progress.start, paths, message)

    guard = TamperGuard(contract, journal.folder)
    changed = guard.changed_since(progress.fingerprints)
    to_restore = [name for name in changed if name not in leave]
    guard.restore(progress.fingerprints, to_restore, progress.cycle_label)
    return stash


def contract_of_run(workspace: Workspace, progress: LoopProgress) -> Contract:
    """The rules that the run's last cycle began under. HEAD may be the proposer's."""
    return read_contract(workspace, progress.domain, progress.start or "HEAD")


def recover(workspace: Workspace, journal: LoopJournal, inform: Inform) -> None:
    """Finish or undo the step that a kill or an error cut short."""
    progress = journal.progress
    _end_children(workspace, progress)
    contract = contract_of_run(workspace, progress)
    LoopGit(contract.git, journal.folder).clear_dead_locks(progress.branch)
    if progress.step == "recording":
        finish_cycle(contract, journal, after_kill=True)
    elif progress.step == "editing":
        _undo_interrupted_edit(contract, journal, inform)


def _end_children(workspace: Workspace, progress: LoopProgress) -> None:
    """End the proposer or oracle that outlived the loop, and would go on writing."""
    leader = None
    if progress.child and progress.child.is_alive_here():
        leader = progress.child.pid
    Family(progress.family_mark, leader).end()
    if progress.child_run:
        # `stop` refuses a run that has ended already.
        with suppress(GatedeckError):
            runs.stop(workspace, progress.child_run)
            runs.wait(workspace, progress.child_run)


def _cannot_undo(progress: LoopProgress, obstacle: str) -> Refused:
    return Refused(
        f"the {progress.domain} loop was killed mid-edit on {progress.branch} at "
        f"{short_id(progress.start)}, and {obstacle}. Undo any ungated commit, then: "
        f"gatedeck loop unlock {progress.domain} --force"
    )


def _undo_interrupted_edit(
    contract: Contract, journal: LoopJournal, inform: Inform
) -> None:
    """Stash an edit that never got its verdict, sparing an operator's later commits."""
    progress = journal.progress
    loop_git = LoopGit(contract.git, journal.folder)
    committers = set(loop_git.committers_since(progress.start))
    proposer_committed = PROPOSER_COMMITTER in committers
    operator_committed = bool(committers - {PROPOSER_COMMITTER})
    if contract.git.branch() != progress.branch:
        raise _cannot_undo(progress, "the working tree has left that branch since")
    if proposer_committed and operator_committed:
        obstacle = "the commits since then are both the proposer's and someone else's"
        raise _cannot_undo(progress, obstacle)
    if operator_committed:
        # That work stands, so it becomes the state to go back to.
        journal.update(
            start=contract.git.head(),
            fingerprints=TamperGuard(contract, journal.folder).take_fingerprints(),
        )
        progress = journal.progress

    loop_git.undo_proposer_commits(
        progress.start, progress.branch, progress.cycle_label
    )
    # The lock may have been released or taken anew since, and must stay as it is.
    lock_name = contract.workspace.relative(contract.baseline.lock_file)
    stash = stash_edit(contract, journal, "interrupted", leave=[lock_name])
    if stash:
        inform(f"the interrupted edit is kept: git stash apply {short_stash_id(stash)}")
    journal.update(step="between")
