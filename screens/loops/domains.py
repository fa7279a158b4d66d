"""Loops: each domain's health and chart, and the actions on it."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base import clock
from ...core.base.process import command_line
from ...core.base.text import count, number
from ...core.loops.health import LoopHealth
from ...core.operations import loops as operations
from ...core.operations.status import Status
from ...store import loop_queries
from .. import rows
from ..dialog import Dialog, FormField, FormValues
from ..live import LiveScreen, ScreenContext, flag
from ..text import joined, labelled, plain, word
from ..widgets.chart import Chart, Plot
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import plots
from .cycles import CyclesScreen
from .signals import SignalsScreen


@dataclass(frozen=True)
class _View:
    rows: list[Row]
    name: str
    plot: Plot
    facts: Text


class LoopsScreen(LiveScreen[_View]):
    DEFAULT_CSS = """
    LoopsScreen Table { height: auto; max-height: 25%; min-height: 3; }
    LoopsScreen Detail { height: auto; max-height: 25%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "cycles", "Cycles", tooltip="List the cycles (also Enter)"),
        Binding("i", "signals", "Signals"),
        Binding("a", "gate", "Gate", tooltip="Run the gate on the working tree"),
        Binding("s", "start", "Start", tooltip="Start the loop"),
        Binding("H", "halt", "Halt", tooltip="Halt this loop, or all"),
        Binding(
            "r",
            "resume",
            "Resume",
            tooltip="Lift the halt, or restart a loop that stopped",
        ),
        Binding("v", "switch", "View", tooltip="Chart the snapshots or the cycles"),
        Binding("plus,equals_sign", "zoom(1)", "Zoom in on the latest", show=False),
        Binding("minus", "zoom(-1)", "Zoom out", show=False),
        Binding("U", "unlock", "Remove a stale lock", show=False),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._domains = rows.loops_table("Loops")
        self._zoom = 0
        self._other_view = False

    def body(self) -> ComposeResult:
        yield self._domains
        yield Chart()
        yield Detail()

    def _loop(self, status: Status | None) -> LoopHealth | None:
        loops = status.loops if status else []
        return next(
            (loop for loop in loops if loop.domain.name == self._domains.key),
            loops[0] if loops else None,
        )

    def _facts(self, loop: LoopHealth) -> Text:
        domain, run, last = loop.domain, loop.last_run, loop.last_measured
        last_line = domain.ledger.recent[-1].line if domain.ledger.recent else 0
        tallies = {
            "Rejected for": loop_queries.rejection_reasons(self.database, domain.name),
            "Recurring worst items": loop_queries.recurring_worst_items(
                self.database, domain.name, last_line
            ),
        }
        gaps = ", ".join(f"{amount} {why}" for why, amount in loop.gaps.items())
        lock = (
            loop.lock
            and f"{'stale (U removes it), ' if loop.lock.stale else ''}{loop.lock.holder}"
        )
        measured = (
            last and f"{number(last.value, 6)}{f' on {last.date}' if last.date else ''}"
        )
        ended = (
            run
            and f"{run.outcome}{f' ({run.reason})' if run.reason else ''}, {clock.ago(run.at)}"
        )
        return joined(
            *(
                labelled(
                    "Halted",
                    plain(f"{h.reason} ({self.workspace.relative(h.path)})", "yellow"),
                )
                for h in loop.halts
            ),
            labelled("Lock", lock),
            labelled(
                "Last run",
                joined(
                    loop.shape and word(loop.shape),
                    ended and f"ended {ended}",
                    separator="; ",
                ),
            ),
            labelled(
                "Measured",
                joined(
                    measured or "never",
                    f"{loop.measurements:,} in all",
                    gaps and f"no measurement: {gaps}",
                    separator="; ",
                ),
            ),
            labelled(
                "Contradicted",
                count(loop.contradictions, "verdict") if loop.contradictions else None,
            ),
            *(
                labelled(label, ", ".join(f"{name} ×{n}" for name, n in tally))
                for label, tally in tallies.items()
            ),
            *(plain(note, "yellow") for note in domain.notes),
        )

    def fetch(self, status: Status) -> _View:
        table, loop = (
            [
                rows.loop_row(self.workspace, loop, self.size.width)
                for loop in status.loops
            ],
            self._loop(status),
        )
        if loop is None:
            return _View(table, "", Plot("", empty=self._domains.empty), Text())
        if bool(loop.domain.ledger.cycles) != self._other_view:
            plot = plots.cycle_plot(self.database, loop, self._zoom, self.size.width)
        else:
            plot = plots.snapshot_plot(self.database, loop, self._zoom)
        return _View(table, loop.domain.name, plot, self._facts(loop))

    def show(self, view: _View) -> None:
        self._domains.set_rows(view.rows)
        self.query_one(Chart).show(view.plot)
        self.query_one(Detail).show(view.facts, view.name, view.name)

    def go_to(self, subject: str, target: str) -> None:
        if subject == "signals":
            self.action_signals()
        else:
            super().go_to(subject, target)

    def _chosen_loop(self) -> LoopHealth | None:
        loop = self._loop(self.status)
        if loop is None:
            self.toast("There is no loop here. `gatedeck init` sets one up.", bad=True)
        return loop

    @on(Table.Chosen)
    def action_cycles(self) -> None:
        if loop := self._chosen_loop():
            self.app.push_screen(CyclesScreen(self.context, loop.domain.name))

    def action_signals(self) -> None:
        self.app.push_screen(SignalsScreen(self.context))

    def action_switch(self) -> None:
        self._other_view = not self._other_view
        self.reload()

    def action_zoom(self, step: int) -> None:
        self._zoom = max(0, min(self._zoom + step, 20))
        self.reload()

    def action_gate(self) -> None:
        if loop := self._chosen_loop():
            name, measure = (
                loop.domain.name,
                ["--measure"] if loop.domain.settings.oracle else [],
            )
            self.launch(
                f"Run the gate for {name}",
                lambda v: [
                    "gate",
                    name,
                    "--all",
                    *flag("--before", v["Before"]),
                    *(flag("--after", v["After"]) or measure),
                ],
                fields=[
                    FormField("Before", hint="the last committed value"),
                    FormField(
                        "After",
                        hint="run the oracle" if measure else "the newest measurement",
                    ),
                ],
            )

    def action_start(self) -> None:
        loop = self._chosen_loop()
        if loop is None:
            return
        name, settings = loop.domain.name, loop.domain.settings
        if not (settings.oracle and settings.propose):
            self.toast(
                f"To run this loop here, set oracle and propose under [loops.{name}] in gatedeck.toml.",
                bad=True,
            )
        elif loop.halts or loop.running:
            self.toast(
                "It is halted; r lifts the halt."
                if loop.halts
                else "It is running already.",
                bad=True,
            )
        else:
            self.launch(
                f"Start the {name} loop",
                lambda values: [
                    "loop",
                    "run",
                    name,
                    *flag("--max-cycles", values["Cycles"]),
                ],
                fields=[FormField("Cycles", str(settings.max_cycles))],
            )

    def action_halt(self) -> None:
        loop = self._chosen_loop()
        if loop is None:
            return

        def domain(values: FormValues) -> str | None:
            return None if values["Loop"] == "all" else values["Loop"]

        def halt(values: FormValues) -> str:
            return f"Halted by {self.workspace.relative(operations.halt(self.workspace, self.actor, domain(values), values['Reason']))}"

        dialog = Dialog(
            "Halt",
            "Halt",
            lambda values: command_line(
                [
                    "loop",
                    "halt",
                    domain(values) or "--all",
                    *flag("--reason", values["Reason"]),
                ]
            ),
            message="A running loop finishes its cycle first. Type all as the loop to halt every one.",
            fields=[
                FormField("Reason", required=True),
                FormField("Loop", loop.domain.name, required=True),
            ],
            form=True,
        )
        self.confirm(dialog, halt)

    def action_resume(self) -> None:
        loop = self._chosen_loop()
        if loop is None or not loop.halts:
            self.action_start()
            return
        halt = loop.halts[-1]
        if halt.scope == "machine":
            self.toast(
                f"{halt.path} halts this whole machine and belongs to another tool; remove it there.",
                bad=True,
            )
            return
        domain = loop.domain.name if halt.scope == "domain" else None

        def resume(values: FormValues) -> str:
            remaining = operations.resume(
                self.workspace, self.actor, domain, values["Reason"]
            )
            return (
                f"Still halted by {self.workspace.relative(remaining[0].path)}"
                if remaining
                else "Halt lifted; s starts the loop."
            )

        dialog = Dialog(
            "Lift the halt",
            "Lift",
            lambda values: command_line(
                [
                    "loop",
                    "resume",
                    domain or "--all",
                    *flag("--reason", values["Reason"]),
                ]
            ),
            message=f"Halted because: {halt.reason}",
            fields=[FormField("Reason", hint="why it may go on")],
            form=True,
        )
        self.confirm(dialog, resume)

    def action_unlock(self) -> None:
        loop = self._chosen_loop()
        if loop is None or loop.lock is None:
            self.toast("This loop holds no lock.", bad=True)
            return
        name = loop.domain.name
        dialog = Dialog(
            "Remove the lock",
            "Remove",
            lambda _: command_line(["loop", "unlock", name]),
            message=loop.lock.holder,
        )
        self.confirm(
            dialog,
            lambda _: (
                "Lock removed."
                if operations.unlock(self.workspace, self.actor, name, force=False)
                else "The lock was gone."
            ),
        )
