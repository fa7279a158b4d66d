"""The Claims screen: each claim's computed state beside the one that was reported."""

from dataclasses import dataclass, field
from functools import partial

from rich.text import Text

from ...core.base import clock
from ...core.operations import verify_next_step
from ...core.operations.status import Status
from ...core.verify.models import Claim
from ...core.verify.stalls import STALL_TARGET, last_change
from .. import keys, rows, theme
from ..arrangement import STACKED_WIDTH, Above, Beside
from ..context import ScreenContext
from ..links import OpenLink, SubjectLink, file_link
from ..selection import selected_or_first
from ..text import joined, muted, paragraphs, plain, strong
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import confirming, explain, forms
from .audits import audit_grid
from .reports import ReportsScreen
from .resuming import ResumingScreen

_NO_CLAIMS = (
    "No claims. gatedeck looks for verify/<id>_<name>/ folders and "
    "refine-logs/EXPERIMENT_PLAN.md. `gatedeck verify` makes them."
)


@dataclass(frozen=True)
class ClaimsInputs:
    """The selected claim, and the checks of its audits that are unfolded."""

    claim_id: str
    unfolded: frozenset[str]


@dataclass(frozen=True)
class ClaimsView:
    """The claims, the ways on from a halt, and the texts on the selected claim."""

    rows: list[Row]
    # Where an unfinished verification stands, in a line and in full. Else empty.
    halt_title: str
    halt_text: Text
    options: tuple[str, ...]
    claim_id: str = ""
    why: Text = field(default_factory=Text)
    audits: Text = field(default_factory=Text)


def _halt(status: Status) -> tuple[str, Text]:
    stall = status.stall
    if stall:
        changed = muted(f"The tree last changed {clock.ago(last_change(status.tree))}.")
        return stall.title, joined(stall.detail, changed, file_link(stall.path))
    run = status.tree.shared.run
    if run is None or run.finished:
        return "", Text()
    state = run.status
    # A verification that was killed had no chance to record it.
    if state == "running" and not status.tree.live:
        state = "interrupted"
    return f"Verification {state} in phase {run.phase}", plain(run.message)


class ClaimsScreen(ResumingScreen[ClaimsInputs, ClaimsView]):
    """The claims, above why the selected one has its state and its audits."""

    KEYS = (
        keys.worded(keys.RESUME, "Resume", "Resume the verification"),
        *(keys.METRICS, keys.JUDGE, keys.SWAP_TEST, keys.REPORTS),
        keys.worded(keys.START, "Verify", "Start a verification, with options"),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._claims = Table(
            "Claims",
            rows.CLAIM_COLUMNS,
            id="claims",
            empty=_NO_CLAIMS,
            min_column_width=14,
        )
        self._options = Table(
            "Options · Enter puts one into the resume",
            ("Option", "What"),
            id="options",
            has_header=False,
        )
        self._halt = Detail(id="halt", grows=False)
        self._why = Detail(id="why")
        self._audits = Detail(id="audits")
        self._goes_to_halt = False

    def make_frame(self) -> Frame:
        right = Above("options", "halt", "audits")
        return Frame(
            Above("claims", Beside("why", right)),
            *(self._claims, self._why, self._options, self._halt, self._audits),
            favoured=("claims", "why"),
        )

    def gather(self) -> ClaimsInputs:
        return ClaimsInputs(self._claims.key, self.unfolded)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: ClaimsInputs
    ) -> ClaimsView:
        claims = status.tree.claims
        shared = (
            [rows.claim_row(context.workspace, claim) for claim in claims],
            *_halt(status),
            status.stall.options if status.stall else (),
        )
        claim = selected_or_first(claims, inputs.claim_id, lambda each: each.id)
        if claim is None:
            return ClaimsView(*shared)
        why = explain.why(context.workspace, claim)
        return ClaimsView(*shared, claim.id, why, audit_grid(claim, inputs.unfolded))

    def show(self, view: ClaimsView) -> None:
        claims = self.status.tree.claims if self.status else ()
        all_agree = all(claim.agrees is not False for claim in claims)
        optional = ["Reported"] if all_agree else []
        if self.app.size.width < STACKED_WIDTH:
            optional.append("Computed")
        self._claims.optional = optional
        self._claims.set_rows(view.rows)
        claim_id = view.claim_id
        self._why.display = self._audits.display = bool(claim_id)
        self._why.show(view.why, subject=claim_id, title=f"Why {claim_id} stands so")
        self._audits.show(view.audits, subject=claim_id, title=f"Audits of {claim_id}")

        numbered = enumerate(view.options, 1)
        self._options.set_rows([Row(str(n), (n, text)) for n, text in numbered])
        self._options.display = bool(view.options)
        self._halt.display = bool(view.halt_title)
        if self._goes_to_halt and view.halt_title:
            self.frame.go_to_panel(self._options if view.options else self._halt)
        self._goes_to_halt = False
        option = self._chosen_option()
        if option:
            self._audits.display = False  # the decision needs their room
        chosen = strong(view.options[option - 1]) if option else None
        title = plain(view.halt_title.partition("\n")[0], theme.NEEDS_YOU)
        self._halt.show(paragraphs(chosen, view.halt_text), subject=option, title=title)

    def go_to(self, link: SubjectLink) -> None:
        self._goes_to_halt = link.target.startswith(STALL_TARGET)
        stall = self.status.stall if self.status else None
        # Among options, the operator chooses first.
        then = "" if stall and stall.options else link.then
        claim_id = link.target.removeprefix(STALL_TARGET)
        super().go_to(SubjectLink("claims", claim_id, then=then))

    def _selected_claim(self) -> Claim | None:
        return self.status.tree.claim(self._claims.key) if self.status else None

    def _chosen_option(self) -> int | None:
        is_choosing = self.active_list is self._options and self._options.current
        return int(self._options.key) if is_choosing else None

    def applies(self, action: str) -> bool:
        claim = self._selected_claim()
        if action == "resume":
            return self._halt.display
        if action == "start" or claim is None:
            return action == "start"
        if action == "judge":
            return confirming.has_prose_to_confirm(claim)
        if action == "swap_test":
            return claim.state == "INTEGRITY_ONLY"
        return action != "metrics" or bool(claim.evidence.variants)

    def enter_label(self, table: Table, row: Row) -> str:
        return "Resume with this" if table is self._options else "Evidence"

    def open_row(self, table: Table, row: Row) -> None:
        if table is self._options:
            self.action_resume()
        else:
            self.frame.go_to_panel(self._why)

    def action_metrics(self) -> None:
        claim = self._selected_claim()
        if claim:
            self.post_message(OpenLink(SubjectLink("metrics", claim.id)))

    def action_reports(self) -> None:
        self.app.push_screen(ReportsScreen(self.context, self._claims.key))

    def action_start(self) -> None:
        if self.status is None:
            return
        fields = forms.verify_fields(self.status)
        self.launch_from_form("Start a verification", fields, forms.verify_arguments)

    def action_judge(self) -> None:
        claim = self._selected_claim()
        if claim is None:
            return
        with self.errors_as_toasts():
            variant = confirming.next_variant(claim)
            record = partial(confirming.confirm, self.context, claim.id, variant)
            self.confirm_and_run(confirming.dialog(claim, variant), record)

    def action_swap_test(self) -> None:
        if self.status is None:
            return
        claim_id = self._claims.key
        with self.errors_as_toasts():
            step = verify_next_step.swap_test_step(
                self.workspace, self.status, claim_id
            )
            self.take_step(f"Swap-test {claim_id}", step)

    def action_resume(self) -> None:
        status = self.status
        if status is None:
            return
        option = self._chosen_option()
        with self.errors_as_toasts():
            if option and status.stall:
                step = verify_next_step.other_tool_step(
                    self.workspace, status, option=option
                )
                self.take_step("Resume", step, status.stall.options[option - 1])
            elif self._options.display:
                self.toast("Choose an option, and press Enter.")
                self.frame.go_to_panel(self._options)
            else:
                step = verify_next_step.resume_step(
                    self.workspace, status, self._claims.key
                )
                self.take_step("Resume the verification", step)
