"""The checkpoint between two stages of a verification.

After stage 1 it shows the audits, and after stage 2 the variants' raw numbers.
"""

from collections.abc import Sequence
from typing import Any

from textual.widget import Widget

from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds
from ...core.operations.status import Status
from ...core.verify.records import StageHaltPlan
from .. import keys
from ..arrangement import Above, Beside
from ..claims.audits import audit_grid
from ..claims.metrics import MetricsScreen
from ..claims.metrics_view import MetricsInputs, MetricsView
from ..context import ScreenContext
from ..dialog import FormField
from ..links import SubjectLink
from ..text import state_text
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import describe
from .deciding import ASK_AGAIN, DecidingScreen
from .decision import DecisionScreen

# A plan does not say which cells hold a state, so any cell this short is tried as one.
_LONGEST_STATE = 11
_KEYS = (
    keys.worded(keys.APPROVE, "Continue"),
    keys.worded(keys.REJECT, "Stop here"),
    ASK_AGAIN,
)


class MetricsHaltScreen(DecidingScreen[MetricsInputs, MetricsView], MetricsScreen):
    """The halt after stage 2: the raw metrics, with the decision added."""

    KEYS = (*_KEYS, *MetricsScreen.KEYS)

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: StageHaltPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan = plan
        self.only_claims = plan.claims
        self.pane = plan.claims[0]

    def panels_above(self) -> Sequence[Widget]:
        return (self.question, *super().panels_above())

    def summary(self) -> str:
        return kinds.STAGE_HALT.summarise(self._plan, None)

    def answer_fields(self) -> Sequence[FormField]:
        return ()


class StageHaltScreen(DecisionScreen):
    """The plan's table of what there is so far. Its first column names the claim."""

    KEYS = _KEYS

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: StageHaltPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan = plan
        self._shows_audits = plan.stage == 1
        title = "Raw numbers · nothing is judged yet"
        if self._shows_audits:
            title = "Audits, and who is admitted"
        self._table = Table(title, plan.columns, id="halt", min_column_width=12)

    def summary(self) -> str:
        return kinds.STAGE_HALT.summarise(self._plan, None)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def make_frame(self) -> Frame:
        layout = Beside(Above("question", "halt"), "detail", 0.55)
        return Frame(layout, self.question, self._table, self.detail, first="halt")

    def _styled(self, cell: str) -> object:
        # Raw numbers get no colour, since a colour would suggest a verdict.
        if self._shows_audits and len(cell) <= _LONGEST_STATE:
            return state_text(cell)
        return cell

    def show_plan(self, status: Status) -> None:
        rows: list[Row] = []
        for index, cells in enumerate(self._plan.well_formed_rows):
            is_known = status.tree.claim(cells[0]) is not None
            link = SubjectLink("claims", cells[0]) if is_known else None
            rows.append(Row(str(index), list(map(self._styled, cells)), link=link))
        self._table.set_rows(rows)

        row = self._table.current
        claim = status.tree.claim(str(row.values()[0])) if row else None
        if self._shows_audits and claim:
            audits = audit_grid(claim, self.unfolded)
            self.detail.show(audits, subject=claim.id, title=f"Audits of {claim.id}")
        else:
            self.detail.show(describe.request_text(self.checkpoint), title="Request")


def stage_halt_screen(
    context: ScreenContext, checkpoint: Checkpoint, plan: StageHaltPlan
) -> DecidingScreen[Any, Any]:
    """The raw metrics if the plan's claims are in this tree, or else its own table."""
    status = context.index.status
    has_claims = status and plan.claims and all(map(status.tree.claim, plan.claims))
    # Once closed, the tree may have moved on, and only the plan says what was seen.
    if plan.stage == 2 and has_claims and checkpoint.state == "pending":
        return MetricsHaltScreen(context, checkpoint, plan)
    return StageHaltScreen(context, checkpoint, plan)
