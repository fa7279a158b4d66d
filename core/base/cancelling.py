"""Passing Ctrl-C on to other threads, since Python raises it only in the main one."""

import threading
from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

_cancellation: ContextVar[threading.Event | None] = ContextVar(
    "cancellation", default=None
)


@contextmanager
def cancelled_by(event: threading.Event) -> Generator[None]:
    """Have the commands that this thread runs in the block end once `event` is set."""
    token = _cancellation.set(event)
    try:
        yield
    finally:
        _cancellation.reset(token)


def is_cancelled() -> bool:
    event = _cancellation.get()
    return event is not None and event.is_set()


def raise_if_cancelled() -> None:
    """Call this before taking a command's failure for a result."""
    if is_cancelled():
        raise KeyboardInterrupt
