"""Refreshing the index in the background, on file events and on a timer.

Events are only hints: they can be lost, and some file systems send none. So the timer
alone must find every change, and an event merely cuts its wait short.
"""

import math
import threading
import time
from collections.abc import Callable

from .file_events import FileEvents
from .index import Index

# The timer is set so that idle rescans take this share of one core, within the bounds
# below. A large workspace is therefore rescanned less often.
_RESCAN_CPU_SHARE = 1 / 250
_SHORTEST_RESCAN_SECONDS = 1.5
_LONGEST_RESCAN_SECONDS = 120
_LONGEST_RESCAN_AFTER_CHANGE_SECONDS = 5

_FIRST_PAINT_SECONDS = 0.4
_WATCH_START_SECONDS = 0.1
_LONGEST_KEYBOARD_PAUSE_SECONDS = 0.5
# Ages on screen go on growing while nothing changes, so it is redrawn this often.
_REDRAW_SECONDS = 30


class Watcher:
    """A thread that keeps an Index up to date, and says when to redraw.

    `on_change` and `on_error` are called on that thread. Without `events`, it goes by
    the timer alone.
    """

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
        self._use_events = events
        self._file_events = FileEvents(index.workspace.root, self.wake)
        self._woken = threading.Event()
        self._refreshed_once = threading.Event()
        # Every pause waits on this, so that `stop` can cut it short.
        self._stopped = threading.Event()
        # When `on_change` was last called, by the monotonic clock. 0 until it has been.
        self._announced_at = 0.0
        # An estimate of the CPU seconds that a refresh takes when nothing has changed.
        self._idle_cost = math.inf
        self._last_refresh_failed = False
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self, patience: float = 0) -> None:
        """Start the thread, and wait up to `patience` seconds for its first refresh."""
        self._thread.start()
        self._refreshed_once.wait(patience)

    def wake(self) -> None:
        """Ask for a refresh without waiting for the timer."""
        self._woken.set()

    def stop(self) -> None:
        """End the thread, and wait until it has finished any refresh under way."""
        self._stopped.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join()

    @property
    def _is_loading(self) -> bool:
        """Whether to go straight on with a large ledger, or with the past."""
        return self._index.progress is not None and not self._last_refresh_failed

    def _run(self) -> None:
        while not self._stopped.is_set():
            # Cleared before the refresh, so that an event during it brings another.
            self._woken.clear()
            began = time.thread_time()
            changed = self._refresh()
            cost = time.thread_time() - began
            self._refreshed_once.set()
            self._announce_if_due(changed)
            self._estimate_idle_cost(changed, cost)
            if self._is_loading:
                continue
            if self._use_events and self._file_events.renew():
                self._wait_for_watches_to_start()
                continue
            self._leave_time_for_keyboard(cost)
            self._wait_for_event_or_timer(changed)
        self._file_events.stop()

    def _refresh(self) -> bool:
        """Refresh the index, and return whether it changed. An error is reported."""
        try:
            changed = self._index.refresh(without_the_past=not self._announced_at)
            # Once the first screen has its data, get DuckDB ready for the others.
            if self._announced_at:
                self._index.database.start()
        except Exception as error:  # noqa: BLE001 - the next pass may well succeed
            self._last_refresh_failed = True
            self._on_error(error)
            return False
        self._last_refresh_failed = False
        return changed

    def _announce_if_due(self, changed: bool) -> None:
        redraw_is_due = time.monotonic() - self._announced_at > _REDRAW_SECONDS
        if not (changed or self._is_loading or redraw_is_due):
            return
        self._on_change()
        if not self._announced_at:
            self._wait_for_first_paint()
        self._announced_at = time.monotonic()

    def _estimate_idle_cost(self, changed: bool, cost: float) -> None:
        if changed:
            # This refresh also read files, so its cost is only an upper bound.
            self._idle_cost = min(self._idle_cost, cost)
        else:
            self._idle_cost = cost

    def _wait_for_first_paint(self) -> None:
        """Let the first screen draw before DuckDB and the watches start and slow it."""
        self._stopped.wait(_FIRST_PAINT_SECONDS)

    def _wait_for_watches_to_start(self) -> None:
        """Give new watches time to begin.

        What was written before then raises no event, so a refresh must follow at once.
        """
        self._stopped.wait(_WATCH_START_SECONDS)

    def _leave_time_for_keyboard(self, cost: float) -> None:
        """Rest for half as long as the refresh took, whatever events come.

        A storm of them would otherwise keep this thread running, and keys would lag.
        """
        self._stopped.wait(min(cost / 2, _LONGEST_KEYBOARD_PAUSE_SECONDS))

    def _wait_for_event_or_timer(self, changed: bool) -> None:
        """Sleep until `wake` is called, or until the next rescan is due."""
        longest = _LONGEST_RESCAN_SECONDS
        if changed:
            # More may follow, and the estimate of the idle cost may be far too high.
            longest = _LONGEST_RESCAN_AFTER_CHANGE_SECONDS
        affordable = self._idle_cost / _RESCAN_CPU_SHARE
        self._woken.wait(max(_SHORTEST_RESCAN_SECONDS, min(affordable, longest)))
