"""How a checkpoint is approved or rejected.

An approval takes these steps, in the order of the methods below:

1. `a` runs `action_approve`, which opens a dialog for the note and the answer.
2. Ctrl+Y in that dialog runs `_record_decision`, which reads what was ticked and typed.
3. A thread calls `operations.checkpoints.decide`. That checks the answer against the
   plan, writes the decision, and restarts the command that asked if it has left.
4. `_report_decision` shows the outcome. If `decide` refuses, its reason is shown.

The asker collects the decision and writes the receipt, in `checkpoints.actions.ask`.
For a deploy, `core/verify/engine/deploy_gate.py` takes the story on from there.

Each kind of checkpoint has a subclass, which draws the plan and builds the answer.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text

from ...core.base.errors import GatedeckError
from ...core.base.files.read import parse_json
from ...core.base.process import command_line
from ...core.base.text import one_line
from ...core.checkpoints.models import ApproveOrReject, Checkpoint
from ...core.checkpoints.read import request_path
from ...core.operations import checkpoints, preconditions
from .. import keys
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..links import FileLink
from ..live import InputsT, LiveScreen, ViewT
from ..text import joined, strong
from ..widgets.detail import Detail
from . import describe
from .restarting import confirm_restart

ASK_AGAIN = keys.worded(keys.RESUME, "Ask again", "Have a stale question asked anew")
_ONLY_WHILE_PENDING = ("approve", "reject", "mark", "edit_cap")
_OPTIONAL_NOTE = FormField("Note", hint="optional; it is kept with the decision")
_REQUIRED_NOTE = FormField("Note", hint="the reason", required=True)


class DecidingScreen(LiveScreen[InputsT, ViewT]):
    """The base of a checkpoint's screen. A subclass puts `question` in its frame."""

    KEYS = (keys.APPROVE, keys.REJECT, ASK_AGAIN)

    def __init__(self, context: ScreenContext, checkpoint: Checkpoint) -> None:
        super().__init__(context)
        self.checkpoint = checkpoint
        self.question = Detail(checkpoint.request.title, id="question", grows=False)

    def on_mount(self) -> None:
        self.frame.pinned = "question"

    # Deciding.

    def action_approve(self) -> None:
        note = _REQUIRED_NOTE if self.needs_note() else _OPTIONAL_NOTE
        self._ask_to_confirm("approve", [note, *self.answer_fields()], self.summary())

    def action_reject(self) -> None:
        self._ask_to_confirm("reject", [_OPTIONAL_NOTE])

    def _ask_to_confirm(
        self,
        verdict: ApproveOrReject,
        fields: Sequence[FormField],
        summary: Text | str = "",
    ) -> None:
        with self.errors_as_toasts():
            preconditions.require_decidable(self.checkpoint)
            restart = checkpoints.restart_arguments(self.workspace, self.checkpoint)
            verb = self.approval_verb() if verdict == "approve" else "Reject"
            title = one_line(self.checkpoint.request.title, 200)
            dialog = Dialog(
                title=f"{verb}?",
                verb=verb,
                command=partial(self._equivalent_command, verdict, restart),
                message=joined(strong(title), summary),
                fields=fields,
            )
            self.confirm(dialog, on_accept=partial(self._record_decision, verdict))

    def _record_decision(self, verdict: ApproveOrReject, values: FormValues) -> None:
        # The arguments are worked out here, so that the thread reads nothing on screen.
        decide = partial(
            checkpoints.decide,
            self.workspace,
            self.actor,
            self.checkpoint.id,
            verdict,
            note=values["Note"],
            answer=self._answer_for(verdict, values),
            # The dialog listed the restart, so the operator has agreed to it.
            restart=True,
        )
        self.run_operation(decide, on_done=self._report_decision)

    def _report_decision(self, decided: checkpoints.Decided) -> None:
        self.after_decision(decided)
        self.toast(self.report(decided))

    def _answer_for(self, verdict: ApproveOrReject, values: FormValues) -> Any:
        if verdict == "reject":
            return None
        return self.answer(values)

    def _equivalent_command(
        self, verdict: ApproveOrReject, restart: list[str] | None, values: FormValues
    ) -> str:
        """What the dialog shows: the command that would do the same from a shell."""
        arguments = [verdict, self.checkpoint.id]
        arguments += option_if_set("--note", values["Note"])
        try:
            answer = self._answer_for(verdict, values)
            if answer is not None:
                arguments += ["--answer", describe.json_line(answer)]
        except GatedeckError as error:
            return f"# {error}"  # the answer may be only half typed
        if not restart:
            return command_line(arguments)
        command = command_line([*arguments, "--continue"])
        return f"{command}\n# which restarts: {command_line(restart)}"

    def action_resume(self) -> None:
        confirm_restart(self, self.checkpoint)

    # What a kind of checkpoint may override.

    def approval_verb(self) -> str:
        return "Approve"

    def report(self, decided: checkpoints.Decided) -> str:
        """What to toast once the decision is recorded."""
        message = f"{decided.checkpoint.state.capitalize()}."
        return f"{message} Started as run {decided.run.id}." if decided.run else message

    def summary(self) -> Text | str:
        """What approving would do, in a few lines, for the question and the dialog."""
        return ""

    def needs_note(self) -> bool:
        """Whether an approval must give its reason."""
        return False

    def answer_fields(self) -> Sequence[FormField]:
        """What the approval's dialog asks for, besides the note."""
        return [FormField("Answer", hint="optional JSON for whoever asked")]

    def answer(self, values: FormValues) -> Any:
        """The JSON that goes to the asker with an approval. Raises on bad input."""
        if not values.get("Answer"):
            return None
        return parse_json(values["Answer"], Path("the answer"))

    def after_decision(self, decided: checkpoints.Decided) -> None:
        self.leave()

    def leave(self) -> bool:
        """Close the screen. False if the operator has left it already."""
        if self.app.screen is not self:
            return False
        self.app.pop_screen()
        return True

    # Staying up to date.

    def draw(self, view: ViewT) -> None:
        # If its files are gone, it stays as it was.
        current = describe.find_checkpoint(self.status, self.checkpoint.id)
        self.checkpoint = current or self.checkpoint
        super().draw(view)
        self.question.show(joined(describe.state_line(self.checkpoint), self.summary()))
        self.frame.rearrange()

    def applies(self, action: str) -> bool:
        if action == "resume":
            return self.checkpoint.state == "stale" and bool(
                checkpoints.restart_arguments(self.workspace, self.checkpoint)
            )
        if action in _ONLY_WHILE_PENDING:
            return self.checkpoint.state == "pending"
        return super().applies(action)

    def file_to_edit(self) -> FileLink:
        path = request_path(self.workspace, self.checkpoint.id)
        return super().file_to_edit() or FileLink(self.workspace.relative(path))
