"""For each kind of checkpoint, one plain line on what approving it would do."""

from ..base.text import count, dollars, number, one_line
from ..base.values import total
from ..numeric.models import UpdatePlan
from ..spend.approval import SpendAnswer, SpendPlan
from ..verify.records import (
    DeployAnswer,
    DeployPlan,
    DeployVariant,
    ReviewAnswer,
    ReviewPlan,
    StageHaltPlan,
)


def hours_text(hours: float | None) -> str:
    """GPU-hours, in a way that shows neither an unknown nor a tiny amount as 0."""
    if hours is None:
        return "unknown"
    if 0 < hours < 0.01:
        return "< 0.01"
    return number(hours, 3)


def _ticked(plan: DeployPlan, answer: DeployAnswer | None) -> list[DeployVariant]:
    if answer is None or answer.variants is None:
        return plan.variants
    return [variant for variant in plan.variants if variant.id in answer.variants]


def _known_hours(variants: list[DeployVariant]) -> float:
    return sum(variant.gpu_hours or 0 for variant in variants)


def is_over_budget(plan: DeployPlan, answer: DeployAnswer | None) -> bool:
    """Whether the ticked variants are known to need more GPU-hours than are left."""
    if plan.gpu_hours_remaining is None:
        return False
    return _known_hours(_ticked(plan, answer)) > plan.gpu_hours_remaining


def deploy(plan: DeployPlan, answer: DeployAnswer | None) -> str:
    ticked = _ticked(plan, answer)
    hours = total([variant.gpu_hours for variant in ticked])
    if hours is None and _known_hours(ticked):
        gpu_time = f"at least {number(_known_hours(ticked), 3)} GPU-hours"
    else:
        gpu_time = f"{hours_text(hours)} GPU-hours"
    if plan.gpu_hours_remaining is not None:
        gpu_time += f" of {hours_text(plan.gpu_hours_remaining)} left"

    parts = [f"{len(ticked)} of {count(len(plan.variants), 'variant')}", gpu_time]
    if any(variant.cost_usd is not None for variant in plan.variants):
        parts.append(dollars(total([variant.cost_usd for variant in ticked])))
    if is_over_budget(plan, answer):
        parts.append("OVER BUDGET")
    return " · ".join(parts)


def spend(plan: SpendPlan, _answer: SpendAnswer | None) -> str:
    estimate = dollars(total([item.estimate for item in plan.items]))
    worst_case = dollars(total([item.worst_case for item in plan.items]))
    return f"Estimate {estimate} · worst case {worst_case} before retries"


def stage_halt(plan: StageHaltPlan, _answer: object) -> str:
    if plan.stage == 1:
        return "Continuing picks claims and prepares variants, up to the deploy gate."
    return "Continuing judges these results, audits the variants and writes the report."


def review_of_checks(plan: ReviewPlan, answer: ReviewAnswer | None) -> str:
    offered = len(plan.items)
    confirmed = offered if answer is None else len(answer.confirmed)
    if plan.role == "judge":
        if confirmed < offered:
            return "An unticked criterion stops the verification until it is mended."
        return "You will judge each variant of these claims yourself."
    line = f"You vouch for {confirmed} of {offered}"
    if confirmed < offered:
        line += f"; {offered - confirmed} unticked will fail their audit"
    return f"{line}."


def role_question(plan: ReviewPlan, _answer: object) -> str:
    if plan.suggestion:
        return "The answer is JSON. The rules suggest one, which you can edit."
    return "The answer is JSON."


def golden_reason(plan: UpdatePlan) -> str:
    return one_line(plan.reason, 200)


def golden_update(plan: UpdatePlan, _answer: object) -> str:
    return f"Reason: {golden_reason(plan)}"
