"""A whole run of the loop: locks, halts, caps, and why it ended."""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base import clock
from ...base.errors import BadInput, GatedeckError, Refused
from ...base.files.locks import hold, is_held
from ...base.files.write import remove, to_json, write_once
from ...base.git import Git
from ...base.process import ProcessIdentity
from ...base.progress import Inform
from ...base.text import slug
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import actions, rules
from ..gate.contract import Contract, read_contract
from ..halts import LockHolder, active_halts, read_lock
from ..models import GOOD_ENDINGS, LoopRunSummary
from .cycle import CycleRunner, require_clean
from .journal import LoopJournal, LoopProgress, loop_folder
from .loop_git import Worktree
from .recovery import close_run, history_has, recover

_EXIT_STATUS = {
    "stop-plateau": "plateau",
    "halt-oscillating": "oscillating",
    "halt-misfire": "misfire",
}


def _require_runnable(contract: Contract) -> None:
    domain, settings = contract.layout.domain, contract.settings
    if not contract.baseline.has_scope:
        raise BadInput(
            f"{contract.layout.baseline} has no scope_boundary; add allow_edit and protected, and commit it"
        )
    if not settings.oracle or not settings.propose:
        raise BadInput(
            f"set oracle and propose under [loops.{domain}] in gatedeck.toml, and commit it"
        )
    if halts := active_halts(contract.layout, contract.baseline):
        raise Refused(
            f"{domain} is halted by {halts[0].path}: {halts[0].reason}. `gatedeck loop resume` lifts a halt"
        )


@contextmanager
def _domain_lock(contract: Contract, actor: Actor, loop_id: str) -> Generator[None]:
    """The lock file that other tools honour. Ours names its holder."""
    path = contract.baseline.lock_file
    if (lock := read_lock(path)) and lock.stale:
        remove(path)
    holder = LockHolder(
        process=ProcessIdentity.of(os.getpid()),
        user=actor.user,
        loop_id=loop_id,
        since=clock.now(),
    )
    if not write_once(path, to_json(holder)):
        who = lock.holder if lock else "another tool"
        raise Refused(
            f"{contract.layout.domain} is locked by {who}; if that is gone, `gatedeck loop unlock` frees it"
        )
    try:
        yield
    finally:
        remove(path)


def _fresh_loop_id(contract: Contract) -> str:
    while history_has(
        contract, loop_id=(loop_id := actions.new_loop_id(contract.layout.domain))
    ):
        time.sleep(0.2)  # ids have a resolution of one second
    return loop_id


def _ending(
    contract: Contract, entry: LoopProgress, max_cycles: int | None
) -> tuple[str, str] | None:
    settings, limits = (
        contract.settings,
        rules.limits_for(contract.baseline, contract.settings),
    )
    cycles = (
        actions.run_cycles(contract.layout.ledger, entry.loop_id)
        if entry.cycles
        else []
    )
    decision = rules.decide(entry.domain, entry.loop_id, cycles, limits)
    if decision.decision != "continue":
        unreliable = (
            cycles[-1].oracle_status != "ok" and cycles[-1].metric_before is None
        )
        return "aborted-oracle-unreliable" if unreliable else _EXIT_STATUS[
            decision.decision
        ], decision.reason
    if halts := active_halts(contract.layout, contract.baseline):
        return "killed", f"halted: {halts[0].reason}"
    target, value = settings.target, entry.last_value
    if (
        target is not None
        and value is not None
        and rules.loss(target, value, contract.baseline.polarity) <= 0
    ):
        return "converged", f"reached the target of {target:g}"
    caps = (
        (entry.cycles, max_cycles or settings.max_cycles, "cycles"),
        (entry.commits, limits.max_commits, "commits"),
        (entry.seconds_used / 60, limits.max_minutes, "minutes"),
    )
    return next(
        (
            ("max-iter", f"reached the cap of {cap:g} {unit}")
            for used, cap, unit in caps
            if used >= cap
        ),
        None,
    )


def _cycles(
    workspace: Workspace,
    actor: Actor,
    journal: LoopJournal,
    max_cycles: int | None,
    inform: Inform,
) -> LoopRunSummary:
    git, misfire = Git(workspace.root), ""
    while True:
        entry = journal.entry
        contract = read_contract(workspace, entry.domain, git.head() or "HEAD")
        if ending := _ending(contract, entry, max_cycles):
            status, reason = ending[0], misfire or ending[1]
            if status not in (*GOOD_ENDINGS, "killed"):
                actions.announce_halt(
                    workspace, contract.layout, entry.loop_id, status, reason
                )
            return close_run(contract, journal, status, reason)
        if git.branch() != entry.branch:
            return close_run(
                contract, journal, "killed", f"the working tree left {entry.branch}"
            )
        require_clean(contract)
        began = time.monotonic()
        misfire = CycleRunner(contract, actor, journal, inform).run()
        journal.note(seconds_used=entry.seconds_used + time.monotonic() - began)


def _carry_on(
    workspace: Workspace, folder: Path, domain: str, inform: Inform
) -> LoopJournal | None:
    """The run that a kill interrupted, if it is this domain's and the tree is still on its branch."""
    journal = LoopJournal.left_in(folder)
    if journal is None:
        return None
    recover(workspace, journal, inform)
    entry = journal.entry
    if entry.domain == domain and Git(workspace.root).branch() == entry.branch:
        inform(f"carrying on with {entry.loop_id} after {entry.cycles} cycles")
        return journal
    close_run(
        read_contract(workspace, entry.domain, entry.start or "HEAD"),
        journal,
        "killed",
        "it was interrupted",
    )
    return None


def run_loop(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    max_cycles: int | None = None,
    inform: Inform = lambda _: None,
) -> LoopRunSummary:
    """Run until a rule, a cap or a halt ends it. Returns the summary that goes into the history."""
    actor.require_writable()
    git = Git(workspace.root)
    folder = loop_folder(git)
    with hold(folder / "lock", wait=False) as locked:
        if locked is None:
            raise Refused(
                "another loop is running in this working tree; use `git worktree` to run two"
            )
        journal = _carry_on(workspace, folder, domain, inform)
        contract = read_contract(workspace, domain)
        require_clean(contract)
        _require_runnable(contract)
        loop_id = journal.entry.loop_id if journal else _fresh_loop_id(contract)
        with _domain_lock(contract, actor, loop_id):
            if journal is None:
                name = (
                    domain
                    if git.attempt("check-ref-format", f"loop/{domain}") is not None
                    else slug(domain)
                )
                branch = Worktree(git, folder).enter_branch(
                    f"loop/{name}/{clock.now().date()}"
                )
                journal = LoopJournal(
                    folder,
                    LoopProgress(
                        domain=domain,
                        loop_id=loop_id,
                        branch=branch,
                        began_at=clock.now(),
                    ),
                )
                journal.note()
                inform(f"{loop_id} on branch {branch}")
            try:
                return _cycles(workspace, actor, journal, max_cycles, inform)
            except (KeyboardInterrupt, GatedeckError):
                with suppress(
                    GatedeckError
                ):  # whatever stands in the way, the next run tries again
                    recover(workspace, journal, inform)
                raise


def unlock(workspace: Workspace, actor: Actor, domain: str, *, force: bool) -> bool:
    """Remove a stale lock. With `force`, also a live one and the journal of an interrupted run."""
    removed, git = (
        actions.unlock(workspace, actor, domain, force=force),
        Git(workspace.root),
    )
    if force and git.head() and not is_held((folder := loop_folder(git)) / "lock"):
        journal = LoopJournal.left_in(folder)
        if journal and journal.entry.domain == domain:
            actor.require_operator(workspace, "abandon an interrupted loop")
            close_run(
                read_contract(workspace, domain),
                journal,
                "killed",
                "abandoned by the operator",
            )
            return True
    return removed
