"""The two reviews: checks for the operator to vouch for, and a question to answer."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.files.write import to_json
from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds
from ...core.operations.status import Status
from ...core.verify.records import ReviewAnswer, ReviewPlan
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..keys import NEXT_TAB, PREVIOUS_TAB
from ..text import joined, plain
from ..widgets.detail import Detail, markdown
from ..widgets.table import Row, Table
from . import describe
from .checklist import ChecklistScreen
from .decision import DecisionScreen


class ReviewOfChecksScreen(ChecklistScreen):
    """The audit checks that no rule could settle. An unticked one fails its audit."""

    DEFAULT_CSS = "ReviewOfChecksScreen Detail { height: 6; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "space", "tick", "Tick", tooltip="Vouch for this check, or take it back"
        ),
        Binding("a", "approve", "Confirm ticked"),
        Binding("r", "reject", "Stop here"),
    ]

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: ReviewPlan
    ) -> None:
        ids = [item.id for item in plan.items]
        super().__init__(context, checkpoint, offered=ids, answer_key="confirmed")
        self._plan = plan

    def summary(self) -> str:
        answer = ReviewAnswer(confirmed=self.ticked)
        return kinds.REVIEW_OF_CHECKS.summarise(self._plan, answer)

    def answer_fields(self) -> Sequence[FormField]:
        return ()

    def answer(self, values: FormValues) -> Any:
        return ReviewAnswer(confirmed=self.ticked).model_dump()

    def compose_plan(self) -> ComposeResult:
        columns = ("Holds", "Check", "What you vouch for")
        yield Table("Not checked by the rules", columns, id="items")
        yield Detail("This check")

    def show_plan(self, status: Status) -> None:
        rows = [
            Row(item.id, (self.tick_box(item.id), item.id, item.text))
            for item in self._plan.items
        ]
        table = self.query_one(Table)
        table.set_rows(rows)
        selected = self._plan.items[table.cursor]
        text = joined(plain(selected.id, "bold"), selected.text)
        self.query_one(Detail).show(text, subject=selected.id)


class RoleQuestionScreen(DecisionScreen):
    """A question of a verification that the operator answers in place of a model."""

    PANES = ("Question", "Form of the answer", "Request")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "Answer"),
        Binding("r", "reject", "Stop here"),
        NEXT_TAB,
        PREVIOUS_TAB,
    ]

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: ReviewPlan
    ) -> None:
        super().__init__(context, checkpoint)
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
            hint="JSON; see Form of the answer",
            required=True,
        )
        return [field]

    def _pane_content(self) -> RenderableType:
        if self.pane == "Question":
            instructions = markdown(self.checkpoint.request.detail)
            return Group(instructions, "", plain(to_json(self._plan.question)))
        if self.pane == "Form of the answer":
            return plain(to_json(self._plan.answer_schema))
        return describe.request_text(self.checkpoint)

    def show_plan(self, status: Status) -> None:
        self.query_one(Detail).show(
            self._pane_content(), subject=self.pane, title=self.pane_tabs()
        )
