"""Starting, polling, pausing and stopping runs, whichever back end they are on."""

import os
import time
from collections.abc import Sequence
from typing import Protocol

from ..base import clock
from ..base.cancelling import raise_if_cancelled
from ..base.errors import BadInput, NoFileLocks, Refused
from ..base.files.write import remove, to_json, write_once
from ..base.masking import redact_credentials
from ..base.text import slug
from ..base.values import grouped
from ..workspace.roots import Workspace
from . import local, read, slurm
from .models import PAUSE_MARKER, RUN_FILE, STOP_MARKER, Pause, Run, RunRecord, RunSpec
from .pausing import obey_pause_marker

_LOCAL_POLL_SECONDS = 0.1
# A cluster's file system is shared with other people, so it is asked less often.
_CLUSTER_POLL_SECONDS = 1
_PAUSE_WAIT_SECONDS = 30


class _BackendModule(Protocol):
    """The functions that the module of a back end must have."""

    def submit(self, workspace: Workspace, run: Run) -> None:
        """Have a supervisor started for the run. Calling it again must be safe."""

    def refresh(self, workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
        """Record what became of these unfinished runs. `owner` is as in `poll`."""

    def cancel(self, workspace: Workspace, run: Run) -> None:
        """End a run whose stop marker has been written."""


# By the name that a run's `backend` has.
_BACKENDS: dict[str, _BackendModule] = {"local": local, "slurm": slurm}


def new_id(label: str) -> str:
    """Make an id from a label, the time and chance: `score-judge-0615-183000-9f3a`."""
    return f"{slug(label, words=3)}-{clock.now():%m%d-%H%M%S}-{os.urandom(2).hex()}"


def start(workspace: Workspace, spec: RunSpec) -> Run:
    """Record a run, and then launch it.

    A second call with the same id finishes what a crash left undone, and never runs
    the command twice.
    """
    workspace.hide_runs_from_git()
    if not spec.command:
        raise BadInput("the command is empty")
    if any(redact_credentials(part) != part for part in spec.command):
        raise BadInput(
            "the command holds a secret, which would be stored; "
            "pass it in the environment"
        )
    record = RunRecord.model_validate({"created_at": clock.now(), **dict(spec)})
    write_once(read.folder_of(workspace, spec.id) / RUN_FILE, to_json(record))
    # Read it back: if the id was there before, the earlier record is what counts.
    run = read.get(workspace, spec.id)
    if not run.started and not run.exit:
        _BACKENDS[run.record.backend].submit(workspace, run)
    return read.get(workspace, spec.id)


def poll(
    workspace: Workspace, run_ids: Sequence[str], *, owner: bool = True
) -> list[Run]:
    """Bring runs up to date with their back ends, and record any that ended unseen.

    An `owner` is the process that waits for them. Only it retries a submission that
    did not get through, or cancels a job that is missing, since looking at a workspace
    must start and stop nothing.
    """
    runs = [read.get(workspace, run_id) for run_id in run_ids]
    unfinished = [run for run in runs if not run.exit]
    by_backend = grouped(unfinished, lambda run: run.record.backend)
    for backend, its_runs in by_backend.items():
        _BACKENDS[backend].refresh(workspace, its_runs, owner)
    return [run if run.exit else read.get(workspace, run.id) for run in runs]


def refresh_cluster(workspace: Workspace, runs: Sequence[Run]) -> list[Run]:
    """Return `runs`, with those that are live on a cluster polled as a viewer would.

    Only the cluster knows whether its jobs still live. A local run's files say so.
    """
    on_cluster = [run.id for run in runs if run.live and run.record.backend != "local"]
    try:
        polled = {run.id: run for run in poll(workspace, on_cluster, owner=False)}
    except NoFileLocks:
        return list(runs)  # an answer could not be saved safely, so none is asked for
    return [polled.get(run.id, run) for run in runs]


def stop(workspace: Workspace, run_id: str) -> Run:
    """End a run. One on a cluster may still be live for a while afterwards."""
    run = read.get(workspace, run_id)
    has_stragglers = run.state == "lost" and read.family_of(run).members()
    if not run.live and not has_stragglers:
        raise Refused(f"{run_id} has already ended ({run.state})")
    # The marker comes first, so that a supervisor which starts just now runs nothing.
    write_once(run.folder / STOP_MARKER, "")
    _BACKENDS[run.record.backend].cancel(workspace, run)
    return read.get(workspace, run_id)


def set_paused(run: Run, paused: bool) -> None:
    """Ask the supervisor to suspend the command, or to let it go on.

    Time spent paused does not count towards the run's own time limit.
    """
    marker = run.folder / PAUSE_MARKER
    if paused:
        write_once(marker, "")
    else:
        remove(marker)
    if local.has_lost_its_supervisor(run):
        obey_pause_marker(read.family_of(run), run.folder, run.pause or Pause())


def wait_until_paused(workspace: Workspace, run_ids: Sequence[str]) -> list[Run]:
    """Wait a while for runs to be suspended, and return those still at work."""
    deadline = time.monotonic() + _PAUSE_WAIT_SECONDS
    while True:
        runs = [read.get(workspace, run_id) for run_id in run_ids]
        at_work = [run for run in runs if run.live and not run.paused]
        if not at_work or time.monotonic() > deadline:
            return at_work
        time.sleep(_LOCAL_POLL_SECONDS)


def sleep_between_polls(live: Sequence[Run]) -> None:
    """Sleep for as long as should pass between two polls of these runs."""
    if any(run.record.backend != "local" for run in live):
        time.sleep(_CLUSTER_POLL_SECONDS)
    else:
        time.sleep(_LOCAL_POLL_SECONDS)


def wait(workspace: Workspace, run_id: str) -> Run:
    """Block until a run has ended, and return it."""
    while True:
        [run] = poll(workspace, [run_id])
        if not run.live:
            return run
        raise_if_cancelled()
        sleep_between_polls([run])
