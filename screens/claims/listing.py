"""Claims: the computed state beside the reported one, why, and the actions on a verification."""

import shlex
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base import clock
from ...core.base.errors import GatedeckError
from ...core.base.text import one_line
from ...core.operations.status import Status
from ...core.verify import halts
from ...core.verify.models import Claim
from .. import rows
from ..dialog import Dialog, FormField, FormValues
from ..live import (
    FILTER,
    NEXT_TAB,
    PREVIOUS_TAB,
    LiveScreen,
    Navigate,
    ScreenContext,
    flag,
)
from ..text import joined, plain
from ..widgets.detail import Detail, tab_title
from ..widgets.filter import Filter
from ..widgets.table import Row, Table
from . import explain
from .metrics import MetricsScreen
from .reports import ReportsScreen


@dataclass(frozen=True)
class _View:
    rows: list[Row]
    banner: str
    detail: Text


def _banner(status: Status) -> str:
    run, halt = status.tree.shared.run, status.stall
    if halt:
        return f"r resumes · changed {clock.ago(halts.last_change(status.tree))} · {halt.title}"
    if run and not run.finished:
        doing = (
            run.status if status.tree.live or run.status != "running" else "interrupted"
        )
        return (
            f"Verification {doing} in phase {run.phase} · r "
            f"{'opens its checkpoint' if doing == 'waiting' else 'resumes'}"
        )
    return ""


def _verify_arguments(values: FormValues) -> list[str]:
    flags = {
        "Dimensions": "--dimensions",
        "Max claims": "--max-claims",
        "Threshold": "--threshold",
        "Stop after stage": "--stop-after-stage",
    }
    options = [
        part for name, option in flags.items() for part in flag(option, values[name])
    ]
    return [
        "verify",
        *filter(None, [values["Claim"]]),
        *options,
        *values["More options"].split(),
    ]


class ClaimsScreen(LiveScreen[_View]):
    PANES = ("Why", "Audits", "Halt")
    DEFAULT_CSS = """
    ClaimsScreen Table { height: auto; max-height: 40%; min-height: 4; }
    ClaimsScreen #banner { height: 1; padding: 0 1; color: $text-warning; text-style: bold; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding("m", "metrics", "Metrics", tooltip="Raw Stage 2 metrics (also Enter)"),
        Binding("o", "reports", "Reports", tooltip="Read the Markdown reports"),
        Binding("r", "resume", "Resume", tooltip="Resume the verification"),
        Binding("v", "verify", "Verify", tooltip="Start a verification, with options"),
        Binding("t", "swap_test", "Swap-test", tooltip="Swap-test this deferred claim"),
        FILTER,
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._claims = rows.claims_table("Claims")
        self._filter = Filter("id, state or words of the statement")

    def body(self) -> ComposeResult:
        yield Static(id="banner")
        yield self._filter
        yield self._claims
        yield Detail()

    def _claim(self) -> Claim | None:
        return self.status.tree.claim(self._claims.key) if self.status else None

    def fetch(self, status: Status) -> _View:
        claims = [
            c
            for c in status.tree.claims
            if self._filter.matches(c.id, c.state, c.statement)
        ]
        claim = next(
            (c for c in claims if c.id == self._claims.key),
            claims[0] if claims else None,
        )
        if self.pane == "Halt":
            run, halt = status.tree.shared.run, status.stall
            text = (
                joined(plain(halt.title, "bold"), halt.detail)
                if halt
                else plain((run and run.message) or "Nothing is halted.")
            )
        elif claim and self.pane == "Audits":
            text = explain.audits(self.database, claim.id)
        else:
            folder = claim and claim.evidence.folder
            text = (
                explain.why(
                    claim, f"{self.workspace.relative(folder)}/" if folder else ""
                )
                if claim
                else Text()
            )
        return _View(
            [rows.claim_row(self.workspace, c) for c in claims], _banner(status), text
        )

    def show(self, view: _View) -> None:
        banner = self.query_one("#banner", Static)
        banner.update(plain(one_line(view.banner, max(20, self.size.width - 2))))
        banner.display = bool(view.banner)
        self._claims.set_rows(view.rows)
        self.query_one(Detail).show(
            view.detail, (self._claims.key, self.pane), tab_title(self.PANES, self.pane)
        )

    def go_to(self, subject: str, target: str) -> None:
        self.pane = "Halt" if target.startswith(halts.STALL_TARGET) else "Why"
        super().go_to(subject, target.removeprefix(halts.STALL_TARGET))

    @on(Table.Chosen)
    def action_metrics(self) -> None:
        if claim := self._claim():
            self.app.push_screen(MetricsScreen(self.context, claim.id))

    def action_reports(self) -> None:
        self.app.push_screen(ReportsScreen(self.context, self._claims.key))

    def action_verify(self) -> None:
        if self.status is None:
            return
        settings, begun = (
            self.status.config.verify,
            any(claim.evidence.folder for claim in self.status.tree.claims),
        )
        fields = [
            FormField("Claim", hint="an id or a phrase; empty for all"),
            FormField("Dimensions", ",".join(settings.dimensions)),
            FormField("Max claims", str(settings.max_claims)),
            FormField("Threshold", hint="0.5"),
            FormField("Stop after stage", hint="1, 2 or 1,2"),
            FormField(
                "More options",
                "--resume" if begun else "",
                "see gatedeck verify --help",
            ),
        ]
        self.launch("Start a verification", _verify_arguments, fields=fields)

    def action_swap_test(self) -> None:
        claim = self._claim()
        if claim is None or claim.state != "INTEGRITY_ONLY":
            self.toast(
                "Only a claim that was audited and then deferred (INTEGRITY_ONLY) waits for a swap test.",
                bad=True,
            )
        elif self.status and (
            self.status.tree.shared.run or self.status.config.verify.swaps
        ):
            self.launch(
                f"Swap-test {claim.id}",
                lambda _: ["verify", claim.id, "--resume", "--swap-variants"],
            )
        else:
            self._resume_other_tool(claim.id)

    def action_resume(self) -> None:
        status = self.status
        if status is None or not status.tree.claims:
            self.toast("There is no verification to resume; v starts one.", bad=True)
        elif status.tree.shared.run is None:
            self._resume_other_tool(
                status.stall.claim if status.stall else self._claims.key
            )
        elif waiting := [
            c
            for c in status.checkpoints
            if c.state == "pending" and c.request.resume[:1] == ["verify"]
        ]:
            self.post_message(Navigate("inbox", waiting[0].id))
        elif status.tree.live:
            self.toast("The verification is running already.", bad=True)
        else:
            self.launch("Resume the verification", lambda _: ["verify", "--resume"])

    def _resume_other_tool(self, claim_id: str) -> None:
        assert self.status is not None
        tree = self.status.tree
        try:
            command = halts.resume_command(self.workspace, tree, claim_id)
        except GatedeckError as error:
            self.toast(str(error), bad=True)
            return
        warning = plain(halts.recent_change_warning(tree), "bold yellow")
        if command is None:
            prompt = halts.resume_prompt(tree, claim_id)[0]
            advice = (
                "Give this to the agent that drives the tree. To start it from here, "
                "set resume_command under [verify] in gatedeck.toml."
            )
            dialog = Dialog(
                "Resume", "Copy", lambda _: prompt, message=joined(warning, advice)
            )
            self.app.push_screen(
                dialog, lambda values: None if values is None else self.copy(prompt)
            )
            return

        def start(values: FormValues) -> str:
            return f"Started as run {halts.start_resume(self.workspace, halts.split_command(values['Command'])).id}"

        field = FormField("Command", shlex.join(command), required=True)
        self.confirm(
            Dialog(
                "Resume as a detached run",
                "Start",
                lambda v: v["Command"],
                message=warning,
                fields=[field],
            ),
            start,
        )
