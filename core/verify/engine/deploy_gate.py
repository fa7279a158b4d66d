"""The deploy gate: nothing but the sanity run is launched without an approval of the exact plan."""

from collections.abc import Sequence
from pathlib import Path

from ...base.files.records import validate
from ...base.text import count, number
from ...base.values import jsonable, total
from ...checkpoints.models import Question
from ..records import DeployAnswer, DeployApproval, DeployPlan, DeployVariant
from ..roles.backends import RESUME, Aborted
from . import building, launching, variant_jobs
from .planning import PENDING_REVIEW, read_plan
from .variant_jobs import VariantJob
from .verification import Verification

_HEADROOM = 1.5
_LEAST_CAP = (
    0.1  # start-up noise alone would trip a cap that was projected from seconds
)


def hours_used(
    verification: Verification, all_jobs: Sequence[VariantJob], ids: Sequence[str]
) -> float:
    return launching.gpu_hours(
        [
            r
            for job in all_jobs
            if job.id in ids
            for r in variant_jobs.attempts(verification.workspace, job.record)
        ]
    )


def _findings(verification: Verification, job: VariantJob) -> list[str]:
    plan, review = read_plan(verification, job.record.claim), building.read_review(job)
    found = [] if plan.reviewed_by else [f"The plan is {PENDING_REVIEW}."]
    if objection := plan.objections.get(job.folder.name):
        found.append(f"CRITICAL: the critique rejects this swap: {objection}")
    if review is None or review.failure:
        return [
            *found,
            f"The code was not reviewed{f': {review.failure}' if review else '.'}",
        ]
    return [*found, *map(str, review.findings)] or [
        f"No findings ({review.model or review.backend})."
    ]


def _variant(verification: Verification, job: VariantJob, gpus: int) -> DeployVariant:
    swap, brief = job.record.swap, verification.brief(job.record.claim)
    replaces = brief.parameters.get(swap.dimension)
    return DeployVariant(
        id=job.id,
        claim=brief.id,
        swap=f"{swap.dimension}: {'' if replaces is None else f'{replaces} → '}{swap.name}",
        justification=swap.justification,
        command=job.command(verification.workspace),
        diff=building.diff_of(brief, job),
        findings=_findings(verification, job),
        gpus=gpus,
        gpu_hours=launching.projected_hours(verification, job, gpus),
    )


def _plan(
    verification: Verification, waiting: Sequence[VariantJob], why: str
) -> DeployPlan:
    slot = launching.gpu_slots(verification, len(waiting))[0]
    variants = [
        _variant(verification, job, launching.gpu_count(verification, slot))
        for job in waiting
    ]
    projected, remaining = (
        total([v.gpu_hours for v in variants]),
        launching.remaining_budget(verification),
    )
    most = (
        sum(v.gpus or 1 for v in variants)
        * verification.settings.timeout_seconds
        / 3600
    )
    cap = most if projected is None else max(_LEAST_CAP, _HEADROOM * projected)
    notes = [
        why,
        "With no sanity run, the GPU-hours are unknown."
        if projected is None
        else "GPU-hours are projected from the sanity run.",
        ""
        if slot or launching.on_cluster(verification)
        else "No GPU ids are set, so each variant counts as one GPU.",
    ]
    return DeployPlan(
        variants=variants,
        gpu_hours_remaining=remaining,
        gpu_hour_cap=float(
            f"{min(cap, remaining) if remaining and remaining > 0 else cap:.3g}"
        ),
        notes=list(filter(None, notes)),
    )


def _needs_a_person(plan: DeployPlan) -> str:
    """--auto-deploy covers a plan that nobody objects to and that the budget allows."""
    projected, remaining = (
        total([v.gpu_hours for v in plan.variants]),
        plan.gpu_hours_remaining,
    )
    if any(
        finding.startswith("CRITICAL")
        for variant in plan.variants
        for finding in variant.findings
    ):
        return "A critical finding stands, so this is not deployed automatically."
    if remaining is not None and (projected or 0) >= remaining:
        return "The budget does not cover this, so it is not deployed automatically."
    return ""


def _is_still(
    verification: Verification, plan: DeployPlan, waiting: Sequence[VariantJob]
) -> bool:
    shown = {variant.id: variant.command for variant in plan.variants}
    return all(
        shown.get(job.id) == job.command(verification.workspace) for job in waiting
    )


def _untick(
    verification: Verification, all_jobs: Sequence[VariantJob], ids: Sequence[str]
) -> None:
    for claim_id in dict.fromkeys(
        job.record.claim for job in all_jobs if job.id in ids
    ):
        own, record = (
            [job for job in all_jobs if job.record.claim == claim_id],
            verification.record(claim_id),
        )
        unticked = sorted(
            {
                *(record.unticked if record else ()),
                *(job.folder.name for job in own if job.id in ids),
            }
        )
        none_left = all(job.folder.name in unticked for job in own)
        verification.amend(
            claim_id,
            unticked=unticked,
            skip_reason="narrowed_at_deploy_gate" if none_left else None,
        )


def open_gate(
    verification: Verification,
    all_jobs: Sequence[VariantJob],
    waiting: Sequence[VariantJob],
    why: str = "",
) -> None:
    """Ends with an approval in the state, or with fewer variants and none. `why` makes it ask in any mode."""
    plan = verification.state.gate
    if plan is None or not _is_still(verification, plan, waiting):
        plan = _plan(verification, waiting, why)
        if (
            verification.options.auto_deploy
            and not why
            and not (why := _needs_a_person(plan))
        ):
            _grant(verification, all_jobs, plan, None, plan.gpu_hours_remaining, None)
            return
        plan = plan.model_copy(
            update={"notes": list(dict.fromkeys(filter(None, [why, *plan.notes])))}
        )
        verification.save(gate=plan, approval=None)
    ids, claims = (
        [v.id for v in plan.variants],
        ", ".join(dict.fromkeys(v.claim for v in plan.variants)),
    )
    hours = total([variant.gpu_hours for variant in plan.variants])
    verification.inform(
        f"Variants ready to deploy: {', '.join(ids)}; GPU-hours: {'unknown' if hours is None else number(hours, 3)}"
    )

    def question() -> Question:
        # Read again whenever it goes stale: an edit to variant.json changes the command that would run.
        current = [
            variant_jobs.load_job(job.folder) or job
            for job in all_jobs
            if job.id in ids
        ]
        if verification.state.gate is None or not _is_still(
            verification, verification.state.gate, current
        ):
            verification.save(gate=_plan(verification, current, why))
        return Question(
            kind="deploy",
            title=f"Deploy {count(len(ids), 'variant')} for {claims}",
            plan=jsonable(verification.state.gate),
            bind=sorted(
                {
                    name
                    for job in current
                    for name in building.bound_inputs(verification, job)
                }
            ),
            resume=RESUME,
        )

    answered = verification.state.gates_answered
    checkpoint = verification.ask(
        question, f"{verification.state.run_id}-deploy-{answered + 1}"
    )
    if not checkpoint.approved:
        verification.save(gate=None, gates_answered=answered + 1)
        raise Aborted(checkpoint)
    answer = validate(DeployAnswer, checkpoint.answer or {}, Path("the answer"))
    plan = verification.state.gate or plan
    if dropped := [
        name
        for name in ids
        if answer.variants is not None and name not in answer.variants
    ]:
        _untick(verification, all_jobs, dropped)
        verification.save(gate=None, gates_answered=answered + 1)
        verification.inform(f"[verify] scope narrowed: {', '.join(dropped)} unticked")
    else:
        cap = plan.gpu_hour_cap if answer.gpu_hour_cap is None else answer.gpu_hour_cap
        _grant(
            verification, all_jobs, plan, checkpoint.id, cap, checkpoint.request.inputs
        )


def _grant(
    verification: Verification,
    all_jobs: Sequence[VariantJob],
    plan: DeployPlan,
    checkpoint: str | None,
    cap: float | None,
    inputs: dict[str, str] | None,
) -> None:
    ids = [variant.id for variant in plan.variants]
    if inputs is None:
        inputs = verification.digests(
            name
            for job in all_jobs
            if job.id in ids
            for name in building.bound_inputs(verification, job)
        )
    hours = None if cap is None else hours_used(verification, all_jobs, ids) + cap
    approval = DeployApproval(
        checkpoint=checkpoint, variants=ids, inputs=inputs, hours=hours
    )
    verification.save(
        gate=None,
        gates_answered=verification.state.gates_answered + 1,
        approval=approval,
    )


def changed_input(
    verification: Verification, approval: DeployApproval, job: VariantJob
) -> str | None:
    """A file of this variant's that is no longer what was approved."""
    names = building.bound_inputs(verification, job)
    now = verification.digests(names)
    then = {
        path: sha
        for path, sha in approval.inputs.items()
        if any(Path(path).is_relative_to(n) for n in names)
    }
    return next(
        (
            path
            for path in sorted(now.keys() | then.keys())
            if now.get(path) != then.get(path)
        ),
        None,
    )
