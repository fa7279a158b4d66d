"""The Slurm back end: the same supervisor as for a local run, as a batch job.

It needs a file system that the nodes share, and does not need Slurm's accounting. A job
is known by a name that follows from its run, so it can be found even after a crash
between `sbatch` and the saving of its id.

A job that the queue does not list may be over, or only out of sight. So it is cancelled
before it counts as lost, which only a process that waits for work may do.
"""

import os
import shlex
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial

from ..base import clock
from ..base.errors import BadInput, Unchecked
from ..base.files.locks import hold, is_held
from ..base.files.source import Source, stamp_of
from ..base.files.write import write_atomic, write_json
from ..base.process import CommandResult, run_command
from ..base.values import digest, grouped
from ..workspace.roots import Workspace
from . import slurm_text
from .local import supervisor_command
from .models import JOB_FILE, LOCK_FILE, RUN_FILE, ClusterJob, Ending, Run
from .outcome import OUT_OF_MEMORY, final_output, record_exit, stop_requested
from .read import load_all

_COMMAND_TIMEOUT_SECONDS = 60
# For how many polls a supervisor's exit.json is awaited after its job is over.
_POLLS_TO_AWAIT_EXIT = 3


def _job_name(workspace: Workspace, run: Run) -> str:
    fingerprint = digest([str(workspace.root), run.id, run.record.created_at])
    return f"gatedeck-{fingerprint[:16]}"


def _call(workspace: Workspace, *command: str, stdin: str = "") -> CommandResult:
    """Run one of Slurm's commands. Raises Unchecked if it is not installed."""
    result = run_command(
        command,
        workspace.root,
        _COMMAND_TIMEOUT_SECONDS,
        stdin=stdin,
        unset=slurm_text.misleading_variables(command[0], os.environ),
        hands_off=True,
    )
    if not result.started:
        cure = 'run this on a Slurm host, or set backend = "local"'
        raise Unchecked(f"{command[0]} {result.failure}; {cure}")
    return result


def _locked(workspace: Workspace) -> AbstractContextManager[int | None]:
    """Keep other processes from submitting between a look at the queue and its use."""
    return hold(workspace.private("slurm.lock"), wait=True)


def _cluster_of(workspace: Workspace, run: Run) -> str:
    """Where the run's job was sent, or if nothing recorded that, would be sent now."""
    if run.job and run.job.cluster is not None:
        return run.job.cluster
    settings = workspace.config_for_brakes().runs.slurm
    return slurm_text.requested_clusters(settings, os.environ)


# Submitting.


def _sbatch(workspace: Workspace, run: Run) -> None:
    """Submit the run's job, and record the answer. The caller holds the lock."""
    settings = workspace.config().runs.slurm
    arguments = slurm_text.sbatch_arguments(run, _job_name(workspace, run), settings)
    script = f"#!/bin/sh\nexec {shlex.join(supervisor_command(workspace, run.id))}\n"
    clusters = slurm_text.requested_clusters(settings, os.environ)
    job_file = run.folder / JOB_FILE
    # Written first, so that after a crash it is known that a job may exist, and where.
    write_json(job_file, ClusterJob(cluster=clusters))
    result = _call(workspace, "sbatch", *arguments, stdin=script)
    if not result.failure:
        write_json(job_file, slurm_text.parse_submission(result.stdout, clusters))
    elif slurm_text.is_outage(result):
        reason = "the controller is not answering"
        write_json(job_file, ClusterJob(cluster=clusters, reason=reason))
    else:
        # Nothing ran. Forget the run, so that its id can be tried once this is mended.
        job_file.unlink()
        (run.folder / RUN_FILE).unlink()
        raise BadInput(f"sbatch {result.summary}; check [runs.slurm] in gatedeck.toml")


def submit(workspace: Workspace, run: Run) -> None:
    """Submit the run's job, unless that was tried before.

    An earlier try may have reached Slurm unrecorded. So a retry is left to `refresh`,
    which first looks for the job in the queue.
    """
    with _locked(workspace):
        if not (run.folder / JOB_FILE).exists():
            _sbatch(workspace, run)


# Stopping.


def _scancel(workspace: Workspace, run: Run) -> str:
    """Cancel the run's job, and return why Slurm did not take that, if it did not.

    It goes by the job's name, which finds one whose id was never saved, and never
    another job that has the same id.
    """
    where = slurm_text.cluster_options(_cluster_of(workspace, run))
    name = _job_name(workspace, run)
    # Where there is no scancel at all, no later try would do better.
    with suppress(Unchecked):
        result = _call(workspace, "scancel", *where, f"--name={name}")
        if result.failure:
            return f"scancel {result.summary}"
    return ""


def cancel(workspace: Workspace, run: Run) -> None:
    # A failure does no harm, because the supervisor also obeys the stop marker.
    _scancel(workspace, run)
    if not run.started:
        record_exit(workspace, run.record, "stopped", "stopped before it began")


# Following one job. Each step returns what job.json is to hold.


def _output_of(run: Run) -> str:
    return final_output(run.log) if run.log.exists() else ""


def _record_ending(
    workspace: Workspace, run: Run, job: ClusterJob, ending: Ending
) -> None:
    record_exit(workspace, run.record, ending, f"Slurm job {job.job_id}: {ending}")


def _cancel_missing(workspace: Workspace, run: Run, job: ClusterJob) -> ClusterJob:
    """Cancel a job that the queue has not listed for a while, in case it lives."""
    failure = _scancel(workspace, run)
    if failure:
        return job.model_copy(update={"reason": f"not in the queue, and {failure}"})
    ending = "out-of-memory" if OUT_OF_MEMORY.search(_output_of(run)) else "lost"
    return job.model_copy(update={"cancelled_as": ending})


def _end_cancelled(
    workspace: Workspace, run: Run, job: ClusterJob, ending: Ending
) -> ClusterJob:
    """Record the end of a missing job that was cancelled, once nothing of it runs."""
    # Under the run's lock, so that a supervisor which starts now finds exit.json.
    with hold(run.folder / LOCK_FILE, wait=False) as lock:
        if lock is None:
            return job.model_copy(update={"reason": "not in the queue, but at work"})
        _record_ending(workspace, run, job, ending)
    return job


def _follow_absent(
    workspace: Workspace, run: Run, job: ClusterJob, *, is_overdue: bool, owner: bool
) -> ClusterJob:
    """Take the next step for a job that is over, or that the queue does not list."""
    if job.cancelled_as and not stop_requested(run.folder):
        return _end_cancelled(workspace, run, job, job.cancelled_as)

    ending = slurm_text.reported_ending(job, _output_of(run))
    # Slurm writes to the log as it begins to end a job, or just one step of it.
    if ending and (slurm_text.is_over(job) or not is_held(run.folder / LOCK_FILE)):
        # In these cases the supervisor may have written an exit.json that says more,
        # and a shared file system can take a while to show it.
        exit_may_come = ending in ("lost", "failed")
        if is_overdue or not exit_may_come:
            _record_ending(workspace, run, job, ending)
    elif is_overdue and stop_requested(run.folder):
        _record_ending(workspace, run, job, "stopped")
    elif is_overdue and owner:
        return _cancel_missing(workspace, run, job)
    return job


def _follow_job(
    workspace: Workspace,
    run: Run,
    listed: ClusterJob | None,
    *,
    patience: float,
    owner: bool,
) -> None:
    """Save what the queue says of a submitted job, and record its end if it is over.

    `listed` is None if the queue does not have it. `patience` is how many seconds to
    wait for the supervisor's own record.
    """
    saved = run.job or ClusterJob()
    if listed and (slurm_text.is_over(listed) or listed.state == "COMPLETING"):
        # If it was cancelled for being missing, that must not pass for a request.
        job = listed.model_copy(update={"cancelled_as": saved.cancelled_as})
    elif listed:
        job = listed
    elif slurm_text.is_over(saved) or saved.missing_since:
        job = saved
    else:
        job = saved.model_copy(
            update={"state": "MISSING", "reason": "not in the queue"}
        )

    if listed is None or slurm_text.is_over(listed):
        since = saved.missing_since or clock.now()
        job = job.model_copy(update={"missing_since": since})
        is_overdue = (clock.now() - since).total_seconds() > patience
        job = _follow_absent(workspace, run, job, is_overdue=is_overdue, owner=owner)
    if job != run.job:
        write_json(run.folder / JOB_FILE, job)


# Polling.


def _read_queue(workspace: Workspace, cluster: str) -> dict[str, ClusterJob] | None:
    """Return this user's jobs on a cluster by name, or None if `squeue` fails."""
    where = slurm_text.cluster_options(cluster)
    result = _call(workspace, "squeue", *where, *slurm_text.QUEUE_OPTIONS)
    if result.failure:
        return None
    return slurm_text.parse_queue(result.stdout, cluster)


def _has_reached_slurm(run: Run) -> bool:
    """Whether the run's own files show that Slurm accepted its job."""
    has_job_id = run.job is not None and bool(run.job.job_id)
    return has_job_id or run.started is not None


def _claim_turn(workspace: Workspace, name: str, interval: float) -> bool:
    """Take the turn of this name, unless some process had it in the last `interval`."""
    marker = workspace.private(name)
    stamp = stamp_of(marker)
    # `abs`, because the file server's clock may be ahead of this host's.
    if stamp and abs(time.time() - stamp.modified_ns / 1e9) < interval:
        return False
    write_atomic(marker, "")
    return True


def _claim_poll(
    workspace: Workspace, runs: Sequence[Run], owner: bool, interval: float
) -> bool:
    """Take the turn to poll, which all processes share."""
    has_turn = _claim_turn(workspace, "slurm-polled", interval)
    if owner and any(run.job and run.job.missing_since for run in runs):
        # Viewers cannot settle a missing job, so they must not use up every turn.
        return _claim_turn(workspace, "slurm-polled-by-owner", interval) or has_turn
    return has_turn


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    """Update all of the workspace's live jobs, and not only `runs`.

    All processes share one `squeue` call for each cluster in `poll_seconds`. An `owner`
    also cancels missing jobs, and submits any of `runs` that never reached Slurm.
    """
    interval = workspace.config().runs.slurm.poll_seconds
    patience = _POLLS_TO_AWAIT_EXIT * interval
    run_ids = {run.id for run in runs}
    with _locked(workspace):
        if not _claim_poll(workspace, runs, owner, interval):
            return
        all_runs = load_all(workspace, Source(workspace.root))
        live = [run for run in all_runs if run.live and run.record.backend == "slurm"]
        for cluster, its_runs in grouped(live, partial(_cluster_of, workspace)).items():
            queue = _read_queue(workspace, cluster)
            if queue is None:
                continue  # its controller is away, and its jobs keep their state
            for run in its_runs:
                listed = queue.get(_job_name(workspace, run))
                if listed or _has_reached_slurm(run):
                    _follow_job(workspace, run, listed, patience=patience, owner=owner)
                elif stop_requested(run.folder):
                    reason = "stopped before it was submitted"
                    record_exit(workspace, run.record, "stopped", reason)
                elif owner and run.id in run_ids:
                    _sbatch(workspace, run)
