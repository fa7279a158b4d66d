"""Phase 7: the sanity run, then the deploy gate and the scheduler by turns."""

from collections.abc import Sequence

from ...runs import actions as runs
from ..asking import Aborted
from ..phases import Phase
from ..records import LaunchGrant
from . import deploy_gate, finishing, main_results, outputs, sanity, sharing
from .scheduler import VariantScheduler
from .variant_jobs import VariantJob, planned_jobs
from .verification import Verification


def _stop(verification: Verification, jobs: Sequence[VariantJob]) -> None:
    """End those of the variants that were launched, and record what they cost."""
    workspace = verification.workspace
    for job in jobs:
        by_task = [task.attempts(workspace) for task in job.tasks]
        if not any(by_task) or job.is_finished:
            continue
        for attempts in filter(None, by_task):
            if attempts[-1].live:
                runs.stop(workspace, attempts[-1].id)
            attempts[-1] = runs.wait(workspace, attempts[-1].id)
        finishing.finish_job(verification, job, by_task)


def _still_to_finish(
    verification: Verification, picked: Sequence[str], all_jobs: Sequence[VariantJob]
) -> list[VariantJob]:
    """The open jobs, once the unticked are stopped and finished runs are shared."""
    unticked_ids: set[str] = set()
    for claim_id in picked:
        record = verification.claim_record(claim_id)
        if record:
            unticked_ids.update(f"{claim_id}/{tag}" for tag in record.unticked)
    _stop(verification, [job for job in all_jobs if job.id in unticked_ids])
    ticked = [job for job in all_jobs if job.id not in unticked_ids]
    sharing.share_finished(verification, ticked)
    return [job for job in ticked if not job.is_finished]


def _covers(
    verification: Verification, grant: LaunchGrant, jobs: Sequence[VariantJob]
) -> bool:
    if not deploy_gate.is_for_this_clone(verification, grant):
        return False
    return all(job.id in grant.variants for job in jobs)


def deploy(verification: Verification, picked: Sequence[str]) -> None:
    """Run the picked claims' variants until each has ended or has been unticked."""
    all_jobs = planned_jobs(verification, picked)
    unfinished = _still_to_finish(verification, picked, all_jobs)
    for job in all_jobs:
        if job.is_finished:
            verification.log_skip(Phase.DEPLOY, f"{job.id} has run")
    tasks = [task for job in unfinished for task in job.tasks]
    places = [outputs.shared_place(verification, task) for task in tasks]
    main_results.require_elsewhere(verification, places)
    if verification.options.sanity_first:
        sanity.check(verification, sharing.to_launch(verification, unfinished))

    # Why the scheduler could not go on under the last grant.
    reason_to_ask = ""
    while True:
        # Read afresh: the sanity check may repair a variant, and the gate untick some.
        all_jobs = planned_jobs(verification, picked)
        unfinished = _still_to_finish(verification, picked, all_jobs)
        workspace = verification.workspace
        if not any(run.live for job in unfinished for run in job.attempts(workspace)):
            main_results.release(verification)
        if not unfinished:
            return

        grant = verification.state.grant
        if grant and _covers(verification, grant, unfinished) and not reason_to_ask:
            to_launch = sharing.to_launch(verification, unfinished)
            scheduler = VariantScheduler(verification, grant, all_jobs, to_launch)
            main_results.keep(verification)
            reason_to_ask = scheduler.run_until_blocked()
            continue

        try:
            deploy_gate.seek_grant(verification, all_jobs, unfinished, reason_to_ask)
        except Aborted:
            # Variants from an earlier grant may be running, or paused at its cap.
            _stop(verification, unfinished)
            main_results.release(verification)
            raise
        # After a narrowing there is no grant yet, and the reason still holds.
        if verification.state.grant is not None:
            reason_to_ask = ""
