"""A review: checks to vouch for, or one role's question to answer."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.files.write import to_json
from ...core.checkpoints.models import Checkpoint
from ...core.operations.status import Status
from ...core.verify.records import ReviewPlan
from ..dialog import FormField, FormValues
from ..live import NEXT_TAB, PREVIOUS_TAB, ScreenContext
from ..text import joined, plain
from ..widgets.detail import Detail, markdown, tab_title
from ..widgets.table import Row, Table
from .decision import DecisionScreen


class ConfirmScreen(DecisionScreen):
    DEFAULT_CSS = "ConfirmScreen Detail { height: 6; }"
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
        super().__init__(context, checkpoint)
        self._items = plan.items
        self._unticked = self.left_out("confirmed", [item.id for item in plan.items])

    def content(self) -> ComposeResult:
        yield Table(
            "Not checked by the rules",
            ("Holds", "Check", "What you vouch for"),
            id="items",
        )
        yield Detail("This check")

    def summary(self) -> str:
        failing = (
            f"; {len(self._unticked)} unticked will fail their audit"
            if self._unticked
            else ""
        )
        return f"You vouch for {len(self._items) - len(self._unticked)} of {len(self._items)}{failing}."

    def show_content(self, status: Status) -> None:
        table = self.query_one(Table)
        table.set_rows(
            [
                Row(i.id, ("[ ]" if i.id in self._unticked else "[x]", i.id, i.text))
                for i in self._items
            ]
        )
        item = self._items[table.cursor]
        self.query_one(Detail).show(joined(plain(item.id, "bold"), item.text), item.id)

    def fields(self) -> Sequence[FormField]:
        return ()

    def answer(self, values: FormValues) -> Any:
        return {
            "confirmed": [
                item.id for item in self._items if item.id not in self._unticked
            ]
        }

    def action_tick(self) -> None:
        if self.checkpoint.state == "pending":
            self._unticked ^= {self.query_one(Table).key}
            self.show(self.checkpoint)


class RoleScreen(DecisionScreen):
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
        return (
            "The answer is JSON."
            + " The rules suggest one, which you can edit."
            * bool(self._plan.suggestion)
        )

    def show_content(self, status: Status) -> None:
        panes = (
            Group(
                markdown(self.checkpoint.request.detail),
                "",
                plain(to_json(self._plan.question)),
            ),
            plain(to_json(self._plan.answer_schema)),
            self.request_text(),
        )
        self.query_one(Detail).show(
            panes[self.PANES.index(self.pane)],
            self.pane,
            tab_title(self.PANES, self.pane),
        )

    def fields(self) -> Sequence[FormField]:
        suggested = (
            to_json(self._plan.suggestion, indent=None).strip()
            if self._plan.suggestion
            else ""
        )
        return [
            FormField(
                "Answer", suggested, "JSON; see Form of the answer", required=True
            )
        ]


def review_screen(
    context: ScreenContext, checkpoint: Checkpoint, plan: ReviewPlan
) -> DecisionScreen:
    return (ConfirmScreen if plan.items else RoleScreen)(context, checkpoint, plan)
