"""The process that owns one run: it starts the command, keeps its log, and records how it ended."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import BinaryIO

from ..base import clock
from ..base.errors import FileError
from ..base.files.locks import hold
from ..base.files.read import read_end
from ..base.files.source import Source
from ..base.files.write import to_json, write_json, write_once
from ..base.process import (
    RUN_VARIABLE,
    ProcessIdentity,
    child_environment,
    end_group,
    signal_group,
)
from ..base.text import REDACTED, secrets
from ..workspace.roots import Workspace
from . import read
from .models import Child, Ending, Pause, RunRecord, Started
from .outcome import OUT_OF_MEMORY, pause_marker, record_exit, stop_marker

_TICK_SECONDS = 0.1


class RedactingLog:
    """Holds back the bytes that might be the start of a secret split across two reads."""

    def __init__(self, handle: BinaryIO) -> None:
        self._handle = handle
        self._secrets = [os.fsencode(secret) for secret in secrets()]
        self._held = b""

    def write(self, data: bytes) -> None:
        """Empty `data` flushes."""
        text = self._held + data
        for secret in self._secrets:
            text = text.replace(secret, REDACTED.encode())
        prefixes = (
            n
            for s in self._secrets
            for n in range(1, len(s))
            if data and text.endswith(s[:n])
        )
        cut = len(text) - max(prefixes, default=0)
        self._held = text[cut:]
        with suppress(OSError):  # a full disk must not stop the work
            self._handle.write(text[:cut])


def _pump(pipe: int, log: RedactingLog, wait: float) -> bool:
    """Copy what is ready. False when there was nothing."""
    if not select.select([pipe], [], [], wait)[0]:
        return False
    data = os.read(pipe, 2**16)
    log.write(data)
    if not data:
        time.sleep(wait / 10)
    return bool(data)


def _follow_pause(child: subprocess.Popen[bytes], folder: Path, pause: Pause) -> Pause:
    wanted = pause_marker(folder).exists()
    if wanted == bool(pause.since):
        return pause
    signal_group(child.pid, signal.SIGSTOP if wanted else signal.SIGCONT)
    passed = (clock.now() - pause.since).total_seconds() if pause.since else 0
    pause = Pause(seconds=pause.seconds + passed, since=clock.now() if wanted else None)
    with suppress(FileError):
        write_json(folder / "pause.json", pause)
    return pause


def _watch(
    child: subprocess.Popen[bytes], record: RunRecord, folder: Path, log: RedactingLog
) -> Ending | None:
    """Returns the ending if the supervisor had to bring it about."""
    assert child.stdout is not None
    pipe, began = child.stdout.fileno(), time.monotonic()
    signalled: list[int] = []

    def on_signal(number: int, _frame: FrameType | None) -> None:
        signalled.append(number)

    signal.signal(signal.SIGTERM, on_signal)
    forced: Ending | None = None
    pause, limit = Pause(), record.timeout_seconds
    while child.poll() is None and not forced:
        _pump(pipe, log, _TICK_SECONDS)
        pause = _follow_pause(child, folder, pause)
        if signalled or stop_marker(folder).exists():
            forced = "stopped"
        elif (
            limit
            and not pause.since
            and time.monotonic() - began - pause.seconds > limit
        ):
            forced = "timed-out"
    signal_group(child.pid, signal.SIGCONT)
    end_group(child.pid)
    child.wait()
    drain_until = time.monotonic() + 2
    while _pump(pipe, log, 0) and time.monotonic() < drain_until:
        pass
    log.write(b"")
    return forced or ("stopped" if signalled else None)


def _classify(record: RunRecord, code: int, log: Path) -> tuple[Ending, str]:
    if code in record.normal_exits:
        return "done", ""
    output = read_end(log, 8192)
    last = output.strip().rpartition("\n")[2][:300]
    cause = f"killed by signal {-code}" if code < 0 else f"exit {code}"
    return "out-of-memory" if OUT_OF_MEMORY.search(
        output
    ) else "failed", f"{cause}: {last}" if last else cause


def _execute(workspace: Workspace, record: RunRecord, folder: Path, lock: int) -> None:
    with (folder / "log").open("ab", buffering=0) as handle:
        try:
            child = subprocess.Popen(
                record.command,
                cwd=record.cwd or workspace.root,
                env=child_environment(
                    {"PYTHONUNBUFFERED": "1", **record.env, RUN_VARIABLE: record.id}
                ),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=0,
                pass_fds=[
                    lock
                ],  # the run counts as alive while its command is, even if this process dies
            )
        except (OSError, ValueError) as error:
            handle.write(f"{error}\n".encode())
            record_exit(
                workspace, record, "failed", None, f"could not be started: {error}"
            )
            return
        write_json(folder / "child.json", Child(leader=ProcessIdentity.of(child.pid)))
        forced = _watch(child, record, folder, RedactingLog(handle))
    code = child.returncode
    if record.backend == "slurm" and not stop_marker(folder).exists():
        from .slurm import ended_by_cluster

        if forced == "stopped" or ended_by_cluster(code):
            return  # only the cluster knows whether that was a time-out, a cancellation or pre-emption
    if forced:
        limit = f"over its limit of {record.timeout_seconds} s"
        record_exit(
            workspace,
            record,
            forced,
            code,
            limit if forced == "timed-out" else "stopped on request",
        )
    else:
        ending, reason = _classify(record, code, folder / "log")
        record_exit(workspace, record, ending, code, reason)


def _changed_input(workspace: Workspace, record: RunRecord) -> str | None:
    source = Source(workspace.root)
    return next(
        (
            name
            for name, sha in record.inputs.items()
            if source.sha256(source.root / name) != sha
        ),
        None,
    )


def supervise(workspace: Workspace, run_id: str) -> None:
    """Safe to start any number of times for one run: only the first gets to run the command."""
    run = read.get(workspace, run_id)
    with hold(run.folder / "lock", wait=False) as lock:
        if lock is None or (run.folder / "exit.json").exists():
            return
        visible = {**os.environ, **run.record.env}.get("CUDA_VISIBLE_DEVICES", "")
        started = Started(
            at=clock.now(),
            supervisor=ProcessIdentity.of(os.getpid()),
            gpu_ids=[g for g in visible.split(",") if g],
        )
        if stop_marker(run.folder).exists():
            record_exit(
                workspace, run.record, "stopped", None, "stopped before it began"
            )
        elif not run.started and (changed := _changed_input(workspace, run.record)):
            record_exit(
                workspace,
                run.record,
                "stale",
                None,
                f"{changed} changed while it was queued",
            )
        elif write_once(run.folder / "started.json", to_json(started)):
            _execute(workspace, run.record, run.folder, lock)
