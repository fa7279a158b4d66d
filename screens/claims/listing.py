"""The Claims screen: each claim's computed state beside the one that was reported."""

import shlex
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base import clock
from ...core.base.text import one_line
from ...core.operations import verify_next_step
from ...core.operations.status import Status
from ...core.operations.verify_next_step import (
    DecideFirst,
    NextStep,
    ResumeOtherTool,
    RunGatedeck,
)
from ...core.verify.models import Claim
from ...core.verify.stalls import STALL_TARGET, last_change
from ...core.workspace.roots import Workspace
from .. import rows
from ..context import Navigate, ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..keys import FILTER, NEXT_TAB, PREVIOUS_TAB
from ..live import LiveScreen
from ..selection import selected_or_first
from ..text import joined, plain
from ..widgets.detail import Detail
from ..widgets.filter import Filter, matches_filter
from ..widgets.table import Row, Table
from . import confirming, explain, forms
from .metrics import MetricsScreen
from .reports import ReportsScreen


@dataclass(frozen=True)
class ClaimsInputs:
    """What the operator has chosen on the Claims screen."""

    claim_id: str
    filter_text: str
    pane: str


@dataclass(frozen=True)
class ClaimsView:
    """The matching claims, and the current pane's text on the selected one."""

    # Says where an unfinished verification stands. Empty if there is none.
    banner: str
    rows: list[Row]
    detail: Text


def _banner(status: Status) -> str:
    if status.stall:
        changed = clock.ago(last_change(status.tree))
        return f"r resumes · changed {changed} · {status.stall.title}"
    run = status.tree.shared.run
    if run is None or run.finished:
        return ""
    state = run.status
    # A verification that was killed had no chance to record it.
    if state == "running" and not status.tree.live:
        state = "interrupted"
    key_does = "opens its checkpoint" if state == "waiting" else "resumes"
    return f"Verification {state} in phase {run.phase} · r {key_does}"


def _halt_text(status: Status) -> Text:
    if status.stall:
        return joined(plain(status.stall.title, "bold"), status.stall.detail)
    run = status.tree.shared.run
    if run and run.message:
        return plain(run.message)
    return plain("Nothing is halted.")


def _pane_text(
    workspace: Workspace, status: Status, claim: Claim | None, pane: str
) -> Text:
    if pane == "Halt":
        return _halt_text(status)
    if claim is None:
        return Text()
    if pane == "Audits":
        return explain.audits(claim)
    folder = ""
    if claim.evidence.folder:
        folder = f"{workspace.relative(claim.evidence.folder)}/"
    return explain.why(claim, folder)


def _start_other_tool(
    context: ScreenContext, step: ResumeOtherTool, values: FormValues
) -> str:
    command = verify_next_step.split_command(values["Command"])
    # Forced, because the dialog showed the step's warning and the operator went on.
    run = verify_next_step.start_other_tool(
        context.workspace, context.actor, step, command, force=True
    )
    return f"Started as run {run.id}"


class ClaimsScreen(LiveScreen[ClaimsInputs, ClaimsView]):
    """The claims, why each has its state, and the keys that verify them."""

    PANES = ("Why", "Audits", "Halt")
    DEFAULT_CSS = """
    ClaimsScreen Table { height: auto; max-height: 40%; min-height: 4; }
    ClaimsScreen #banner {
        height: 1;
        padding: 0 1;
        color: $text-warning;
        text-style: bold;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding("m", "metrics", "Metrics", tooltip="Raw Stage 2 metrics (also Enter)"),
        Binding("o", "reports", "Reports", tooltip="Read the Markdown reports"),
        Binding("r", "resume", "Resume", tooltip="Resume the verification"),
        Binding("v", "verify", "Verify", tooltip="Start a verification, with options"),
        Binding("t", "swap_test", "Swap-test", tooltip="Swap-test this deferred claim"),
        Binding("J", "judge", "Confirm a judgment that is only in prose", show=False),
        FILTER,
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._table = rows.claims_table()
        self._filter = Filter("id, state or words of the statement")

    def body(self) -> ComposeResult:
        yield Static(id="banner")
        yield self._filter
        yield self._table
        yield Detail()

    def gather(self) -> ClaimsInputs:
        return ClaimsInputs(self._table.key, self._filter.value, self.pane)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: ClaimsInputs
    ) -> ClaimsView:
        claims = [
            claim
            for claim in status.tree.claims
            if matches_filter(
                inputs.filter_text,
                claim.id,
                claim.state,
                claim.conclusion,
                claim.statement,
            )
        ]
        selected = selected_or_first(claims, inputs.claim_id, lambda claim: claim.id)
        return ClaimsView(
            banner=_banner(status),
            rows=[rows.claim_row(context.workspace, claim) for claim in claims],
            detail=_pane_text(context.workspace, status, selected, inputs.pane),
        )

    def show(self, view: ClaimsView) -> None:
        banner = self.query_one("#banner", Static)
        banner_width = max(20, self.size.width - 2)
        banner.update(plain(one_line(view.banner, banner_width)))
        banner.display = bool(view.banner)
        self._table.set_rows(view.rows)
        self.query_one(Detail).show(
            view.detail, subject=(self._table.key, self.pane), title=self.pane_tabs()
        )

    def go_to(self, subject: str, target: str) -> None:
        self.pane = "Halt" if target.startswith(STALL_TARGET) else "Why"
        super().go_to(subject, target.removeprefix(STALL_TARGET))

    @on(Table.Chosen)
    def action_metrics(self) -> None:
        if self.status is None:
            return
        claim = self.status.tree.claim(self._table.key)
        if claim:
            self.app.push_screen(MetricsScreen(self.context, claim.id))

    def action_reports(self) -> None:
        self.app.push_screen(ReportsScreen(self.context, self._table.key))

    def action_verify(self) -> None:
        if self.status is None:
            return
        fields = forms.verify_fields(self.status)
        self.launch_from_form("Start a verification", fields, forms.verify_arguments)

    def action_judge(self) -> None:
        claim = self.status.tree.claim(self._table.key) if self.status else None
        if claim is None:
            return
        with self.errors_as_toasts():
            variant = confirming.next_variant(claim)
            record = partial(confirming.confirm, self.context, claim.id, variant)
            self.confirm_and_run(confirming.dialog(claim, variant), record)

    def action_swap_test(self) -> None:
        if self.status is None:
            return
        claim_id = self._table.key
        with self.errors_as_toasts():
            step = verify_next_step.swap_test_step(
                self.workspace, self.status, claim_id
            )
            self._take_step(f"Swap-test {claim_id}", step)

    def action_resume(self) -> None:
        if self.status is None:
            return
        with self.errors_as_toasts():
            step = verify_next_step.resume_step(
                self.workspace, self.status, self._table.key
            )
            self._take_step("Resume the verification", step)

    def _take_step(self, title: str, step: NextStep) -> None:
        match step:
            case DecideFirst():
                self.post_message(Navigate("inbox", step.checkpoint_id))
            case RunGatedeck():
                self.launch(title, step.arguments)
            case ResumeOtherTool():
                if step.command is None:
                    self._offer_prompt(step)
                else:
                    self._offer_command(step, step.command)

    def _offer_prompt(self, step: ResumeOtherTool) -> None:
        """Offer to copy the prompt that has another tool's agent carry on."""
        advice = (
            "Give this to the agent that drives the tree. To start it from here, "
            "set resume_command under [verify] in gatedeck.toml."
        )
        message = joined(plain(step.warning, "bold yellow"), advice)

        def on_close(values: FormValues | None) -> None:
            if values is not None:
                self.copy_to_clipboard(step.prompt)

        # Not through `confirm`: copying changes nothing, so read-only mode allows it.
        dialog = Dialog("Resume", "Copy", step.prompt, message=message)
        self.open_dialog(dialog, on_close)

    def _offer_command(self, step: ResumeOtherTool, command: list[str]) -> None:
        """Offer to start another tool's command, which the operator may edit."""
        dialog = Dialog(
            "Resume as a detached run",
            "Start",
            lambda values: values["Command"],
            message=plain(step.warning, "bold yellow"),
            fields=[FormField("Command", default=shlex.join(command), required=True)],
        )
        self.confirm_and_run(dialog, partial(_start_other_tool, self.context, step))
