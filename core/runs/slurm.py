"""The Slurm back end: the same supervisor, as a batch job. Needs a shared file system, not accounting."""

import math
import shlex
import signal
import time
from collections.abc import Sequence
from contextlib import suppress

from ..base import clock
from ..base.errors import BadInput, Unchecked
from ..base.files.locks import hold
from ..base.files.read import read_end
from ..base.files.source import Source, stamp_of
from ..base.files.write import write_atomic, write_json
from ..base.process import CommandResult, run_command
from ..base.values import digest
from ..config.runs import SlurmSettings
from ..workspace.roots import Workspace
from .local import supervisor_command
from .models import ClusterJob, Ending, Run
from .outcome import OUT_OF_MEMORY, record_exit, stop_marker
from .read import load_all

_COMMAND_SECONDS = 60
_ENDINGS: dict[str, Ending] = {
    "TIMEOUT": "timed-out",
    "DEADLINE": "timed-out",
    "OUT_OF_MEMORY": "out-of-memory",
    "CANCELLED": "stopped",
    "PREEMPTED": "preempted",
    "NODE_FAIL": "preempted",
    "BOOT_FAIL": "preempted",
    "FAILED": "failed",
    "COMPLETED": "lost",  # a supervisor that completes has written its own exit record
}
# What slurmstepd writes into a job's output, for a job that the controller has already forgotten.
_LAST_WORDS: dict[str, Ending] = {
    "DUE TO TIME LIMIT": "timed-out",
    "DUE TO PREEMPTION": "preempted",
    "DUE TO NODE FAILURE": "preempted",
    "CANCELLED AT": "stopped",
}
_CONTROLLER_AWAY = (
    "unable to contact",
    "timed out",
    "temporarily",
    "connect failure",
    "zero bytes",
    "standby",
)


def ended_by_cluster(exit_code: int) -> bool:
    """Slurm signals every process of a job, so the command may die before its supervisor hears."""
    return exit_code in (-signal.SIGTERM, 128 + signal.SIGTERM)


def _job_name(workspace: Workspace, run: Run) -> str:
    return (
        f"gatedeck-{digest([str(workspace.root), run.id, run.record.created_at])[:16]}"
    )


def _call(workspace: Workspace, *command: str, stdin: str = "") -> CommandResult:
    outcome = run_command(command, workspace.root, _COMMAND_SECONDS, stdin=stdin)
    if outcome.failure.startswith("could not be started"):
        raise Unchecked(
            f'{command[0]} {outcome.failure}; run this on a Slurm host, or set backend = "local"'
        )
    return outcome


def _queue(workspace: Workspace) -> dict[str, ClusterJob] | None:
    """All of this user's jobs by name, in one call. None while the controller is away."""
    outcome = _call(
        workspace,
        "squeue",
        "--me",
        "--all",
        "--noheader",
        "--states=all",
        "--format=%i|%T|%N|%r|%j",
    )
    if outcome.failure:
        return None
    rows = [
        fields
        for line in outcome.stdout.splitlines()
        if len(fields := line.split("|", 4)) == 5
    ]
    return {
        name: ClusterJob(
            job_id=job_id,
            state=state,
            node=node,
            reason="" if reason == "None" else reason,
        )
        for job_id, state, node, reason, name in rows
    }


def sbatch_arguments(
    workspace: Workspace, run: Run, settings: SlurmSettings
) -> list[str]:
    limit = run.record.timeout_seconds
    chosen = {
        "partition": settings.partition,
        "account": settings.account,
        "gpus": settings.gpus,
        "mem": settings.memory,
        "time": settings.time or (math.ceil(limit / 60) + 1 if limit else None),
    }
    return [
        *(f"--{name}={value}" for name, value in chosen.items() if value),
        *settings.options,
        "--parsable",
        "--no-requeue",  # a retry is a new run, with its own log and cost
        f"--job-name={_job_name(workspace, run)}",
        f"--output={str(run.log).replace('%', '%%')}",
        "--open-mode=append",
    ]


def _sbatch(workspace: Workspace, run: Run) -> None:
    arguments = sbatch_arguments(workspace, run, workspace.config().runs.slurm)
    script = f"#!/bin/sh\nexec {shlex.join(supervisor_command(workspace, run.id))}\n"
    write_json(run.folder / "job.json", ClusterJob())
    outcome = _call(workspace, "sbatch", *arguments, stdin=script)
    if not outcome.failure:
        job_id = outcome.stdout.strip().rpartition("\n")[2].partition(";")[0]
        write_json(run.folder / "job.json", ClusterJob(job_id=job_id, state="PENDING"))
    elif any(
        sign in f"{outcome.failure} {outcome.output}".lower()
        for sign in _CONTROLLER_AWAY
    ):
        write_json(
            run.folder / "job.json",
            ClusterJob(reason="the controller is not answering"),
        )
    else:
        (run.folder / "job.json").unlink()
        (
            run.folder / "run.json"
        ).unlink()  # nothing ran, so the same id can be tried once this is mended
        raise BadInput(f"sbatch {outcome.summary}; check [runs.slurm] in gatedeck.toml")


def submit(workspace: Workspace, run: Run) -> None:
    """An earlier try may have reached Slurm unrecorded. Then `refresh` looks it up by name first."""
    with hold(workspace.private("slurm.lock"), wait=True):
        if not (run.folder / "job.json").exists():
            _sbatch(workspace, run)


def _ending_of(run: Run, job: ClusterJob) -> Ending:
    """Without cgroups, Slurm ends a job that is over its memory as if cancelled, and only its output says why."""
    output = read_end(run.log, 8192) if run.log.exists() else ""
    if job.state not in ("TIMEOUT", "PREEMPTED") and OUT_OF_MEMORY.search(output):
        return "out-of-memory"
    return _ENDINGS.get(job.state) or _LAST_WORDS.get(
        next((w for w in _LAST_WORDS if w in output), ""), "lost"
    )


def _update(
    workspace: Workspace,
    run: Run,
    seen: ClusterJob | None,
    patience: float,
    may_submit: bool,
) -> None:
    if seen is None and not (run.job and run.job.job_id) and not run.started:
        if stop_marker(run.folder).exists():
            record_exit(
                workspace,
                run.record,
                "stopped",
                None,
                "stopped before it was submitted",
            )
        elif may_submit:
            _sbatch(workspace, run)
        return
    job = seen or run.job or ClusterJob()
    if seen is None or job.state in _ENDINGS:
        # The supervisor's own exit record may take a while to show on a shared file system.
        since = (run.job.missing_since if run.job else None) or clock.now()
        job = job.model_copy(update={"missing_since": since})
        ending = _ending_of(run, job)
        if (
            ending not in ("lost", "failed")
            or (clock.now() - since).total_seconds() > patience
        ):
            record_exit(
                workspace, run.record, ending, None, f"Slurm job {job.job_id}: {ending}"
            )
    if job != run.job:
        write_json(run.folder / "job.json", job)


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    """Ask about all of the workspace's jobs at once, no more often than `poll_seconds` among all processes."""
    interval, marker = (
        workspace.config().runs.slurm.poll_seconds,
        workspace.private("slurm-polled"),
    )
    with hold(workspace.private("slurm.lock"), wait=True):
        stamp = stamp_of(marker)
        if stamp and abs(time.time() - stamp[2] / 1e9) < interval:
            return
        write_atomic(marker, "")
        if (queue := _queue(workspace)) is None:
            return
        owned = {run.id for run in runs if owner}
        for run in load_all(workspace, Source(workspace.root)):
            if run.live and run.record.backend == "slurm":
                _update(
                    workspace,
                    run,
                    queue.get(_job_name(workspace, run)),
                    3 * interval,
                    run.id in owned,
                )


def cancel(workspace: Workspace, run: Run) -> None:
    # By name, so that it also finds a job whose id was never saved. The stop marker covers a failed call.
    with suppress(Unchecked):
        _call(workspace, "scancel", f"--name={_job_name(workspace, run)}")
    if not run.started:
        record_exit(workspace, run.record, "stopped", None, "stopped before it began")
