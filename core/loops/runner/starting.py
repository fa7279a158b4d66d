"""What a run of any strategy needs before its first cycle: no halt, an id, the lock."""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager

from ...base import clock
from ...base.errors import BadInput, Refused
from ...base.files.write import remove, to_json, write_once
from ...base.identity import ProcessIdentity
from ...base.text import slug
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from .. import actions
from ..cycles_on_record import CyclesOnRecord
from ..gate.contract import Contract
from ..halts import LockHolder, read_lock
from .brief import read_goal
from .recording import history_has

_ID_RETRY_SECONDS = 0.2


def require_scope(contract: Contract) -> None:
    if not contract.baseline.has_scope:
        raise BadInput(
            f"{contract.tree_layout.baseline} has no scope_boundary; "
            "add allow_edit and protected, and commit it"
        )


def require_runnable(contract: Contract) -> None:
    """Refuse a domain that lacks something or is halted."""
    domain = contract.domain
    require_scope(contract)
    missing: list[str] = []
    if not contract.settings.oracle:
        missing.append("oracle")
    if not (contract.settings.propose or contract.settings.agent):
        missing.append("propose")
    if missing:
        raise BadInput(
            f"set {' and '.join(missing)} under [loops.{domain}] in gatedeck.toml, "
            "and commit it"
        )
    require_able_to_go_on(contract)


def require_able_to_go_on(contract: Contract) -> None:
    """Refuse a domain that is halted, or whose ledger or goal cannot be read."""
    domain = contract.domain
    # The stop rules cannot pass over damage.
    CyclesOnRecord.checked(contract.workspace, domain)
    read_goal(contract)
    halts = contract.halts()
    if halts:
        raise Refused(
            f"{domain} is halted by {halts[0].path}: {halts[0].reason}. "
            "`gatedeck loop resume` lifts a halt"
        )


def branch_name(contract: Contract) -> str:
    """The usual name of a run's branch: loop/<domain>/<date>."""
    name = contract.domain
    # A folder's name may hold characters that a branch's may not.
    if contract.git.try_run("check-ref-format", f"loop/{name}") is None:
        name = slug(name)
    return f"loop/{name}/{clock.now().date()}"


def unused_loop_id(contract: Contract) -> str:
    """An id for a new run. It holds the time to the second, so this may wait."""
    journal = PrivateJournal.for_writing(contract.workspace)
    while True:
        loop_id = actions.new_loop_id(contract.domain)
        # A loop in another worktree shares the cycles, though not the history.
        is_free = journal.write_once(f"loop-ids/{loop_id}", "")
        if is_free and not history_has(contract, loop_id=loop_id):
            return loop_id
        time.sleep(_ID_RETRY_SECONDS)


@contextmanager
def domain_lock(contract: Contract, actor: Actor, loop_id: str) -> Generator[None]:
    """Hold the domain's lock file, which other tools honour too.

    Ours names its holder, so that a dead one is recognised at once.
    """
    path = contract.baseline.lock_file
    existing = read_lock(path)
    if existing and existing.stale:
        remove(path)
    holder = LockHolder(
        process=ProcessIdentity.of(os.getpid()),
        user=actor.user,
        loop_id=loop_id,
        since=clock.now(),
    )
    if not write_once(path, to_json(holder)):
        other_holder = existing.holder if existing else "another tool"
        raise Refused(
            f"{contract.domain} is locked by {other_holder}; "
            "if that is gone, `gatedeck loop unlock` frees it"
        )
    try:
        yield
    finally:
        remove(path)
