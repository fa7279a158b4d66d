"""Kernel locks, which a dead process cannot keep.

These use `flock` directly for two things that lock libraries hide: a viewer must test a
lock without creating its file, and a run's child must inherit the descriptor.
"""

import fcntl
import os
import time
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .write import writing

# `is_held` takes the lock for an instant, which must not be mistaken for an owner. So
# even a caller that does not wait keeps trying for this long.
_KEEP_TRYING_SECONDS = 0.3
_RETRY_SECONDS = 0.02


def _acquire(descriptor: int, wait: bool) -> bool:
    operation = fcntl.LOCK_EX
    if not wait:
        operation |= fcntl.LOCK_NB
    deadline = time.monotonic() + _KEEP_TRYING_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, operation)
            return True
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(_RETRY_SECONDS)


@contextmanager
def hold(path: Path, *, wait: bool) -> Generator[int | None]:
    """Lock `path`, which is created if need be, and yield the locked descriptor.

    Yields None when `wait` is off and someone else has the lock.
    """
    with writing(path):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if _acquire(descriptor, wait):
            yield descriptor
        else:
            yield None
    finally:
        # Close and never unlock: a child that has the descriptor keeps the lock.
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Whether some process holds the lock. Nothing is created or written."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        # A shared lock, so that two viewers do not take each other for the owner.
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    finally:
        os.close(descriptor)
    return False
