"""Child processes: their environment, their time limits, and ending them."""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .files.records import Model
from .text import printable

RUN_VARIABLE = "GATEDECK_RUN"
GRACE_SECONDS = 5.0
_KEPT_OUTPUT = 16 * 2**10
_MAX_ANSWER = 64 * 2**20


def gatedeck_command(*arguments: str) -> list[str]:
    """Start gatedeck again. Without -P, a workspace's own `random.py` would be imported."""
    return [sys.executable, "-P", "-m", "gatedeck.console", *arguments]


def command_line(arguments: Sequence[str]) -> str:
    """A gatedeck command as the operator would type it."""
    return shlex.join(["gatedeck", *arguments])


def fill(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Replace each known `{name}`, once. A value never adds arguments, and no shell sees it."""
    known = {"python": sys.executable, **values}
    return [
        re.sub(r"\{(\w+)\}", lambda found: known.get(found[1], found[0]), part)
        for part in command
    ]


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    return {RUN_VARIABLE: "command", **os.environ, **(extra or {})}


class ProcessIdentity(Model):
    """One process for all time: a pid alone is reused."""

    host: str
    pid: int
    created: float

    @classmethod
    def of(cls, pid: int) -> "ProcessIdentity":
        return cls(host=socket.gethostname(), pid=pid, created=_created(pid) or 0.0)

    def is_local(self) -> bool:
        return self.host == socket.gethostname()

    def is_alive_here(self) -> bool:
        created = _created(self.pid) if self.is_local() else None
        return created is not None and abs(created - self.created) < 1.5


def _created(pid: int) -> float | None:
    import psutil

    try:
        process = psutil.Process(pid)
        return (
            None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
        )
    except (psutil.Error, ValueError, OverflowError):
        return None


def end_group(leader: int, grace: float = GRACE_SECONDS) -> None:
    """TERM, then KILL, a process group and any descendants that left it. Reaps nothing."""
    import psutil

    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        family = [
            psutil.Process(leader),
            *psutil.Process(leader).children(recursive=True),
        ]
    signal_group(leader, signal.SIGTERM)
    deadline = time.monotonic() + grace
    while time.monotonic() < deadline and any(
        _created(member.pid) for member in family
    ):
        time.sleep(0.02)
    signal_group(leader, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


@dataclass(frozen=True)
class CommandResult:
    """`failure` is empty on exit 0, and otherwise completes the sentence "the command …"."""

    exit_code: int | None
    failure: str
    output: str = ""
    stdout: str = ""

    @property
    def summary(self) -> str:
        last = self.output.strip().rpartition("\n")[2]
        return f"{self.failure}: {last[:300]}" if last else self.failure


def _end_of(handle: IO[bytes], size: int) -> str:
    handle.seek(max(0, os.fstat(handle.fileno()).st_size - size))
    return handle.read().decode(errors="replace")


def run_command(
    command: Sequence[str],
    cwd: Path,
    timeout: float,
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    on_start: Callable[[int], None] | None = None,
) -> CommandResult:
    """Run to the end or the time limit. Nothing that it started outlives it."""
    # Files, not pipes: a grandchild that keeps a pipe open would hang the wait.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        environment = child_environment(env)
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment,
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return CommandResult(
                None, f"could not be started ({getattr(error, 'strerror', error)})"
            )
        try:
            if on_start:
                on_start(child.pid)
            code = child.wait(timeout)
            failure = f"exited {code}" if code else ""
        except subprocess.TimeoutExpired:
            code, failure = None, f"timed out after {timeout:g} s"
        finally:
            if child.returncode is None:
                end_group(child.pid)
                child.wait()
            signal_group(child.pid, signal.SIGKILL)
        output = printable(_end_of(out, _KEPT_OUTPUT) + _end_of(err, _KEPT_OUTPUT))
        return CommandResult(code, failure, output, _end_of(out, _MAX_ANSWER))
