"""The order of the phases, and how a run ends."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import GatedeckError, Refused, Waiting
from ...base.files.locks import hold
from ...base.files.source import Source
from ...base.progress import Inform
from ...checkpoints import actions as checkpoints
from ...workspace.actor import Actor
from ...workspace.notify import notify
from ...workspace.roots import Workspace
from .. import layout
from ..models import Claim
from ..read import read_tree
from ..roles.backends import RESUME, Aborted
from . import (
    audits,
    begin,
    building,
    deploying,
    judging,
    planning,
    stage_halts,
    targets,
    writeup,
)
from .verification import Verification


@dataclass(frozen=True)
class VerifyResult:
    targets: list[Claim]

    @property
    def complete(self) -> bool:
        """PASS and FAIL are both outcomes. Only a claim with no verdict leaves the run short."""
        return all(claim.state != "PENDING" for claim in self.targets)


def _stage_2(verification: Verification, ids: list[str]) -> list[str]:
    verification.enter(3)
    picked = planning.pick(verification, ids)
    for claim_id in picked:
        planning.plan_swaps(verification, claim_id)
    verification.enter(4)
    for claim_id in picked:
        planning.critique(verification, claim_id)
    verification.enter(5)
    for claim_id in picked:
        building.implement_all(verification, claim_id)
    verification.enter(6)
    for job in (
        job
        for claim_id in picked
        if verification.options.code_review
        for job in building.jobs_of(verification, claim_id)
    ):
        building.review(verification, job)
    verification.enter(7)
    writeup.write_robustness(verification)
    deploying.deploy(verification, picked)
    stage_halts.halt_after(verification, 2, picked)
    return picked


def _stage_3(verification: Verification, picked: list[str]) -> None:
    verification.enter(8)
    for claim_id in picked:
        judging.judge(verification, claim_id)
    verification.enter(9)
    audits.audit_variants(verification, picked)
    _stamp(verification)
    for claim_id in picked:
        judging.log_variant_audit(verification, verification.claim(claim_id))


def _stamp(verification: Verification) -> None:
    for claim in verification.reread().claims:
        judging.stamp(verification, claim)
    verification.reread()


def _audit_only(verification: Verification, ids: list[str]) -> None:
    for claim_id in planning.admitted(verification, ids):
        verification.amend(claim_id, skip_reason="swap_variants_false")
    verification.reread()
    for claim in map(verification.claim, ids):
        reason = "swap_variants_false" if claim.state == "INTEGRITY_ONLY" else "-"
        verification.inform(
            f"[audit-only] claim={claim.id} main_experiment_integrity={claim.assessment.main_integrity} "
            f"verdict={claim.state} stage2_skip_reason={reason} swap_variants_run=false"
        )


def _phases(verification: Verification) -> list[str]:
    verification.enter(1)
    ids = targets.identify(verification)
    verification.enter(2)
    audits.audit_main(verification, ids)
    _stamp(verification)
    writeup.write_robustness(verification)
    writeup.write_integrity(verification)
    if not verification.options.swap_variants:
        _audit_only(verification, ids)
        return ids
    stage_halts.halt_after(verification, 1, ids)
    if planning.admitted(verification, ids):
        _stage_3(verification, _stage_2(verification, ids))
    else:
        verification.inform(
            f"[verify] Stage 1 admitted 0/{len(ids)} claims — all FAIL → INCONCLUSIVE."
        )
    return ids


def _conclude(verification: Verification, aborted: Aborted | None = None) -> None:
    verification.enter(verification.state.phase if aborted else 10)
    _stamp(verification)
    writeup.write_robustness(verification)
    if not aborted:
        verification.enter(11)
    # A run that is stopped at a halt has no report yet, but an earlier one must not be left to contradict it.
    if not aborted or aborted.kind == "deploy" or verification.tree.shared.report_path:
        writeup.write_integrity(verification)
        writeup.write_report(verification, partial=bool(aborted))
    verification.backends.finish(for_good=True)
    checkpoints.withdraw_others(verification.workspace, verification.actor, RESUME)
    verification.save(
        status="aborted" if aborted else "done", message=str(aborted or "")
    )


def _run(verification: Verification) -> VerifyResult:
    try:
        ids = _phases(verification)
        _conclude(verification)
    except Aborted as aborted:
        _conclude(verification, aborted)
        raise
    except Waiting:
        raise
    except GatedeckError as error:
        with suppress(GatedeckError):
            verification.save(
                status="failed", message=str(error).replace(f"{verification.root}/", "")
            )
            key, title = (
                f"{verification.state.run_id} {error}",
                f"Verification stopped in phase {verification.state.phase}",
            )
            notify(
                verification.workspace,
                "run-failed",
                key,
                title,
                verification.state.message,
            )
        raise
    finally:
        with suppress(GatedeckError):
            verification.backends.finish(for_good=False)
    return VerifyResult([verification.claim(claim_id) for claim_id in ids])


def verify(
    workspace: Workspace,
    actor: Actor,
    request: begin.VerifyRequest,
    inform: Inform = lambda _: None,
) -> VerifyResult:
    """Raises Waiting at a checkpoint when `request.wait` is off, and Refused when the operator says no."""
    config, source = workspace.config(), Source(workspace.root)
    if not read_tree(source, config.verify).claims:
        faults = [
            f"{p.place}: {p.message}" for p in source.problems if p.path == layout.PLAN
        ]
        cure = f"list the claims in {layout.PLAN}, in a table with the columns Claim, Tests and Pass criterion"
        raise targets.no_targets(faults[0] if faults else cure)
    actor.require_writable()
    workspace.hide_runs_from_git()
    with hold(workspace.private(layout.ENGINE_LOCK), wait=False) as locked:
        if locked is None:
            raise Refused(
                "another verification is running in this workspace; `gatedeck status` shows it"
            )
        source.begin()
        tree = read_tree(source, config.verify)
        state, aside = begin.begin(
            workspace, actor, config.verify, tree, request, inform
        )
        verification = Verification(
            workspace, actor, config, state, inform, wait=request.wait
        )
        if not request.fresh:
            verification.require_readable(layout.RUN_STATE)
        if tree.shared.run is None or tree.shared.run.run_id != state.run_id:
            _start_anew(verification, aside)
        return _run(verification)


def _start_anew(verification: Verification, aside: list[Path]) -> None:
    named = verification.options.claim
    if named and aside:  # from here on the last report is out of date for this claim
        verification.save(
            working=layout.natural_order({*verification.state.working, named})
        )
    begin.clear(verification.workspace, verification.actor, aside, verification.inform)
    verification.reread()
    if (
        named and verification.tree.claim(named) and verification.record(named)
    ):  # naming a claim takes back a narrowing
        verification.save(
            working=layout.natural_order({*verification.state.working, named})
        )
        verification.amend(named, unticked=[], skip_reason=None)
