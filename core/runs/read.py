"""Runs as they stand. Nothing here writes, signals or asks a cluster."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput
from ..base.files.locks import is_held
from ..base.files.records import read_record
from ..base.files.source import Source
from ..workspace.roots import Workspace, safe_name
from .models import Child, ClusterJob, Exit, Pause, Run, RunRecord, RunState, Started

START_ALLOWANCE_SECONDS = 60


def _files(source: Source, folder: Path) -> Run | None:
    record = source.record(RunRecord, folder / "run.json")
    if record is None:
        return None
    ended = source.record(Exit, folder / "exit.json")
    started, job = (
        source.record(Started, folder / "started.json"),
        source.record(ClusterJob, folder / "job.json"),
    )
    pause = source.record(Pause, folder / "pause.json")
    return Run(
        folder, record, ended.ending if ended else "queued", started, ended, job, pause
    )


def _live_state(run: Run) -> RunState:
    if (
        run.record.backend != "local"
    ):  # only the cluster knows; polling it records the end
        return "running" if run.started else "queued"
    if is_held(run.folder / "lock"):
        return "running" if run.started else "queued"
    if run.started:
        return "lost"
    age = (clock.now() - (run.last_output() or run.record.created_at)).total_seconds()
    return "queued" if age < START_ALLOWANCE_SECONDS else "lost"


def load(source: Source, folder: Path) -> Run | None:
    files = partial(source.memo, ("run", folder), partial(_files, source, folder))
    run = files()
    if run is None or run.exit:
        return run
    state = _live_state(run)
    if (
        state == "lost" and (again := files()) and again.exit
    ):  # it ended between the two looks
        return again
    return replace(run, state=state)


def load_all(workspace: Workspace, source: Source) -> list[Run]:
    """Live ones first, then the newest."""
    runs = [
        run
        for folder in source.folders(workspace.runs)
        if (run := load(source, folder))
    ]
    return sorted(runs, key=lambda run: (run.live, run.record.created_at), reverse=True)


def find(workspace: Workspace, run_id: str) -> Run | None:
    return load(Source(workspace.root), workspace.runs / safe_name(run_id, "run id"))


def get(workspace: Workspace, run_id: str) -> Run:
    run = find(workspace, run_id)
    if run is None:
        raise BadInput(f"there is no run {run_id}; `gatedeck runs` lists them")
    return run


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    memory_bytes: int


def usage(run: Run) -> Usage | None:
    """The whole process tree's totals, for a run that is alive on this host."""
    import psutil

    child = (
        read_record(Child, run.folder / "child.json")
        if run.state == "running"
        else None
    )
    if child is None or not child.leader.is_alive_here():
        return None
    try:
        leader = psutil.Process(child.leader.pid)
        members = [leader, *leader.children(recursive=True)]
        cpu = sum(sum(member.cpu_times()[:4]) for member in members)
        return Usage(cpu, sum(member.memory_info().rss for member in members))
    except psutil.Error:
        return None
