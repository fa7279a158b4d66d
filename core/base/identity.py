"""Telling whether a process that was recorded earlier is still the one running.

psutil is imported where it is used, so that commands which need none start faster.
"""

import socket
from pathlib import Path

from .files.records import Model

# Two readings of one process's start time may differ, as the clock is adjusted.
_START_TIME_SLACK_SECONDS = 1.5
# Where the start, in ticks since boot, stands among the fields after the name.
_START_TICKS_FIELD = 19


class ProcessIdentity(Model):
    """Names one process for all time, which a pid does not, since pids are reused."""

    host: str
    pid: int
    # When it started, in seconds since 1970. Zero if it had already ended.
    created: float
    # The same without the wall clock: see `_birth`. If it is empty, `created` counts.
    birth: str = ""

    @classmethod
    def of(cls, pid: int) -> "ProcessIdentity":
        """Identify the process that has `pid` on this host now."""
        return cls(
            host=socket.gethostname(),
            pid=pid,
            created=_start_time(pid) or 0.0,
            birth=_birth(pid),
        )

    def is_local(self) -> bool:
        return self.host == socket.gethostname()

    def is_alive_here(self) -> bool:
        """Whether it still runs. False for one on another host, which is unknown."""
        if not self.is_local():
            return False
        start_time = _start_time(self.pid)
        if start_time is None:
            return False
        if self.birth:
            return _birth(self.pid) == self.birth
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


def _birth(pid: int) -> str:
    """The boot, and the tick of it in which a process started. Empty except on Linux.

    There, psutil works a start time out from the wall clock, so setting the clock
    would make a live process look like a stranger.
    """
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        status = Path(f"/proc/{pid}/stat").read_bytes()
    except OSError:
        return ""
    _pid_and_name, _, fields = status.rpartition(b")")
    return f"{boot}/{int(fields.split()[_START_TICKS_FIELD])}"
