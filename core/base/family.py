"""All the processes of one command, wherever they have gone.

A process group is not enough: a worker may start a session of its own, and a child
whose parent has died has no ancestry either. So a command also gets a *mark* in its
environment, which everything that it starts inherits.
"""

import os
import signal
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

# The marks of every family that a process belongs to, separated by spaces.
FAMILY_VARIABLE = "GATEDECK_FAMILY"
# For a child that is meant to outlive whatever started it.
NO_FAMILY = {FAMILY_VARIABLE: ""}
# How long a process has between SIGTERM and SIGKILL.
GRACE_SECONDS = 5.0
_POLL_SECONDS = 0.02
# Some systems collect the orphans that have died only every second or two.
_REAPING_SECONDS = 3

_enclosing_mark: ContextVar[str] = ContextVar("enclosing_mark", default="")


def new_mark() -> str:
    return os.urandom(8).hex()


@contextmanager
def marking_children(mark: str) -> Generator[None]:
    """Put every command that is started within the block in the family `mark` too."""
    token = _enclosing_mark.set(mark)
    try:
        yield
    finally:
        _enclosing_mark.reset(token)


def marked_with(mark: str) -> dict[str, str]:
    """The variable that puts a child in the family `mark`, and in those around it."""
    inherited = os.environ.get(FAMILY_VARIABLE, "").split()
    marks = [*inherited, _enclosing_mark.get(), mark]
    return {FAMILY_VARIABLE: " ".join(filter(None, marks))}


def _status(process: "psutil.Process") -> str | None:
    """psutil's word for a process's state, or None once it has ended."""
    import psutil

    with suppress(psutil.Error):
        if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            return process.status()
    return None


def _send(processes: "list[psutil.Process]", number: int) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _wait_for_end(processes: "list[psutil.Process]", seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(_status, processes)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


@dataclass(frozen=True)
class Family:
    """The processes on this host that carry `mark`, or that stem from `leader`.

    Nothing here reaps a process, since one owner waits for each child.
    """

    mark: str
    # The pid of the command, which is also its process group's. The caller must know
    # that it has not been reused.
    leader: int | None = None

    def members(self) -> "list[psutil.Process]":
        """The processes that are alive now, other than the one that asks."""
        import psutil

        members: list[psutil.Process] = []
        children: dict[int, list[psutil.Process]] = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                children.setdefault(process.ppid(), []).append(process)
                if self._is_founder(process):
                    members.append(process)
        # The list grows as it is walked, by the children of each member.
        for member in members:
            members += children.pop(member.pid, [])
        return [
            member
            for member in dict.fromkeys(members)
            if member.pid != os.getpid() and _status(member)
        ]

    def _is_founder(self, process: "psutil.Process") -> bool:
        """Whether a process is a member in its own right, and not by descent."""
        if self.leader and self.leader in (process.pid, os.getpgid(process.pid)):
            return True
        return self.mark in process.environ().get(FAMILY_VARIABLE, "").split()

    def suspend(self) -> bool:
        """Stop every member, and return whether all of them have been seen to stop."""
        import psutil

        stopped = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, None)
        deadline = time.monotonic() + GRACE_SECONDS
        # Again and again, because one may start another before its signal arrives.
        while running := [m for m in self.members() if _status(m) not in stopped]:
            if time.monotonic() > deadline:
                return False
            _send(running, signal.SIGSTOP)
            time.sleep(_POLL_SECONDS)
        return True

    def resume(self) -> None:
        _send(self.members(), signal.SIGCONT)

    def interrupt(self) -> None:
        """Send SIGINT as Ctrl-C would, and give the members a while to end."""
        members = self.members()
        _send(members, signal.SIGINT)
        _wait_for_end(members, GRACE_SECONDS)

    def end(self, grace: float = GRACE_SECONDS) -> None:
        """End every member, with SIGTERM and after `grace` seconds with SIGKILL."""
        # Keep this list: once a parent has died, an unmarked child cannot be traced.
        members = self.members()
        if not members:
            return
        _send(members, signal.SIGTERM)
        # A suspended process could not act on that.
        _send(members, signal.SIGCONT)
        _wait_for_end(members, grace)

        deadline = time.monotonic() + GRACE_SECONDS
        while members := [*filter(_status, members), *self.members()]:
            _send(members, signal.SIGKILL)
            if time.monotonic() > deadline:
                return  # stuck in the kernel, and it dies as soon as it comes back
            time.sleep(_POLL_SECONDS)
            members = list(dict.fromkeys(members))

    def sweep(self) -> None:
        """Kill what the leader has left in the background, and see it gone."""
        leftovers = self.members()
        if not leftovers:
            return
        self.end(grace=0)
        deadline = time.monotonic() + _REAPING_SECONDS
        # `is_running` holds for as long as the pid is taken, even by a dead process.
        while any(process.is_running() for process in leftovers):
            if time.monotonic() > deadline:
                return
            time.sleep(_POLL_SECONDS)
