"""One run of the gate, from the request to the verdict."""

from dataclasses import dataclass, replace

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.records import FORMAT
from ...base.files.write import append_rows
from ...base.progress import ignore
from ...base.values import Object, jsonable
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .before import ValueBefore
from .candidate import Candidate
from .contract import read_contract
from .edit import Edit
from .evidence import MetricEvidence, stated
from .models import GateRequest
from .oracle import measure
from .pinning import PinMode
from .sequence import ALL_CHECKS, PROTECTED_PATHS
from .survey import take_candidate
from .verdict import GateVerdict, OnCheckResult, run_checks


def run_gate(
    workspace: Workspace,
    actor: Actor,
    request: GateRequest,
    on_result: OnCheckResult = ignore,
) -> GateVerdict:
    """Judge the work tree, or an index, by the domain's `Contract`.

    `on_result` hears of each check as it ends. Only `request.record` writes the verdict
    down. The configured commands may write too, and gatedeck keeps new pins, what it
    measured, what a harness observed and the record of any cluster run.

    Raises `Unchecked` if there is no value before or after to compare, or if the
    content changes meanwhile. Any other check that cannot be carried out fails.
    """
    if request.record or (request.measure_first and request.after is None):
        actor.require_ready(workspace)
    contract = read_contract(workspace, request.domain, request.base)
    pins = _pin_mode(actor, request)
    edit = Edit(
        take_candidate(contract, index=request.index, pins=pins),
        actor,
        subject=request.subject,
        enforce_scope=request.enforce_scope,
    )
    if request.before is not None:
        before = ValueBefore(request.before, "stated with --before")
        edit = replace(edit, known_before=before)
    verdict = _judge(edit, request, on_result)
    if request.record:
        append_rows(contract.baseline.history_file, history_row(verdict))
    return verdict


def _pin_mode(actor: Actor, request: GateRequest) -> PinMode:
    if actor.read_only:
        return "read-only"
    # A gate that only looks leaves no trace where there is nothing to pin.
    return "establish" if request.measure_first else "compare"


def _judge(edit: Edit, request: GateRequest, on_result: OnCheckResult) -> GateVerdict:
    candidate = edit.candidate
    if candidate.is_staged and not edit.paths:
        # The books must be committable whatever state the files are in.
        return run_checks(edit, [PROTECTED_PATHS], on_result=on_result)

    if request.after is not None:
        edit = replace(edit, known_after=stated(candidate, request.after))
    elif request.measure_first:
        run = measure(candidate, edit.actor)
        if run.reading.value is None:
            raise Unchecked(f"the edit is unmeasured: {run.reading.misfire}")
        if run.changed:
            verdict = GateVerdict(edit, {})
            return _after_a_change(verdict, run.afterwards, run.changed, on_result)
        edit = replace(edit, known_after=MetricEvidence(run.reading.value, "measured"))

    verdict = run_checks(edit, ALL_CHECKS, run_all=request.run_all, on_result=on_result)
    if not (verdict.passed and verdict.ran_commands):
        return verdict
    afterwards = take_candidate(edit.contract)
    # A build may leave new files behind. They were not judged, and change nothing.
    changed = [
        path
        for path in afterwards.differences_from(candidate)
        if path in candidate.content or edit.contract.protecting_glob(path)
    ]
    if changed:
        return _after_a_change(verdict, afterwards, changed, on_result)
    return verdict


def _after_a_change(
    verdict: GateVerdict,
    afterwards: Candidate,
    changed: list[str],
    on_result: OnCheckResult,
) -> GateVerdict:
    """Reject if a protected path changed while commands ran. Otherwise, raise.

    The gate's commands run the edited code, which may itself rewrite such a file.
    """
    result = PROTECTED_PATHS.run(replace(verdict.edit, candidate=afterwards))
    if result.status != "failed":
        raise Unchecked(
            f"the edit is unmeasured: {changed[0]} changed while the gate's commands "
            "ran; run it again, and if a command writes that file, have git ignore it"
        )
    if result.detail["path"] in changed:
        diagnostic = f"{result.diagnostic}; a command of the gate changed it"
        result = replace(result, diagnostic=diagnostic)
    on_result(PROTECTED_PATHS, result)
    return replace(verdict, results={**verdict.results, PROTECTED_PATHS: result})


@dataclass(frozen=True)
class Repinned:
    """The protected files that git cannot see, as an operator has accepted them."""

    domain: str
    pinned_files: int
    # Those that differed from their earlier pins.
    accepted: list[str]

    def as_json(self) -> Object:
        return {"format": FORMAT, **jsonable(self)}


def repin(
    workspace: Workspace, actor: Actor, domain: str, base: str | None = None
) -> Repinned:
    """Accept the protected files that git cannot see, as they are now."""
    actor.require_writable()
    actor.require_operator(workspace, "accept changed protected files")
    pins = take_candidate(read_contract(workspace, domain, base), pins="accept").pins
    return Repinned(domain, len(pins.digests), pins.changed)


def history_row(verdict: GateVerdict) -> Object:
    """The verdict as a row of the domain's history, dated now."""
    return {"timestamp": clock.iso(clock.now()), **verdict.as_json()}
