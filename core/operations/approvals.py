"""Checks that an approval fits its plan, made while the operator can still correct it.

A decision is written once. If only the asker found the mistake, it would be too late.
"""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..base.errors import BadInput, Refused
from ..base.files.records import describe_error
from ..base.text import dollars
from ..base.values import total
from ..config.spend import SpendSettings
from ..spend.approval import SpendAnswer, SpendPlan, approved_cap
from ..spend.bookkeeper import Bookkeeper
from ..verify.records import DeployAnswer, DeployPlan, ReviewAnswer, ReviewPlan
from ..workspace.roots import Workspace

Plan = TypeVar("Plan")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class ProposedApproval(Generic[Plan, Answer]):
    """An approval that is about to be given. With no answer, the plan stands whole."""

    workspace: Workspace
    checkpoint_id: str
    plan: Plan
    note: str
    answer: Answer | None


def check_deploy(approval: ProposedApproval[DeployPlan, DeployAnswer]) -> None:
    if approval.answer is None or approval.answer.variants is None:
        return
    ticked = set(approval.answer.variants)
    offered = [variant.id for variant in approval.plan.variants]
    if not ticked or not ticked.issubset(offered):
        raise BadInput(
            f"variants must be one or more of {', '.join(offered)}; to run none, reject"
        )


def cap_needs_a_reason(spent: float, cap: float, limits: SpendSettings) -> bool:
    """Whether using all of `cap` would take the total past the soft limit."""
    return spent + cap > limits.soft_limit


def cap_passes_hard_limit(spent: float, cap: float, limits: SpendSettings) -> bool:
    """Whether sending would stop at the hard limit before it reached `cap`."""
    return spent + cap > limits.hard_limit


def cap_is_below_estimate(plan: SpendPlan, cap: float) -> bool:
    estimate = total([item.estimate for item in plan.items])
    return estimate is not None and cap < estimate


def check_spend(approval: ProposedApproval[SpendPlan, SpendAnswer]) -> None:
    cap = approved_cap(approval.plan, approval.answer)
    limits = approval.workspace.config().spend
    spent = Bookkeeper(approval.workspace).read().total
    if spent >= limits.hard_limit:
        raise Refused(
            f"{dollars(spent)} is spent, which reaches the hard limit of "
            f"{dollars(limits.hard_limit)}"
        )
    if cap_needs_a_reason(spent, cap, limits) and not approval.note.strip():
        raise BadInput(
            f"{dollars(spent)} spent and a cap of {dollars(cap)} pass the soft limit "
            f"of {dollars(limits.soft_limit)}; "
            "give the reason in a note (--note), or lower the cap"
        )


def check_confirmed_items(approval: ProposedApproval[ReviewPlan, ReviewAnswer]) -> None:
    offered = [item.id for item in approval.plan.items]
    if approval.answer and not set(approval.answer.confirmed).issubset(offered):
        raise BadInput(f"confirmed may hold only {', '.join(offered)}")


def check_role_answer(approval: ProposedApproval[ReviewPlan, Any]) -> None:
    # The roles are slow to import, and no other kind needs them.
    from ..verify.roles.table import ROLES

    plan = approval.plan
    role = ROLES.get(plan.role)
    if role is None:
        return
    answer = plan.suggestion if approval.answer is None else approval.answer
    if answer is None:
        raise BadInput(
            "this question needs --answer JSON; "
            f"`gatedeck inbox {approval.checkpoint_id}` shows its schema"
        )
    try:
        role.accept(role.question.model_validate(plan.question), answer)
    except ValueError as error:
        raise BadInput(f"the answer: {describe_error(error)}") from error
