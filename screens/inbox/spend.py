"""The checkpoint before money is spent on a paid model, and then the spend under it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rich.text import Text

from ...core.base.errors import BadInput
from ...core.base.process import command_line
from ...core.base.text import count, dollars
from ...core.base.values import as_number, total
from ...core.checkpoints.models import Checkpoint
from ...core.config.spend import Price
from ...core.operations import approvals, kinds, preconditions, spend
from ...core.operations.checkpoints import Decided
from ...core.operations.status import Status
from ...core.spend.approval import SpendAnswer, SpendItem, SpendPlan, approved_cap
from .. import keys, theme
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..gauges import limit_meters, meter
from ..text import facts, joined, muted, plain
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import describe
from .deciding import ASK_AGAIN
from .decision import DecisionScreen

_CAP_FIELD = "Cap in dollars"
_COLUMNS = (
    "Scorer",
    "Model",
    "Rows",
    "Cached",
    "Calls",
    "Estimate",
    "Worst case",
    "Price",
)


def _price_text(price: Price) -> str:
    rates: list[str] = []
    if price.input or price.output:
        rates.append(f"${price.input:g} in, ${price.output:g} out per M")
    if price.call:
        rates.append(f"${price.call:g} a call")
    return ", ".join(rates)


def _scorer_row(item: SpendItem) -> Row:
    cells = (
        item.name,
        item.model,
        item.rows,
        item.cached,
        item.calls,
        dollars(item.estimate),
        dollars(item.worst_case),
        _price_text(item.price),
    )
    return Row(item.name, cells)


def _parse_cap(values: FormValues) -> float:
    cap = as_number(values[_CAP_FIELD].removeprefix("$"))
    if cap is None or cap <= 0:
        raise BadInput("the cap must be a number of dollars above 0, such as 2.50")
    return cap


def _stop_spending(
    context: ScreenContext, checkpoint_id: str, _values: FormValues
) -> str:
    spend.stop(context.workspace, context.actor, checkpoint_id)
    return "Stopped. Only the calls in flight will finish."


class SpendScreen(DecisionScreen):
    """What each scorer would cost, and meters of the spend against cap and limits."""

    KEYS = (
        keys.APPROVE,
        keys.REJECT,
        keys.CAP,
        ASK_AGAIN,
        keys.worded(keys.HALT, "Stop", "Send nothing more under this approval"),
    )

    def __init__(
        self, context: ScreenContext, checkpoint: Checkpoint, plan: SpendPlan
    ) -> None:
        super().__init__(context, checkpoint)
        self._plan = plan
        self._proposed_cap = plan.cap
        self._table = Table(
            "Scorers", _COLUMNS, id="scorers", optional=("Price", "Model", "Cached")
        )
        self._money = Detail("Money", id="money")

    @property
    def _cap(self) -> float:
        """The most that may be spent: as approved, or until then as proposed."""
        if self.checkpoint.approved:
            return approved_cap(self._plan, self.checkpoint.answer)
        return self._proposed_cap

    # Approving.

    def summary(self) -> Text:
        lines = [plain(kinds.SPEND.summarise(self._plan, None))]
        lines.append(describe.key_warnings(self._plan))
        if approvals.cap_is_below_estimate(self._plan, self._cap):
            warning = "The cap is below the estimate, so the run will stop early."
            lines.append(plain(warning, theme.NEEDS_YOU))
        stand_ins = ", ".join(item.name for item in self._plan.items if item.stand_in)
        if stand_ins:
            notice = "is a local stand-in: it needs no key and reaches no vendor."
            lines.append(plain(f"{stand_ins} {notice}", theme.ACTIVE))
        return joined(*lines)

    def needs_note(self) -> bool:
        status = self.status
        if status is None or self.checkpoint.state != "pending":
            return False
        spent = status.books.total
        return approvals.cap_needs_a_reason(spent, self._cap, status.config.spend)

    def answer_fields(self) -> Sequence[FormField]:
        return [FormField(_CAP_FIELD, default=f"{self._cap:g}", required=True)]

    def answer(self, values: FormValues) -> Any:
        return SpendAnswer(cap=_parse_cap(values)).model_dump()

    def after_decision(self, decided: Decided) -> None:
        """Stay on the screen, to watch the spend."""
        self.reload()

    # Showing the plan and the spend.

    def make_frame(self) -> Frame:
        return Frame(
            Above("question", "scorers", Beside("money", "detail")),
            *(self.question, self._table, self._money, self.detail),
            first="scorers",
        )

    def show_plan(self, status: Status) -> None:
        self._table.set_rows([_scorer_row(item) for item in self._plan.items])
        self._money.show(self._money_text(status))
        self.detail.show(describe.request_text(self.checkpoint), title="Request")

    def _money_text(self, status: Status) -> Text:
        books = status.books
        spent = books.journal.under(self.checkpoint.id).usd
        caption = f"{dollars(spent)} of a cap of {dollars(self._cap)}"
        meters = facts(
            ("This approval", meter(spent, self._cap, caption)),
            *limit_meters(books.total, status.config.spend),
        )
        lines = [meters]
        if books.rows_of_unknown_cost:
            left_out = count(books.rows_of_unknown_cost, "ledger row")
            lines.append(plain(f"The total leaves out {left_out} of unknown cost."))
        if self.needs_note():
            lines.append(self._limit_warning(status))
        for item in self._plan.items:
            if item.observed_calls:
                answers = count(item.observed_calls, "earlier answer")
                lines.append(muted(f"The estimate for {item.name} rests on {answers}."))
        return joined(*lines, self._progress_text(status))

    def _limit_warning(self, status: Status) -> Text:
        spent = status.books.total
        if approvals.cap_passes_hard_limit(spent, self._cap, status.config.spend):
            limit = "hard limit, where sending stops"
        else:
            limit = "soft limit: give a reason"
        warning = f"The cap would bring the total to {dollars(spent + self._cap)}"
        return plain(f"{warning}, past the {limit}.", theme.NEEDS_YOU)

    def _progress_text(self, status: Status) -> Text:
        if not self.checkpoint.approved:
            text = "Nothing is sent before approval, and never more than the cap buys."
            return muted(text)
        journal = status.books.journal
        sent = count(journal.under(self.checkpoint.id).calls, "call")
        planned = total([item.calls for item in self._plan.items])
        if planned:
            sent += f" of {planned:,.0f}"
        if self.checkpoint.id in journal.closed:
            text = f"Ended after {sent}. Nothing more is sent under this approval."
            return plain(text, theme.GOOD)
        if self.checkpoint.receipt:
            return plain(f"Open: {sent} so far. H stops it.", theme.ACTIVE)
        return plain("Not started yet.", theme.ACTIVE)

    # The screen's own keys.

    def applies(self, action: str) -> bool:
        if action != "halt":
            return super().applies(action)
        closed = self.status.books.journal.closed if self.status else ()
        return self.checkpoint.approved and self.checkpoint.id not in closed

    def action_edit_cap(self) -> None:
        with self.errors_as_toasts():
            preconditions.require_pending(self.checkpoint)
            fields = self.answer_fields()
            dialog = Dialog("Edit the cap", "Set", fields=fields)
            self.confirm(dialog, self._propose_cap)

    def _propose_cap(self, values: FormValues) -> None:
        """Change the cap on this screen only. Nothing is written until the approval."""
        self._proposed_cap = _parse_cap(values)
        self.toast(f"The cap is {dollars(self._proposed_cap)}. Press a to approve it.")
        self.reload()

    def action_halt(self) -> None:
        with self.errors_as_toasts():
            preconditions.require_spending(self.status, self.checkpoint)
            dialog = Dialog(
                "Stop spending",
                "Stop",
                command_line(["spend", "stop", self.checkpoint.id]),
                message=(
                    "The answers so far stay in the cache. "
                    "The rest would need a new approval."
                ),
            )
            stop = partial(_stop_spending, self.context, self.checkpoint.id)
            self.confirm_and_run(dialog, stop)
