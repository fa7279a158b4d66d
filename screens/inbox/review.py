"""The two reviews: checks for the operator to vouch for, and a question to answer."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds
from ...core.operations.status import Status
from ...core.verify.records import ReviewAnswer, ReviewPlan
from .. import keys
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..text import plain
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from ..widgets.wrapping import PaneContent
from . import describe
from .checklist import Checklist
from .deciding import ASK_AGAIN
from .decision import DecisionScreen


class ReviewOfChecksScreen(DecisionScreen):
    """The audit checks that no rule could settle. An unticked one fails its audit."""

    KEYS = (
        keys.worded(keys.APPROVE, "Confirm ticked"),
        keys.worded(keys.REJECT, "Stop here"),
        keys.worded(keys.MARK, "Tick", "Vouch for this check, or take it back"),
        ASK_AGAIN,
    )

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: ReviewPlan
    ) -> None:
        super().__init__(context, checkpoint)
        unticked = context.unticked.setdefault(checkpoint.id, set())
        self._ticks = Checklist([item.id for item in plan.items], "confirmed", unticked)
        columns = ("Holds", "Check", "What you vouch for")
        self._table = Table("Not checked by the rules", columns, id="items", grows=True)
        self._plan = plan

    def summary(self) -> str:
        answer = ReviewAnswer(confirmed=self._ticks.ticked)
        return kinds.REVIEW_OF_CHECKS.summarise(self._plan, answer)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def answer(self, values: FormValues) -> Any:
        return ReviewAnswer(confirmed=self._ticks.ticked).model_dump()

    def action_mark(self) -> None:
        if self.checkpoint.state == "pending":
            self._ticks.toggle(self._table.key)
            self.reload()

    def make_frame(self) -> Frame:
        layout = Beside(Above("question", "items"), "detail")
        return Frame(layout, self.question, self._table, self.detail, first="items")

    def show_plan(self, status: Status) -> None:
        self._ticks.follow(self.checkpoint)
        texts = {item.id: item.text for item in self._plan.items}
        self._table.set_rows(
            [Row(key, (self._ticks.box(key), key, text)) for key, text in texts.items()]
        )
        key = self._table.key
        check = plain(texts.get(key, ""))
        content = [check, Text(), *describe.request_text(self.checkpoint)]
        self.detail.show(content, subject=key, title=key)


class RoleQuestionScreen(DecisionScreen):
    """A question of a verification that the operator answers in place of a model."""

    KEYS = (
        keys.worded(keys.APPROVE, "Answer"),
        keys.worded(keys.REJECT, "Stop here"),
        ASK_AGAIN,
        keys.NEXT_TAB,
        keys.PREVIOUS_TAB,
    )

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: ReviewPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self.panes = ("Question", "Schema", "Request")
        self.pane = self.panes[0]
        self._plan = plan

    def summary(self) -> str:
        return kinds.ROLE_QUESTION.summarise(self._plan, None)

    def answer_fields(self) -> Sequence[FormField]:
        suggestion = ""
        if self._plan.suggestion:
            suggestion = describe.json_line(self._plan.suggestion)
        field = FormField(
            "Answer",
            default=suggestion,
            hint="JSON, as in the tab Schema",
            required=True,
        )
        return [field]

    def _pane_content(self) -> PaneContent:
        if self.pane == "Question":
            question = describe.json_text(self._plan.question)
            return [*describe.asker_text(self.checkpoint), question]
        if self.pane == "Schema":
            return describe.json_text(self._plan.answer_schema)
        return describe.request_text(self.checkpoint)

    def show_plan(self, status: Status) -> None:
        self.detail.show(
            self._pane_content(), subject=self.pane, title=self.pane_tabs()
        )
