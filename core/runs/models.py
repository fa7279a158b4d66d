"""A run is a command that goes on, detached, after whatever started it has gone.

It is a folder, `state/runs/<id>/`, and its state follows from the files there. A
supervisor process starts the command, keeps its log and records how it ended.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..base import clock
from ..base.files.records import Model, Record
from ..base.identity import ProcessIdentity
from ..base.values import Object, digest, jsonable
from ..config.runs import RunBackend

# Each of these holds one of the records below.
RUN_FILE = "run.json"
STARTED_FILE = "started.json"
CHILD_FILE = "child.json"
PAUSE_FILE = "pause.json"
EXIT_FILE = "exit.json"
JOB_FILE = "job.json"
LOG_FILE = "log"
# Locked for as long as the supervisor or its command lives.
LOCK_FILE = "lock"
# Empty files that ask something of the supervisor. Unlike a signal, they reach it on
# any host, and even before it has started.
STOP_MARKER = "stop"
PAUSE_MARKER = "pause"

# How the id starts when the command is one of gatedeck's own.
OWN_COMMAND_PREFIX = "gatedeck-"

Ending = Literal[
    "done",
    "failed",
    "timed-out",
    "out-of-memory",
    "stopped",
    "preempted",  # the cluster gave its node to another job, or the node failed
    "stale",  # an input changed while it was queued, so it never ran
    "lost",  # it is gone, and nothing recorded how it ended
]
RunState = Literal["queued", "running"] | Ending


class RunSpec(Model):
    """What to run, where, and within which limits."""

    id: str
    title: str
    command: list[str]
    # Added to the environment that the command inherits.
    env: dict[str, str] = {}
    timeout_seconds: float | None = None
    backend: RunBackend = "local"
    # How many GPUs it is charged for. This reserves none.
    gpus: int = 0
    # The SHA-256 that each of these files must still have when the command starts,
    # which on a cluster may be hours away.
    inputs: dict[str, str] = {}
    # The exit codes that are outcomes and not failures, such as a gate's 1, "reject".
    normal_exits: list[int] = [0]
    # Where the command runs, if not in the workspace's root.
    cwd: str | None = None
    # Whether its owner expects failures and reports them itself, as a search does.
    may_fail: bool = False


class RunRecord(Record, RunSpec):
    """run.json: what was asked for. It is written before anything is launched."""

    created_at: datetime

    @property
    def family_mark(self) -> str:
        """What marks the run's processes. Its id alone may recur elsewhere."""
        return digest([self.id, self.created_at])[:16]


class Started(Record):
    """started.json: written by the one supervisor that gets to run the command."""

    at: datetime
    supervisor: ProcessIdentity
    # What CUDA_VISIBLE_DEVICES held, whether gatedeck or the cluster set it.
    gpu_ids: list[str] = []


class Child(Record):
    """child.json: the command's process, which leads a process group of its own."""

    leader: ProcessIdentity


class Pause(Record):
    """pause.json: the time that the command has spent suspended."""

    # The length of all pauses that are over.
    seconds: float = 0
    # When the present pause began, if there is one.
    since: datetime | None = None


class Exit(Record):
    """exit.json: how the run ended. It is written once."""

    at: datetime
    ending: Ending
    exit_code: int | None = None
    reason: str = ""


class ClusterJob(Record):
    """job.json: what the cluster last said about the run's job."""

    # None from just before `sbatch` is called until its answer is saved.
    job_id: str | None = None
    # Where it was sent, as `--clusters` takes it: one name, or several until `sbatch`
    # has answered. Empty for the host's own cluster. Release 0.1.0 left it out.
    cluster: str | None = None
    # Slurm's word, such as PENDING. SUBMITTING and MISSING are our own.
    state: str = "SUBMITTING"
    node: str = ""
    # Why it waits.
    reason: str = ""
    # When the job was first seen to be over, or not seen at all, with no exit.json.
    missing_since: datetime | None = None
    # Once it has been cancelled for being missing: the ending that the run is to get.
    cancelled_as: Ending | None = None


@dataclass(frozen=True)
class Run:
    """The files of one run, and the state that it was in when they were read."""

    folder: Path
    record: RunRecord
    state: RunState
    started: Started | None = None
    exit: Exit | None = None
    job: ClusterJob | None = None
    pause: Pause | None = None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def log(self) -> Path:
        return self.folder / LOG_FILE

    @property
    def live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def is_own_command(self) -> bool:
        return self.id.startswith(OWN_COMMAND_PREFIX)

    @property
    def paused(self) -> bool:
        return self.live and self.pause is not None and self.pause.since is not None

    @property
    def state_text(self) -> str:
        """Its state for a person, to whom a suspended run is not running."""
        return "paused" if self.paused else self.state

    @property
    def broke(self) -> bool:
        """Whether it ended in a way that nobody asked for."""
        return not self.live and self.state not in ("done", "stopped")

    @property
    def place(self) -> str:
        """Where it runs: the host, or a cluster job's id, node and reason to wait."""
        host = self.started.supervisor.host if self.started else ""
        if self.job is None:
            return host
        parts = [f"job {self.job.job_id or '?'}"]
        if self.job.cluster:
            parts.append(f"on {self.job.cluster}")
        node = self.job.node or host
        if node:
            parts.append(node)
        if self.live and self.job.reason:
            parts.append(f"{self.job.state.lower()}: {self.job.reason}")
        return " ".join(parts)

    @property
    def seconds(self) -> float:
        """The time that it has spent running, without its pauses."""
        if not self.started:
            return 0.0
        pause = self.pause or Pause()
        if pause.since:
            end = pause.since
        elif self.exit:
            end = self.exit.at
        elif self.live:
            end = clock.now()
        else:
            # It was lost, and its last output is the last sign of life.
            end = self.last_output() or self.started.at
        elapsed = end - self.started.at
        return max(0.0, elapsed.total_seconds() - pause.seconds)

    def last_output(self) -> datetime | None:
        """When the log was last written to, as it stands now."""
        try:
            return clock.from_ns(self.log.stat().st_mtime_ns)
        except OSError:
            return None

    def is_quiet(self, minutes: float) -> bool:
        """Whether it should be working, yet has printed nothing for `minutes`."""
        if self.state != "running" or self.paused:
            return False
        # gatedeck's own commands wait in silence for the operator or for other runs.
        if self.is_own_command:
            return False
        last_output = self.last_output()
        if last_output is None:
            return False
        silence = clock.now() - last_output
        return silence.total_seconds() > minutes * 60

    def _node(self) -> str | None:
        if self.started:
            return self.started.supervisor.host
        if self.job:
            return self.job.node
        return None

    def _reason(self) -> str:
        """Why it ended, or else why its job waits."""
        if self.exit:
            return self.exit.reason
        if self.job:
            return self.job.reason
        return ""

    def as_json(self) -> Object:
        return jsonable(
            {
                "id": self.id,
                "title": self.record.title,
                "state": self.state,
                "paused": self.paused,
                "backend": self.record.backend,
                "command": self.record.command,
                "created_at": self.record.created_at,
                "started_at": self.started.at if self.started else None,
                "ended_at": self.exit.at if self.exit else None,
                "exit_code": self.exit.exit_code if self.exit else None,
                "job_id": self.job.job_id if self.job else None,
                "cluster": (self.job.cluster or None) if self.job else None,
                "job_state": self.job.state if self.job and self.live else None,
                "node": self._node(),
                "reason": self._reason(),
            }
        )
