"""The Inbox screen: every checkpoint, with those that wait first."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base import clock
from ...core.base.process import command_line
from ...core.checkpoints.models import Checkpoint
from ...core.checkpoints.read import request_path
from ...core.operations import checkpoints, kinds, preconditions
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ..context import ScreenContext
from ..dialog import Dialog, FormValues
from ..live import LiveScreen
from ..text import joined, plain, state_text
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from .decision import DecisionScreen
from .deploy import DeployScreen
from .describe import audit_trail, find_checkpoint, stale_notice
from .golden_update import golden_update_screen
from .review import ReviewOfChecksScreen, RoleQuestionScreen
from .spend import SpendScreen
from .stage_halt import StageHaltScreen

# Takes the context, the checkpoint and its parsed plan.
_MakeScreen = Callable[[ScreenContext, Checkpoint, Any], DecisionScreen]

SCREEN_OF_KIND: dict[kinds.CheckpointKind[Any, Any], _MakeScreen] = {
    kinds.DEPLOY: DeployScreen,
    kinds.SPEND: SpendScreen,
    kinds.GOLDEN_UPDATE: golden_update_screen,
    kinds.STAGE_HALT: StageHaltScreen,
    kinds.REVIEW_OF_CHECKS: ReviewOfChecksScreen,
    kinds.ROLE_QUESTION: RoleQuestionScreen,
}
_NO_CHECKPOINTS = (
    "No checkpoints in state/checkpoints/. `gatedeck ask` opens one, "
    "and so do verify, eval score and golden update."
)


def screen_for(context: ScreenContext, checkpoint: Checkpoint) -> DecisionScreen:
    """The screen of a checkpoint's kind, or the generic one if its plan fits none."""
    recognised = kinds.recognise(checkpoint)
    if recognised is None:
        return DecisionScreen(context, checkpoint)
    kind, plan = recognised
    make_screen = SCREEN_OF_KIND[kind]
    return make_screen(context, checkpoint, plan)


def _checkpoint_row(workspace: Workspace, checkpoint: Checkpoint) -> Row:
    request = checkpoint.request
    decision = checkpoint.decision
    cells = (
        state_text(checkpoint.state),
        request.kind,
        clock.ago(request.asked.at),
        request.title,
        decision.decided.by if decision else None,
        checkpoint.note,
    )
    path = request_path(workspace, checkpoint.id)
    return Row(checkpoint.id, cells, workspace.relative(path))


def _withdraw(context: ScreenContext, checkpoint_id: str, _values: FormValues) -> str:
    checkpoints.withdraw(context.workspace, context.actor, checkpoint_id)
    return "Withdrawn."


class InboxScreen(LiveScreen[None, list[Row]]):
    """The checkpoints, above the audit trail of the selected one."""

    DEFAULT_CSS = "InboxScreen Detail { height: 9; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True),
        Binding(
            "c",
            "restart_asker",
            "Continue",
            tooltip="Restart the command that has not collected its answer",
        ),
        Binding(
            "w",
            "withdraw",
            "Withdraw",
            tooltip="Take back a question or an unused approval",
        ),
    ]

    def body(self) -> ComposeResult:
        yield Table(
            "Checkpoints",
            ("State", "Kind", "Asked", "Title", "Decided by", "Note"),
            id="inbox",
            empty=_NO_CHECKPOINTS,
            optional=("Note", "Decided by"),
            min_column_width=13,
        )
        yield Detail("Audit trail")

    def gather(self) -> None:
        """The rows depend on nothing that is on the screen."""

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: None) -> list[Row]:
        return [_checkpoint_row(context.workspace, each) for each in status.checkpoints]

    def show(self, view: list[Row]) -> None:
        self.query_one(Table).set_rows(view)
        checkpoint = self._selected_checkpoint()
        if checkpoint is None:
            self.query_one(Detail).show(None)
            return
        title = plain(checkpoint.request.title, "bold")
        text = joined(title, stale_notice(checkpoint), audit_trail(checkpoint))
        self.query_one(Detail).show(text, subject=checkpoint.id)

    def _selected_checkpoint(self) -> Checkpoint | None:
        return find_checkpoint(self.status, self.query_one(Table).key)

    def go_to(self, subject: str, target: str) -> None:
        """Select a checkpoint, and also open it."""
        super().go_to(subject, target)
        checkpoint = find_checkpoint(self.status, target)
        if checkpoint:
            self.app.push_screen(screen_for(self.context, checkpoint))

    @on(Table.Chosen)
    def action_open(self) -> None:
        checkpoint = self._selected_checkpoint()
        if checkpoint:
            self.app.push_screen(screen_for(self.context, checkpoint))

    def action_restart_asker(self) -> None:
        checkpoint = self._selected_checkpoint()
        if checkpoint is None:
            self.toast_error("There is no checkpoint to continue.")
            return
        with self.errors_as_toasts():
            arguments = checkpoints.require_restartable(self.workspace, checkpoint)
            self.launch("Continue", arguments)

    def action_withdraw(self) -> None:
        checkpoint = self._selected_checkpoint()
        with self.errors_as_toasts():
            checkpoint = preconditions.require_withdrawable(checkpoint)
            command = command_line(["withdraw", checkpoint.id])
            title = checkpoint.request.title
            dialog = Dialog("Withdraw?", "Withdraw", command, message=title)
            withdraw = partial(_withdraw, self.context, checkpoint.id)
            self.confirm_and_run(dialog, withdraw)
