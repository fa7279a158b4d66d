"""The screen on which a checkpoint is approved or rejected.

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
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base.errors import GatedeckError
from ...core.base.files.read import parse_json
from ...core.base.process import command_line
from ...core.base.text import one_line
from ...core.checkpoints.models import ApproveOrReject, Checkpoint
from ...core.checkpoints.read import request_path
from ...core.operations import checkpoints, preconditions
from ...core.operations.status import Status
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..keys import BACK
from ..live import LiveScreen
from ..table_tools import FileToEdit
from ..text import joined
from ..widgets.detail import Detail
from . import describe

_OPTIONAL_NOTE = FormField("Note", hint="optional; the asker gets it")
_REQUIRED_NOTE = FormField("Note", hint="the reason", required=True)


class DecisionScreen(LiveScreen[Checkpoint, Checkpoint]):
    """One checkpoint. This class itself serves any kind, with its plan as JSON."""

    AUTO_FOCUS = "Table, Detail"
    DEFAULT_CSS = """
    DecisionScreen #heading { height: auto; max-height: 7; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "Approve"),
        Binding("r", "reject", "Reject"),
        BACK,
    ]

    def __init__(self, context: ScreenContext, checkpoint: Checkpoint) -> None:
        super().__init__(context)
        self.checkpoint = checkpoint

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
            verb = verdict.capitalize()
            dialog = Dialog(
                title=f"{verb}?",
                verb=verb,
                command=partial(self._equivalent_commands, verdict, restart),
                message=joined(one_line(self.checkpoint.request.title, 200), summary),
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
        message = f"{decided.checkpoint.state.capitalize()}."
        if decided.run:
            message += f" Started as run {decided.run.id}."
        self.toast(message)
        self.after_decision()

    def _answer_for(self, verdict: ApproveOrReject, values: FormValues) -> Any:
        if verdict == "reject":
            return None
        return self.answer(values)

    def _equivalent_commands(
        self, verdict: ApproveOrReject, restart: list[str] | None, values: FormValues
    ) -> str:
        """What the dialog shows: the commands that would do the same from a shell."""
        arguments = [verdict, self.checkpoint.id]
        arguments += option_if_set("--note", values["Note"])
        try:
            answer = self._answer_for(verdict, values)
            if answer is not None:
                arguments += ["--answer", describe.json_line(answer)]
        except GatedeckError as error:
            return f"# {error}"  # the answer may be only half typed
        commands = command_line(arguments)
        if restart:
            commands += f"\n$ {command_line(restart)}"
        return commands

    # What a kind of checkpoint may override.

    def compose_plan(self) -> ComposeResult:
        """The widgets under the heading."""
        yield Detail("What is asked")

    def show_plan(self, status: Status) -> None:
        """Fill those widgets."""
        request = describe.request_text(self.checkpoint, with_plan=True)
        self.query_one(Detail).show(request)

    def summary(self) -> Text | str:
        """What approving would do, in a line or two, for the heading and the dialog."""
        return ""

    def needs_note(self) -> bool:
        """Whether an approval must give its reason."""
        return False

    def answer_fields(self) -> Sequence[FormField]:
        """What the approval's dialog asks for, besides the note."""
        return [FormField("Answer", hint="optional JSON for the asker")]

    def answer(self, values: FormValues) -> Any:
        """The JSON that goes to the asker with an approval. Raises on bad input."""
        if not values.get("Answer"):
            return None
        return parse_json(values["Answer"], Path("the answer"))

    def after_decision(self) -> None:
        """Close the screen, unless the operator has left it already."""
        if self.app.screen is self:
            self.app.pop_screen()

    # Staying up to date.

    def body(self) -> ComposeResult:
        yield Static(id="heading")
        yield from self.compose_plan()

    def gather(self) -> Checkpoint:
        return self.checkpoint

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: Checkpoint) -> Checkpoint:
        """The checkpoint as it is now, or as it was if its files are gone."""
        return describe.find_checkpoint(status, inputs.id) or inputs

    def show(self, view: Checkpoint) -> None:
        self.checkpoint = view
        heading = joined(describe.heading(view), self.summary())
        self.query_one("#heading", Static).update(heading)
        if self.status:
            self.show_plan(self.status)

    def file_to_edit(self) -> FileToEdit:
        path = request_path(self.workspace, self.checkpoint.id)
        return FileToEdit(self.workspace.relative(path))
