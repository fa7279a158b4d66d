"""The Slurm back end: the same supervisor as for a local run, as a batch job.

It needs a file system that the nodes share, and does not need Slurm's accounting. A job
is known by a name that follows from its run, so it can be found even after a crash
between `sbatch` and the saving of its id.
"""

import math
import shlex
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from ..base import clock
from ..base.errors import BadInput, Unchecked
from ..base.files.locks import hold
from ..base.files.source import Source, stamp_of
from ..base.files.write import write_atomic, write_json
from ..base.process import CommandResult, run_command
from ..base.values import digest
from ..config.runs import SlurmSettings
from ..workspace.roots import Workspace
from .local import supervisor_command
from .models import JOB_FILE, RUN_FILE, ClusterJob, Ending, Run
from .outcome import OUT_OF_MEMORY, final_output, record_exit, stop_requested
from .read import load_all

_COMMAND_TIMEOUT_SECONDS = 60
# For how many polls a supervisor's exit.json is awaited after its job is over.
_POLLS_TO_AWAIT_EXIT = 3
# A job's id, state, node, reason and name. The name may hold a "|", so it is last.
_QUEUE_FIELDS = ("%i", "%T", "%N", "%r", "%j")
# The states in which a job is over, and what each means if there is no exit.json.
_ENDING_BY_STATE: dict[str, Ending] = {
    "TIMEOUT": "timed-out",
    "DEADLINE": "timed-out",
    "OUT_OF_MEMORY": "out-of-memory",
    "CANCELLED": "stopped",
    "PREEMPTED": "preempted",
    "NODE_FAIL": "preempted",
    "BOOT_FAIL": "preempted",
    "FAILED": "failed",
    "COMPLETED": "lost",  # a supervisor that completes has written its own exit.json
}
# What Slurm writes into a job's log as it ends it, for when the controller has already
# forgotten the job. "CANCELLED AT" is last, since it is on the line of the others too.
_ENDING_BY_LOG_TEXT: dict[str, Ending] = {
    "DUE TO TIME LIMIT": "timed-out",
    "DUE TO PREEMPTION": "preempted",
    "DUE TO NODE FAILURE": "preempted",
    "CANCELLED AT": "stopped",
}
# `sbatch` exits 1 whatever went wrong. Only these words tell an outage from a refusal.
_SIGNS_OF_OUTAGE = (
    "unable to contact",
    "timed out",
    "temporarily",
    "connect failure",
    "zero bytes",
    "standby",
)


def _job_name(workspace: Workspace, run: Run) -> str:
    fingerprint = digest([str(workspace.root), run.id, run.record.created_at])
    return f"gatedeck-{fingerprint[:16]}"


def _call(workspace: Workspace, *command: str, stdin: str = "") -> CommandResult:
    """Run one of Slurm's commands. Raises Unchecked if it is not installed."""
    result = run_command(
        command, workspace.root, _COMMAND_TIMEOUT_SECONDS, stdin=stdin, hands_off=True
    )
    if not result.started:
        cure = 'run this on a Slurm host, or set backend = "local"'
        raise Unchecked(f"{command[0]} {result.failure}; {cure}")
    return result


def _locked(workspace: Workspace) -> AbstractContextManager[int | None]:
    """Keep other processes from submitting between a look at the queue and its use."""
    return hold(workspace.private("slurm.lock"), wait=True)


# Submitting.


def _sbatch_arguments(
    workspace: Workspace, run: Run, settings: SlurmSettings
) -> list[str]:
    time_limit = settings.time
    if not time_limit and run.record.timeout_seconds:
        # In minutes, with one to spare so that the supervisor's own limit comes first.
        time_limit = math.ceil(run.record.timeout_seconds / 60) + 1
    resources = {
        "partition": settings.partition,
        "account": settings.account,
        "gpus": settings.gpus,
        "mem": settings.memory,
        "time": time_limit,
    }
    log_pattern = str(run.log).replace("%", "%%")  # Slurm would expand a lone %
    return [
        *(f"--{name}={value}" for name, value in resources.items() if value),
        *settings.options,
        # These come after the user's options, which therefore cannot override them.
        "--parsable",
        "--no-requeue",  # a retry is a new run, with its own log and cost
        f"--job-name={_job_name(workspace, run)}",
        f"--output={log_pattern}",
        "--open-mode=append",
    ]


def _parse_job_id(sbatch_output: str) -> str:
    """The id on the last line that `sbatch --parsable` prints: `id` or `id;cluster`."""
    _, _, last_line = sbatch_output.strip().rpartition("\n")
    job_id, _, _cluster = last_line.partition(";")
    return job_id


def _is_outage(result: CommandResult) -> bool:
    """Whether `sbatch` failed for want of an answer, and so is worth trying again."""
    if result.exit_code is None:  # it hung until its time was up
        return True
    output = result.output.lower()
    return any(sign in output for sign in _SIGNS_OF_OUTAGE)


def _sbatch(workspace: Workspace, run: Run) -> None:
    """Submit the run's job, and record the answer. The caller holds the lock."""
    arguments = _sbatch_arguments(workspace, run, workspace.config().runs.slurm)
    script = f"#!/bin/sh\nexec {shlex.join(supervisor_command(workspace, run.id))}\n"
    job_file = run.folder / JOB_FILE
    # Written first, so that after a crash it is known that a job may exist.
    write_json(job_file, ClusterJob())
    result = _call(workspace, "sbatch", *arguments, stdin=script)
    if not result.failure:
        job_id = _parse_job_id(result.stdout)
        write_json(job_file, ClusterJob(job_id=job_id, state="PENDING"))
    elif _is_outage(result):
        write_json(job_file, ClusterJob(reason="the controller is not answering"))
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


# Polling.


def _read_queue(workspace: Workspace) -> dict[str, ClusterJob] | None:
    """Return all of this user's jobs by name, or None if `squeue` fails."""
    options = ["--me", "--all", "--noheader", "--states=all"]
    result = _call(workspace, "squeue", *options, f"--format={'|'.join(_QUEUE_FIELDS)}")
    if result.failure:
        return None
    jobs: dict[str, ClusterJob] = {}
    for line in result.stdout.splitlines():
        fields = line.split("|", maxsplit=len(_QUEUE_FIELDS) - 1)
        if len(fields) != len(_QUEUE_FIELDS):
            continue
        job_id, state, node, reason, name = fields
        if reason == "None":
            reason = ""
        jobs[name] = ClusterJob(job_id=job_id, state=state, node=node, reason=reason)
    return jobs


def _ending_of(run: Run, job: ClusterJob) -> Ending:
    """Work out how a job ended whose supervisor has not said so."""
    output = final_output(run.log) if run.log.exists() else ""
    # Without cgroups, Slurm ends a job that is over its memory as if it were cancelled,
    # and only the log says why.
    if job.state not in ("TIMEOUT", "PREEMPTED") and OUT_OF_MEMORY.search(output):
        return "out-of-memory"
    if job.state in _ENDING_BY_STATE:
        return _ENDING_BY_STATE[job.state]
    for text, ending in _ENDING_BY_LOG_TEXT.items():
        if text in output:
            return ending
    return "lost"


def _has_reached_slurm(run: Run) -> bool:
    """Whether the run's own files show that Slurm accepted its job."""
    has_job_id = run.job is not None and bool(run.job.job_id)
    return has_job_id or run.started is not None


def _follow_job(
    workspace: Workspace, run: Run, listed: ClusterJob | None, patience: float
) -> None:
    """Save what the queue says of a submitted job, and record its end if it is over.

    `listed` is None if the queue no longer has it. `patience` is how many seconds to
    wait for the supervisor's own record.
    """
    job = listed or run.job or ClusterJob()
    if listed is None or job.state in _ENDING_BY_STATE:
        since = clock.now()
        if run.job and run.job.missing_since:
            since = run.job.missing_since
        job = job.model_copy(update={"missing_since": since})
        ending = _ending_of(run, job)
        # In these cases the supervisor may have written an exit.json that says more,
        # and a shared file system can take a while to show it.
        exit_may_come = ending in ("lost", "failed")
        waited = (clock.now() - since).total_seconds()
        if not exit_may_come or waited > patience:
            reason = f"Slurm job {job.job_id}: {ending}"
            record_exit(workspace, run.record, ending, reason)
    if job != run.job:
        write_json(run.folder / JOB_FILE, job)


def _claim_poll(workspace: Workspace, interval: float) -> bool:
    """Take the turn to poll, unless some process had it in the last `interval`."""
    marker = workspace.private("slurm-polled")
    stamp = stamp_of(marker)
    # `abs`, because the file server's clock may be ahead of this host's.
    if stamp and abs(time.time() - stamp.modified_ns / 1e9) < interval:
        return False
    write_atomic(marker, "")
    return True


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    """Update all of the workspace's live jobs, and not only `runs`, from one `squeue`.

    All processes together call it at most once in `poll_seconds`. For an `owner`, any
    of `runs` that never reached Slurm is submitted again.
    """
    interval = workspace.config().runs.slurm.poll_seconds
    patience = _POLLS_TO_AWAIT_EXIT * interval
    run_ids = {run.id for run in runs}
    with _locked(workspace):
        if not _claim_poll(workspace, interval):
            return
        queue = _read_queue(workspace)
        if queue is None:
            return  # the controller is away, and every job keeps its state
        for run in load_all(workspace, Source(workspace.root)):
            if not run.live or run.record.backend != "slurm":
                continue
            listed = queue.get(_job_name(workspace, run))
            if listed or _has_reached_slurm(run):
                _follow_job(workspace, run, listed, patience)
            elif stop_requested(run.folder):
                reason = "stopped before it was submitted"
                record_exit(workspace, run.record, "stopped", reason)
            elif owner and run.id in run_ids:
                _sbatch(workspace, run)


# Stopping.


def cancel(workspace: Workspace, run: Run) -> None:
    """Cancel the run's job by its name, which finds one whose id was never saved."""
    # A failure does no harm, because the supervisor also obeys the stop marker.
    with suppress(Unchecked):
        _call(workspace, "scancel", f"--name={_job_name(workspace, run)}")
    if not run.started:
        record_exit(workspace, run.record, "stopped", "stopped before it began")
