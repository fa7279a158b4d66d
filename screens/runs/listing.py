"""The Runs screen's panels and keys."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from rich.text import Text
from textual import on

from ...core.base.errors import GatedeckError
from ...core.base.files.source import stamp_of
from ...core.base.process import command_line
from ...core.operations import preconditions
from ...core.operations.run_standing import awaited_checkpoint
from ...core.operations.runs import refresh_cluster_runs, stop, stop_text
from ...core.operations.status import Status
from ...core.runs.models import Run
from .. import keys, rows
from ..arrangement import Above, Beside
from ..context import ScreenContext, WatchRun
from ..dialog import Dialog, FormValues
from ..fetch_cache import FetchCache
from ..links import SubjectLink
from ..live import LiveScreen
from ..selection import selected_or_first
from ..text import age_cell
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import logs
from .facts import run_facts
from .logs import LogTail
from .usage import UsageMeter

_RELOAD_SECONDS = 0.5
_NO_RUNS = (
    "No runs in state/runs/. Variants, loops and anything started from this console "
    "appear here."
)


@dataclass(frozen=True)
class RunsInputs:
    """Which runs to list, and which to show in full."""

    # None lists them all.
    watch: WatchRun | None
    # Empty leaves the choice to the screen.
    selected_id: str
    usage: UsageMeter
    cache: FetchCache


@dataclass(frozen=True)
class RunsView:
    """The listed runs and their rows, and the facts and the log of the selected one."""

    runs: list[Run] = field(default_factory=list[Run])
    rows: list[Row] = field(default_factory=list[Row])
    selected: Run | None = None
    facts: Text = field(default_factory=Text)
    tail: LogTail = field(default_factory=lambda: LogTail([]))


def _run_row(context: ScreenContext, status: Status, run: Run, usage: str) -> Row:
    progress = logs.progress_of(run) if run.live else None
    done = f"{progress.done / progress.total:.0%}" if progress else ""
    age = age_cell(run.record.created_at)
    cells = (*rows.run_cells(status, run), done, age, usage)
    checkpoint = awaited_checkpoint(status, run)
    link = SubjectLink("inbox", checkpoint.id) if checkpoint else None
    return Row(run.id, cells, context.workspace.relative(run.log), link=link)


def _most_worth_watching(runs: list[Run]) -> Run:
    """The work itself, in preference to the gatedeck command that only waits for it."""
    return min(runs, key=lambda run: (run.state != "running", run.is_own_command))


def _stop_run(context: ScreenContext, run_id: str, _values: FormValues) -> str:
    return stop_text(stop(context.workspace, context.actor, run_id))


class RunsScreen(LiveScreen[RunsInputs, RunsView]):
    """The runs, beside the selected one's curve and log.

    With `watch` it lists only the runs of something that was just started, and follows
    the one at work until the operator picks one.
    """

    KEYS = (
        keys.worded(keys.HALT, "Stop", "Stop the run and everything it started"),
        keys.NEXT_FIELD,
        keys.PREVIOUS_FIELD,
    )

    def __init__(self, context: ScreenContext, watch: WatchRun | None = None) -> None:
        super().__init__(context)
        self._watch = watch
        self._follows_the_work = watch is not None
        self._view = RunsView()
        self._usage = UsageMeter()
        self._cache = FetchCache()
        self._field_steps = 0
        self._table = Table(
            "Just started" if watch else "Runs",
            ("Run", "State", "Took", "Done", "Age", "Uses"),
            id="runs",
            empty="Starting…" if watch else _NO_RUNS,
            optional=("Uses", "Age", "Done", "Took"),
            min_column_width=18,
        )
        self._facts = Detail(id="facts")
        self._chart = Chart()
        self._log = Detail("Log", id="log", follows_end=True)

    def make_frame(self) -> Frame:
        layout = Beside(Above("runs", "facts"), Above("chart", "log"), 0.45)
        panels = (self._table, self._facts, self._chart, self._log)
        return Frame(layout, *panels, favoured=("facts", "chart", "log"))

    def on_mount(self) -> None:
        self.set_interval(_RELOAD_SECONDS, self._reload_while_live)

    def _reload_while_live(self) -> None:
        # CPU, memory and logs are not in the index, so no change to them is announced.
        if self.is_current and any(run.live for run in self._view.runs):
            self.reload()

    @on(Table.Moved)
    def _stop_following(self) -> None:
        self._follows_the_work = False

    def gather(self) -> RunsInputs:
        selected_id = "" if self._follows_the_work else self._table.key
        return RunsInputs(self._watch, selected_id, self._usage, self._cache)

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: RunsInputs) -> RunsView:
        runs = status.runs
        if inputs.watch:
            runs = [run for run in runs if inputs.watch.covers(run)]
        # Without Slurm on this host, the runs are shown as they were last recorded.
        with suppress(GatedeckError):
            runs = refresh_cluster_runs(context.workspace, context.actor, runs)
        selected = selected_or_first(runs, inputs.selected_id, lambda run: run.id)
        if selected is None:
            return RunsView()
        if inputs.watch and not inputs.selected_id:
            selected = _most_worth_watching(runs)

        usage = {run.id: inputs.usage.describe(run) for run in runs}
        log_version = (selected.id, stamp_of(selected.log))
        return RunsView(
            runs,
            [_run_row(context, status, run, usage[run.id]) for run in runs],
            selected,
            run_facts(context.workspace, status, selected, usage[selected.id]),
            inputs.cache.get("log", log_version, partial(logs.read_tail, selected)),
        )

    def show(self, view: RunsView) -> None:
        self._view = view
        run = view.selected
        if run and self._follows_the_work:
            self._table.select(run.id)
        self._table.set_rows(view.rows)
        plot = logs.curve_plot(view.tail, self._field_steps)
        self._chart.display = plot is not None
        self._facts.display = self._log.display = run is not None
        if plot:
            self._chart.show(plot)
        if run:
            self._facts.show(view.facts, subject=run.id, title=run.record.title)
            self._log.show(view.tail.lines, subject=run.id, title=f"Log of {run.id}")

    def _selected_run(self) -> Run | None:
        return selected_or_first(self._view.runs, self._table.key, lambda run: run.id)

    def applies(self, action: str) -> bool:
        if action == "halt":
            run = self._selected_run()
            return run is not None and run.live
        return len(self._view.tail.curves) > 1

    def enter_label(self, table: Table, row: Row) -> str:
        return "Checkpoint" if row.link else "Log"

    def open_row(self, table: Table, row: Row) -> None:
        if row.link:
            super().open_row(table, row)
        else:
            self._follows_the_work = False
            self.frame.go_to_panel(self._log)

    def action_field(self, step: int) -> None:
        self._field_steps += step
        self.reload()

    def action_halt(self) -> None:
        run = self._selected_run()
        if run is None:
            self.toast_error("There is no run to stop.")
            return
        with self.errors_as_toasts():
            preconditions.require_live(run)
            command = command_line(["runs", "stop", run.id])
            dialog = Dialog("Stop this run", "Stop", command, message=run.record.title)
            self.confirm_and_run(dialog, partial(_stop_run, self.context, run.id))
