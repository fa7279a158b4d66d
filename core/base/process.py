"""Child processes: their environment, their time limits, and ending them.

psutil is imported where it is used, so that commands which need none start faster.
"""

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

# Set for every child of gatedeck, which then cannot act as the operator.
RUN_VARIABLE = "GATEDECK_RUN"
# How long a process has between SIGTERM and SIGKILL.
GRACE_SECONDS = 5.0
_END_POLL_SECONDS = 0.02
# Two readings of one process's start time may differ, as the clock is adjusted.
_START_TIME_SLACK_SECONDS = 1.5
_MAX_OUTPUT_BYTES = 16 * 2**10
_MAX_STDOUT_BYTES = 64 * 2**20
_MAX_QUOTED_CHARACTERS = 300


def gatedeck_command(*arguments: str) -> list[str]:
    """Build the command that starts gatedeck again, with this interpreter."""
    # Without -P, a workspace's own `random.py` would be imported.
    return [sys.executable, "-P", "-m", "gatedeck.console", *arguments]


def command_line(arguments: Sequence[str]) -> str:
    """Format a gatedeck command as the operator would type it."""
    return shlex.join(["gatedeck", *arguments])


def fill_placeholders(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Replace `{python}` and each `{name}` in `values`. Other braces stay as they are.

    A value is not searched for placeholders, and never becomes several arguments.
    """
    known = {"python": sys.executable, **values}

    def replacement(placeholder: re.Match[str]) -> str:
        return known.get(placeholder["name"], placeholder.group())

    return [re.sub(r"\{(?P<name>\w+)\}", replacement, part) for part in command]


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return this process's environment with `extra`, marked as a child's."""
    # The mark comes first, so that the id of an enclosing run replaces it.
    return {RUN_VARIABLE: "command", **os.environ, **(extra or {})}


class ProcessIdentity(Model):
    """Names one process for all time, which a pid does not, since pids are reused."""

    host: str
    pid: int
    # When it started, in seconds since 1970. Zero if it had already ended.
    created: float

    @classmethod
    def of(cls, pid: int) -> "ProcessIdentity":
        """Identify the process that has `pid` on this host now."""
        return cls(host=socket.gethostname(), pid=pid, created=_start_time(pid) or 0.0)

    def is_local(self) -> bool:
        return self.host == socket.gethostname()

    def is_alive_here(self) -> bool:
        """Whether it still runs. False for one on another host, which is unknown."""
        if not self.is_local():
            return False
        start_time = _start_time(self.pid)
        if start_time is None:
            return False
        return abs(start_time - self.created) < _START_TIME_SLACK_SECONDS


def _start_time(pid: int) -> float | None:
    """When a process started. None if it has ended, even if it is not reaped yet."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return process.create_time()
    except (psutil.Error, ValueError, OverflowError):
        return None


def signal_group(leader: int, number: int) -> None:
    """Send a signal to the process group of the pid `leader`, if it still exists."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def end_group(leader: int, grace: float = GRACE_SECONDS) -> None:
    """End a process group, with SIGTERM and after `grace` seconds with SIGKILL.

    Descendants that have left the group are killed too. Nothing is reaped.
    """
    import psutil

    # List them first: once a parent has died, its children cannot be traced to it.
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        process = psutil.Process(leader)
        family = [process, *process.children(recursive=True)]

    signal_group(leader, signal.SIGTERM)
    deadline = time.monotonic() + grace
    while time.monotonic() < deadline:
        if not any(_start_time(member.pid) for member in family):
            break
        time.sleep(_END_POLL_SECONDS)

    signal_group(leader, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def with_last_line(failure: str, output: str) -> str:
    """Add the last line of a command's output to `failure`. It usually says why."""
    last_line = output.strip().rpartition("\n")[2]
    if not last_line:
        return failure
    return f"{failure}: {last_line[:_MAX_QUOTED_CHARACTERS]}"


@dataclass(frozen=True)
class CommandResult:
    """How a command ended, and what it printed."""

    # None if it did not start, or did not end within its time limit.
    exit_code: int | None
    # Empty on exit 0. Otherwise it completes the sentence "the command …".
    failure: str
    # For people: the end of stdout and then the end of stderr, safe to print.
    output: str = ""
    # For parsing: stdout as it was written, with any secrets still in it.
    stdout: str = ""
    # False if it never ran, as when the program does not exist.
    started: bool = True

    @property
    def summary(self) -> str:
        """The failure, with the last line of the output."""
        return with_last_line(self.failure, self.output)


def _end_of(handle: IO[bytes], size: int) -> str:
    """Read the last `size` bytes of a file as text."""
    file_size = os.fstat(handle.fileno()).st_size
    handle.seek(max(0, file_size - size))
    return handle.read().decode(errors="replace")


def _wait_and_clean_up(
    child: subprocess.Popen[bytes],
    timeout: float,
    on_start: Callable[[int], None] | None,
) -> int | None:
    """Return the child's exit code, or None if it ran out of time.

    Its process group is ended whatever happens, on Ctrl-C too.
    """
    try:
        if on_start:
            on_start(child.pid)
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if child.returncode is None:
            end_group(child.pid)
            child.wait()
        signal_group(child.pid, signal.SIGKILL)  # whatever it left in the background


def _describe_failure(exit_code: int | None, timeout: float) -> str:
    if exit_code is None:
        return f"timed out after {timeout:g} s"
    if exit_code != 0:
        return f"exited {exit_code}"
    return ""


def run_command(
    command: Sequence[str],
    cwd: Path,
    timeout: float,
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    on_start: Callable[[int], None] | None = None,
) -> CommandResult:
    """Run a command to its end, or for `timeout` seconds. No shell is involved.

    Nothing in its process group outlives it. `env` is added to the environment, and
    `on_start` gets the pid, which is also the group's.
    """
    # Files, not pipes: a grandchild that keeps a pipe open would hang the wait.
    with (
        tempfile.TemporaryFile() as stdin_file,
        tempfile.TemporaryFile() as stdout_file,
        tempfile.TemporaryFile() as stderr_file,
    ):
        stdin_file.write(stdin.encode(errors="replace"))
        stdin_file.seek(0)
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=child_environment(env),
                stdin=stdin_file,
                stdout=stdout_file,
                stderr=stderr_file,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:  # ValueError: a NUL in an argument
            cause = getattr(error, "strerror", error)
            return CommandResult(None, f"could not be started ({cause})", started=False)

        exit_code = _wait_and_clean_up(child, timeout, on_start)
        output = _end_of(stdout_file, _MAX_OUTPUT_BYTES)
        output += _end_of(stderr_file, _MAX_OUTPUT_BYTES)
        return CommandResult(
            exit_code=exit_code,
            failure=_describe_failure(exit_code, timeout),
            output=printable(output),
            stdout=_end_of(stdout_file, _MAX_STDOUT_BYTES),
        )
