"""The screen of signals: the alarms that loops and pollers raise.

Signals that say the same thing share a row. Those past their time to live are folded
into one more.
"""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base import clock
from ...core.base.process import command_line
from ...core.base.text import count
from ...core.loops.layout import SIGNALS
from ...core.loops.signals import Signal, group_repeats
from ...core.operations.signals import acknowledge
from ...core.operations.status import Status
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..keys import BACK
from ..live import LiveScreen
from ..text import joined, labelled, state_text
from ..widgets.detail import Detail
from ..widgets.table import Row, Table

# The key of the row that stands for all expired signals.
_EXPIRED_KEY = "expired"


@dataclass(frozen=True)
class SignalsInputs:
    """Whether the expired signals are listed under the row that stands for them."""

    lists_expired: bool


@dataclass(frozen=True)
class SignalsView:
    """The rows, and by a row's key the signals behind it, the oldest first."""

    rows: list[Row]
    signals: dict[str, list[Signal]]


def _signals_by_row(status: Status, lists_expired: bool) -> dict[str, list[Signal]]:
    by_row = {group[0].id: group for group in group_repeats(status.signals, "open")}
    expired_groups = group_repeats(status.signals, "expired")
    if expired_groups:
        expired = [signal for group in expired_groups for signal in group]
        by_row[_EXPIRED_KEY] = sorted(expired, key=lambda signal: signal.line)
    if lists_expired:
        by_row |= {group[0].id: group for group in expired_groups}
    return by_row


def _signals_row(key: str, signals: list[Signal], lists_expired: bool) -> Row:
    latest = signals[-1]
    age = clock.ago(latest.at)
    if key == _EXPIRED_KEY:
        enter_does = "folds" if lists_expired else "lists"
        summary = f"past their time to live; Enter {enter_does} them"
        cells = ("expired", len(signals), age, "", summary)
    else:
        severity = state_text(latest.severity)
        cells = (severity, len(signals), age, latest.source, latest.summary)
    return Row(key, cells, SIGNALS, latest.line)


def _acknowledge(context: ScreenContext, ids: list[str], values: FormValues) -> str:
    amount = acknowledge(context.workspace, context.actor, ids, values["Resolution"])
    return f"Acknowledged {count(amount, 'signal')}."


class SignalsScreen(LiveScreen[SignalsInputs, SignalsView]):
    """The unacknowledged signals, above the text of the latest in the selected row."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "a",
            "acknowledge_row",
            "Acknowledge",
            tooltip="Acknowledge this line's signals",
        ),
        Binding("A", "acknowledge_all", "All", tooltip="Acknowledge every signal"),
        BACK,
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._signals: dict[str, list[Signal]] = {}
        self._lists_expired = False

    def body(self) -> ComposeResult:
        yield Table(
            "Signals",
            ("Severity", "Count", "Last", "Source", "Summary"),
            id="signals",
            empty=f"No unacknowledged signals in {SIGNALS}.",
            optional=("Source",),
        )
        yield Detail()

    def gather(self) -> SignalsInputs:
        return SignalsInputs(self._lists_expired)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: SignalsInputs
    ) -> SignalsView:
        by_row = _signals_by_row(status, inputs.lists_expired)
        rows = [
            _signals_row(key, signals, inputs.lists_expired)
            for key, signals in by_row.items()
        ]
        return SignalsView(rows, by_row)

    def show(self, view: SignalsView) -> None:
        self._signals = view.signals
        table = self.query_one(Table)
        table.set_rows(view.rows)
        text = None
        if table.key in view.signals:
            latest = view.signals[table.key][-1]
            # Some writers escape their line breaks twice.
            details = latest.details.replace("\\n", "\n")
            text = joined(labelled(latest.source or "Signal", latest.summary), details)
        self.query_one(Detail).show(text, subject=table.key, title="Latest of these")

    @on(Table.Chosen)
    def _list_or_fold_expired(self, event: Table.Chosen) -> None:
        if event.table.key == _EXPIRED_KEY:
            self._lists_expired = not self._lists_expired
        self.reload()

    def action_acknowledge_row(self) -> None:
        key = self.query_one(Table).key
        ids = [signal.id for signal in self._signals.get(key, [])]
        if key == _EXPIRED_KEY:
            self._ask_to_acknowledge(ids, arguments=["--expired"])
        else:
            self._ask_to_acknowledge(ids, arguments=ids)

    def action_acknowledge_all(self) -> None:
        ids = [signal.id for signals in self._signals.values() for signal in signals]
        # An expired signal that is listed is behind two rows.
        self._ask_to_acknowledge(list(dict.fromkeys(ids)), ["--all"])

    def _ask_to_acknowledge(self, ids: list[str], arguments: list[str]) -> None:
        """Confirm and acknowledge `ids`, which the command names by `arguments`.

        Only the signals on display are acknowledged, and none that arrives meanwhile.
        """
        if not ids:
            self.toast_error("There is nothing to acknowledge.")
            return

        def command(values: FormValues) -> str:
            note = option_if_set("--note", values["Resolution"])
            return command_line(["signals", "ack", *note, *arguments])

        dialog = Dialog(
            f"Acknowledge {count(len(ids), 'signal')}",
            "Acknowledge",
            command,
            fields=[FormField("Resolution", hint="optional")],
        )
        self.confirm_and_run(dialog, partial(_acknowledge, self.context, ids))
