"""The screen of signals: the alarms that loops and pollers raise.

Signals that say the same thing share a row. Those past their time to live are folded
into one more.
"""

from dataclasses import dataclass
from functools import partial

from rich.text import Text

from ...core.base.process import command_line
from ...core.base.text import count
from ...core.loops.layout import SIGNALS
from ...core.loops.signals import Signal, group_repeats
from ...core.operations.signals import acknowledge
from ...core.operations.status import Status
from .. import keys
from ..acting import option_if_set
from ..arrangement import Beside
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..links import FoldLink, file_link
from ..live import LiveScreen
from ..text import age_cell, facts, paragraphs, state_text, strong
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table

# The key of the row that stands for all expired signals.
_EXPIRED_KEY = "expired"


@dataclass(frozen=True)
class SignalsInputs:
    """Whether the operator has folded or unfolded the expired signals."""

    is_toggled: bool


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
    age = age_cell(latest.at)
    if key == _EXPIRED_KEY:
        enter_does = "folds" if lists_expired else "lists"
        summary = f"past their time to live; Enter {enter_does} them"
        cells = ("expired", len(signals), age, "", summary)
        return Row(key, cells, SIGNALS, latest.line, link=FoldLink(_EXPIRED_KEY))
    severity = state_text(latest.severity)
    cells = (severity, len(signals), age, latest.source, latest.summary)
    return Row(key, cells, SIGNALS, latest.line)


def _signal_text(signal: Signal) -> Text:
    about = facts(
        ("Severity", state_text(signal.severity)),
        ("Source", signal.source),
        ("File", file_link(SIGNALS, line=signal.line)),
    )
    # Some writers escape their line breaks twice.
    return paragraphs(
        strong(signal.summary), signal.details.replace("\\n", "\n"), about
    )


def signals_preview(status: Status, signal_id: str) -> Text | None:
    """The latest repeat of a signal, or with no id the latest of all."""
    groups = _signals_by_row(status, lists_expired=True)
    signals = groups.get(signal_id) or [
        each for each in status.signals if signal_id in ("", each.id)
    ]
    return _signal_text(signals[-1]) if signals else None


def _acknowledge(context: ScreenContext, ids: list[str], values: FormValues) -> str:
    amount = acknowledge(context.workspace, context.actor, ids, values["Resolution"])
    return f"Acknowledged {count(amount, 'signal')}."


class SignalsScreen(LiveScreen[SignalsInputs, SignalsView]):
    """The unacknowledged signals, beside the text of the latest in the selected row."""

    KEYS = (
        keys.worded(keys.DISMISS, "Acknowledge", "Acknowledge this line's signals"),
        keys.worded(keys.DISMISS_ALL, "All"),
    )

    def __init__(self, context: ScreenContext, signal_id: str = "") -> None:
        super().__init__(context)
        self._signals: dict[str, list[Signal]] = {}
        self._table = Table(
            "Signals",
            ("Severity", "Count", "Age", "Source", "Summary"),
            id="signals",
            empty=f"No unacknowledged signals in {SIGNALS}.",
            optional=("Source",),
        )
        self._table.select(signal_id)
        self._detail = Detail("Latest of these")

    def make_frame(self) -> Frame:
        return Frame(Beside("signals", "detail", 0.58), self._table, self._detail)

    def gather(self) -> SignalsInputs:
        return SignalsInputs(_EXPIRED_KEY in self.unfolded)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: SignalsInputs
    ) -> SignalsView:
        # With nothing else to show they start unfolded.
        lists_expired = inputs.is_toggled == bool(group_repeats(status.signals, "open"))
        by_row = _signals_by_row(status, lists_expired)
        rows = [
            _signals_row(key, signals, lists_expired) for key, signals in by_row.items()
        ]
        return SignalsView(rows, by_row)

    def show(self, view: SignalsView) -> None:
        self._signals = view.signals
        self._table.set_rows(view.rows)
        signals = view.signals.get(self._table.key)
        self._detail.display = bool(signals)
        if signals:
            self._detail.show(_signal_text(signals[-1]), subject=self._table.key)

    def applies(self, action: str) -> bool:
        return bool(self._signals)

    def action_dismiss_row(self) -> None:
        key = self._table.key
        ids = [signal.id for signal in self._signals.get(key, [])]
        if key == _EXPIRED_KEY:
            self._ask_to_acknowledge(ids, arguments=["--expired"])
        else:
            self._ask_to_acknowledge(ids, arguments=ids)

    def action_dismiss_all(self) -> None:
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
