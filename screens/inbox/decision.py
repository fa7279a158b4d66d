"""The generic checkpoint screen, which the others extend. A decision takes its own key and a confirmation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base import clock
from ...core.base.errors import GatedeckError
from ...core.base.files.read import parse_json
from ...core.base.files.write import to_json
from ...core.base.process import command_line
from ...core.base.text import one_line
from ...core.base.values import as_object, as_texts
from ...core.checkpoints import read
from ...core.checkpoints.models import ApproveOrReject, Checkpoint
from ...core.operations import checkpoints
from ...core.operations.status import Status
from ..dialog import Dialog, FormField, FormValues
from ..live import BACK, LiveScreen, ScreenContext, flag
from ..text import joined, plain, word
from ..widgets.detail import Detail, markdown
from .describe import stale_notice, trail


class DecisionScreen(LiveScreen[Checkpoint]):
    AUTO_FOCUS = "Table, Detail"
    DEFAULT_CSS = (
        "DecisionScreen #heading { height: auto; max-height: 7; padding: 0 1; }"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "Approve"),
        Binding("r", "reject", "Reject"),
        BACK,
    ]

    def __init__(self, context: ScreenContext, checkpoint: Checkpoint) -> None:
        super().__init__(context)
        self.checkpoint = checkpoint

    # What a kind of checkpoint may override.

    def content(self) -> ComposeResult:
        yield Detail("What is asked")

    def show_content(self, status: Status) -> None:
        self.query_one(Detail).show(self.request_text(with_plan=True))

    def summary(self) -> Text | str:
        """What saying yes does, in a line or two."""
        return ""

    def fields(self) -> Sequence[FormField]:
        return [FormField("Answer", hint="optional JSON for the asker")]

    def answer(self, values: FormValues) -> Any:
        return (
            parse_json(values["Answer"], Path("the answer"))
            if values.get("Answer")
            else None
        )

    def needs_note(self) -> bool:
        return False

    # The same for every kind.

    def left_out(self, key: str, offered: Sequence[str]) -> set[str]:
        """Those of `offered` that a recorded answer did not tick."""
        chosen = as_object(self.checkpoint.answer).get(key)
        return set() if chosen is None else set(offered) - set(as_texts(chosen))

    def request_text(self, *, with_plan: bool = False) -> RenderableType:
        request = self.checkpoint.request
        plan = (
            [plain(to_json(request.plan))]
            if with_plan and request.plan is not None
            else []
        )
        return Group(
            *([markdown(request.detail), ""] if request.detail else []),
            *plan,
            trail(self.checkpoint),
        )

    def body(self) -> ComposeResult:
        yield Static(id="heading")
        yield from self.content()

    def fetch(self, status: Status) -> Checkpoint:
        return next(
            (found for found in status.checkpoints if found.id == self.checkpoint.id),
            self.checkpoint,
        )

    def show(self, view: Checkpoint) -> None:
        self.checkpoint, request = view, view.request
        state = joined(
            word(view.state),
            f"{one_line(request.kind, 30)}, asked {clock.ago(request.asked.at)}",
            separator=" · ",
        )
        self.query_one("#heading", Static).update(
            joined(
                plain(one_line(request.title, 300), "bold"),
                stale_notice(view) or state,
                self.summary(),
            )
        )
        if self.status:
            self.show_content(self.status)

    def file_behind(self) -> tuple[str, int | None]:
        return self.workspace.relative(
            read.folder_of(self.workspace, self.checkpoint.id) / "request.json"
        ), None

    def _decide(self, verdict: ApproveOrReject, fields: Sequence[FormField]) -> None:
        checkpoint = self.checkpoint
        if checkpoint.state != "pending":
            notice = stale_notice(checkpoint)
            self.toast(
                notice.plain
                if notice
                else f"This checkpoint is already {checkpoint.state}.",
                bad=True,
            )
            return
        follow_up = checkpoints.resume_arguments(self.workspace, checkpoint)

        def answer(values: FormValues) -> Any:
            return self.answer(values) if verdict == "approve" else None

        def command(values: FormValues) -> str:
            try:
                given = (
                    ""
                    if answer(values) is None
                    else to_json(answer(values), indent=None).strip()
                )
            except GatedeckError as error:
                return f"# {error}"
            line = command_line(
                [
                    verdict,
                    checkpoint.id,
                    *flag("--note", values["Note"]),
                    *flag("--answer", given),
                ]
            )
            return f"{line}\n$ {command_line(follow_up)}" if follow_up else line

        def decide(values: FormValues) -> str:
            decided = checkpoints.decide(
                self.workspace,
                self.actor,
                checkpoint.id,
                verdict,
                note=values["Note"],
                answer=answer(values),
                resume=True,
            )
            started = f" Started as run {decided.run.id}." if decided.run else ""
            return f"{decided.checkpoint.state.capitalize()}.{started}"

        verb, required = (
            verdict.capitalize(),
            verdict == "approve" and self.needs_note(),
        )
        note = FormField(
            "Note",
            hint="the reason" if required else "optional; the asker gets it",
            required=required,
        )
        message = joined(
            one_line(checkpoint.request.title, 200),
            self.summary() if verdict == "approve" else "",
        )
        self.confirm(
            Dialog(f"{verb}?", verb, command, message=message, fields=[note, *fields]),
            decide,
            self.after_decision,
        )

    def after_decision(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def action_approve(self) -> None:
        self._decide("approve", self.fields())

    def action_reject(self) -> None:
        self._decide("reject", ())
