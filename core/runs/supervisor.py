"""The process that owns one run: it starts the command, logs it, and records its end.

This is `gatedeck runs supervise`. Every back end starts it, here or on a cluster node.
"""

import os
import select
import signal
import subprocess
import time
from types import FrameType

from ..base import clock
from ..base.environment import RUN_VARIABLE, child_environment
from ..base.family import Family, marked_with
from ..base.files.locks import hold
from ..base.files.log import RedactingLog
from ..base.files.source import Source
from ..base.files.write import to_json, write_json, write_once
from ..base.identity import ProcessIdentity
from ..base.process import with_last_line
from ..workspace.roots import Workspace
from . import read
from .models import (
    CHILD_FILE,
    EXIT_FILE,
    LOCK_FILE,
    STARTED_FILE,
    Child,
    Ending,
    Pause,
    Run,
    RunRecord,
    Started,
)
from .outcome import OUT_OF_MEMORY, final_output, record_exit, stop_requested
from .pausing import obey_pause_marker

# The longest time between two looks at the markers and the time limit.
_TICK_SECONDS = 0.1
# How long output is still copied after the command has ended. A process that escaped
# from its family could go on writing for ever.
_DRAIN_SECONDS = 2
_READ_BYTES = 64 * 2**10


class _SigtermFlag:
    """Notes a SIGTERM instead of dying of it, so that the command can be ended too."""

    def __init__(self) -> None:
        self.received = False
        signal.signal(signal.SIGTERM, self._on_signal)

    def _on_signal(self, _number: int, _frame: FrameType | None) -> None:
        self.received = True


def _copy_output(pipe: int, log: RedactingLog, wait: float) -> bool:
    """Copy some output, waiting up to `wait` seconds for it. False if none came."""
    readable, _, _ = select.select([pipe], [], [], wait)
    if not readable:
        return False
    data = os.read(pipe, _READ_BYTES)
    if not data:
        log.flush()
        # A closed pipe is always readable, and the command may run on without it.
        time.sleep(wait / 10)
        return False
    log.write(data)
    return True


def _drain(pipe: int, log: RedactingLog) -> None:
    """Copy the output that is left in the pipe."""
    deadline = time.monotonic() + _DRAIN_SECONDS
    while _copy_output(pipe, log, wait=0) and time.monotonic() < deadline:
        pass
    log.flush()


def _is_over_time(record: RunRecord, began: float, pause: Pause) -> bool:
    if not record.timeout_seconds or pause.since:
        return False
    return time.monotonic() - began - pause.seconds > record.timeout_seconds


def _watch(
    child: subprocess.Popen[bytes], run: Run, log: RedactingLog
) -> Ending | None:
    """Follow the command to its end, and leave none of its processes behind.

    Returns "stopped" or "timed-out" if it was made to end, and otherwise None.
    """
    assert child.stdout is not None
    pipe = child.stdout.fileno()
    began = time.monotonic()
    family = Family(run.record.family_mark, leader=child.pid)
    sigterm = _SigtermFlag()
    pause = Pause()
    forced: Ending | None = None
    while child.poll() is None and not forced:
        _copy_output(pipe, log, _TICK_SECONDS)
        pause = obey_pause_marker(family, run.folder, pause)
        if sigterm.received or stop_requested(run.folder):
            forced = "stopped"
        elif _is_over_time(run.record, began, pause):
            forced = "timed-out"

    family.end()
    child.wait()
    _drain(pipe, log)
    if not forced and sigterm.received:
        return "stopped"  # the command was signalled too, and died first
    return forced


def _classify(run: Run, exit_code: int, forced: Ending | None) -> tuple[Ending, str]:
    """Return how a run ended, and the reason to show for that."""
    if forced == "timed-out":
        return forced, f"over its limit of {run.record.timeout_seconds} s"
    if forced:
        return forced, "stopped on request"
    if exit_code in run.record.normal_exits:
        return "done", ""
    output = final_output(run.log)
    cause = f"killed by signal {-exit_code}" if exit_code < 0 else f"exit {exit_code}"
    reason = with_last_line(cause, output)
    if OUT_OF_MEMORY.search(output):
        return "out-of-memory", reason
    return "failed", reason


def _was_ended_by_cluster(run: Run, exit_code: int, forced: Ending | None) -> bool:
    """Whether a SIGTERM that gatedeck did not ask for ended a Slurm job."""
    if run.record.backend != "slurm" or stop_requested(run.folder):
        return False
    # Slurm signals every process of a job, so the command may die before its supervisor
    # hears. A shell reports that as 128 plus the signal's number.
    died_of_sigterm = exit_code in (-signal.SIGTERM, 128 + signal.SIGTERM)
    return forced == "stopped" or died_of_sigterm


def _launch(
    workspace: Workspace, record: RunRecord, lock: int
) -> subprocess.Popen[bytes]:
    variables = {
        "PYTHONUNBUFFERED": "1",
        **record.env,
        RUN_VARIABLE: record.id,
        **marked_with(record.family_mark),
    }
    return subprocess.Popen(
        record.command,
        cwd=record.cwd or workspace.root,
        env=child_environment(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        process_group=0,
        # The command shares the lock, so the run stays alive even if this process dies.
        pass_fds=[lock],
    )


def _execute(workspace: Workspace, run: Run, lock: int) -> None:
    """Run the command, and record how it ended."""
    with run.log.open("ab", buffering=0) as log:
        try:
            child = _launch(workspace, run.record, lock)
        except (OSError, ValueError) as error:
            log.write(f"{error}\n".encode())
            reason = f"could not be started: {error}"
            record_exit(workspace, run.record, "failed", reason)
            return
        write_json(run.folder / CHILD_FILE, Child(leader=ProcessIdentity.of(child.pid)))
        forced = _watch(child, run, RedactingLog(log))

    if _was_ended_by_cluster(run, child.returncode, forced):
        # Only the cluster knows whether that was a time-out, a cancellation or
        # pre-emption. The next poll asks it, and records the end.
        return
    ending, reason = _classify(run, child.returncode, forced)
    record_exit(workspace, run.record, ending, reason, child.returncode)


def _changed_input(workspace: Workspace, record: RunRecord) -> str | None:
    """Return the name of the first input that is no longer as it was recorded."""
    source = Source(workspace.root)
    for name, sha256 in record.inputs.items():
        if source.sha256(source.root / name) != sha256:
            return name
    return None


def _visible_gpus(record: RunRecord) -> list[str]:
    environment = {**os.environ, **record.env}
    devices = environment.get("CUDA_VISIBLE_DEVICES", "").split(",")
    return [device for device in devices if device]


def supervise(workspace: Workspace, run_id: str) -> None:
    """Run a run's command, unless it was stopped, is stale, or has been run before.

    Any number of supervisors may be started for one run. The lock keeps out those that
    come at the same time, and started.json those that come after one has died.
    """
    run = read.get(workspace, run_id)
    with hold(run.folder / LOCK_FILE, wait=False) as lock:
        if lock is None or (run.folder / EXIT_FILE).exists():
            return
        started = Started(
            at=clock.now(),
            supervisor=ProcessIdentity.of(os.getpid()),
            gpu_ids=_visible_gpus(run.record),
        )
        if stop_requested(run.folder):
            record_exit(workspace, run.record, "stopped", "stopped before it began")
            return
        if not run.started:
            changed = _changed_input(workspace, run.record)
            if changed:
                reason = f"{changed} changed while it was queued"
                record_exit(workspace, run.record, "stale", reason)
                return
        if write_once(run.folder / STARTED_FILE, to_json(started)):
            _execute(workspace, run, lock)
