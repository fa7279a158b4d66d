"""The workspace's current Status, and the tables made from it."""

import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..core.base.files.source import Source
from ..core.operations.status import Status, collect
from ..core.verify.models import Claim
from ..core.workspace.roots import Workspace
from .database import Database, QueryResult
from .ledgers import LedgerLoader
from .tables import Feed, feeds

# The first screen needs no raw metrics and no query, so those load on first use.
if TYPE_CHECKING:
    from ..core.verify.comparison.models import MetricComparison


def _is_unchanged(before: object, now: object) -> bool:
    # Core hands back the very same object while its files are unchanged, which spares
    # most of the comparing.
    return before is now or before == now


class Index:
    """A workspace as it was last read, both as a Status and as SQL tables."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.database = Database()
        # None until the first refresh.
        self.status: Status | None = None
        # Why the last refresh failed. Whoever catches the error sets this, and the next
        # refresh that succeeds clears it.
        self.failure = ""
        self._source = Source(workspace.root)
        self._lacks_the_past = False
        self._ledgers = LedgerLoader(workspace.root, self.database)
        # For each table, the `Feed.by_owner` that its rows were made from.
        self._indexed: dict[str, Mapping[str, object]] = {}
        self._refreshing = threading.Lock()
        # Raw metrics are read on other threads than the refresh, and so have their own.
        self._metrics_source = Source(workspace.root)
        self._comparing = threading.Lock()

    @property
    def progress(self) -> float | None:
        """How far a large workspace has loaded, from 0 to 1. None once it all has."""
        if self._ledgers.progress is None and self._lacks_the_past:
            return 0.5
        return self._ledgers.progress

    def refresh(self, *, without_the_past: bool = False) -> bool:
        """Read what has changed, and return whether anything has.

        A large ledger is loaded a slice at a time: while `progress` is set, call again.
        So too after leaving out old checkpoints and runs, for a quick first screen.
        """
        with self._refreshing:
            self._source.puts_off_the_past = without_the_past
            # The ledgers come first, so that core need not read them a second time.
            ledgers = self._ledgers.refresh()
            status = collect(self.workspace, self._source, ledgers)
            previous = self.status
            tables_changed = False
            for table, feed in feeds(status, previous).items():
                if self._update_table(table, feed):
                    tables_changed = True
            # Only now, since the next refresh takes the tables to be in step with it.
            self._lacks_the_past = self._source.has_put_off
            self.status = status
            recovered = bool(self.failure)
            self.failure = ""
            return tables_changed or recovered or status != previous

    def load(self) -> Status:
        """Refresh until everything is in."""
        self.refresh()
        while self.progress is not None:
            self.refresh()
        assert self.status is not None
        return self.status

    def comparison(self, status: Status, claim: Claim) -> "MetricComparison":
        """A claim's raw metrics, which are read again only if their files change."""
        from ..core.operations.claims import compare_claim

        with self._comparing:
            self._metrics_source.begin()
            return compare_claim(self._metrics_source, status, claim)

    def select(self, query: str, limit: int | None = None) -> QueryResult:
        """Run an operator's query. Raises BadInput.

        The raw metrics and the timeline are made only for a query that needs them.
        """
        from .on_demand import raw_metrics_feed, timeline_feed

        if self.status and "raw_metrics" in query.lower():
            with self._comparing:
                self._metrics_source.begin()
                feed = raw_metrics_feed(self._metrics_source, self.status)
                self._update_table("raw_metrics", feed)
        if self.status and "timeline" in query.lower():
            with self._comparing:
                self._update_table("timeline", timeline_feed(self.status))
        return self.database.select(query, limit)

    def _update_table(self, table: str, feed: Feed) -> bool:
        """Replace the rows of each owner that has changed. True if there was one."""
        indexed = self._indexed.get(table, {})
        changed = [
            owner
            for owner, item in feed.by_owner.items()
            if owner not in indexed or not _is_unchanged(indexed[owner], item)
        ]
        replaced = [owner for owner in changed if owner in indexed]
        gone = [owner for owner in indexed if owner not in feed.by_owner]
        rows: list[Sequence[object]] = []
        for owner in changed:
            rows += feed.rows(owner, feed.by_owner[owner])
        with self.database.lock:
            self.database.delete(table, replaced + gone)
            self.database.insert(table, rows)
        self._indexed[table] = feed.by_owner
        return bool(changed or gone)
