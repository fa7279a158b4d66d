"""Timing processes, driving one in a pseudo-terminal, and reporting a figure."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

_GIVE_UP_SECONDS = 120


@dataclass(frozen=True)
class Figure:
    """One row of the table of results."""

    work: str
    ours: str
    baseline: str
    result: str
    target: str
    # None for a figure that has no target.
    met: bool | None

    def __str__(self) -> str:
        cells = (
            self.work,
            self.ours,
            self.baseline,
            self.result,
            self.target,
            {True: "yes", False: "**no**", None: ""}[self.met],
        )
        return f"| {' | '.join(cells)} |"


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"


def ratio(work: str, ours: float, baseline: float, limit: float) -> Figure:
    return Figure(
        work,
        seconds(ours),
        seconds(baseline),
        f"{ours / baseline:.2f}×",
        f"≤ {limit:g}×",
        ours <= limit * baseline,
    )


def untargeted(work: str, ours: float, baseline: float) -> Figure:
    return replace(ratio(work, ours, baseline, limit=1), target="none", met=None)


def memory(work: str, megabytes: float, limit: int) -> Figure:
    return Figure(
        work, f"{megabytes:.0f} MB", "", "", f"< {limit} MB", megabytes < limit
    )


def alternating(repeats: int, *timers: Callable[[], float]) -> list[float]:
    """The median of each timer.

    They take turns, so that a busy moment hits all alike. One more round warms up.
    """
    rounds = [[timer() for timer in timers] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def gatedeck(root: Path, *arguments: str) -> list[str]:
    return [
        str(Path(sys.executable).with_name("gatedeck")),
        "-C",
        str(root),
        *arguments,
    ]


def python(code: str, *arguments: object) -> list[str]:
    return [sys.executable, "-P", "-c", code, *map(str, arguments)]


def timed(command: Sequence[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def reported(command: Sequence[str]) -> float:
    """The seconds that a program says its work took, which leave its start-up out."""
    return float(subprocess.check_output(command).split()[-1])


def peak_megabytes(pid: int) -> float:
    """The kernel's high-water mark on Linux; elsewhere, the present size."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        _, _, rest = status.read_text().partition("VmHWM:")
        kibibytes, *_ = rest.split()
        return int(kibibytes) * 1024 / 1e6
    return psutil.Process(pid).memory_info().rss / 1e6


class Terminal:
    """A program in a pseudo-terminal.

    `shows` and `settles` return the seconds since the last `press` or `mark`, or else
    since the program was started.
    """

    def __init__(self, descriptor: int, pid: int, began: float) -> None:
        self._descriptor = descriptor
        self.pid = pid
        self._began = began

    def read(self, wait: float) -> bytes:
        readable, _, _ = select.select([self._descriptor], [], [], wait)
        return os.read(self._descriptor, 2**20) if readable else b""

    def mark(self) -> None:
        self._began = time.perf_counter()

    def press(self, keys: str) -> "Terminal":
        self.mark()
        os.write(self._descriptor, keys.encode())
        return self

    def shows(self, text: str) -> float:
        seen = b""
        while text.encode() not in seen:
            seen = seen[-200:] + self.read(1)
            if time.perf_counter() - self._began > _GIVE_UP_SECONDS:
                raise TimeoutError(f"the screen never showed {text!r}")
        return time.perf_counter() - self._began

    def settles(self, quiet: float = 0.4) -> float:
        """Until the last output before a silence."""
        last = self._began
        while self.read(quiet):
            last = time.perf_counter()
        return last - self._began


@contextmanager
def terminal(command: Sequence[str]) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
    env = {
        key: value
        for key, value in os.environ.items()
        if key not in ("COLUMNS", "LINES")
    }
    began = time.perf_counter()
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=env | {"TERM": "xterm-256color"},
    ) as child:
        try:
            yield Terminal(ours, child.pid, began)
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)
