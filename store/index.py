"""The workspace's current Status, and the tables made from it."""

import threading
from collections.abc import Mapping
from typing import Any

from ..core.base.files.source import Source
from ..core.operations.status import Status, collect
from ..core.workspace.roots import Workspace
from .database import Database
from .ledgers import LedgerLoader
from .tables import Feed, feeds


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.database = Database()
        self.status: Status | None = None
        self.failure = ""  # why the last refresh failed, if it did
        self._source = Source(workspace.root)
        self._ledgers = LedgerLoader(workspace.root, self.database)
        self._loaded: dict[str, Mapping[str, Any]] = {}
        self._refreshing = threading.Lock()

    @property
    def progress(self) -> float | None:
        """How far a large ledger has loaded; None when everything has."""
        return self._ledgers.progress

    def refresh(self) -> bool:
        """Read what changed. True if anything did. While `progress` is set, call it again."""
        with self._refreshing:
            ledgers = self._ledgers.refresh()
            status = collect(self.workspace, self._source, ledgers)
            changed = [self._sync(table, feed) for table, feed in feeds(status).items()]
            before, self.status = self.status, status
            recovered, self.failure = bool(self.failure), ""
            return any(changed) or recovered or status != before

    def load(self) -> Status:
        """Refresh until everything is in."""
        self.refresh()
        while self.progress is not None:
            self.refresh()
        assert self.status is not None
        return self.status

    def _sync(self, table: str, feed: Feed) -> bool:
        before, now = self._loaded.get(table, {}), feed.owners
        changed = [
            k
            for k, item in now.items()
            if k not in before or (before[k] is not item and before[k] != item)
        ]
        outdated = [key for key in changed if key in before] + [
            key for key in before if key not in now
        ]
        rows = [row for key in changed for row in feed.rows(key, now[key])]
        with self.database.lock:
            self.database.delete(table, outdated)
            self.database.insert(table, rows)
        self._loaded[table] = now
        return bool(changed or outdated)
