"""Running a command: its arguments, its time limit, and what it printed."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .environment import child_environment
from .family import NO_FAMILY, Family, marked_with, new_mark
from .text import printable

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
    mark: str,
    timeout: float,
    on_start: Callable[[int], None] | None,
) -> int | None:
    """Return the child's exit code, or None if it ran out of time.

    Its whole family is ended whatever happens, on Ctrl-C too.
    """
    try:
        if on_start:
            on_start(child.pid)
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        family = Family(mark, leader=child.pid)
        if child.returncode is None:
            family.end()
            child.wait()
        else:
            family.sweep()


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
    hands_off: bool = False,
) -> CommandResult:
    """Run a command to its end, or for `timeout` seconds. No shell is involved.

    Nothing that it starts outlives it, unless it `hands_off` work that is meant to, as
    `sbatch` does. `env` is added to the environment, and `on_start` gets the pid.
    """
    mark = new_mark()
    family_variable = NO_FAMILY if hands_off else marked_with(mark)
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
                env=child_environment({**(env or {}), **family_variable}),
                stdin=stdin_file,
                stdout=stdout_file,
                stderr=stderr_file,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:  # ValueError: a NUL in an argument
            cause = getattr(error, "strerror", error)
            return CommandResult(None, f"could not be started ({cause})", started=False)

        exit_code = _wait_and_clean_up(child, mark, timeout, on_start)
        output = _end_of(stdout_file, _MAX_OUTPUT_BYTES)
        output += _end_of(stderr_file, _MAX_OUTPUT_BYTES)
        return CommandResult(
            exit_code=exit_code,
            failure=_describe_failure(exit_code, timeout),
            output=printable(output),
            stdout=_end_of(stdout_file, _MAX_STDOUT_BYTES),
        )
