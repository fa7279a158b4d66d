"""The files in `state/runs/<id>/`, and the state that follows from them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..base import clock
from ..base.files.records import Model, Record
from ..base.process import ProcessIdentity
from ..base.values import Object, jsonable
from ..config.runs import RunBackend

Ending = Literal[
    "done",
    "failed",
    "timed-out",
    "out-of-memory",
    "stopped",
    "preempted",
    "stale",
    "lost",
]
RunState = Literal["queued", "running"] | Ending


class RunSpec(Model):
    """`normal_exits` are outcomes and not failures, such as a gate's 1 for "reject".

    `inputs` maps files to the SHA-256 that they must still have at the start, which on a cluster may be hours away.
    """

    id: str
    title: str
    command: list[str]
    env: dict[str, str] = {}
    timeout_seconds: float | None = None
    backend: RunBackend = "local"
    gpus: int = 0
    inputs: dict[str, str] = {}
    normal_exits: list[int] = [0]
    # Where the command runs, if not in the workspace's root.
    cwd: str | None = None


class RunRecord(Record, RunSpec):
    created_at: datetime


class Started(Record):
    at: datetime
    supervisor: ProcessIdentity
    gpu_ids: list[str] = []


class Child(Record):
    leader: ProcessIdentity


class Pause(Record):
    """Time spent suspended: `seconds` in the past, and `since` while it lasts."""

    seconds: float = 0
    since: datetime | None = None


class Exit(Record):
    at: datetime
    ending: Ending
    exit_code: int | None = None
    reason: str = ""


class ClusterJob(Record):
    """What the cluster last said. `job_id` is None from just before `sbatch` until its answer is saved."""

    job_id: str | None = None
    state: str = "SUBMITTING"
    node: str = ""
    reason: str = ""
    missing_since: datetime | None = None


@dataclass(frozen=True)
class Run:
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
        return self.folder / "log"

    @property
    def live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def paused(self) -> bool:
        return self.live and bool(self.pause and self.pause.since)

    @property
    def broke(self) -> bool:
        return not self.live and self.state not in ("done", "stopped")

    @property
    def place(self) -> str:
        """The host; for a cluster job its id and node, or why it waits."""
        host = self.started.supervisor.host if self.started else ""
        if self.job is None:
            return host
        waiting = (
            f"{self.job.state.lower()}: {self.job.reason}"
            if self.live and self.job.reason
            else ""
        )
        return " ".join(
            filter(
                None, [f"job {self.job.job_id or '?'}", self.job.node or host, waiting]
            )
        )

    @property
    def seconds(self) -> float:
        """Time spent running. For a run that was lost, up to its last output."""
        if not self.started:
            return 0.0
        end = (
            self.exit.at
            if self.exit
            else clock.now()
            if self.live
            else self.last_output() or self.started.at
        )
        pause = self.pause or Pause()
        return max(
            0.0,
            ((pause.since or end) - self.started.at).total_seconds() - pause.seconds,
        )

    def last_output(self) -> datetime | None:
        try:
            return clock.from_ns(self.log.stat().st_mtime_ns)
        except OSError:
            return None

    def is_quiet(self, minutes: float) -> bool:
        # gatedeck's own commands wait in silence for the operator or for other runs.
        last = (
            self.last_output()
            if self.state == "running" and not self.id.startswith("gatedeck-")
            else None
        )
        return (
            last is not None
            and not self.paused
            and (clock.now() - last).total_seconds() > minutes * 60
        )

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
                "job_state": self.job.state if self.job and self.live else None,
                "node": self.started.supervisor.host
                if self.started
                else self.job.node
                if self.job
                else None,
                "reason": self.exit.reason
                if self.exit
                else self.job.reason
                if self.job
                else "",
            }
        )
