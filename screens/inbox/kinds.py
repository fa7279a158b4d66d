"""Which screen each kind of checkpoint opens in."""

from collections.abc import Callable
from typing import Any

from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds
from ..context import ScreenContext
from .deciding import DecidingScreen
from .decision import DecisionScreen
from .deploy import DeployScreen
from .golden_update import golden_update_screen
from .review import ReviewOfChecksScreen, RoleQuestionScreen
from .spend import SpendScreen
from .stage_halt import stage_halt_screen

# Takes the context, the checkpoint and its parsed plan.
_MakeScreen = Callable[[ScreenContext, Checkpoint, Any], DecidingScreen[Any, Any]]

SCREEN_OF_KIND: dict[kinds.CheckpointKind[Any, Any], _MakeScreen] = {
    kinds.DEPLOY: DeployScreen,
    kinds.SPEND: SpendScreen,
    kinds.GOLDEN_UPDATE: golden_update_screen,
    kinds.STAGE_HALT: stage_halt_screen,
    kinds.REVIEW_OF_CHECKS: ReviewOfChecksScreen,
    kinds.ROLE_QUESTION: RoleQuestionScreen,
}


def screen_for(
    context: ScreenContext, checkpoint: Checkpoint
) -> DecidingScreen[Any, Any]:
    """The screen of a checkpoint's kind, or the generic one if its plan fits none."""
    recognised = kinds.recognise(checkpoint)
    if recognised is None:
        return DecisionScreen(context, checkpoint)
    kind, plan = recognised
    make_screen = SCREEN_OF_KIND[kind]
    return make_screen(context, checkpoint, plan)
