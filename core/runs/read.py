"""Reading runs as they stand. Nothing here writes, signals or asks a cluster."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput
from ..base.family import Family
from ..base.files.locks import is_held
from ..base.files.past import optional_record, read_past, small_file
from ..base.files.source import Source
from ..workspace.roots import Workspace, safe_name
from .models import (
    CHILD_FILE,
    EXIT_FILE,
    JOB_FILE,
    LOCK_FILE,
    PAUSE_FILE,
    RUN_FILE,
    STARTED_FILE,
    Child,
    ClusterJob,
    Exit,
    Pause,
    Run,
    RunRecord,
    RunState,
    Started,
)

# A local run whose supervisor has not appeared after this long counts as lost.
START_ALLOWANCE_SECONDS = 60


def folder_of(workspace: Workspace, run_id: str) -> Path:
    return workspace.runs / safe_name(run_id, "run id")


def _read_files(source: Source, folder: Path) -> Run | None:
    """Read a run's files. Without an exit.json, "queued" stands in for its state."""
    record = source.record(RunRecord, folder / RUN_FILE)
    if record is None:
        return None
    ended = source.record(Exit, folder / EXIT_FILE)
    return Run(
        folder=folder,
        record=record,
        state=ended.ending if ended else "queued",
        started=source.record(Started, folder / STARTED_FILE),
        exit=ended,
        job=source.record(ClusterJob, folder / JOB_FILE),
        pause=source.record(Pause, folder / PAUSE_FILE),
    )


def _recorded(source: Source, folder: Path) -> Run | None:
    return source.memo(("run", folder), lambda: _read_files(source, folder))


def _state_without_exit(run: Run) -> RunState:
    """Work out the state of a run that has no exit.json."""
    # A cluster's job is taken to be live until polling the cluster records its end.
    on_cluster = run.record.backend != "local"
    # So is a run that has started, to a viewer whose file system cannot test its lock.
    if on_cluster or is_held(run.folder / LOCK_FILE, if_unknown=bool(run.started)):
        return "running" if run.started else "queued"
    if run.started:
        return "lost"
    # Launching touches the log.
    launched_at = run.last_output() or run.record.created_at
    if (clock.now() - launched_at).total_seconds() < START_ALLOWANCE_SECONDS:
        return "queued"
    return "lost"


def load(source: Source, folder: Path) -> Run | None:
    """Read the run in a folder. None if that has no readable run.json."""
    run = _recorded(source, folder)
    if run is None or run.exit:
        return run
    # This stays outside the memo, because a process can die without any file changing.
    state = _state_without_exit(run)
    if state == "lost":
        # It may have ended properly between the read of its files and that of its lock.
        latest = _recorded(source, folder)
        if latest and latest.exit:
            return latest
    return replace(run, state=state)


def _read_ended(runs_folder: Path, run_id: str) -> Run:
    """Read a run that has ended, for `read_past`."""
    folder = runs_folder / run_id
    started = optional_record(Started, small_file(f"{folder}/{STARTED_FILE}"))
    record = RunRecord.model_validate_json(small_file(f"{folder}/{RUN_FILE}") or "")
    ended = Exit.model_validate_json(small_file(f"{folder}/{EXIT_FILE}") or "")
    job = optional_record(ClusterJob, small_file(f"{folder}/{JOB_FILE}"))
    pause = optional_record(Pause, small_file(f"{folder}/{PAUSE_FILE}"))
    return Run(folder, record, ended.ending, started, ended, job, pause)


def load_all(workspace: Workspace, source: Source) -> list[Run]:
    """Read every run: the live ones first, and then the newest first."""
    folder = workspace.runs
    past = read_past(source, folder, EXIT_FILE, partial(_read_ended, folder))
    runs: list[Run] = []
    for name in source.folder_names(folder):
        run = (
            past.by_name.get(name) if past.covers(name) else load(source, folder / name)
        )
        if run:
            runs.append(run)
    return sorted(runs, key=lambda run: (run.live, run.record.created_at), reverse=True)


def find(workspace: Workspace, run_id: str) -> Run | None:
    """Read one run, or return None if there is no such run."""
    return load(Source(workspace.root), folder_of(workspace, run_id))


def get(workspace: Workspace, run_id: str) -> Run:
    """Read one run, which must exist."""
    run = find(workspace, run_id)
    if run is None:
        raise BadInput(f"there is no run {run_id}; `gatedeck runs` lists them")
    return run


def family_of(run: Run) -> Family:
    """The run's processes on this host, whether or not its supervisor is alive."""
    # A damaged record of the leader must not keep the others from being stopped.
    child = Source(run.folder).record(Child, run.folder / CHILD_FILE)
    if child and child.leader.is_alive_here():
        return Family(run.record.family_mark, child.leader.pid)
    return Family(run.record.family_mark)


@dataclass(frozen=True)
class ResourceUsage:
    """What all of a run's processes use, added up."""

    cpu_seconds: float
    # Resident memory.
    memory_bytes: int


def usage(run: Run) -> ResourceUsage | None:
    """Measure a run that is alive on this host. None for any other."""
    import psutil

    if run.state != "running":
        return None
    members = family_of(run).members()
    if not members:
        return None
    cpu_seconds = 0.0
    memory_bytes = 0
    for process in members:
        with suppress(psutil.Error):
            times = process.cpu_times()
            cpu_seconds += times.user + times.system
            # These are of its children that have ended, so nothing counts twice.
            cpu_seconds += times.children_user + times.children_system
            memory_bytes += process.memory_info().rss
    return ResourceUsage(cpu_seconds, memory_bytes)
