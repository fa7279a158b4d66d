"""The order of the phases, and how a run ends."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ...base.errors import GatedeckError, Refused, Waiting
from ...base.files.locks import hold
from ...base.files.source import Source
from ...base.progress import Inform, ignore
from ...checkpoints import actions as checkpoints
from ...config.verify import VerifySettings
from ...runs.outcome import notify_of_failure
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import layout
from ..asking import RESUME_ARGUMENTS, Aborted
from ..models import Claim
from ..phases import Phase
from ..read import read_tree
from . import (
    audit_log,
    audits,
    building,
    code_review,
    controls,
    critique,
    deploying,
    free_form,
    judging,
    main_results,
    picking,
    planning,
    stage_halts,
    startup,
    targets,
)
from .variant_jobs import variant_jobs
from .verification import Verification
from .writeup.integrity import write_integrity
from .writeup.report import write_report
from .writeup.robustness import write_robustness


@dataclass(frozen=True)
class VerifyResult:
    """The claims that a run was about, as they stand at its end."""

    targets: list[Claim]

    @property
    def complete(self) -> bool:
        """Whether every target has a final state. FAIL is as final as PASS."""
        return all(claim.state != "PENDING" for claim in self.targets)


def _stage_1(verification: Verification) -> list[str]:
    """Audit the main experiment of each target claim. Returns the targets' ids."""
    verification.enter(Phase.IDENTIFY_TARGETS)
    target_ids = targets.identify(verification)

    verification.enter(Phase.AUDIT_MAIN)
    audits.audit_main(verification, target_ids)
    judging.refresh_verdicts(verification)
    write_robustness(verification)
    write_integrity(verification)
    return target_ids


def _stage_2(verification: Verification, target_ids: list[str]) -> list[str]:
    """Pick claims, then make and run their variants. Returns the picked ids."""
    verification.enter(Phase.PICK_AND_PLAN)
    picked = picking.pick(verification, target_ids)
    for claim_id in picked:
        planning.plan_swaps(verification, claim_id)

    verification.enter(Phase.CRITIQUE)
    for claim_id in picked:
        critique.critique_plan(verification, claim_id)

    verification.enter(Phase.IMPLEMENT)
    for claim_id in picked:
        building.implement_plan(verification, claim_id)
        controls.plan_controls(verification, claim_id)

    verification.enter(Phase.REVIEW_CODE)
    if verification.options.code_review:
        for claim_id in picked:
            for job in variant_jobs(verification, claim_id):
                code_review.review(verification, job)

    verification.enter(Phase.DEPLOY)
    # The claims that were not picked are settled now, and the gate may wait for days.
    write_robustness(verification)
    deploying.deploy(verification, picked)
    return picked


def _stage_3(verification: Verification, picked: list[str]) -> None:
    """Judge and audit the variants of the picked claims."""
    verification.enter(Phase.JUDGE)
    for claim_id in picked:
        judging.judge(verification, claim_id)

    verification.enter(Phase.AUDIT_VARIANTS)
    audits.audit_variants(verification, picked)
    judging.refresh_verdicts(verification)
    for claim_id in picked:
        audit_log.log_variant_audits(verification, verification.claim(claim_id))


def _skip_variants(verification: Verification, target_ids: list[str]) -> None:
    """End an audit-only run, and record why the admitted claims have no variants."""
    for claim_id in picking.admitted(verification, target_ids):
        verification.update_record(claim_id, skip_reason="swap_variants_false")
    verification.reread()
    for claim_id in target_ids:
        audit_log.log_audit_only(verification, verification.claim(claim_id))


def _run_stages(verification: Verification) -> list[str]:
    """Phases 1 to 9, as far as they apply. Returns the targets' ids."""
    target_ids = _stage_1(verification)
    if not verification.options.swap_variants:
        _skip_variants(verification, target_ids)
        return target_ids
    stage_halts.halt_after(verification, 1, target_ids)
    if not picking.admitted(verification, target_ids):
        verification.inform(
            f"[verify] Stage 1 admitted 0/{len(target_ids)} claims — "
            "all FAIL → INCONCLUSIVE."
        )
        return target_ids
    picked = _stage_2(verification, target_ids)
    stage_halts.halt_after(verification, 2, picked)
    _stage_3(verification, picked)
    return target_ids


def _release(verification: Verification) -> None:
    """Give up what a finished run has no use for: its spending cap and questions."""
    verification.backends.finish(for_good=True)
    checkpoints.withdraw_others(
        verification.workspace, verification.actor, RESUME_ARGUMENTS
    )


def _end_done(verification: Verification) -> None:
    """Phases 10 and 11. They are cheap, so a resume never skips them."""
    verification.enter(Phase.ROBUSTNESS)
    judging.refresh_verdicts(verification)
    write_robustness(verification)

    verification.enter(Phase.REPORT)
    write_integrity(verification)
    write_report(verification)
    _release(verification)
    verification.save(status="done", message="")


def _end_aborted(verification: Verification, aborted: Aborted) -> None:
    """Write up what there is, after the operator has rejected a checkpoint."""
    verification.enter(Phase(verification.state.phase))  # it stays in its phase
    judging.refresh_verdicts(verification)
    write_robustness(verification)
    # A no at the deploy gate always leaves a partial report. A no elsewhere leaves one
    # only in place of an earlier report, which might contradict the evidence by now.
    if aborted.kind == "deploy" or verification.tree.shared.report_path:
        write_integrity(verification)
        write_report(verification, partial=True)
    _release(verification)
    verification.save(status="aborted", message=str(aborted))


def _end_failed(verification: Verification, error: GatedeckError) -> None:
    """Record the error and notify the operator, since nobody may be watching."""
    message = str(error).replace(f"{verification.root}/", "")
    verification.save(status="failed", message=message)
    key = f"{verification.state.run_id} {error}"
    title = f"Verification stopped in phase {verification.state.phase}"
    facts = [message, "`gatedeck verify --resume` carries on once that is mended"]
    notify_of_failure(verification.workspace, verification.actor, key, title, facts)


def _run(verification: Verification) -> VerifyResult:
    try:
        # A run may have overwritten them while no engine was watching.
        main_results.restore(verification)
        target_ids = _run_stages(verification)
        _end_done(verification)
    except Aborted as aborted:
        _end_aborted(verification, aborted)
        raise
    except Waiting:
        raise  # no failure: RUN.json already says what the run waits for
    except GatedeckError as error:
        with suppress(GatedeckError):  # a second error must not hide the first
            _end_failed(verification, error)
        raise
    finally:
        # However the run stops, what it has spent must reach the ledger.
        with suppress(GatedeckError):
            verification.backends.finish(for_good=False)
    return VerifyResult([verification.claim(claim_id) for claim_id in target_ids])


def _require_claims(source: Source, settings: VerifySettings) -> None:
    if read_tree(source, settings).claims:
        return
    for problem in source.problems:
        if problem.path == layout.PLAN:
            raise targets.no_targets(f"{problem.place}: {problem.message}")
    raise targets.no_targets(
        f"list the claims in {layout.PLAN}, "
        "in a table with the columns Claim, Tests and Pass criterion, or state one: "
        'gatedeck verify "Scaling helps" --criterion "gain >= 0.02"'
    )


def verify(
    workspace: Workspace,
    actor: Actor,
    request: startup.VerifyRequest,
    inform: Inform = ignore,
) -> VerifyResult:
    """Run a verification to its end, or carry one on.

    Raises `Waiting` at a checkpoint if `request.wait` is off, and `Refused` if the
    operator says no.
    """
    config = workspace.config()
    source = Source(workspace.root)
    new_claim = free_form.stated_in(source, config.verify, request)
    if new_claim is None:
        _require_claims(source, config.verify)  # before anything at all is written
    actor.require_writable()
    workspace.hide_runs_from_git()
    with hold(workspace.private(layout.ENGINE_LOCK), wait=False) as lock:
        if lock is None:
            raise Refused(
                "another verification is running in this workspace; "
                "`gatedeck status` shows it"
            )
        if new_claim:
            free_form.add_to_plan(workspace, new_claim, inform)
            request = replace(request, claim=new_claim.id)
        # Read again, since another engine may have written before we got the lock.
        source.begin()
        tree = read_tree(source, config.verify)
        state, displaced = startup.choose_run(
            workspace, actor, config.verify, tree, request, inform
        )
        verification = Verification(
            workspace, actor, config, state, inform, wait=request.wait
        )
        if not request.fresh:
            # An unreadable RUN.json would pass for none, and be overwritten.
            verification.require_readable(layout.RUN_STATE)
        previous = tree.shared.run
        if previous is None or previous.run_id != state.run_id:
            startup.start_new_run(verification, displaced)
        for name in startup.outdated_settings(config.verify, state):
            inform(
                f"[verify] `{name}` in gatedeck.toml has changed, but a verification "
                "keeps the one that it began with; --fresh takes the new one"
            )
        return _run(verification)
