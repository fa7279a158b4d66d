"""Runs: state, CPU and memory, the live log, and stop."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ..core.base import clock
from ..core.base.errors import GatedeckError
from ..core.base.process import command_line
from ..core.operations import runs as operations
from ..core.operations.status import Status
from ..core.runs import read
from ..core.runs.models import Run
from . import rows
from .dialog import Dialog
from .live import BACK, LiveScreen, Navigate, ScreenContext
from .widgets.log import LogView
from .widgets.table import Row, Table


@dataclass(frozen=True)
class _View:
    rows: list[Row]
    runs: dict[str, Run]


class RunsScreen(LiveScreen[_View]):
    DEFAULT_CSS = "RunsScreen Table { height: 40%; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "stop", "Stop", tooltip="Stop the run and everything it started"),
        Binding("tab", "app.focus_next", "Log"),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._runs: dict[str, Run] = {}
        self._cpu: dict[str, tuple[float, float, str]] = {}

    def body(self) -> ComposeResult:
        columns = ("Run", "State", "Took", "Where", "CPU", "Memory", "Started", "Id")
        empty = "No runs in state/runs/. Variants, loops and anything started from this console appear here."
        yield Table("Runs", columns, id="runs", empty=empty, optional=("Id", "Started"))
        yield LogView()

    def on_mount(self) -> None:
        self.set_interval(0.5, self._tick)

    def _tick(self) -> None:
        if self.is_current and any(run.live for run in self._runs.values()):
            self.reload()

    def _load(self, run: Run) -> tuple[str, str]:
        """CPU is the share of one core since the last sample."""
        usage = read.usage(run)
        if usage is None:
            return "–", "–"
        now = time.monotonic()
        then, seconds, share = self._cpu.get(
            run.id, (now - max(run.seconds, 0.5), 0.0, "–")
        )
        if now - then >= 0.45:
            share = f"{max(0, usage.cpu_seconds - seconds) / (now - then):.0%}"
            self._cpu[run.id] = now, usage.cpu_seconds, share
        return share, f"{usage.memory_bytes / 2**20:,.0f} MiB"

    def shown_runs(self, status: Status) -> list[Run]:
        return status.runs

    def fetch(self, status: Status) -> _View:
        runs = self.shown_runs(status)
        with suppress(
            GatedeckError
        ):  # no Slurm on this host: show what was last recorded
            runs = operations.refresh_cluster_runs(self.workspace, self.actor, runs)
        table = [
            Row(
                r.id,
                (
                    *rows.run_cells(status, r),
                    *self._load(r),
                    clock.ago(r.record.created_at),
                    r.id,
                ),
                self.workspace.relative(r.log),
            )
            for r in runs
        ]
        return _View(table, {run.id: run for run in runs})

    def show(self, view: _View) -> None:
        table, self._runs = self.query_one(Table), view.runs
        table.set_rows(view.rows)
        run = view.runs.get(table.key)
        ending = f" · {run.exit.reason}" if run and run.exit and run.exit.reason else ""
        self.query_one(LogView).follow(
            run.log if run else None, f"Log of {run.id}{ending}" if run else "Log"
        )

    @on(Table.Chosen)
    def chosen(self) -> None:
        self.app.push_screen(RunScreen(self.context, self.query_one(Table).key))

    def action_stop(self) -> None:
        run = self._runs.get(self.query_one(Table).key)
        if run is None or not run.live:
            self.toast(
                f"This run has already ended ({run.state})."
                if run
                else "There is no run to stop.",
                bad=True,
            )
            return
        dialog = Dialog(
            "Stop this run",
            "Stop",
            lambda _: command_line(["runs", "stop", run.id]),
            message=run.record.title,
        )
        self.confirm(
            dialog,
            lambda _: (
                f"{run.id}: {operations.stop(self.workspace, self.actor, run.id).state}"
            ),
        )


class RunScreen(RunsScreen):
    """One run, with the whole screen for its log."""

    DEFAULT_CSS = "RunScreen Table#runs { height: 3; }"
    BINDINGS: ClassVar[list[BindingType]] = [BACK]

    def __init__(self, context: ScreenContext, run_id: str) -> None:
        super().__init__(context)
        self._run_id = run_id

    def shown_runs(self, status: Status) -> list[Run]:
        return [run for run in status.runs if run.id == self._run_id]

    def chosen(self) -> None:
        self.post_message(Navigate("runs", self._run_id))
