"""Kernel locks, which a dead process cannot keep.

These use `flock` directly for two things that lock libraries hide: a viewer must test a lock without
creating its file, and a run's child must inherit the descriptor.
"""

import fcntl
import os
import time
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .write import writing

_PROBE_ALLOWANCE = 0.3  # a viewer's probe holds the lock for an instant, which must not look like an owner


def _acquire(descriptor: int, wait: bool) -> bool:
    deadline = time.monotonic() + _PROBE_ALLOWANCE
    while True:
        try:
            fcntl.flock(
                descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
            )
            return True
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)


@contextmanager
def hold(path: Path, *, wait: bool) -> Generator[int | None]:
    """Yield the locked descriptor, or None when `wait` is off and someone else has the lock."""
    with writing(path):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        yield descriptor if _acquire(descriptor, wait) else None
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False
