"""A halt between stages: what there is so far, and one key to continue."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.checkpoints.models import Checkpoint
from ...core.operations.status import Status
from ...core.verify.records import StageHaltPlan
from ..claims import explain
from ..claims.metrics import MetricsScreen
from ..dialog import FormField
from ..live import ScreenContext
from ..text import word
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from .decision import DecisionScreen


class StageHaltScreen(DecisionScreen):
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

    def content(self) -> ComposeResult:
        title = (
            "Audits, and who is admitted"
            if self._plan.stage == 1
            else "Raw numbers · nothing is judged yet"
        )
        named_in_title = self._plan.columns[:1] if len(self._plan.claims) == 1 else ()
        yield Table(
            title, self._plan.columns, id="halt", optional=named_in_title, least=12
        )
        yield Detail()

    def summary(self) -> str:
        if self._plan.stage == 1:
            return (
                "Continuing picks claims and prepares variants, up to the deploy gate."
            )
        return "Continuing judges these results, audits the variants and writes the report."

    def _claim_id(self) -> str:
        row = self.query_one(Table).current
        return str(row.values()[0]) if row else ""

    def show_content(self, status: Status) -> None:
        plan, first = self._plan, self._plan.stage == 1
        rows = [
            Row(
                str(i),
                [word(cell) if first and len(cell) < 12 else cell for cell in cells],
            )
            for i, cells in enumerate(plan.rows)
        ]
        self.query_one(Table).set_rows(
            [row for row in rows if row.cells and len(row.cells) == len(plan.columns)]
        )
        claim = self._claim_id()
        if first and status.tree.claim(claim):
            self.query_one(Detail).show(
                explain.audits(self.database, claim), claim, f"Audits of {claim}"
            )
        else:
            self.query_one(Detail).show(self.request_text(), title="Request")
            self.query_one(Detail).styles.height = 5

    def fields(self) -> Sequence[FormField]:
        return ()

    @on(Table.Chosen)
    def action_metrics(self) -> None:
        self.app.push_screen(MetricsScreen(self.context, self._claim_id()))
