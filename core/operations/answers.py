"""Deciding, with a check that an approval's answer fits its plan while the operator can still correct it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..base.errors import BadInput
from ..base.files.records import M, explain, validate
from ..checkpoints import actions, read
from ..checkpoints.models import ApproveOrReject, Checkpoint
from ..spend.approval import SpendPlan, check_approval
from ..verify.records import DeployAnswer, DeployPlan, ReviewAnswer, ReviewPlan
from ..workspace.roots import Workspace

_ANSWER = Path("the answer")


def plan_as(model: type[M], checkpoint: Checkpoint) -> M | None:
    """None when the asker sent some other JSON, which then gets the generic treatment."""
    try:
        return model.model_validate(checkpoint.request.plan)
    except ValidationError:
        return None


def _check_deploy(
    _workspace: Workspace, checkpoint: Checkpoint, _note: str, answer: Any
) -> None:
    plan = plan_as(DeployPlan, checkpoint)
    ticked = (
        validate(DeployAnswer, answer, _ANSWER).variants
        if plan and answer is not None
        else None
    )
    if plan and ticked is not None:
        offered = [variant.id for variant in plan.variants]
        if not ticked or not set(ticked) <= set(offered):
            raise BadInput(
                f"variants must be one or more of {', '.join(offered)}; to run none, reject"
            )


def _check_spend(
    workspace: Workspace, checkpoint: Checkpoint, note: str, answer: Any
) -> None:
    if plan := plan_as(SpendPlan, checkpoint):
        check_approval(workspace, plan, note, answer)


def _check_review(
    _workspace: Workspace, checkpoint: Checkpoint, _note: str, answer: Any
) -> None:
    from ..verify.roles.table import ROLES

    plan = plan_as(ReviewPlan, checkpoint)
    if plan and plan.items and answer is not None:
        offered = [item.id for item in plan.items]
        if not set(validate(ReviewAnswer, answer, _ANSWER).confirmed) <= set(offered):
            raise BadInput(f"confirmed may hold only {', '.join(offered)}")
    elif plan and not plan.items and (role := ROLES.get(plan.role)):
        if answer is None and plan.suggestion is None:
            raise BadInput(
                f"this question needs --answer JSON; `gatedeck inbox {checkpoint.id}` shows its schema"
            )
        try:
            role.accept(
                role.question.model_validate(plan.question),
                plan.suggestion if answer is None else answer,
            )
        except ValueError as error:
            raise BadInput(f"the answer: {explain(error)}") from error


_CHECKS: dict[str, Callable[[Workspace, Checkpoint, str, Any], None]] = {
    "deploy": _check_deploy,
    "spend": _check_spend,
    "review": _check_review,
}


def decide(
    workspace: Workspace,
    checkpoint_id: str,
    verdict: ApproveOrReject,
    note: str = "",
    answer: Any = None,
) -> Checkpoint:
    checkpoint = read.get(workspace, checkpoint_id)
    if (
        verdict == "approve"
        and checkpoint.state == "pending"
        and (check := _CHECKS.get(checkpoint.request.kind))
    ):
        check(workspace, checkpoint, note, answer)
    return actions.decide(workspace, checkpoint_id, verdict, note, answer)
