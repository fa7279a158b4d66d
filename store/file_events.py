"""Listening for the operating system's word that a workspace's files have changed."""

import threading
from collections.abc import Callable
from pathlib import Path

from ..core.base.files.source import stamp_of

# Watched to any depth. The rest of a repository may be huge, so of that only the files
# directly in the root are watched.
_WATCHED_FOLDERS = ("state", "verify", "refine-logs", "evals")
# A run's log changes all the time, and the screens that show one follow it themselves.
# The last is the temporary file of an atomic write.
_IGNORED_ENDINGS = ("/log", ".log", ".gatedeck-tmp")

# Events are gathered until none has come for one step, or for this long at the most.
_LONGEST_GATHERING_MS = 100
_FOLDER_STEP_MS = 25
_ROOT_STEP_MS = 50


def _matters(_change: object, path: str) -> bool:
    return not path.endswith(_IGNORED_ENDINGS)


class FileEvents:
    """Calls `on_event`, from threads of its own, when files in a workspace change."""

    def __init__(self, root: Path, on_event: Callable[[], object]) -> None:
        self._root = root
        self._on_event = on_event
        # The inode of each folder that is watched. None before the first `renew`.
        self._watched: dict[Path, int] | None = None
        self._listeners: list[threading.Thread] = []
        # Ends the current listeners. Each set of them gets a new one.
        self._stop_listening = threading.Event()

    def renew(self) -> bool:
        """Restart the watches if they are out of date, and return whether they were.

        A watch dies with its folder, so call this often: folders appear, vanish and are
        replaced.
        """
        folders = self._existing_folders()
        if folders == self._watched and not self._stop_listening.is_set():
            return False
        self.stop()
        self._watched = folders
        self._stop_listening = threading.Event()
        self._start_listener([self._root], recursive=False, step_ms=_ROOT_STEP_MS)
        if folders:
            self._start_listener(list(folders), recursive=True, step_ms=_FOLDER_STEP_MS)
        return True

    def stop(self) -> None:
        """End the listeners, and wait for their threads."""
        self._stop_listening.set()
        while self._listeners:
            self._listeners.pop().join()

    def _existing_folders(self) -> dict[Path, int]:
        inodes: dict[Path, int] = {}
        for name in _WATCHED_FOLDERS:
            folder = self._root / name
            stamp = stamp_of(folder)
            if stamp is not None:
                inode, *_ = stamp
                inodes[folder] = inode
        return inodes

    def _start_listener(
        self, paths: list[Path], *, recursive: bool, step_ms: int
    ) -> None:
        listener = threading.Thread(
            target=self._listen,
            args=(paths, recursive, step_ms, self._stop_listening),
            daemon=True,
        )
        self._listeners.append(listener)
        listener.start()

    def _listen(
        self, paths: list[Path], recursive: bool, step_ms: int, stop: threading.Event
    ) -> None:
        from watchfiles import Change, watch  # pyright: ignore[reportUnknownVariableType]

        watched = self._watched or {}
        try:
            for changes in watch(
                *paths,
                watch_filter=_matters,
                debounce=_LONGEST_GATHERING_MS,
                step=step_ms,
                stop_event=stop,
                recursive=recursive,
                ignore_permission_denied=True,
            ):
                # A recreated folder often gets its old inode back, so its deletion is
                # the only sign that its watch is dead. Stopping makes `renew` act.
                for change, path in changes:
                    if change == Change.deleted and Path(path) in watched:
                        stop.set()
                self._on_event()
        except (OSError, RuntimeError):
            # The system is out of watches, or this mount has no events. The watcher's
            # timer still finds every change.
            return
