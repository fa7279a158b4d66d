"""The checkpoint before a golden, the stored record of known-good numbers, changes."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult

from ...core.base.errors import FileError
from ...core.checkpoints.models import Checkpoint
from ...core.numeric.compare import Mismatch
from ...core.numeric.diff import COLUMNS, Diff, diff_of
from ...core.numeric.models import UpdatePlan
from ...core.operations import summaries
from ...core.operations.status import Status
from ..context import ScreenContext
from ..dialog import FormField
from ..text import joined, labelled, plain
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import describe
from .decision import DecisionScreen


def _change_row(index: int, change: Mismatch, texts: Sequence[str]) -> Row:
    place, field, old, new, how = texts
    style = "bold red" if change.fails else "dim"
    return Row(
        str(index), (place, field, old, new, plain(change.multiple_text or how, style))
    )


class GoldenUpdateScreen(DecisionScreen):
    """The reason for an update, and every number that it would change."""

    DEFAULT_CSS = "GoldenUpdateScreen Detail { height: 30%; }"

    def __init__(
        self,
        context: ScreenContext,
        checkpoint: Checkpoint,
        plan: UpdatePlan,
        diff: Diff,
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan = plan
        self._diff = diff

    def summary(self) -> Text:
        reason = labelled("Reason", summaries.golden_reason(self._plan))
        tolerances = [
            plain(change.text, "bold red" if change.widens else "")
            for change in self._diff.tolerance_changes
        ]
        return joined(reason, self._diff.summary, *tolerances)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def compose_plan(self) -> ComposeResult:
        yield Table(
            "Numerical diff",
            # The last column gives a change as a multiple of what the tolerance allows.
            (*COLUMNS[:-1], "× allowance"),
            id="diff",
            empty="No number changes.",
            min_column_width=11,
        )
        yield Detail("This change")

    def show_plan(self, status: Status) -> None:
        texts = self._diff.rows
        rows = [
            _change_row(index, change, texts[index])
            for index, change in enumerate(self._diff.changes)
        ]
        table = self.query_one(Table)
        table.set_rows(rows)

        selected_change = None
        if rows:
            place, field, old, new, how = texts[table.cursor]
            selected_change = f"{place} {field}: {old} → {new}, {how}"
        text = joined(
            selected_change,
            labelled("Identical in two fresh runs", ", ".join(self._plan.outputs)),
            describe.audit_trail(self.checkpoint),
        )
        self.query_one(Detail).show(text)


def golden_update_screen(
    context: ScreenContext, checkpoint: Checkpoint, plan: UpdatePlan
) -> DecisionScreen:
    """The screen with the diff, or the generic one if the records cannot be read."""
    try:
        diff = diff_of(plan)
    except FileError:
        return DecisionScreen(context, checkpoint)
    return GoldenUpdateScreen(context, checkpoint, plan, diff)
