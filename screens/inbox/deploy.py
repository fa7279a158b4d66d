"""The deploy gate: the checkpoint before a verification launches its variants.

Its plan lists variants, each a rerun of an experiment with one thing swapped. The
operator approves them all, approves only the ticked ones, or aborts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich.text import Text

from ...core.base.errors import BadInput
from ...core.base.text import first_few
from ...core.base.values import as_number
from ...core.checkpoints.models import Checkpoint
from ...core.checkpoints.read import changed_files
from ...core.operations import kinds, viewing
from ...core.operations.checkpoints import Decided
from ...core.operations.status import Status
from ...core.operations.viewing import BoundFile
from ...core.verify.records import DeployAnswer, DeployPlan, DeployVariant
from .. import keys, theme
from ..arrangement import Above, Beside
from ..context import ScreenContext, WatchRun
from ..dialog import FormField, FormValues
from ..fetch_cache import FetchCache
from ..links import OpenLink, SubjectLink
from ..selection import selected_or_first
from ..text import joined, muted, plain
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import deploy_text, describe
from .checklist import Checklist
from .deciding import ASK_AGAIN, DecidingScreen
from .preview import deploy_facts

_CAP_FIELD = "GPU-hour cap"
_MOST_NAMED = 3


@dataclass(frozen=True)
class DeployInputs:
    """The checkpoint, and the bound file to show; or else the variant's script."""

    checkpoint: Checkpoint
    variant: DeployVariant | None
    file_name: str
    cache: FetchCache


@dataclass(frozen=True)
class DeployView:
    """The bound files, and the text of one of them."""

    files: list[BoundFile]
    file_text: list[Text]


class DeployScreen(DecidingScreen[DeployInputs, DeployView]):
    """The claim and the cost, the variants and the bound files, beside what runs."""

    KEYS = (
        keys.worded(keys.APPROVE, "Approve ticked"),
        keys.worded(keys.REJECT, "Abort"),
        keys.worded(keys.MARK, "Tick", "Tick or untick this variant"),
        ASK_AGAIN,
        keys.NEXT_TAB,
        keys.PREVIOUS_TAB,
    )

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: DeployPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self.panes = ("What runs", "Request")
        self.pane = self.panes[0]
        self._plan = plan
        offered = [variant.id for variant in plan.variants]
        unticked = context.unticked.setdefault(checkpoint.id, set())
        self._ticks = Checklist(offered, "variants", unticked)
        self._cache = FetchCache()
        self._awaits_trimmed_plan = False
        self._variants = Table(
            "Variants",
            deploy_text.VARIANT_COLUMNS,
            id="variants",
            optional=("Swap", "Cost", "GPUs", "Review"),
        )
        self._files = Table(
            "Covered files",
            ("Against the last commit", "File"),
            id="files",
            empty="None: this approval stands whatever changes.",
            has_header=False,
            min_column_width=12,
            grows=True,
        )
        self._detail = Detail()

    # Approving.

    def action_approve(self) -> None:
        """Open the dialog in `deciding.py`, unless there is nothing to approve."""
        if not self._ticks.ticked:
            self.toast_error(
                "No variant is ticked. Tick one with Space, or abort with x."
            )
            return
        super().action_approve()

    @property
    def _asks_again(self) -> bool:
        is_narrowed = bool(self._ticks.unticked)
        return is_narrowed and kinds.asks_again_when_narrowed(self.checkpoint)

    def approval_verb(self) -> str:
        return "Trim the plan" if self._asks_again else super().approval_verb()

    def report(self, decided: Decided) -> str:
        if self._awaits_trimmed_plan:
            return "Nothing runs until you approve the trimmed plan."
        return super().report(decided)

    def summary(self) -> Text:
        notice = ""
        if self._asks_again:
            left_out = first_few(sorted(self._ticks.unticked), _MOST_NAMED)
            notice = f"Without {left_out}, the gate will reopen with the trimmed plan."
        elif self._awaits_trimmed_plan:
            notice = "Making the trimmed plan. It opens here in a moment."
        cost = None
        if self.status:
            cost = deploy_facts(self.status, self._plan, self._ticks.ticked)
        return joined(cost, plain(notice, theme.NEEDS_YOU))

    def answer_fields(self) -> Sequence[FormField]:
        cap = self._plan.gpu_hour_cap
        # The proposed cap is for the whole plan, so it is not offered for a part.
        if cap is None or self._ticks.unticked:
            return []
        return [FormField(_CAP_FIELD, default=f"{cap:g}", required=True)]

    def answer(self, values: FormValues) -> Any:
        answer = DeployAnswer(variants=self._ticks.ticked)
        if _CAP_FIELD in values:
            cap = as_number(values[_CAP_FIELD])
            if cap is None:
                raise BadInput("the cap must be a number")
            # Not validated here: `decide` does that, and says what is wrong.
            answer = answer.model_copy(update={"gpu_hour_cap": cap})
        return answer.model_dump(exclude_none=True)

    def after_decision(self, decided: Decided) -> None:
        """Go on to the trimmed plan, or to the variants as they run."""
        checkpoint = decided.checkpoint
        launches = checkpoint.approved and kinds.was_asked_by_gatedeck(checkpoint)
        if launches and self._ticks.unticked:
            self._awaits_trimmed_plan = True
            self.reload()
            return
        if self.leave() and launches and checkpoint.decision:
            self.app.post_message(WatchRun(since=checkpoint.decision.decided.at))

    def _open_trimmed_plan(self, status: Status) -> None:
        for other in status.checkpoints:
            is_waiting = other.state == "pending" and other.id != self.checkpoint.id
            plan = kinds.DEPLOY.plan_of(other) if is_waiting else None
            variants = [variant.id for variant in plan.variants] if plan else []
            if variants == self._ticks.ticked and self.leave():
                self.app.post_message(OpenLink(SubjectLink("inbox", other.id)))
                return

    def action_mark(self) -> None:
        if self.checkpoint.state == "pending" and self.active_list is self._variants:
            self._ticks.toggle(self._variants.key)
            self.reload()

    def applies(self, action: str) -> bool:
        if action == "mark" and self.active_list is not self._variants:
            return False
        return super().applies(action)

    # Showing the plan.

    def make_frame(self) -> Frame:
        return Frame(
            Beside(Above("question", "variants", "files"), "detail"),
            *(self.question, self._variants, self._files, self._detail),
            favoured=("question", "detail"),
            first="variants",
        )

    def _selected_variant(self) -> DeployVariant | None:
        variants = self._plan.variants
        return selected_or_first(variants, self._variants.key, lambda each: each.id)

    def gather(self) -> DeployInputs:
        file_name = self._files.key if self.active_list is self._files else ""
        return DeployInputs(
            self.checkpoint, self._selected_variant(), file_name, self._cache
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: DeployInputs
    ) -> DeployView:
        workspace = context.workspace
        names = list(inputs.checkpoint.request.inputs)
        compare = partial(viewing.bound_files, workspace, names)
        files = inputs.cache.get("files", (status,), compare)
        file = next((each for each in files if each.name == inputs.file_name), None)
        if file is None and inputs.variant:
            file = deploy_text.script_of(inputs.variant, files)
        if file is None:
            return DeployView(files, [])
        read = partial(deploy_text.file_text, workspace, file)
        return DeployView(files, inputs.cache.get("text", (file, status), read))

    def show(self, view: DeployView) -> None:
        self._ticks.follow(self.checkpoint)
        self._variants.set_rows(
            [
                deploy_text.variant_row(variant, self._ticks.box(variant.id))
                for variant in self._plan.variants
            ]
        )
        changed = changed_files(self.checkpoint)
        self._files.set_rows(deploy_text.file_rows(view.files, changed))
        self._files.set_title(deploy_text.files_title(view.files, changed))

        variant = self._selected_variant()
        if self.pane == "Request":
            content = describe.request_text(self.checkpoint)
        elif self.active_list is self._files or variant is None:
            content = view.file_text
        else:
            notes = map(muted, self._plan.notes)
            content = [deploy_text.variant_text(variant), *notes, Text()]
            content += view.file_text
        subject = (self.pane, self._files.key, self._variants.key)
        self._detail.show(content, subject=subject, title=self.pane_tabs())
        if self._awaits_trimmed_plan and self.status:
            self._open_trimmed_plan(self.status)

    def enter_label(self, table: Table, row: Row) -> str:
        return "View" if table is self._files else ""
