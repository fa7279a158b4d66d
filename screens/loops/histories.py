"""What the explorer lists: a loop's tries, one run's, or its snapshots."""

from dataclasses import dataclass
from functools import partial

from ...core.base.text import count
from ...core.loops.domain import Domain
from ...core.loops.health import LoopHealth
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ...store import loop_queries
from ...store.loop_queries import RunStretch
from .. import rows
from ..context import ScreenContext
from ..fetch_cache import FetchCache
from ..text import cell_text, muted
from ..widgets.rows import Row
from .facts import last_ledger_line

_MOST_RUNS_LISTED = 6


@dataclass(frozen=True)
class ListedHistory:
    """What one row of the list of loops stands for."""

    key: str
    loop: LoopHealth
    # The loop's latest runs, the oldest first.
    runs: tuple[RunStretch, ...] = ()
    # The one of them that this is narrowed to.
    run: RunStretch | None = None
    of_snapshots: bool = False

    @property
    def domain(self) -> Domain:
        return self.loop.domain

    @property
    def is_child(self) -> bool:
        return self.key != self.domain.name

    @property
    def name(self) -> str:
        if self.run is None:
            return self.domain.name
        position = self.runs.index(self.run) + 1
        return f"{self.domain.name}, run {position} of {len(self.runs)}"

    @property
    def lines(self) -> tuple[int, int]:
        """The first and the last line of its tries in the ledger."""
        if self.run:
            return self.run.first_line, self.run.last_line
        log = self.domain.log
        first = (
            log.tries[0].line if log and log.tries and self.domain.lists_tries else 1
        )
        return first, last_ledger_line(self.loop)

    @property
    def extent(self) -> tuple[int, int]:
        """Its `lines`, or the first and the last position among its snapshots."""
        if self.of_snapshots:
            return 0, len(self.domain.series.snapshots) - 1
        return self.lines


def _histories_of(
    loop: LoopHealth, runs: tuple[RunStretch, ...]
) -> list[ListedHistory]:
    name = loop.domain.name
    has_tries = bool(loop.domain.ledger.recent)
    has_snapshots = len(loop.domain.series.snapshots) > 1
    histories = [ListedHistory(name, loop, runs, of_snapshots=not has_tries)]
    if len(runs) > 1:
        for run in runs[::-1][:_MOST_RUNS_LISTED]:
            histories.append(
                ListedHistory(f"{name}\n{run.first_line}", loop, runs, run)
            )
    if has_tries and has_snapshots:
        histories.append(ListedHistory(f"{name}\nsnapshots", loop, of_snapshots=True))
    return histories


def listed_histories(
    context: ScreenContext, status: Status, cache: FetchCache
) -> dict[str, ListedHistory]:
    """Each loop, and after it its latest runs and its snapshots, by key."""
    histories: list[ListedHistory] = []
    for loop in status.loops:
        domain = loop.domain
        last_line = last_ledger_line(loop)
        query = partial(
            loop_queries.latest_runs, context.database, domain.name, last_line
        )
        runs = cache.get(f"runs of {domain.name}", domain.ledger, query)
        histories += _histories_of(loop, runs)
    return {history.key: history for history in histories}


def _run_label(history: ListedHistory, run: RunStretch) -> str:
    label = f"run {history.runs.index(run) + 1}"
    return f"{label}, {run.started:%b %d}" if run.started else label


def history_row(workspace: Workspace, history: ListedHistory) -> Row:
    loop = history.loop
    run = history.run
    if run:
        tries = count(run.tries, "try", "tries")
        cells = (muted(f"  {_run_label(history, run)}"), muted(tries))
    elif history.is_child:
        snapshots = len(loop.domain.series.snapshots)
        cells = (muted("  snapshots"), muted(cell_text(count(snapshots, "file"))))
    else:
        cells = (rows.loop_name(loop), rows.loop_states(loop))
    path = rows.loop_file(workspace, loop)
    return Row(history.key, cells, path, is_child=history.is_child)
