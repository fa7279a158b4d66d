"""Deciding, with a check that an approval's answer fits its plan while the operator can still correct it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .checkpoints import actions, read
from .checkpoints.models import Checkpoint, Verdict
from .errors import BadInput
from .files.records import M, validate
from .verify.records import DeployAnswer, DeployPlan
from .workspace import Workspace


def plan_as(model: type[M], checkpoint: Checkpoint) -> M | None:
    """None when the asker sent some other JSON, which then gets the generic treatment."""
    try:
        return model.model_validate(checkpoint.request.plan)
    except ValidationError:
        return None


def _check_deploy(_workspace: Workspace, checkpoint: Checkpoint, _note: str, answer: Any) -> None:
    plan = plan_as(DeployPlan, checkpoint)
    ticked = validate(DeployAnswer, answer, Path("the answer")).variants if plan and answer is not None else None
    if plan and ticked is not None:
        offered = [variant.id for variant in plan.variants]
        if not ticked or not set(ticked) <= set(offered):
            raise BadInput(f"variants must be one or more of {', '.join(offered)}; to run none, reject")


_CHECKS: dict[str, Callable[[Workspace, Checkpoint, str, Any], None]] = {"deploy": _check_deploy}


def decide(
    workspace: Workspace, checkpoint_id: str, verdict: Verdict, note: str = "", answer: Any = None
) -> Checkpoint:
    checkpoint = read.get(workspace, checkpoint_id)
    if verdict == "approve" and checkpoint.state == "pending" and (check := _CHECKS.get(checkpoint.request.kind)):
        check(workspace, checkpoint, note, answer)
    return actions.decide(workspace, checkpoint_id, verdict, note, answer)
