"""The checkpoint before a golden, the stored record of known-good numbers, changes."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.errors import FileError
from ...core.base.text import number, one_line
from ...core.checkpoints.models import Checkpoint
from ...core.numeric.compare import Mismatch
from ...core.numeric.diff import COLUMNS, Diff, diff_of
from ...core.numeric.models import UpdatePlan
from ...core.operations import summaries
from ...core.operations.status import Status
from .. import theme
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormField
from ..text import facts, joined, labelled, paragraphs, plain
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import describe
from .decision import DecisionScreen

_LONGEST_CHANGE = 400


def _change_row(index: int, change: Mismatch, texts: Sequence[str]) -> Row:
    place, field, old, new, how = texts
    style = theme.ALARM if change.fails else theme.MUTED
    return Row(
        str(index), (place, field, old, new, plain(change.multiple_text or how, style))
    )


def _change_in_full(change: Mismatch) -> Text:
    old = describe.json_line(change.golden)
    new = describe.json_line(change.observed)
    allowed = None if change.allowance is None else number(change.allowance)
    return facts(
        ("Where", f"{change.place} {change.field}"),
        ("Changes", one_line(f"{old} → {new}", _LONGEST_CHANGE)),
        ("By", None if change.error is None else number(change.error)),
        ("Allowance", allowed),
    )


class GoldenUpdateScreen(DecisionScreen):
    """The reason for an update, and every number that it would change."""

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
        self._table = Table(
            "Numerical diff",
            # The last column gives a change as a multiple of what the tolerance allows.
            (*COLUMNS[:-1], "× allowance"),
            id="diff",
            empty="No number changes.",
            min_column_width=11,
            grows=True,
        )

    def summary(self) -> Text:
        reason = labelled("Reason", summaries.golden_reason(self._plan))
        tolerances = [
            plain(change.text, theme.ALARM if change.widens else "")
            for change in self._diff.tolerance_changes
        ]
        return joined(reason, self._diff.summary, *tolerances)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def make_frame(self) -> Frame:
        layout = Beside(Above("question", "diff"), "detail", 0.62)
        return Frame(layout, self.question, self._table, self.detail, first="diff")

    def show_plan(self, status: Status) -> None:
        texts = self._diff.rows
        rows = [
            _change_row(index, change, texts[index])
            for index, change in enumerate(self._diff.changes)
        ]
        self._table.set_rows(rows)

        selected_change = None
        if self._table.current:
            selected_change = _change_in_full(self._diff.changes[int(self._table.key)])
        text = paragraphs(
            selected_change,
            labelled("Identical in two fresh runs", ", ".join(self._plan.outputs)),
            describe.audit_trail(self.checkpoint),
        )
        self.detail.show(text, title="This change")


def golden_update_screen(
    context: ScreenContext, checkpoint: Checkpoint, plan: UpdatePlan
) -> DecisionScreen:
    """The screen with the diff, or the generic one if the records cannot be read."""
    try:
        diff = diff_of(plan)
    except FileError:
        return DecisionScreen(context, checkpoint)
    return GoldenUpdateScreen(context, checkpoint, plan, diff)
