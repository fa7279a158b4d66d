"""`start`, `poll` and `stop`: all that callers know of a back end."""

import os
import time
from collections.abc import Sequence
from typing import Protocol

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.write import remove, to_json, write_once
from ..base.text import redact, slug
from ..base.values import grouped
from ..workspace.roots import Workspace, safe_name
from . import local, read, slurm
from .models import Run, RunRecord, RunSpec
from .outcome import pause_marker, stop_marker


class _Backend(Protocol):
    def submit(self, workspace: Workspace, run: Run) -> None: ...
    def refresh(
        self, workspace: Workspace, runs: Sequence[Run], owner: bool
    ) -> None: ...
    def cancel(self, workspace: Workspace, run: Run) -> None: ...


_BACKENDS: dict[str, _Backend] = {"local": local, "slurm": slurm}


def new_id(label: str) -> str:
    return f"{slug(label, words=3)}-{clock.now():%m%d-%H%M%S}-{os.urandom(2).hex()}"


def start(workspace: Workspace, spec: RunSpec) -> Run:
    """Record, then launch. Calling it again with the same id never runs the command a second time."""
    workspace.hide_runs_from_git()
    if not spec.command:
        raise BadInput("the command is empty")
    if any(redact(part) != part for part in spec.command):
        raise BadInput(
            "the command holds a secret, which would be stored; pass it in the environment"
        )
    record = RunRecord.model_validate({"created_at": clock.now(), **dict(spec)})
    write_once(
        workspace.runs / safe_name(spec.id, "run id") / "run.json", to_json(record)
    )
    run = read.get(workspace, spec.id)
    if not run.started and not run.exit:
        _BACKENDS[run.record.backend].submit(workspace, run)
    return read.get(workspace, spec.id)


def poll(
    workspace: Workspace, run_ids: Sequence[str], *, owner: bool = True
) -> list[Run]:
    """Bring these runs up to date with their back ends, and record any that ended unseen.

    Only an `owner` retries a submission that did not get through. A viewer starts nothing.
    """
    runs = [read.get(workspace, run_id) for run_id in run_ids]
    for backend, unfinished in grouped(
        (run for run in runs if not run.exit), lambda run: run.record.backend
    ).items():
        _BACKENDS[backend].refresh(workspace, unfinished, owner)
    return [run if run.exit else read.get(workspace, run.id) for run in runs]


def refresh_cluster(workspace: Workspace, runs: Sequence[Run]) -> list[Run]:
    """For a viewer: only the cluster knows whether its jobs still live. Local runs are left untouched."""
    polled = poll(
        workspace,
        [run.id for run in runs if run.live and run.record.backend != "local"],
        owner=False,
    )
    by_id = {run.id: run for run in polled}
    return [by_id.get(run.id, run) for run in runs]


def stop(workspace: Workspace, run_id: str) -> Run:
    run = read.get(workspace, run_id)
    if not run.live:
        raise Refused(f"{run_id} has already ended ({run.state})")
    write_once(stop_marker(run.folder), "")
    _BACKENDS[run.record.backend].cancel(workspace, run)
    return read.get(workspace, run_id)


def set_paused(run: Run, paused: bool) -> None:
    """The supervisor suspends the command while the marker exists. Paused time counts towards no limit."""
    if paused:
        write_once(pause_marker(run.folder), "")
    else:
        remove(pause_marker(run.folder))


def rest(live: Sequence[Run]) -> None:
    """The pause between two polls. A cluster's file system is shared, so it is asked less often."""
    time.sleep(1 if any(run.record.backend != "local" for run in live) else 0.1)


def wait(workspace: Workspace, run_id: str) -> Run:
    while (run := poll(workspace, [run_id])[0]).live:
        rest([run])
    return run
