"""The Loops screen: each domain's health and chart, and the keys that control it."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.loops.health import LoopHealth
from ...core.operations import loops
from ...core.operations.status import Status
from .. import rows
from ..context import ScreenContext
from ..live import LiveScreen
from ..selection import selected_or_first
from ..widgets.chart import Chart, Plot
from ..widgets.detail import Detail
from ..widgets.table import Row, Table
from . import controls, plots
from .cycles import CyclesScreen
from .facts import loop_facts
from .signals import SignalsScreen

_DEEPEST_ZOOM = 20


@dataclass(frozen=True)
class LoopsInputs:
    """What the operator has chosen on the Loops screen."""

    domain: str
    zoom: int
    # Whether `v` has switched the chart away from the one that suits the loop.
    is_other_chart: bool
    # The column of a log that `n` has put on the chart in place of the metric.
    column: str
    width: int


@dataclass(frozen=True)
class LoopsView:
    """Every loop's row, and the chart and the facts of the selected `domain`."""

    rows: list[Row]
    domain: str
    plot: Plot
    facts: Text


def _loop_or_first(status: Status, domain: str) -> LoopHealth | None:
    return selected_or_first(status.loops, domain, lambda loop: loop.domain.name)


def _plot(context: ScreenContext, loop: LoopHealth, inputs: LoopsInputs) -> Plot:
    if inputs.column in plots.other_columns(loop):
        return plots.column_plot(
            context.database, loop, inputs.column, inputs.zoom, inputs.width
        )
    wants_cycles = loop.domain.ledger.cycles > 0
    if inputs.is_other_chart:
        wants_cycles = not wants_cycles
    if wants_cycles:
        return plots.cycle_plot(context.database, loop, inputs.zoom, inputs.width)
    return plots.snapshot_plot(context.database, loop, inputs.zoom)


class LoopsScreen(LiveScreen[LoopsInputs, LoopsView]):
    """The loops, above a chart of the selected one and the facts about it."""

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
        Binding(
            "v", "switch_chart", "View", tooltip="Chart the snapshots or the cycles"
        ),
        Binding("n", "next_column", "Chart the log's next column", show=False),
        Binding("M", "choose_metric", "Choose the loop's metric", show=False),
        Binding("plus,equals_sign", "zoom(1)", "Zoom in on the latest", show=False),
        Binding("minus", "zoom(-1)", "Zoom out", show=False),
        Binding("U", "unlock", "Remove a stale lock", show=False),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._table = rows.loops_table()
        self._zoom = 0
        self._is_other_chart = False
        self._column = ""

    def body(self) -> ComposeResult:
        yield self._table
        yield Chart()
        yield Detail()

    def gather(self) -> LoopsInputs:
        return LoopsInputs(
            domain=self._table.key,
            zoom=self._zoom,
            is_other_chart=self._is_other_chart,
            column=self._column,
            width=self.size.width,
        )

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: LoopsInputs) -> LoopsView:
        selected = _loop_or_first(status, inputs.domain)
        if selected is None:
            no_plot = Plot("", empty=rows.NO_LOOPS)
            return LoopsView(rows=[], domain="", plot=no_plot, facts=Text())
        loop_rows = [
            rows.loop_row(context.workspace, loop, inputs.width)
            for loop in status.loops
        ]
        return LoopsView(
            rows=loop_rows,
            domain=selected.domain.name,
            plot=_plot(context, selected, inputs),
            facts=loop_facts(context, selected),
        )

    def show(self, view: LoopsView) -> None:
        self._table.set_rows(view.rows)
        self.query_one(Chart).show(view.plot)
        self.query_one(Detail).show(view.facts, subject=view.domain, title=view.domain)

    def go_to(self, subject: str, target: str) -> None:
        if subject == "signals":
            self.action_signals()
        else:
            super().go_to(subject, target)

    def _selected_loop_or_toast(self) -> LoopHealth | None:
        """The selected loop. If there is none, the operator is told so."""
        loop = None
        if self.status:
            loop = _loop_or_first(self.status, self._table.key)
        if loop is None:
            self.toast_error("There is no loop here. `gatedeck init` sets one up.")
        return loop

    # Looking.

    @on(Table.Chosen)
    def action_cycles(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop:
            self.app.push_screen(CyclesScreen(self.context, loop.domain.name))

    def action_signals(self) -> None:
        self.app.push_screen(SignalsScreen(self.context))

    def action_switch_chart(self) -> None:
        self._is_other_chart = not self._is_other_chart
        self.reload()

    def action_next_column(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        # The empty name stands for the metric.
        columns = ["", *plots.other_columns(loop)]
        if len(columns) == 1:
            self.toast_error("This loop has no other column of numbers.")
        position = columns.index(self._column) if self._column in columns else 0
        self._column = columns[(position + 1) % len(columns)]
        self.reload()

    def action_zoom(self, step: int) -> None:
        self._zoom = max(0, min(self._zoom + step, _DEEPEST_ZOOM))
        self.reload()

    # Acting.

    def action_choose_metric(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            dialog = controls.metric_dialog(loop, self._column)
            choose = partial(controls.choose_metric, self.context, loop.domain.name)
            self.confirm_and_run(dialog, choose)

    def action_gate(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        self.launch_from_form(
            f"Run the gate for {loop.domain.name}",
            controls.gate_fields(loop),
            partial(controls.gate_arguments, loop),
        )

    def action_start(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            loops.require_startable(loop)
            self.launch_from_form(
                f"Start the {loop.domain.name} loop",
                controls.start_fields(loop),
                partial(controls.start_arguments, loop),
            )

    def action_halt(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        dialog = controls.halt_dialog(loop.domain.name)
        self.confirm_and_run(dialog, partial(controls.halt, self.context))

    def action_resume(self) -> None:
        """Lift the loop's narrowest halt. If it has none, start it."""
        loop = self._selected_loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            halt = loops.halt_to_lift(loop)
            if halt is None:
                self.action_start()
                return
            domain = loop.domain.name if halt.scope == "domain" else None
            dialog = controls.lift_halt_dialog(domain, halt.reason)
            lift = partial(controls.lift_halt, self.context, domain)
            self.confirm_and_run(dialog, lift)

    def action_unlock(self) -> None:
        loop = self._selected_loop_or_toast()
        if loop is None or loop.lock is None:
            self.toast_error("This loop holds no lock.")
            return
        domain = loop.domain.name
        dialog = controls.unlock_dialog(domain, loop.lock.holder)
        self.confirm_and_run(dialog, partial(controls.unlock, self.context, domain))
