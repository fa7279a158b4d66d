"""Kernel locks, which a dead process cannot keep.

These use `flock` directly for two things that lock libraries hide: a viewer must test a
lock without creating its file, and a run's child must inherit the descriptor.
"""

import fcntl
import os
import tempfile
import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager, suppress
from pathlib import Path

from .write import lock_exclusively, writing

# `is_held` takes the lock for an instant, which must not be mistaken for an owner. So
# even a caller that does not wait keeps trying for this long.
_KEEP_TRYING_SECONDS = 0.3
_RETRY_SECONDS = 0.02


def _acquire(descriptor: int, folder: Path, wait: bool) -> bool:
    deadline = time.monotonic() + _KEEP_TRYING_SECONDS
    while True:
        try:
            lock_exclusively(descriptor, folder, wait=wait)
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
        if _acquire(descriptor, path.parent, wait):
            yield descriptor
        else:
            yield None
    finally:
        # Close and never unlock: a child that has the descriptor keeps the lock.
        os.close(descriptor)


def _nearest_existing(folder: Path) -> Path:
    return next(filter(os.path.isdir, (folder, *folder.parents)))


def require_locks(folders: Iterable[Path]) -> None:
    """Raise NoFileLocks unless files can be locked in each folder, once it exists.

    This leaves nothing behind.
    """
    for folder in dict.fromkeys(map(_nearest_existing, folders)):
        # A folder that cannot be written is reported by whatever needs to write there.
        # The probe is a file, since NFS locks a folder without asking its server.
        with suppress(OSError), tempfile.TemporaryFile(dir=folder, prefix=".") as probe:
            lock_exclusively(probe.fileno(), folder, wait=False)


def is_held(path: Path, *, if_unknown: bool = False) -> bool:
    """Whether some process holds the lock. Nothing is created or written.

    `if_unknown` is the answer where the file system cannot lock files.
    """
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
        return if_unknown
    finally:
        os.close(descriptor)
    return False
