"""What the operator sees at the deploy gate: the variants, their faults and their cost.

The plan is part of the checkpoint's digest. A change to any text here makes it a
different question, to which an answer that was already given does not apply.
"""

from collections.abc import Sequence

from ...base.values import total
from ..records import NO_FINDINGS, DeployPlan, DeployVariant
from ..roles.questions import ClaimBrief, ReviewFinding, Swap
from . import building, code_review, gpus, sanity
from .planning import PENDING_REVIEW
from .variant_jobs import VariantJob
from .verification import Verification

# The suggested cap is this many times the projected GPU-hours.
_CAP_HEADROOM = 1.5
# Start-up noise alone would trip a cap that was projected from a few seconds.
_LEAST_CAP_HOURS = 0.1


def _findings(verification: Verification, job: VariantJob) -> list[ReviewFinding]:
    """What the critique and the code review still hold against a variant."""
    findings: list[ReviewFinding] = []
    objection = verification.swap_plan(job.claim_id).objections.get(job.tag)
    if objection:
        text = f"the critique rejects this swap: {objection}"
        findings.append(ReviewFinding(severity="critical", text=text))
    review = code_review.read_review(job)
    if review and not review.failure:
        findings += review.findings
    return findings


def has_critical_finding(verification: Verification, job: VariantJob) -> bool:
    return bool(code_review.critical_findings(_findings(verification, job)))


def _finding_lines(verification: Verification, job: VariantJob) -> list[str]:
    """The findings as text. A review that never happened is said to be missing."""
    lines: list[str] = []
    if not verification.swap_plan(job.claim_id).reviewed_by:
        lines.append(f"The plan is {PENDING_REVIEW}.")
    lines += [str(finding) for finding in _findings(verification, job)]
    review = code_review.read_review(job)
    if review is None:
        lines.append("The code was not reviewed.")
    elif review.failure:
        lines.append(f"The code was not reviewed: {review.failure}")
    elif not lines:
        lines.append(f"{NO_FINDINGS}{review.model or review.backend}).")
    return lines


def _swap_text(brief: ClaimBrief, swap: Swap) -> str:
    replaced = brief.parameters.get(swap.dimension)
    if replaced is None:
        return f"{swap.dimension}: {swap.name}"
    return f"{swap.dimension}: {replaced} → {swap.name}"


def _describe(
    verification: Verification, job: VariantJob, gpu_count: int
) -> DeployVariant:
    swap = job.record.swap
    brief = verification.brief(job.claim_id)
    return DeployVariant(
        id=job.id,
        claim=brief.id,
        swap=_swap_text(brief, swap),
        justification=swap.justification,
        command=job.command(verification.workspace),
        diff=building.diff_from_main(brief, job),
        findings=_finding_lines(verification, job),
        gpus=gpu_count,
        gpu_hours=sanity.projected_hours(verification, job, gpu_count),
    )


def projected_total(variants: Sequence[DeployVariant]) -> float | None:
    """The GPU-hours of all the variants. None if those of any one are unknown."""
    return total([variant.gpu_hours for variant in variants])


def _suggested_cap(
    verification: Verification,
    variants: Sequence[DeployVariant],
    remaining_budget: float | None,
) -> float:
    """The GPU-hours after which work pauses, unless the operator names another cap."""
    projected = projected_total(variants)
    if projected is None:
        # All that is known is that each variant ends at its time limit.
        gpu_count = sum(variant.gpus or 1 for variant in variants)
        gpu_seconds = gpu_count * verification.settings.timeout_seconds
        cap = gpu_seconds / gpus.SECONDS_PER_HOUR
    else:
        cap = max(_LEAST_CAP_HOURS, _CAP_HEADROOM * projected)
    # A budget that is used up does not lower the cap: approving means exceeding it.
    if remaining_budget is not None and remaining_budget > 0:
        cap = min(cap, remaining_budget)
    return float(f"{cap:.3g}")


def make_plan(verification: Verification, jobs: Sequence[VariantJob]) -> DeployPlan:
    """The plan for launching these variants, as things stand on disk."""
    slot = gpus.slots(verification, len(jobs))[0]  # all slots are of one size
    gpu_count = gpus.gpus_charged(verification, slot)
    variants = [_describe(verification, job, gpu_count) for job in jobs]
    remaining_budget = gpus.remaining_budget(verification)

    if projected_total(variants) is None:
        notes = ["With no sanity run, the GPU-hours are unknown."]
    else:
        notes = ["GPU-hours are projected from the sanity run."]
    if not slot and not gpus.on_cluster(verification):
        notes.append("No GPU ids are set, so each variant counts as one GPU.")
    return DeployPlan(
        variants=variants,
        gpu_hours_remaining=remaining_budget,
        gpu_hour_cap=_suggested_cap(verification, variants, remaining_budget),
        notes=notes,
    )


def with_reason(plan: DeployPlan, reason: str) -> DeployPlan:
    """The plan, with the reason that the operator is being asked as its first note."""
    if not reason:
        return plan
    return plan.model_copy(update={"notes": [reason, *plan.notes]})
