"""Undoing an edit that is not kept, and putting things in order after a kill."""

from contextlib import suppress
from pathlib import Path

from ...base.errors import GatedeckError, Refused
from ...base.family import Family
from ...base.files.source import stamp_of
from ...base.progress import Inform
from ...base.text import short_id
from ...runs import actions as runs
from ...workspace.roots import Workspace
from ..cycles_on_record import discard_lost_cycles
from ..gate.candidate import Candidate
from ..gate.contract import Contract, read_contract
from ..gate.globs import first_match
from ..gate.survey import take_candidate
from .branch import PROPOSER_COMMITTER, LoopBranch
from .guard import TamperGuard
from .journal import LoopJournal, LoopProgress
from .loop_git import LoopGit, short_stash_id
from .recording import finish_cycle


def _stash(
    contract: Contract, journal: LoopJournal, paths: list[str], why: str, inform: Inform
) -> str:
    """Stash `paths` and name every one, since some may be the operator's."""
    if not paths:
        return ""
    progress = journal.progress
    message = (
        f"loop({progress.domain}) {progress.loop_id} "
        f"cycle {progress.cycle_number}: {why}"
    )
    stash = LoopGit(contract.git, journal.folder).stash(progress.start, paths, message)
    way_back = f" (git stash apply {short_stash_id(stash)})" if stash else ""
    inform(f"  stashed{way_back}: {', '.join(paths)}")
    return stash


def _name_set_aside(names: list[str], folder: Path, inform: Inform) -> None:
    if names:
        inform(f"  put back as before the edit: {', '.join(names)}")
        inform(f"  what was there instead is in {folder}")


def undo_edit(
    contract: Contract,
    journal: LoopJournal,
    why: str,
    tampered: list[str],
    inform: Inform,
) -> str:
    """Stash the edit, and put back what the proposer and the oracle did beside it.

    `tampered` has the guard's files that the proposer changed. Returns the stash's id,
    or "" if there was no edit.
    """
    progress = journal.progress
    stash = _stash(contract, journal, take_candidate(contract).paths, why, inform)

    candidate = take_candidate(contract)
    guard = TamperGuard(contract, journal.folder)
    # A record that changed after the proposer had ended is someone else's doing.
    to_restore = [
        name
        for name in guard.changed_since(progress.fingerprints, candidate)
        if name in tampered or not guard.is_record(name)
    ]
    label = progress.cycle_label
    folder = guard.restore(progress.fingerprints, to_restore, candidate, label)
    # What the oracle wrote in measuring the edit goes with it as a matter of course.
    notable = [
        name
        for name in to_restore
        if name in tampered or not guard.is_measurement(name)
    ]
    _name_set_aside(notable, folder, inform)
    if contract.workspace.relative(contract.state_layout.ledger) in to_restore:
        # The private journal would bring back a cycle that the proposer made up.
        discard_lost_cycles(contract.workspace, contract.domain, progress.loop_id)
    return stash


def contract_of_run(workspace: Workspace, progress: LoopProgress) -> Contract:
    """The rules that the run's last cycle began under. HEAD may be the proposer's."""
    return read_contract(workspace, progress.domain, progress.start or None)


def recover(
    workspace: Workspace, journal: LoopJournal, inform: Inform, *, at_once: bool = False
) -> None:
    """Finish or undo the step that a kill or an error cut short.

    If this happens `at_once`, as after Ctrl-C, nobody else has had the work tree.
    """
    progress = journal.progress
    _end_children(workspace, progress)
    contract = contract_of_run(workspace, progress)
    LoopGit(contract.git, journal.folder).clear_dead_locks(progress.branch)
    if progress.step == "recording":
        finish_cycle(contract, journal, after_kill=True)
    elif progress.step == "editing":
        _undo_interrupted_edit(contract, journal, inform, at_once=at_once)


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


def _is_half_undone(candidate: Candidate, path: str) -> bool:
    """Whether a file is gone or empty, as when git is killed in putting it back."""
    stamp = stamp_of(candidate.contract.workspace.work_tree / path)
    return stamp is None or stamp.size == 0


def _proposers_paths(
    candidate: Candidate, progress: LoopProgress, committed: set[str]
) -> list[str]:
    """The part of the edit that is the proposer's. The operator may have added more."""
    if progress.proposed is not None:
        return [
            path
            for path in candidate.paths
            if progress.proposed.get(path) == candidate.content.get(path, "")
            or (path in progress.proposed and _is_half_undone(candidate, path))
        ]
    # It was cut off at work, so only its commits and its scope say what it did.
    contract = candidate.contract
    return [
        path
        for path in candidate.paths
        if path in committed
        or (
            first_match(path, contract.baseline.allow_edit)
            and not contract.protecting_glob(path)
            and not path.startswith("../")
        )
    ]


def _undo_interrupted_edit(
    contract: Contract, journal: LoopJournal, inform: Inform, *, at_once: bool
) -> None:
    """Stash an edit that never got its verdict, and leave the operator's work alone."""
    progress = journal.progress
    branch = LoopBranch(contract.git, progress.branch)
    if not branch.is_checked_out():
        raise _cannot_undo(progress, "the working tree has left that branch since")
    committers = branch.committers_since(progress.start)
    if PROPOSER_COMMITTER in committers and len(committers) > 1:
        obstacle = "the commits since then are both the proposer's and someone else's"
        raise _cannot_undo(progress, obstacle)
    if PROPOSER_COMMITTER not in committers and branch.tip() != progress.start:
        # The operator's work stands, so it becomes the state to go back to.
        journal.update(start=branch.tip())
        progress = journal.progress
        contract = contract_of_run(contract.workspace, progress)

    committed = contract.git.changed_under_root(progress.start, branch.ref)
    branch.undo_proposer_commits(progress.start, progress.cycle_label)
    LoopGit(contract.git, journal.folder).reset_index(committed)

    inform(f"cycle {progress.cycle_number}: interrupted")
    candidate = take_candidate(contract)
    if at_once:
        guard = TamperGuard(contract, journal.folder)
        tampered = guard.changed_since(progress.fingerprints, candidate)
        undo_edit(contract, journal, "interrupted", tampered, inform)
    else:
        paths = _proposers_paths(candidate, progress, set(committed))
        _stash(contract, journal, paths, "interrupted", inform)
        _restore_editable_unseen(take_candidate(contract), journal, inform)
    journal.update(step="between")


def _restore_editable_unseen(
    candidate: Candidate, journal: LoopJournal, inform: Inform
) -> None:
    """Put back the part of the edit that git cannot see.

    Protected data and the records stay as they are, since the operator may have changed
    them meanwhile. The pins show the one, and the private journal guards the other.
    """
    progress = journal.progress
    if progress.editable is None:
        return  # an older release took no fingerprints of these
    guard = TamperGuard(candidate.contract, journal.folder)
    present = guard.names_of(candidate.editable_unseen())
    names = [
        name
        for name in guard.changed_since(progress.fingerprints, candidate)
        if name in present or name in progress.editable
    ]
    if names:
        label = progress.cycle_label
        folder = guard.restore(progress.fingerprints, names, candidate, label)
        _name_set_aside(names, folder, inform)
