"""The Runs screen: each run's state, CPU and memory, and its live log."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ..core.base import clock
from ..core.base.errors import GatedeckError
from ..core.base.process import command_line
from ..core.operations import preconditions
from ..core.operations.runs import refresh_cluster_runs, stop
from ..core.operations.status import Status
from ..core.runs import read
from ..core.runs.models import Run
from . import rows
from .context import Navigate, ScreenContext
from .dialog import Dialog, FormValues
from .keys import BACK
from .live import LiveScreen
from .widgets.log import LogView
from .widgets.table import Row, Table

_RELOAD_SECONDS = 0.5
# Over a shorter time the CPU share is mostly noise. This is a little under the reload
# interval, so that a timer that fires early still gets a new sample.
_SHORTEST_SAMPLE_SECONDS = 0.45
_NO_RUNS = (
    "No runs in state/runs/. Variants, loops and anything started from this console "
    "appear here."
)


@dataclass(frozen=True)
class CpuSample:
    """How much CPU time a run had used at one moment of the monotonic clock."""

    at: float
    cpu_seconds: float
    # The share of one core that it used since the sample before, such as "85%".
    share: str


@dataclass(frozen=True)
class RunsInputs:
    """Which runs to list, and the CPU samples of the last view, by run."""

    # None lists them all.
    only_run_id: str | None
    cpu_samples: Mapping[str, CpuSample]


@dataclass(frozen=True)
class RunsView:
    """The table's rows, and by id the runs behind them and their CPU samples."""

    rows: list[Row] = field(default_factory=list[Row])
    runs: Mapping[str, Run] = field(default_factory=dict[str, Run])
    cpu_samples: Mapping[str, CpuSample] = field(default_factory=dict[str, CpuSample])


def _sample_cpu(run: Run, cpu_seconds: float, previous: CpuSample | None) -> CpuSample:
    """A new sample, or the previous one if it is too soon for another."""
    now = time.monotonic()
    if previous is None:
        # The first sample averages over the run's whole life.
        started = now - max(run.seconds, _RELOAD_SECONDS)
        previous = CpuSample(started, cpu_seconds=0.0, share="–")
    elapsed = now - previous.at
    if elapsed < _SHORTEST_SAMPLE_SECONDS:
        return previous
    used = max(0, cpu_seconds - previous.cpu_seconds)
    return CpuSample(now, cpu_seconds, share=f"{used / elapsed:.0%}")


def _stop_run(context: ScreenContext, run_id: str, _values: FormValues) -> str:
    run = stop(context.workspace, context.actor, run_id)
    return f"{run_id}: {run.state}"


class RunsScreen(LiveScreen[RunsInputs, RunsView]):
    """Every run, above the log of the selected one."""

    DEFAULT_CSS = "RunsScreen Table { height: 40%; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "stop", "Stop", tooltip="Stop the run and everything it started"),
        Binding("tab", "app.focus_next", "Log"),
    ]

    def __init__(self, context: ScreenContext, only_run_id: str | None = None) -> None:
        super().__init__(context)
        self._only_run_id = only_run_id
        self._view = RunsView()

    def body(self) -> ComposeResult:
        yield Table(
            "Runs",
            ("Run", "State", "Took", "Where", "CPU", "Memory", "Started", "Id"),
            id="runs",
            empty=_NO_RUNS,
            optional=("Id", "Started"),
        )
        yield LogView()

    def on_mount(self) -> None:
        self.set_interval(_RELOAD_SECONDS, self._reload_while_live)

    def _reload_while_live(self) -> None:
        # CPU, memory and logs are not in the index, so no change to them is announced.
        if self.is_current and any(run.live for run in self._view.runs.values()):
            self.reload()

    def gather(self) -> RunsInputs:
        return RunsInputs(self._only_run_id, self._view.cpu_samples)

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: RunsInputs) -> RunsView:
        runs = status.runs
        if inputs.only_run_id is not None:
            runs = [run for run in runs if run.id == inputs.only_run_id]
        # Without Slurm on this host, the runs are shown as they were last recorded.
        with suppress(GatedeckError):
            runs = refresh_cluster_runs(context.workspace, context.actor, runs)

        samples = dict(inputs.cpu_samples)
        table_rows: list[Row] = []
        for run in runs:
            cpu = "–"
            memory = "–"
            usage = read.usage(run)
            if usage is not None:
                sample = _sample_cpu(run, usage.cpu_seconds, samples.get(run.id))
                samples[run.id] = sample
                cpu = sample.share
                memory = f"{usage.memory_bytes / 2**20:,.0f} MiB"
            started = clock.ago(run.record.created_at)
            cells = (*rows.run_cells(status, run), cpu, memory, started, run.id)
            table_rows.append(Row(run.id, cells, context.workspace.relative(run.log)))
        return RunsView(table_rows, {run.id: run for run in runs}, samples)

    def show(self, view: RunsView) -> None:
        self._view = view
        self.query_one(Table).set_rows(view.rows)
        run = self._selected_run()
        if run is None:
            self.query_one(LogView).follow(None, "Log")
            return
        title = f"Log of {run.id}"
        if run.exit and run.exit.reason:
            title += f" · {run.exit.reason}"
        self.query_one(LogView).follow(run.log, title)

    def _selected_run(self) -> Run | None:
        return self._view.runs.get(self.query_one(Table).key)

    @on(Table.Chosen)
    def open_run(self) -> None:
        self.app.push_screen(RunScreen(self.context, self.query_one(Table).key))

    def action_stop(self) -> None:
        run = self._selected_run()
        if run is None:
            self.toast_error("There is no run to stop.")
            return
        with self.errors_as_toasts():
            preconditions.require_live(run)
            command = command_line(["runs", "stop", run.id])
            dialog = Dialog("Stop this run", "Stop", command, message=run.record.title)
            self.confirm_and_run(dialog, partial(_stop_run, self.context, run.id))


class RunScreen(RunsScreen):
    """The one run `only_run_id`, with the whole screen for its log."""

    DEFAULT_CSS = "RunScreen Table#runs { height: 3; }"
    BINDINGS: ClassVar[list[BindingType]] = [BACK]

    def open_run(self) -> None:
        self.post_message(Navigate("runs", self._only_run_id or ""))
