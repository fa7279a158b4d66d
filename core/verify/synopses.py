"""A verification's checkpoints in few words, for lists, screens and notifications.

A *summary* is one line on what approving would do. A *synopsis* is the lines of a
notification. Neither is part of a checkpoint's digest.
"""

import shlex

from ..base.masking import redact_command
from ..base.text import count, dollars, number, printable
from ..base.values import total
from ..workspace.announcement import listed
from .records import (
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


def known_hours(variants: list[DeployVariant]) -> float:
    """The GPU-hours of those variants that state any. The whole may need more."""
    return sum(variant.gpu_hours or 0 for variant in variants)


def is_over_budget(plan: DeployPlan, answer: DeployAnswer | None) -> bool:
    """Whether the ticked variants are known to need more GPU-hours than are left."""
    if plan.gpu_hours_remaining is None:
        return False
    return known_hours(_ticked(plan, answer)) > plan.gpu_hours_remaining


def _amount_ticked(plan: DeployPlan, ticked: list[DeployVariant]) -> str:
    """Such as "1 of 2 variants, 1 of 1 control"."""
    parts: list[str] = []
    for noun, is_control in (("variant", False), ("control", True)):
        offered = sum(each.is_control == is_control for each in plan.variants)
        chosen = sum(each.is_control == is_control for each in ticked)
        if offered:
            parts.append(f"{chosen} of {count(offered, noun)}")
    return ", ".join(parts)


def deploy_summary(plan: DeployPlan, answer: DeployAnswer | None) -> str:
    ticked = _ticked(plan, answer)
    hours = total([variant.gpu_hours for variant in ticked])
    if hours is None and known_hours(ticked):
        gpu_time = f"at least {number(known_hours(ticked), 3)} GPU-hours"
    else:
        gpu_time = f"{hours_text(hours)} GPU-hours"
    if plan.gpu_hours_remaining is not None:
        gpu_time += f" of {hours_text(plan.gpu_hours_remaining)} left"

    parts = [_amount_ticked(plan, ticked), gpu_time]
    if any(variant.cost_usd is not None for variant in plan.variants):
        parts.append(dollars(total([variant.cost_usd for variant in ticked])))
    if is_over_budget(plan, answer):
        parts.append("OVER BUDGET")
    return " · ".join(parts)


def _variant_text(variant: DeployVariant) -> str:
    if variant.swap and not variant.is_control:
        return f"{variant.id} ({variant.swap})"
    return variant.id


def command_text(variant: DeployVariant) -> str:
    """A variant's command as it would be typed, with any secret masked."""
    command = variant.command
    if not isinstance(command, str):
        # Masked first, since quoting could split a secret.
        command = shlex.join(printable(argument) for argument in command)
    return redact_command(command)


def deploy_synopsis(plan: DeployPlan) -> list[str]:
    """The cost against the budget, and what would run."""
    cost = [deploy_summary(plan, None)]
    if plan.gpu_hours_remaining is None:
        cost.append("no budget stated")
    if plan.gpu_hour_cap is not None:
        cost.append(f"cap {number(plan.gpu_hour_cap, 3)} GPU-hours")
    lines = [f"Cost: {' · '.join(cost)}"]
    findings = sum(len(variant.real_findings) for variant in plan.variants)
    if findings:
        lines.append(f"{count(findings, 'finding')} to read first")
    first, *others = plan.variants
    if first.command and not others:
        lines.append(f"Runs: {command_text(first)}")
    variants = [_variant_text(each) for each in plan.variants if not each.is_control]
    controls = [_variant_text(each) for each in plan.variants if each.is_control]
    return [*lines, listed("Variants", variants), listed("Controls", controls)]


def stage_halt_summary(plan: StageHaltPlan, _answer: object) -> str:
    if plan.stage == 1:
        return "Continuing picks claims and prepares variants, up to the deploy gate."
    return "Continuing judges these results, audits the variants and writes the report."


def stage_halt_synopsis(plan: StageHaltPlan) -> list[str]:
    """What comes next, and the variants or the claims in the table."""
    rows = [row for row in plan.rows if row]
    if plan.columns[:2] == ["Claim", "Variant"]:
        variants = dict.fromkeys("/".join(row[:2]) for row in rows)
        table = listed("Variants", list(variants))
    elif plan.columns[-1:] == ["Decision"]:
        table = listed("Claims", [f"{row[0]} {row[-1]}" for row in rows])
    else:
        table = listed("Rows", [" ".join(row) for row in rows])
    return [stage_halt_summary(plan, None), table]


def checks_summary(plan: ReviewPlan, answer: ReviewAnswer | None) -> str:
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


def role_question_summary(plan: ReviewPlan, _answer: object) -> str:
    if plan.suggestion:
        return "The answer is JSON. The rules suggest one, which you can edit."
    return "The answer is JSON."


def review_synopsis(plan: ReviewPlan) -> list[str]:
    """The items to confirm, or the role whose question it is."""
    if not plan.items:
        role = f"You are asked in the role of {plan.role}"
        return [role, role_question_summary(plan, None)]
    items = [f"{item.id}: {item.text}" for item in plan.items]
    return [checks_summary(plan, None), listed("To confirm", items)]
