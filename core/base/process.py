"""Running a command: its arguments, its time limit, and what it printed."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO

from .cancelling import is_cancelled
from .environment import child_environment
from .family import NO_FAMILY, Family, marked_with, new_mark
from .files.log import RedactingLog
from .files.write import writing
from .progress import ignore
from .text import printable

_MAX_OUTPUT_BYTES = 16 * 2**10
_MAX_STDOUT_BYTES = 64 * 2**20
_MAX_STDERR_BYTES = 2**20
_MAX_QUOTED_CHARACTERS = 300
_COPY_BYTES = 2**20
# The longest time between two looks at a command's output and at its time limit.
_TICK_SECONDS = 0.2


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


def fill_whole_arguments(
    command: Sequence[str], values: Mapping[str, str]
) -> list[str]:
    """Replace a placeholder only where it is a whole argument or an option's value.

    A name that a later release made a placeholder may already be in someone's inline
    script, as in `python -c "print(f'{seed}')"`, and must stay as it is there.
    """
    return [
        fill_placeholders([part], values)[0]
        if re.fullmatch(r"([\w.+-]+=)?\{\w+\}", part)
        else part
        for part in command
    ]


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
    # The end of stderr, as it was written.
    stderr: str = ""

    @property
    def summary(self) -> str:
        """The failure, with the last line of the output."""
        return with_last_line(self.failure, self.output)


def _end_of(handle: IO[bytes], size: int) -> str:
    """Read the last `size` bytes of a file as text."""
    file_size = os.fstat(handle.fileno()).st_size
    handle.seek(max(0, file_size - size))
    return handle.read().decode(errors="replace")


class _OutputCopier:
    """Copies to a log whatever has been added to a command's output files."""

    def __init__(self, handle: BinaryIO, outputs: Sequence[IO[bytes]]) -> None:
        # A log for each, so that a secret that is half written stays in one piece.
        self._logs = {output.fileno(): RedactingLog(handle) for output in outputs}
        self._offsets = dict.fromkeys(self._logs, 0)

    def copy(self) -> None:
        for descriptor, log in self._logs.items():
            size = os.fstat(descriptor).st_size
            for start in range(self._offsets[descriptor], size, _COPY_BYTES):
                log.write(os.pread(descriptor, min(_COPY_BYTES, size - start), start))
            self._offsets[descriptor] = size

    def finish(self) -> None:
        self.copy()
        for log in self._logs.values():
            log.flush()


@contextmanager
def _copying_to(
    log: Path | None, outputs: Sequence[IO[bytes]]
) -> Generator[Callable[[], None]]:
    """Yield a function that brings `log` up to date with the outputs."""
    if log is None:
        yield ignore
        return
    with writing(log):
        handle = log.open("ab", buffering=0)
    with handle:
        copier = _OutputCopier(handle, outputs)
        try:
            yield copier.copy
        finally:
            copier.finish()


def _wait(
    child: subprocess.Popen[bytes], timeout: float, on_tick: Callable[[], None]
) -> int | None:
    """Return the child's exit code, or None if it ran out of time or was cancelled."""
    deadline = time.monotonic() + timeout
    while not is_cancelled() and time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return child.wait(min(_TICK_SECONDS, deadline - time.monotonic()))
        on_tick()
    return None


def _end_family(child: subprocess.Popen[bytes], mark: str, interrupt: bool) -> None:
    family = Family(mark, leader=child.pid)
    if child.returncode is not None:
        family.sweep()
        return
    if interrupt:
        family.interrupt()
    family.end()
    child.wait()


def _describe_failure(exit_code: int | None, timeout: float) -> str:
    if exit_code is None:
        return "was interrupted" if is_cancelled() else f"timed out after {timeout:g} s"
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
    unset: Sequence[str] = (),
    on_start: Callable[[int], None] | None = None,
    hands_off: bool = False,
    log: Path | None = None,
    interrupt_first: bool = False,
) -> CommandResult:
    """Run a command to its end, or for `timeout` seconds. No shell is involved.

    Nothing that it starts outlives it, unless it `hands_off` work that is meant to, as
    `sbatch` does. `env` is added to the environment, `unset` is taken out of it, and
    `on_start` gets the pid. Its output is added to `log` as it comes. With
    `interrupt_first`, it gets SIGINT before the other signals if it must be ended, and
    so a chance for last words.
    """
    mark = new_mark()
    family_variable = NO_FAMILY if hands_off else marked_with(mark)
    environment = child_environment({**(env or {}), **family_variable})
    for name in unset:
        environment.pop(name, None)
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
                env=environment,
                stdin=stdin_file,
                stdout=stdout_file,
                stderr=stderr_file,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:  # ValueError: a NUL in an argument
            cause = getattr(error, "strerror", error)
            return CommandResult(None, f"could not be started ({cause})", started=False)

        with _copying_to(log, [stdout_file, stderr_file]) as copy_output:
            # Its whole family is ended whatever happens, on Ctrl-C too.
            try:
                if on_start:
                    on_start(child.pid)
                exit_code = _wait(child, timeout, copy_output)
            finally:
                _end_family(child, mark, interrupt_first)
        output = _end_of(stdout_file, _MAX_OUTPUT_BYTES)
        output += _end_of(stderr_file, _MAX_OUTPUT_BYTES)
        return CommandResult(
            exit_code=exit_code,
            failure=_describe_failure(exit_code, timeout),
            output=printable(output),
            stdout=_end_of(stdout_file, _MAX_STDOUT_BYTES),
            stderr=_end_of(stderr_file, _MAX_STDERR_BYTES),
        )
