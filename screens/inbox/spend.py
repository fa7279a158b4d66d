"""The paid-tier approval, and then the spend under it as it happens."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.errors import BadInput
from ...core.base.process import command_line
from ...core.base.text import count, dollars
from ...core.base.values import as_number, total
from ...core.checkpoints.models import Checkpoint
from ...core.operations.status import Status
from ...core.spend import approval
from ...core.spend.approval import SpendItem, SpendPlan
from ..dialog import Dialog, FormField, FormValues
from ..live import ScreenContext
from ..text import joined, meter, plain
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from .decision import DecisionScreen

_CAP = "Cap in dollars"


def _row(item: SpendItem) -> Row:
    price = item.price
    rates = [f"${price.input:g} in, ${price.output:g} out per M"] * bool(
        price.input or price.output
    )
    rates += [f"${price.call:g} a call"] * bool(price.call)
    money = dollars(item.estimate), dollars(item.worst_case)
    return Row(
        item.name,
        (
            item.name,
            item.model,
            item.rows,
            item.cached,
            item.calls,
            *money,
            ", ".join(rates),
        ),
    )


class SpendScreen(DecisionScreen):
    DEFAULT_CSS = """
    SpendScreen Table { height: auto; max-height: 35%; }
    SpendScreen #money { height: auto; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "cap", "Edit cap"),
        Binding("s", "stop", "Stop", tooltip="Send nothing more under this approval"),
    ]

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: SpendPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan, self._typed_cap = plan, plan.cap

    @property
    def _cap(self) -> float:
        return (
            approval.approved_cap(self._plan, self.checkpoint.answer)
            if self.checkpoint.approved
            else self._typed_cap
        )

    def content(self) -> ComposeResult:
        columns = (
            "Scorer",
            "Model",
            "Rows",
            "Cached",
            "Calls",
            "Estimate",
            "Worst case",
            "Price",
        )
        yield Table("Scorers", columns, id="scorers", optional=("Price", "Model"))
        yield Detail("Money", id="money")
        yield Detail("Request")

    def summary(self) -> Text:
        items = self._plan.items
        estimate, worst = (
            total([item.estimate for item in items]),
            total([item.worst_case for item in items]),
        )
        short = estimate is not None and self._cap < estimate
        stand_ins = ", ".join(item.name for item in items if item.stand_in)
        return joined(
            f"Estimate {dollars(estimate)} · worst case {dollars(worst)} before retries",
            plain(
                "The cap is below the estimate, so the run will stop early.", "yellow"
            )
            if short
            else None,
            stand_ins
            and plain(
                f"{stand_ins} is a local stand-in: it needs no key and reaches no vendor.",
                "cyan",
            ),
        )

    def _progress(self, status: Status) -> Text:
        if not self.checkpoint.approved:
            return plain(
                "Nothing is sent before approval, and never more than the cap buys.",
                "dim",
            )
        journal = status.books.journal
        planned = total([item.calls for item in self._plan.items])
        sent = count(journal.under(self.checkpoint.id).calls, "call") + (
            f" of {planned:,.0f}" if planned else ""
        )
        if self.checkpoint.id in journal.closed:
            return plain(
                f"Ended after {sent}. Nothing more is sent under this approval.",
                "green",
            )
        return plain(
            f"Open: {sent} so far. s stops it."
            if self.checkpoint.receipt
            else "Not started yet.",
            "cyan",
        )

    def show_content(self, status: Status) -> None:
        self.query_one(Table).set_rows([_row(item) for item in self._plan.items])
        books, limits, width = (
            status.books,
            status.config.spend,
            max(10, min(40, self.size.width - 58)),
        )
        spent = books.journal.under(self.checkpoint.id).usd
        after = books.total + self._cap
        passing = (
            "hard limit, where sending stops"
            if after > limits.hard_limit
            else "soft limit: give a reason"
        )
        money = joined(
            meter(
                "This approval",
                spent,
                self._cap,
                width,
                f"{dollars(spent)} of a cap of {dollars(self._cap)}",
            ),
            meter(
                "Soft limit",
                books.total,
                limits.soft_limit,
                width,
                f"{dollars(books.total)} of ${limits.soft_limit:g}",
            ),
            meter(
                "Hard limit",
                books.total,
                limits.hard_limit,
                width,
                f"{dollars(books.total)} of ${limits.hard_limit:g}",
            ),
            f"The total leaves out {count(books.unknown, 'ledger row')} of unknown cost."
            if books.unknown
            else None,
            plain(
                f"The cap would bring the total to {dollars(after)}, past the {passing}.",
                "bold yellow",
            )
            if self.needs_note()
            else None,
            self._progress(status),
        )
        self.query_one("#money", Detail).show(money)
        self.query_one("#detail", Detail).show(self.request_text())

    def needs_note(self) -> bool:
        status = self.status
        pending = self.checkpoint.state == "pending"
        return bool(
            pending
            and status
            and status.books.total + self._cap > status.config.spend.soft_limit
        )

    def fields(self) -> Sequence[FormField]:
        return [FormField(_CAP, f"{self._cap:g}", required=True)]

    def answer(self, values: FormValues) -> Any:
        cap = as_number(values[_CAP].removeprefix("$"))
        if cap is None or cap <= 0:
            raise BadInput("the cap must be a number of dollars above 0, such as 2.50")
        return {"cap": cap}

    def after_decision(self) -> None:
        """Stay, to watch the spend."""
        self.reload()

    def action_cap(self) -> None:
        if self.checkpoint.state != "pending":
            self.toast(f"This checkpoint is already {self.checkpoint.state}.", bad=True)
            return

        def set_cap(values: FormValues) -> str:
            self._typed_cap = self.answer(values)["cap"]
            return f"The cap is {dollars(self._typed_cap)}. Press a to approve it."

        self.confirm(
            Dialog(
                "Edit the cap", "Set", lambda _: "", fields=self.fields(), form=True
            ),
            set_cap,
            self.reload,
        )

    def action_stop(self) -> None:
        if not self.checkpoint.approved or (
            self.status and self.checkpoint.id in self.status.books.journal.closed
        ):
            self.toast("Nothing is being sent under this checkpoint.", bad=True)
            return

        def stop(_: FormValues) -> str:
            approval.stop(self.workspace, self.actor, self.checkpoint.id)
            return "Stopped. Only the calls in flight will finish."

        message = (
            "The answers so far stay in the cache. The rest would need a new approval."
        )
        command = command_line(["spend", "stop", self.checkpoint.id])
        self.confirm(
            Dialog("Stop spending", "Stop", lambda _: command, message=message), stop
        )
