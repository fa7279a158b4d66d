"""Signals, with repeats grouped and the expired ones folded into one line."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base import clock
from ...core.base.process import command_line
from ...core.base.text import count
from ...core.loops import signals
from ...core.loops.layout import SIGNALS
from ...core.loops.signals import Signal
from ...core.operations.status import Status
from ..dialog import Dialog, FormField, FormValues
from ..live import BACK, LiveScreen, ScreenContext, flag
from ..text import joined, labelled, word
from ..widgets.detail import Detail
from ..widgets.table import Row, Table

_FOLDED = "expired"
Groups = dict[str, list[Signal]]


class SignalsScreen(LiveScreen[Groups]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "a",
            "acknowledge(False)",
            "Acknowledge",
            tooltip="Acknowledge this line's signals",
        ),
        Binding("A", "acknowledge(True)", "All", tooltip="Acknowledge every signal"),
        BACK,
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._groups: Groups = {}
        self._unfolded = False

    def body(self) -> ComposeResult:
        empty = f"No unacknowledged signals in {SIGNALS}."
        yield Table(
            "Signals",
            ("Severity", "Count", "Last", "Source", "Summary"),
            id="signals",
            empty=empty,
            optional=("Source",),
        )
        yield Detail()

    def fetch(self, status: Status) -> Groups:
        groups = {
            group[0].id: group
            for group in signals.group_repeats(status.signals, "open")
        }
        if expired := signals.group_repeats(status.signals, "expired"):
            groups[_FOLDED] = sorted(
                (signal for group in expired for signal in group),
                key=lambda signal: signal.line,
            )
        return groups | {group[0].id: group for group in expired if self._unfolded}

    def show(self, view: Groups) -> None:
        def row(key: str, group: list[Signal]) -> Row:
            last, fold = (
                group[-1],
                f"past their time to live; Enter {'folds' if self._unfolded else 'lists'} them",
            )
            named = (
                ("expired", "", fold)
                if key == _FOLDED
                else (word(last.severity), last.source, last.summary)
            )
            return Row(
                key,
                (named[0], len(group), clock.ago(last.at), *named[1:]),
                SIGNALS,
                last.line,
            )

        table, self._groups = self.query_one(Table), view
        table.set_rows([row(key, group) for key, group in view.items()])
        last = view[table.key][-1] if table.key in view else None
        text = last and joined(
            labelled(last.source or "Signal", last.summary),
            last.details.replace("\\n", "\n"),
        )
        self.query_one(Detail).show(text, table.key, "Latest of these")

    @on(Table.Chosen)
    def _fold(self, event: Table.Chosen) -> None:
        self._unfolded ^= event.table.key == _FOLDED
        self.reload()

    def action_acknowledge(self, everything: bool) -> None:
        key = self.query_one(Table).key
        ids = list(
            {
                signal.id: None
                for name, group in self._groups.items()
                if everything or name == key
                for signal in group
            }
        )
        if not ids:
            self.toast("There is nothing to acknowledge.", bad=True)
            return

        def acknowledge(values: FormValues) -> str:
            return f"Acknowledged {count(signals.acknowledge(self.workspace, self.actor, ids, values['Resolution']), 'signal')}."

        which = ["--all"] if everything else ["--expired"] if key == _FOLDED else ids
        dialog = Dialog(
            f"Acknowledge {count(len(ids), 'signal')}",
            "Acknowledge",
            lambda values: command_line(
                ["signals", "ack", *flag("--note", values["Resolution"]), *which]
            ),
            fields=[FormField("Resolution", hint="optional")],
        )
        self.confirm(dialog, acknowledge)
