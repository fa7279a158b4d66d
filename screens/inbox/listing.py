"""The Inbox screen: every checkpoint, with those that wait first."""

from dataclasses import dataclass
from functools import partial

from ...core.base.process import command_line
from ...core.checkpoints.models import Checkpoint
from ...core.checkpoints.read import request_path
from ...core.operations import checkpoints, preconditions
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from .. import keys
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import Dialog, FormValues
from ..links import OpenLink, SubjectLink
from ..live import LiveScreen
from ..text import age_cell, state_text
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from .describe import audit_trail, find_checkpoint
from .preview import checkpoint_preview
from .restarting import confirm_restart

_NO_CHECKPOINTS = (
    "No checkpoints in state/checkpoints/. `gatedeck ask` opens one, "
    "and so do verify, eval score and golden update."
)


@dataclass(frozen=True)
class InboxView:
    """The rows, and whether the selected checkpoint's asker needs a restart."""

    rows: list[Row]
    needs_restart: bool


def _checkpoint_row(workspace: Workspace, checkpoint: Checkpoint) -> Row:
    request = checkpoint.request
    decision = checkpoint.decision
    cells = (
        state_text(checkpoint.state),
        request.title,
        age_cell(request.asked.at),
        request.kind,
        decision.decided.by if decision else None,
    )
    path = workspace.relative(request_path(workspace, checkpoint.id))
    return Row(checkpoint.id, cells, path, link=SubjectLink("inbox", checkpoint.id))


def _withdraw(context: ScreenContext, checkpoint_id: str, _values: FormValues) -> str:
    checkpoints.withdraw(context.workspace, context.actor, checkpoint_id)
    return "Withdrawn."


class InboxScreen(LiveScreen[str, InboxView]):
    """The checkpoints, beside what the selected one asks and its audit trail."""

    KEYS = (
        keys.APPROVE,
        keys.REJECT,
        keys.worded(
            keys.RESUME, "Resume", "Restart the command that has not had its answer"
        ),
        keys.WITHDRAW,
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._needs_restart = False
        self._table = Table(
            "Checkpoints",
            ("State", "Title", "Age", "Kind", "Decided by"),
            id="inbox",
            empty=_NO_CHECKPOINTS,
            optional=("Decided by", "Kind", "Age"),
            min_column_width=13,
        )
        self._preview = Detail(id="preview")
        self._trail = Detail("Audit trail", id="trail")

    def make_frame(self) -> Frame:
        layout = Beside(Above("inbox", "trail"), "preview")
        return Frame(layout, self._table, self._preview, self._trail)

    def gather(self) -> str:
        return self._table.key

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: str) -> InboxView:
        workspace = context.workspace
        selected = find_checkpoint(status, inputs)
        restart = selected and checkpoints.restart_arguments(workspace, selected)
        return InboxView(
            [_checkpoint_row(workspace, each) for each in status.checkpoints],
            needs_restart=bool(restart),
        )

    def show(self, view: InboxView) -> None:
        self._table.set_rows(view.rows)
        self._needs_restart = view.needs_restart
        checkpoint = self._selected_checkpoint()
        self._preview.display = self._trail.display = checkpoint is not None
        if checkpoint and self.status:
            preview = checkpoint_preview(self.status, checkpoint)
            title = checkpoint.request.title
            self._preview.show(preview, subject=checkpoint.id, title=title)
            self._trail.show(audit_trail(checkpoint), subject=checkpoint.id)

    def _selected_checkpoint(self) -> Checkpoint | None:
        return find_checkpoint(self.status, self._table.key)

    def applies(self, action: str) -> bool:
        checkpoint = self._selected_checkpoint()
        if checkpoint is None:
            return False
        if action == "resume":
            return self._needs_restart and checkpoint.state != "pending"
        if action == "withdraw":
            return checkpoint.is_open
        return checkpoint.state == "pending"

    def _decide(self, action: str) -> None:
        checkpoint = self._selected_checkpoint()
        if checkpoint is None:
            self.toast_error("There is no checkpoint to decide.")
            return
        with self.errors_as_toasts():
            preconditions.require_decidable(checkpoint)
            self.post_message(
                OpenLink(SubjectLink("inbox", checkpoint.id, then=action))
            )

    def action_approve(self) -> None:
        self._decide("approve")

    def action_reject(self) -> None:
        self._decide("reject")

    def action_resume(self) -> None:
        checkpoint = self._selected_checkpoint()
        if checkpoint is None:
            self.toast_error("There is no checkpoint to continue.")
            return
        confirm_restart(self, checkpoint)

    def action_withdraw(self) -> None:
        checkpoint = self._selected_checkpoint()
        with self.errors_as_toasts():
            checkpoint = preconditions.require_withdrawable(checkpoint)
            command = command_line(["withdraw", checkpoint.id])
            title = checkpoint.request.title
            dialog = Dialog("Withdraw?", "Withdraw", command, message=title)
            withdraw = partial(_withdraw, self.context, checkpoint.id)
            self.confirm_and_run(dialog, withdraw)
