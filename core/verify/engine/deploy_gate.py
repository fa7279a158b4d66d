"""The deploy gate: no variant's full run starts without an approval of the exact plan.

Only the short sanity run comes before it. Each step of an approval survives a kill:

1. `seek_grant` makes the plan and saves it in RUN.json as the `pending_plan`. A resume
   asks from that copy, and so joins the same checkpoint even if estimates have drifted.
2. `_ask_operator` writes the checkpoint's request.json, bound to the variants' files.
   If one of them changes, the checkpoint goes stale and a new one is asked.
3. The operator approves in the console or with `gatedeck approve`: decision.json.
   If the engine has exited meanwhile, `operations.checkpoints.decide` can restart it as
   `gatedeck verify --resume`, which skips the finished phases and arrives at step 1.
4. `Verification.ask` collects the decision by writing receipt.json, which uses it up.
5. `_grant` replaces the pending plan with a `LaunchGrant`: which variants may run,
   with which file digests, for how many GPU-hours.
6. The scheduler launches under that grant, and calls `changed_input` before each
   launch. At a changed file or at the cap, the operator is asked again.
"""

from collections.abc import Sequence
from pathlib import Path

from ...base.files.records import validate
from ...base.text import count, number
from ...base.values import jsonable
from ...checkpoints import actions as checkpoints
from ...checkpoints.models import Checkpoint, Question
from ...checkpoints.read import was_used_for
from ...runs.models import Run
from ...workspace.journal import PrivateJournal
from .. import layout
from ..asking import RESUME_ARGUMENTS, Aborted
from ..records import DeployAnswer, DeployPlan, LaunchGrant
from ..synopses import deploy_synopsis
from . import deploy_plan, gpus
from .variant_jobs import VariantJob, bound_paths, load_job
from .verification import Verification


def seek_grant(
    verification: Verification,
    all_jobs: Sequence[VariantJob],
    unfinished: Sequence[VariantJob],
    reason: str = "",
) -> None:
    """Ask for leave to launch the `unfinished` variants. It ends in one of four ways.

    - Approved: `verification.state.grant` is set.
    - Approved with some variants unticked: they are recorded as left out, and nothing
      is granted yet. The caller asks again, about the smaller plan.
    - Rejected: raises `Aborted`.
    - Undecided, with `--no-wait`: raises `Waiting`.

    `all_jobs` is every planned variant, also the finished and the unticked ones.
    `reason` says why the last grant no longer serves. With one, the operator is asked
    even under `--auto-deploy`.
    """
    plan = verification.state.pending_plan
    if plan is None or not _shows_current_commands(verification, plan, unfinished):
        plan = _new_plan(verification, unfinished)
        if verification.options.auto_deploy and not reason:
            obstacle = _obstacle_to_auto_deploy(verification, plan, unfinished)
            if not obstacle:
                _grant_automatically(verification, plan, unfinished)
                return
            reason = obstacle
        plan = deploy_plan.with_reason(plan, reason)
        verification.save(pending_plan=plan, grant=None)

    checkpoint = _ask_operator(verification, plan, all_jobs, reason)
    if not checkpoint.approved:
        _close_gate(verification, grant=None)
        raise Aborted(checkpoint)
    # The plan is made anew if a command changes while the operator is being asked.
    approved_plan = verification.state.pending_plan or plan
    _act_on_approval(verification, checkpoint, approved_plan, all_jobs)


def _new_plan(verification: Verification, jobs: Sequence[VariantJob]) -> DeployPlan:
    plan = deploy_plan.make_plan(verification, jobs)
    cap = verification.state.carried_cap
    return plan if cap is None else plan.model_copy(update={"gpu_hour_cap": cap})


def _variant_ids(plan: DeployPlan) -> list[str]:
    return [variant.id for variant in plan.variants]


def _jobs_in(plan: DeployPlan, jobs: Sequence[VariantJob]) -> list[VariantJob]:
    variant_ids = _variant_ids(plan)
    return [job for job in jobs if job.id in variant_ids]


def _shows_current_commands(
    verification: Verification, plan: DeployPlan, jobs: Sequence[VariantJob]
) -> bool:
    """Whether the plan shows the very commands that `jobs` would run now."""
    planned = {variant.id: variant.command for variant in plan.variants}
    workspace = verification.workspace
    return all(planned.get(job.id) == job.command(workspace) for job in jobs)


def _obstacle_to_auto_deploy(
    verification: Verification, plan: DeployPlan, jobs: Sequence[VariantJob]
) -> str:
    """Why a person must see this plan despite `--auto-deploy`. Empty if not."""
    if any(deploy_plan.has_critical_finding(verification, job) for job in jobs):
        return "A critical finding stands, so this is not deployed automatically."
    projected = deploy_plan.projected_total(plan.variants) or 0
    if plan.gpu_hours_remaining is not None and projected >= plan.gpu_hours_remaining:
        return "The budget does not cover this, so it is not deployed automatically."
    return ""


# Asking.


def _announce(verification: Verification, plan: DeployPlan) -> None:
    variants = ", ".join(_variant_ids(plan))
    projected = deploy_plan.projected_total(plan.variants)
    hours = "unknown" if projected is None else number(projected, 3)
    verification.inform(f"Variants ready to deploy: {variants}; GPU-hours: {hours}")


def _amount(jobs: Sequence[VariantJob]) -> str:
    """Such as "2 variants and 1 control"."""
    controls = sum(job.is_control for job in jobs)
    amounts = {"variant": len(jobs) - controls, "control": controls}
    return " and ".join(count(amounts[noun], noun) for noun in amounts if amounts[noun])


def _ask_operator(
    verification: Verification,
    plan: DeployPlan,
    all_jobs: Sequence[VariantJob],
    reason: str,
) -> Checkpoint:
    """Put the plan to the operator, and return the checkpoint once it is decided."""
    if reason:
        verification.inform(f"[verify] {reason}")
    _announce(verification, plan)
    claims = ", ".join(dict.fromkeys(variant.claim for variant in plan.variants))
    title = f"Deploy {_amount(_jobs_in(plan, all_jobs))} for {claims}"

    def make_question() -> Question:
        # This is called again whenever the checkpoint goes stale. The edit may have
        # been to a variant.json, and then the plan must show the new command.
        jobs = [load_job(job.folder) or job for job in _jobs_in(plan, all_jobs)]
        asked = verification.state.pending_plan
        if asked is None or not _shows_current_commands(verification, asked, jobs):
            new_plan = _new_plan(verification, jobs)
            asked = deploy_plan.with_reason(new_plan, reason)
            verification.save(pending_plan=asked)
        return Question(
            kind="deploy",
            title=title,
            plan=jsonable(verification.state.pending_plan),
            bind=sorted(set(_bound_files(verification, jobs))),
            resume=RESUME_ARGUMENTS,
            synopsis=[*deploy_synopsis(asked), reason],
        )

    # The receipt names this id. It stays the same until `_close_gate`, so an engine
    # that is killed just after collecting the approval gets it again on resume. The
    # next gate has the next number, and cannot reuse it.
    gate_number = verification.state.gates_answered + 1
    collector_id = f"{verification.state.run_id}-deploy-{gate_number}"
    return verification.ask(make_question, collector_id)


def _bound_files(verification: Verification, jobs: Sequence[VariantJob]) -> list[str]:
    return [name for job in jobs for name in bound_paths(verification, job)]


# Acting on the answer.


def _act_on_approval(
    verification: Verification,
    checkpoint: Checkpoint,
    plan: DeployPlan,
    all_jobs: Sequence[VariantJob],
) -> None:
    """Grant the plan that was approved whole, or narrow one that was not."""
    answer = validate(DeployAnswer, checkpoint.answer or {}, Path("the answer"))
    unticked_ids: list[str] = []
    if answer.variants is not None:
        ticked = answer.variants
        unticked_ids = [name for name in _variant_ids(plan) if name not in ticked]
    if unticked_ids:
        # Fewer variants are another plan, with other GPUs each and another cap.
        _record_unticked(verification, all_jobs, unticked_ids)
        cap = answer.gpu_hour_cap
        if cap is None:
            cap = verification.state.carried_cap
        _close_gate(verification, grant=None, carried_cap=cap)
        names = ", ".join(unticked_ids)
        verification.inform(f"[verify] scope narrowed: {names} unticked")
        return

    cap = plan.gpu_hour_cap if answer.gpu_hour_cap is None else answer.gpu_hour_cap
    _grant(
        verification,
        plan,
        all_jobs,
        checkpoint_id=checkpoint.id,
        # As they were when the operator was asked, not as they are now.
        digests=checkpoint.request.inputs,
        binds_hidden=checkpoint.request.binds_hidden,
        cap=cap,
    )


def _record_unticked(
    verification: Verification,
    all_jobs: Sequence[VariantJob],
    unticked_ids: Sequence[str],
) -> None:
    """Note in each claim's record which of its variants are not to be run."""
    unticked_jobs = [job for job in all_jobs if job.id in unticked_ids]
    for claim_id in dict.fromkeys(job.claim_id for job in unticked_jobs):
        tags = {job.tag for job in unticked_jobs if job.claim_id == claim_id}
        record = verification.claim_record(claim_id)
        if record:
            tags.update(record.unticked)
        planned_tags = {
            job.tag
            for job in all_jobs
            if job.claim_id == claim_id and not job.is_control
        }
        none_left = planned_tags <= tags
        verification.update_record(
            claim_id,
            unticked=sorted(tags),
            skip_reason="narrowed_at_deploy_gate" if none_left else None,
        )


def _grant_automatically(
    verification: Verification, plan: DeployPlan, jobs: Sequence[VariantJob]
) -> None:
    """Approve under `--auto-deploy`: the files as they are, and the whole budget.

    A cap that the operator gave in narrowing the plan takes the budget's place.
    """
    cap = verification.state.carried_cap
    _grant(
        verification,
        plan,
        jobs,
        checkpoint_id=None,
        digests=verification.digests(
            _bound_files(verification, jobs), with_hidden=True
        ),
        binds_hidden=True,
        cap=plan.gpu_hours_remaining if cap is None else cap,
    )


def _grant(
    verification: Verification,
    plan: DeployPlan,
    jobs: Sequence[VariantJob],
    *,
    checkpoint_id: str | None,
    digests: dict[str, str],
    binds_hidden: bool,
    cap: float | None,
) -> None:
    """Save the grant under which the scheduler may launch the plan."""
    hours = None
    if cap is not None:
        # The cap is on further hours, and the grant holds a total.
        attempts: list[Run] = []
        for job in _jobs_in(plan, jobs):
            attempts += job.attempts(verification.workspace)
        hours = gpus.hours_used(attempts) + cap
    grant = LaunchGrant(
        checkpoint=checkpoint_id,
        variants=_variant_ids(plan),
        inputs=digests,
        hours=hours,
        clone=PrivateJournal.for_writing(verification.workspace).clone,
        binds_hidden=binds_hidden,
    )
    _close_gate(verification, grant)


def _close_gate(
    verification: Verification,
    grant: LaunchGrant | None,
    carried_cap: float | None = None,
) -> None:
    """Count this gate as answered, in the same write as any grant that it gave."""
    answered = verification.state.gates_answered + 1
    verification.save(
        pending_plan=None, gates_answered=answered, grant=grant, carried_cap=carried_cap
    )


# Holding a launch to the grant.


def is_for_this_clone(verification: Verification, grant: LaunchGrant) -> bool:
    """Whether the grant was given here. Clones get RUN.json too."""
    return PrivateJournal.for_reading(verification.workspace).is_this_clone(grant.clone)


def note_launch(verification: Verification, grant: LaunchGrant, run: Run) -> None:
    if grant.checkpoint:
        checkpoints.note_use(verification.workspace, grant.checkpoint, run.id)


def was_launched(verification: Verification, grant: LaunchGrant, run_id: str) -> bool:
    """Whether the approval has paid for this run: in another worktree, for example."""
    if grant.checkpoint is None:
        return False
    return was_used_for(verification.workspace, grant.checkpoint, run_id)


def _has_vanished(verification: Verification, path: str) -> bool:
    """Whether one of the study's files is gone, and so no glob or import finds it."""
    is_the_studys = not Path(path).is_relative_to(layout.VERIFY)
    return is_the_studys and not (verification.root / path).exists()


def changed_input(
    verification: Verification, grant: LaunchGrant, job: VariantJob
) -> str | None:
    """The first of a variant's files that is no longer as it was approved, if any."""
    names = bound_paths(verification, job)
    current = verification.digests(names, with_hidden=grant.binds_hidden)
    # The grant covers other variants' files too, and a name may be a folder.
    approved = {
        path: sha256
        for path, sha256 in grant.inputs.items()
        if any(Path(path).is_relative_to(name) for name in names)
        or _has_vanished(verification, path)
    }
    for path in sorted(current.keys() | approved.keys()):
        if current.get(path) != approved.get(path):
            return path
    return None
