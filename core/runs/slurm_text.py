"""What Slurm's commands are told, and what their answers mean. Nothing here runs."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from ..base.process import CommandResult
from ..config.runs import SlurmSettings
from .models import ClusterJob, Ending, Run
from .outcome import OUT_OF_MEMORY

# A job's id, state, node, reason and name. The name may hold a "|", so it is last.
_QUEUE_FIELDS = ("%i", "%T", "%N", "%r", "%j")
QUEUE_OPTIONS = (
    "--me",
    "--all",  # hidden partitions too
    "--noheader",
    "--states=all",
    f"--format={'|'.join(_QUEUE_FIELDS)}",
)
# What `sbatch --parsable` prints. A site's wrapper may print other lines around it.
_SUBMITTED_LINE = re.compile(r"^(\d+)(?:;(\S+))?\s*$", re.MULTILINE)
# `-M a`, `-Ma`, `--clusters a` or `--clusters=a`, with or without the final s.
_CLUSTERS_OPTION = re.compile(r"(?:-M|--clusters?(?:=|$))(?P<names>.*)")

# Each of these narrows or reshapes what `squeue` lists, or what `scancel` cancels.
_FILTER_PREFIXES = ("SQUEUE_", "SCANCEL_")
_MISLEADING_TO_SBATCH = (
    "SBATCH_WAIT",  # it would not return until the job had ended
    "SBATCH_ARRAY_INX",  # one run would become several jobs
    "SBATCH_ERROR",  # Slurm's word on how the job ended would miss the log
    "SLURM_EXIT_ERROR",  # a refusal could exit 0
)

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


def misleading_variables(program: str, environment: Iterable[str]) -> list[str]:
    """The variables of the user's that one of Slurm's programs must not see."""
    filters = [name for name in environment if name.startswith(_FILTER_PREFIXES)]
    if program == "sbatch":
        return [*filters, *_MISLEADING_TO_SBATCH]
    # A job is looked for where it was sent, whichever cluster this shell prefers.
    return [*filters, "SLURM_CLUSTERS"]


def requested_clusters(settings: SlurmSettings, environment: Mapping[str, str]) -> str:
    """The clusters among which `sbatch` would choose. Empty for this host's own."""
    # In rising order of precedence.
    names = environment.get("SBATCH_CLUSTERS", "")
    names = environment.get("SLURM_CLUSTERS", names)
    for option, next_option in pairwise([*settings.options, ""]):
        match = _CLUSTERS_OPTION.fullmatch(option)
        if match:
            names = match["names"] or next_option
    return names


def cluster_options(cluster: str) -> list[str]:
    """The options that turn `squeue` or `scancel` to a cluster."""
    # `--clusters` needs the accounting database, so only a job sent with it gets it.
    return [f"--clusters={cluster}"] if cluster else []


def sbatch_arguments(run: Run, job_name: str, settings: SlurmSettings) -> list[str]:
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
        f"--job-name={job_name}",
        f"--output={log_pattern}",
        "--open-mode=append",
    ]


def parse_submission(sbatch_output: str, requested: str) -> ClusterJob:
    """The job that `sbatch` has accepted for one of the `requested` clusters."""
    answers: list[tuple[str, str]] = _SUBMITTED_LINE.findall(sbatch_output)
    if not answers:
        # As under `--quiet`. The next poll finds the job by its name.
        return ClusterJob(cluster=requested)
    job_id, cluster = answers[-1]
    return ClusterJob(job_id=job_id, state="PENDING", cluster=cluster or requested)


def is_outage(result: CommandResult) -> bool:
    """Whether `sbatch` failed for want of an answer, and so is worth trying again."""
    if result.exit_code is None:  # it hung until its time was up
        return True
    output = result.output.lower()
    return any(sign in output for sign in _SIGNS_OF_OUTAGE)


def is_over(job: ClusterJob) -> bool:
    """Whether the queue has shown the job in a final state."""
    return job.state in _ENDING_BY_STATE


def parse_queue(squeue_output: str, cluster: str) -> dict[str, ClusterJob]:
    """The jobs that `squeue` lists, by name."""
    jobs: dict[str, ClusterJob] = {}
    for line in squeue_output.splitlines():
        fields = line.split("|", maxsplit=len(_QUEUE_FIELDS) - 1)
        if len(fields) != len(_QUEUE_FIELDS):
            continue  # such as the heading "CLUSTER: name"
        job_id, state, node, reason, name = fields
        # An array's tasks share a name, and the run lives while any of them does.
        if name in jobs and not is_over(jobs[name]):
            continue
        if reason == "None":
            reason = ""
        jobs[name] = ClusterJob(
            job_id=job_id, state=state, node=node, reason=reason, cluster=cluster
        )
    return jobs


def _ending_in_log(output: str) -> Ending | None:
    for text, ending in _ENDING_BY_LOG_TEXT.items():
        if text in output:
            return ending
    return None


def reported_ending(job: ClusterJob, output: str) -> Ending | None:
    """How Slurm says that a job ended, in the queue or in its log. None if it has not.

    The program's own talk of memory proves no end, since it may have carried on.
    """
    ending = _ENDING_BY_STATE.get(job.state) or _ending_in_log(output)
    if ending is None or job.state in ("TIMEOUT", "PREEMPTED"):
        return ending
    # Without cgroups, Slurm ends a job that is over its memory as if it were cancelled,
    # and only the log says why.
    return "out-of-memory" if OUT_OF_MEMORY.search(output) else ending
