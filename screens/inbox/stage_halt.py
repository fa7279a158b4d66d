"""The checkpoint between two stages of a verification.

After stage 1 it shows the audits, and after stage 2 the variants' raw numbers.
"""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds
from ...core.operations.status import Status
from ...core.verify.records import StageHaltPlan
from ..claims import explain
from ..claims.metrics import MetricsScreen
from ..context import ScreenContext
from ..dialog import FormField
from ..text import state_text
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import describe
from .decision import DecisionScreen

# A plan does not say which cells hold a state, so any cell this short is tried as one.
_LONGEST_STATE = 11
_REQUEST_LINES = 5


class StageHaltScreen(DecisionScreen):
    """The plan's table of what there is so far. Its first column names the claim."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "Continue"),
        Binding("r", "reject", "Stop here"),
        Binding("m", "metrics", "Raw metrics"),
    ]

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: StageHaltPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan = plan
        self._shows_audits = plan.stage == 1

    def summary(self) -> str:
        return kinds.STAGE_HALT.summarise(self._plan, None)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def compose_plan(self) -> ComposeResult:
        if self._shows_audits:
            title = "Audits, and who is admitted"
        else:
            title = "Raw numbers · nothing is judged yet"
        columns = self._plan.columns
        optional: list[str] = []
        if len(self._plan.claims) == 1:
            # The heading names the one claim, so its column can go.
            optional = columns[:1]
        yield Table(title, columns, id="halt", optional=optional, min_column_width=12)
        yield Detail()

    def _styled(self, cell: str) -> object:
        # Raw numbers get no colour, since a colour would suggest a verdict.
        if self._shows_audits and len(cell) <= _LONGEST_STATE:
            return state_text(cell)
        return cell

    def _plan_rows(self) -> list[Row]:
        # Any program may have written the plan, so a row may not fit its columns.
        return [
            Row(str(index), [self._styled(cell) for cell in cells])
            for index, cells in enumerate(self._plan.rows)
            if cells and len(cells) == len(self._plan.columns)
        ]

    def _selected_claim_id(self) -> str:
        row = self.query_one(Table).current
        if row is None:
            return ""
        claim_id, *_other_cells = row.values()
        return str(claim_id)

    def show_plan(self, status: Status) -> None:
        self.query_one(Table).set_rows(self._plan_rows())
        detail = self.query_one(Detail)
        claim_id = self._selected_claim_id()
        claim = status.tree.claim(claim_id)
        if self._shows_audits and claim:
            title = f"Audits of {claim_id}"
            detail.show(explain.audits(claim), subject=claim_id, title=title)
        else:
            detail.show(describe.request_text(self.checkpoint), title="Request")
            detail.styles.height = _REQUEST_LINES

    @on(Table.Chosen)
    def action_metrics(self) -> None:
        self.app.push_screen(MetricsScreen(self.context, self._selected_claim_id()))
