"""Refreshes the index on file events, and on a timer because events are only hints."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from ..core.base.files.source import stamp_of
from .index import Index

WATCHED = ("state", "verify", "refine-logs", "evals")
RESCAN_SECONDS = 1.5
_RESCAN_SHARE = 1 / 250  # of one core, however large the workspace
_FIRST_PAINT_SECONDS = (
    0.4  # left to the first screen, before DuckDB and the file watches start
)
_REDRAW_SECONDS = 30  # ages on screen go on growing while nothing changes


def _matters(_change: object, path: str) -> bool:
    """A run's log changes all the time, and the screens that show one follow it themselves."""
    return not path.endswith(("/log", ".log", ".gatedeck-tmp"))


class Watcher:
    def __init__(
        self,
        index: Index,
        on_change: Callable[[], object],
        on_error: Callable[[Exception], object],
        *,
        events: bool = True,
    ) -> None:
        self._index = index
        self._on_change = on_change
        self._on_error = on_error
        self._events = events
        self._wake = threading.Event()
        self._looked = threading.Event()
        self._stopped = threading.Event()
        self._rewatch = threading.Event()
        self._watching: dict[Path, int] | None = None
        self._listeners: list[threading.Thread] = []
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self, patience: float = 0) -> None:
        """Waits up to `patience` seconds for the first look at the workspace."""
        self._thread.start()
        self._looked.wait(patience)

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        published, cheapest = 0.0, float("inf")
        while not self._stopped.is_set():
            self._wake.clear()
            began = time.thread_time()
            try:
                changed = self._index.refresh()
                if published:
                    self._index.database.start()  # ready before another screen needs it
            except Exception as error:  # noqa: BLE001 - reported, and the next pass may well succeed
                self._on_error(error)
                changed = False
            cost = time.thread_time() - began
            self._looked.set()
            if (
                changed
                or self._index.progress is not None
                or time.monotonic() - published > _REDRAW_SECONDS
            ):
                self._on_change()
                if not published and self._index.progress is None:
                    self._stopped.wait(_FIRST_PAINT_SECONDS)
                published = time.monotonic()
            cheapest = min(cheapest, cost) if changed else cost
            if self._index.progress is None and not self._follow_folders():
                self._stopped.wait(
                    min(cost, 1) / 2
                )  # a storm of events must leave time for the keyboard
                self._wake.wait(
                    max(
                        RESCAN_SECONDS,
                        min(cheapest / _RESCAN_SHARE, 5 if changed else 120),
                    )
                )
        self._stop_listeners()

    def _follow_folders(self) -> bool:
        """A watch dies with its folder, so start again when one appears or is replaced. True if it did."""
        root = self._index.workspace.root
        folders = {
            root / name: stamp[0]
            for name in WATCHED
            if (stamp := stamp_of(root / name))
        }
        if not self._events or (
            folders == self._watching and not self._rewatch.is_set()
        ):
            return False
        self._stop_listeners()
        self._watching, self._rewatch = folders, threading.Event()
        for paths, recursive in (([root], False), (list(folders), True)):
            if paths:
                listener = threading.Thread(
                    target=self._listen,
                    args=(paths, recursive, self._rewatch),
                    daemon=True,
                )
                self._listeners.append(listener)
                listener.start()
        self._stopped.wait(
            0.1
        )  # then look again, for anything written before the watches began
        return True

    def _stop_listeners(self) -> None:
        self._rewatch.set()
        while self._listeners:
            self._listeners.pop().join()

    def _listen(
        self, paths: list[Path], recursive: bool, stop: threading.Event
    ) -> None:
        from watchfiles import Change, watch  # pyright: ignore[reportUnknownVariableType]

        try:
            for changes in watch(
                *paths,
                watch_filter=_matters,
                debounce=100,
                step=25 if recursive else 50,
                stop_event=stop,
                recursive=recursive,
                ignore_permission_denied=True,
            ):
                # A recreated folder often gets its old inode back, so its deletion is the only sign.
                if any(
                    change == Change.deleted and Path(path) in (self._watching or ())
                    for change, path in changes
                ):
                    stop.set()
                self._wake.set()
        except (OSError, RuntimeError):
            return  # out of watches, or no events on this mount: the timer still rescans
