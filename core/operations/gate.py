"""Running a domain's gate. It runs on every commit, so this imports nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

from ..base.progress import ignore
from ..loops.gate import verdict
from ..loops.gate.edit import CheckResult
from ..loops.gate.verdict import GateCheck, GateVerdict
from ..workspace.actor import Actor
from ..workspace.roots import Workspace


def subject_of(commit_message: str) -> str:
    """The first line of a commit message that is neither blank nor a comment."""
    for line in commit_message.split("\n"):
        if line.strip() and not line.startswith("#"):
            return line
    return ""


@dataclass(frozen=True)
class GateRequest:
    """Which gate to run, and how."""

    domain: str
    # The metric before and after the edit. Either is looked up when it is None.
    before: float | None = None
    after: float | None = None
    # The commit's subject, in which an operator may write [allow-protected: PATH].
    subject: str = ""
    enforce_scope: bool = False
    measure_first: bool = False
    # Whether to run the remaining checks after one has failed.
    run_all: bool = False
    # Whether to append the verdict to the domain's history.
    record: bool = False


def run_gate(
    workspace: Workspace,
    actor: Actor,
    request: GateRequest,
    on_result: Callable[[GateCheck, CheckResult], None] = ignore,
) -> GateVerdict:
    """Judge the edit in the work tree. `on_result` hears of each check as it ends."""
    return verdict.gate(
        workspace,
        actor,
        request.domain,
        before=request.before,
        after=request.after,
        subject=request.subject,
        scope=request.enforce_scope,
        measure_first=request.measure_first,
        run_all=request.run_all,
        record=request.record,
        on_finding=on_result,
    )
