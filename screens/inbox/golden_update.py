"""A golden update: the reason, and every number that would change."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult

from ...core.base.errors import FileError
from ...core.base.text import one_line
from ...core.checkpoints.models import Checkpoint
from ...core.numeric.diff import COLUMNS, Diff, diff_of
from ...core.numeric.models import UpdatePlan
from ...core.operations.status import Status
from ..dialog import FormField
from ..live import ScreenContext
from ..text import joined, labelled, plain
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from .decision import DecisionScreen
from .describe import trail


class GoldenUpdateScreen(DecisionScreen):
    DEFAULT_CSS = "GoldenUpdateScreen Detail { height: 30%; }"

    def __init__(
        self,
        context: ScreenContext,
        checkpoint: Checkpoint,
        plan: UpdatePlan,
        diff: Diff,
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan, self._diff = plan, diff

    def content(self) -> ComposeResult:
        columns = (*COLUMNS[:-1], "× allowance")
        yield Table(
            "Numerical diff", columns, id="diff", empty="No number changes.", least=11
        )
        yield Detail("This change")

    def summary(self) -> Text:
        warnings = (
            plain(change, "bold red" if "WIDENS" in change else "")
            for change in self._diff.tolerances
        )
        return joined(
            labelled("Reason", one_line(self._plan.reason, 200)),
            self._diff.summary,
            *warnings,
        )

    def show_content(self, status: Status) -> None:
        table, texts = self.query_one(Table), self._diff.rows
        rows = [
            Row(
                str(index),
                (
                    *cells[:-1],
                    plain(
                        change.size or cells[-1], "bold red" if change.fails else "dim"
                    ),
                ),
            )
            for index, (change, cells) in enumerate(
                zip(self._diff.changes, texts, strict=True)
            )
        ]
        table.set_rows(rows)
        chosen = texts[table.cursor] if rows else None
        text = joined(
            "{} {}: {} → {}, {}".format(*chosen) if chosen else None,
            labelled("Identical in two fresh runs", ", ".join(self._plan.outputs)),
            trail(self.checkpoint),
        )
        self.query_one(Detail).show(text)

    def fields(self) -> Sequence[FormField]:
        return ()


def golden_update_screen(
    context: ScreenContext, checkpoint: Checkpoint, plan: UpdatePlan
) -> DecisionScreen:
    try:
        return GoldenUpdateScreen(context, checkpoint, plan, diff_of(plan))
    except FileError:
        return DecisionScreen(context, checkpoint)
