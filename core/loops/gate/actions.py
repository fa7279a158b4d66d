"""One run of the gate, from the request to the verdict."""

from dataclasses import replace

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.write import append_rows
from ...base.progress import ignore
from ...base.values import Object
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .contract import read_contract
from .edit import Edit
from .models import GateRequest
from .oracle import measure
from .sequence import ALL_CHECKS, PROTECTED_PATHS
from .verdict import GateVerdict, OnCheckResult, run_checks


def run_gate(
    workspace: Workspace,
    actor: Actor,
    request: GateRequest,
    on_result: OnCheckResult = ignore,
) -> GateVerdict:
    """Judge the uncommitted changes in the work tree, by the domain's `Contract`.

    `on_result` hears of each check as it ends. Only `request.record` writes the verdict
    down. The configured commands may write too, and gatedeck keeps what a harness
    observed and the record of any cluster run.

    Raises `Unchecked` if there is no value before or after to compare. Any other check
    that cannot be carried out fails, and so rejects the edit.
    """
    if request.record:
        actor.require_writable()
    contract = read_contract(workspace, request.domain)
    edit = Edit(
        contract,
        actor,
        contract.edited_paths(),
        known_before=request.before,
        known_after=request.after,
        subject=request.subject,
        enforce_scope=request.enforce_scope,
    )
    if request.measure_first and request.after is None:
        reading = measure(contract, actor)
        if reading.value is None:
            raise Unchecked(f"the edit is unmeasured: {reading.misfire}")
        edit = replace(edit, known_after=reading.value)

    verdict = run_checks(edit, ALL_CHECKS, run_all=request.run_all, on_result=on_result)
    if verdict.passed and (request.measure_first or verdict.ran_commands):
        verdict = _recheck_protected_paths(verdict, on_result)
    if request.record:
        append_rows(contract.baseline.history_file, history_row(verdict))
    return verdict


def _recheck_protected_paths(
    verdict: GateVerdict, on_result: OnCheckResult
) -> GateVerdict:
    """Turn a pass into a rejection if a protected path has changed by now.

    The gate's commands run the edited code, which may itself rewrite such a file.
    """
    paths_now = verdict.edit.contract.edited_paths()
    result = PROTECTED_PATHS.run(replace(verdict.edit, paths=paths_now))
    if result.status != "failed":
        return verdict
    diagnostic = f"{result.diagnostic}; a command of the gate changed it"
    result = replace(result, diagnostic=diagnostic)
    on_result(PROTECTED_PATHS, result)
    return replace(verdict, results={**verdict.results, PROTECTED_PATHS: result})


def history_row(verdict: GateVerdict) -> Object:
    """The verdict as a row of the domain's history, dated now."""
    return {"timestamp": clock.iso(clock.now()), **verdict.as_json()}
