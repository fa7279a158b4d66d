"""The deploy gate: the checkpoint before a verification launches its variants.

Its plan lists variants, each a rerun of an experiment with one thing swapped. The
operator approves them all, approves only the ticked ones, or aborts.
"""

import shlex
from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.errors import BadInput
from ...core.base.text import dollars
from ...core.base.values import as_number
from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds, summaries
from ...core.operations.status import Status
from ...core.verify.records import DeployAnswer, DeployPlan, DeployVariant
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..keys import NEXT_TAB, PREVIOUS_TAB
from ..text import diff_text, joined, labelled, plain
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import describe
from .checklist import ChecklistScreen

_CAP_FIELD = "GPU-hour cap"
# The heading has room for this many of the plan's notes. The rest go under the variant.
_NOTES_IN_HEADING = 2


def _variant_text(variant: DeployVariant) -> Text:
    command = variant.command
    if not isinstance(command, str):
        command = shlex.join(command)
    return joined(
        labelled("Swap", variant.swap),
        labelled("Why", variant.justification),
        *(labelled("Review", finding) for finding in variant.findings),
        labelled("Command", command or "not stated"),
        diff_text(variant.diff),
    )


class DeployScreen(ChecklistScreen):
    """The variants with their costs, above the details of the selected one."""

    PANES = ("Variant", "Request")
    DEFAULT_CSS = "DeployScreen Table { height: auto; max-height: 40%; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "Tick", tooltip="Tick or untick this variant"),
        Binding("a", "approve", "Approve ticked"),
        Binding("r", "reject", "Abort"),
        NEXT_TAB,
        PREVIOUS_TAB,
    ]

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: DeployPlan
    ) -> None:
        ids = [variant.id for variant in plan.variants]
        super().__init__(context, checkpoint, offered=ids, answer_key="variants")
        self._plan = plan

    # Approving.

    def action_approve(self) -> None:
        """Open the dialog in `decision.py`, unless there is nothing to approve."""
        if not self.ticked:
            self.toast_error(
                "No variant is ticked. Tick one with Space, or abort with r."
            )
            return
        super().action_approve()

    def summary(self) -> Text:
        answer = DeployAnswer(variants=self.ticked)
        totals = kinds.DEPLOY.summarise(self._plan, answer)
        style = "bold red" if summaries.is_over_budget(self._plan, answer) else ""
        lines = [plain(totals, style)]

        if self.unticked and kinds.asks_again_when_narrowed(self.checkpoint):
            notice = "Narrowed: the gate will reopen with the trimmed plan."
            lines.append(plain(notice, "yellow"))
        lines += [plain(note, "dim") for note in self._plan.notes[:_NOTES_IN_HEADING]]
        return joined(*lines)

    def answer_fields(self) -> Sequence[FormField]:
        cap = self._plan.gpu_hour_cap
        # The proposed cap is for the whole plan, so it is not offered for a part.
        if cap is None or self.unticked:
            return []
        return [FormField(_CAP_FIELD, default=f"{cap:g}", required=True)]

    def answer(self, values: FormValues) -> Any:
        answer = DeployAnswer(variants=self.ticked)
        if _CAP_FIELD in values:
            cap = as_number(values[_CAP_FIELD])
            if cap is None:
                raise BadInput("the cap must be a number")
            # Not validated here: `decide` does that, and says what is wrong.
            answer = answer.model_copy(update={"gpu_hour_cap": cap})
        return answer.model_dump(exclude_none=True)

    # Showing the plan.

    def compose_plan(self) -> ComposeResult:
        columns = ("Run", "Variant", "GPUs", "GPU-hours", "Cost", "Claim", "Swap")
        yield Table("Variants", columns, id="variants", optional=("Claim", "Swap"))
        yield Detail()

    def _variant_row(self, variant: DeployVariant) -> Row:
        cost = dollars(variant.cost_usd) if variant.cost_usd else variant.cost_usd
        cells = (
            self.tick_box(variant.id),
            variant.id,
            variant.gpus,
            summaries.hours_text(variant.gpu_hours),
            cost,
            variant.claim,
            variant.swap,
        )
        return Row(variant.id, cells)

    def show_plan(self, status: Status) -> None:
        table = self.query_one(Table)
        table.set_rows([self._variant_row(each) for each in self._plan.variants])
        variant = self._plan.variants[table.cursor]
        if self.pane == "Variant":
            content = joined(
                _variant_text(variant),
                *self._plan.notes[_NOTES_IN_HEADING:],
                describe.bound_files(self.checkpoint),
            )
        else:
            content = describe.request_text(self.checkpoint)
        self.query_one(Detail).show(
            content, subject=(variant.id, self.pane), title=self.pane_tabs()
        )
