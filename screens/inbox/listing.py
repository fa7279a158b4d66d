"""The Inbox: every checkpoint, those that wait first."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base import clock
from ...core.base.process import command_line
from ...core.checkpoints import read
from ...core.checkpoints.models import Checkpoint
from ...core.operations import checkpoints, kinds
from ...core.operations.status import Status
from ..dialog import Dialog
from ..live import LiveScreen, ScreenContext
from ..text import joined, plain, word
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from .decision import DecisionScreen
from .deploy import DeployScreen
from .describe import stale_notice, trail
from .golden_update import golden_update_screen
from .review import review_screen
from .spend import SpendScreen
from .stage_halt import StageHaltScreen

_SCREENS: dict[object, Callable[[ScreenContext, Checkpoint, Any], DecisionScreen]] = {
    kinds.DEPLOY: DeployScreen,
    kinds.SPEND: SpendScreen,
    kinds.GOLDEN_UPDATE: golden_update_screen,
    kinds.STAGE_HALT: StageHaltScreen,
    kinds.REVIEW_OF_CHECKS: review_screen,
    kinds.ROLE_QUESTION: review_screen,
}


def screen_for(context: ScreenContext, checkpoint: Checkpoint) -> DecisionScreen:
    recognised = kinds.recognise(checkpoint)
    if recognised is None:
        return DecisionScreen(context, checkpoint)
    kind, plan = recognised
    return _SCREENS[kind](context, checkpoint, plan)


class InboxScreen(LiveScreen[list[Row]]):
    DEFAULT_CSS = "InboxScreen Detail { height: 9; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True),
        Binding(
            "c",
            "carry_on",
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
        empty = (
            "No checkpoints in state/checkpoints/. `gatedeck ask` opens one, "
            "and so do verify, eval score and golden update."
        )
        yield Table(
            "Checkpoints",
            ("State", "Kind", "Asked", "Title", "Decided by", "Note"),
            id="inbox",
            empty=empty,
            optional=("Note", "Decided by"),
            least=13,
        )
        yield Detail("Audit trail")

    def fetch(self, status: Status) -> list[Row]:
        return [
            Row(
                c.id,
                (
                    word(c.state),
                    c.request.kind,
                    clock.ago(c.request.asked.at),
                    c.request.title,
                    c.decision and c.decision.decided.by,
                    c.note,
                ),
                self.workspace.relative(
                    read.folder_of(self.workspace, c.id) / "request.json"
                ),
            )
            for c in status.checkpoints
        ]

    def _find(self, checkpoint_id: str) -> Checkpoint | None:
        return next(
            (
                c
                for c in (self.status.checkpoints if self.status else ())
                if c.id == checkpoint_id
            ),
            None,
        )

    def _selected(self) -> Checkpoint | None:
        return self._find(self.query_one(Table).key)

    def show(self, view: list[Row]) -> None:
        self.query_one(Table).set_rows(view)
        chosen = self._selected()
        text = chosen and joined(
            plain(chosen.request.title, "bold"), stale_notice(chosen), trail(chosen)
        )
        self.query_one(Detail).show(text, chosen and chosen.id)

    def go_to(self, subject: str, target: str) -> None:
        super().go_to(subject, target)
        if checkpoint := self._find(target):
            self.app.push_screen(screen_for(self.context, checkpoint))

    @on(Table.Chosen)
    def action_open(self) -> None:
        if checkpoint := self._selected():
            self.app.push_screen(screen_for(self.context, checkpoint))

    def action_carry_on(self) -> None:
        checkpoint = self._selected()
        arguments = (
            checkpoints.resume_arguments(self.workspace, checkpoint)
            if checkpoint
            else None
        )
        if arguments:
            self.launch("Continue", lambda _: arguments)
        else:
            self.toast(
                "Nothing to restart: its asker is waiting, is not gatedeck, or has had its answer.",
                bad=True,
            )

    def action_withdraw(self) -> None:
        checkpoint = self._selected()
        if checkpoint is None or checkpoint.state not in ("pending", "approved"):
            self.toast(
                "Only a pending question or an unused approval can be withdrawn.",
                bad=True,
            )
            return

        def withdraw(_: object) -> str:
            checkpoints.withdraw(self.workspace, self.actor, checkpoint.id)
            return "Withdrawn."

        dialog = Dialog(
            "Withdraw?",
            "Withdraw",
            lambda _: command_line(["withdraw", checkpoint.id]),
            message=checkpoint.request.title,
        )
        self.confirm(dialog, withdraw)
