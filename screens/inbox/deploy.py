"""The deploy gate: approve, narrow by ticking variants, or abort."""

import shlex
from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.errors import BadInput
from ...core.base.text import count, dollars, number
from ...core.base.values import as_number, total
from ...core.checkpoints.models import Checkpoint
from ...core.operations.status import Status
from ...core.verify.records import DeployPlan, DeployVariant
from ..dialog import FormField, FormValues
from ..live import NEXT_TAB, PREVIOUS_TAB, ScreenContext
from ..text import diff, joined, labelled, plain
from ..widgets.detail import Detail, tab_title
from ..widgets.table import Row, Table
from .decision import DecisionScreen

_CAP = "GPU-hour cap"


def _hours(value: float | None) -> str:
    return (
        "unknown"
        if value is None
        else "< 0.01"
        if 0 < value < 0.01
        else number(value, 3)
    )


def _describe(variant: DeployVariant) -> Text:
    command = (
        variant.command
        if isinstance(variant.command, str)
        else shlex.join(variant.command)
    )
    return joined(
        labelled("Swap", variant.swap),
        labelled("Why", variant.justification),
        *(labelled("Review", finding) for finding in variant.findings),
        labelled("Command", command or "not stated"),
        diff(variant.diff),
    )


class DeployScreen(DecisionScreen):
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
        super().__init__(context, checkpoint)
        self._plan = plan
        self._unticked = self.left_out(
            "variants", [variant.id for variant in plan.variants]
        )

    @property
    def _ticked(self) -> list[DeployVariant]:
        return [
            variant
            for variant in self._plan.variants
            if variant.id not in self._unticked
        ]

    def content(self) -> ComposeResult:
        columns = ("Run", "Variant", "GPUs", "GPU-hours", "Cost", "Claim", "Swap")
        yield Table("Variants", columns, id="variants", optional=("Claim", "Swap"))
        yield Detail()

    def summary(self) -> Text:
        plan, ticked = self._plan, self._ticked
        hours, cost = (
            total([v.gpu_hours for v in ticked]),
            total([v.cost_usd for v in ticked]),
        )
        known = sum(v.gpu_hours or 0 for v in ticked)
        amount = (
            f"at least {number(known, 3)}" if hours is None and known else _hours(hours)
        )
        line = f"{len(ticked)} of {count(len(plan.variants), 'variant')} · {amount} GPU-hours"
        line += (
            ""
            if plan.gpu_hours_remaining is None
            else f" of {_hours(plan.gpu_hours_remaining)} left"
        )
        line += (
            f" · {dollars(cost)}"
            if any(v.cost_usd is not None for v in plan.variants)
            else ""
        )
        over = plan.gpu_hours_remaining is not None and known > plan.gpu_hours_remaining
        reopens = (
            self._unticked
            and self.checkpoint.request.resume
            and self.checkpoint.state == "pending"
        )
        return joined(
            plain(f"{line} · OVER BUDGET", "bold red") if over else line,
            plain("Narrowed: the gate will reopen with the trimmed plan.", "yellow")
            if reopens
            else None,
            *(plain(note, "dim") for note in plan.notes[:2]),
        )

    def show_content(self, status: Status) -> None:
        table = self.query_one(Table)
        table.set_rows(
            [
                Row(
                    v.id,
                    (
                        "[ ]" if v.id in self._unticked else "[x]",
                        v.id,
                        v.gpus,
                        _hours(v.gpu_hours),
                        v.cost_usd and dollars(v.cost_usd),
                        v.claim,
                        v.swap,
                    ),
                )
                for v in self._plan.variants
            ]
        )
        variant = self._plan.variants[table.cursor]
        bound = labelled(
            "Bound files", ", ".join(self.checkpoint.request.inputs) or "none"
        )
        text = (
            joined(_describe(variant), *self._plan.notes[2:], bound)
            if self.pane == "Variant"
            else self.request_text()
        )
        self.query_one(Detail).show(
            text, (variant.id, self.pane), tab_title(self.PANES, self.pane)
        )

    def fields(self) -> Sequence[FormField]:
        cap = self._plan.gpu_hour_cap
        return (
            []
            if cap is None or self._unticked
            else [FormField(_CAP, f"{cap:g}", required=True)]
        )

    def answer(self, values: FormValues) -> Any:
        answer: dict[str, object] = {
            "variants": [variant.id for variant in self._ticked]
        }
        if _CAP in values:
            if as_number(values[_CAP]) is None:
                raise BadInput("the cap must be a number")
            answer["gpu_hour_cap"] = as_number(values[_CAP])
        return answer

    def action_tick(self) -> None:
        if self.checkpoint.state == "pending":
            self._unticked ^= {self.query_one(Table).key}
            self.show(self.checkpoint)

    def action_approve(self) -> None:
        if self._ticked:
            super().action_approve()
        else:
            self.toast(
                "No variant is ticked. Tick one with Space, or abort with r.", bad=True
            )
