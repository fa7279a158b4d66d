"""Loading a loop's tries a page at a time, since a ledger can hold millions."""

from dataclasses import dataclass, field

from ...core.loops.domain import Domain
from ...store import loop_queries
from ...store.loop_queries import PAGE, CycleFilter, CycleRow
from ..context import ScreenContext
from ..widgets.rows import Row, SortOrder
from .histories import ListedHistory
from .tries import COLUMNS, SORTED_BY, try_rows

# A sorted list is not paged, and stops here.
MOST_SORTED = 1000


@dataclass(frozen=True)
class PageAnchor:
    """The line of the ledger at which a page begins, and the way that it runs."""

    # None is the newest line, so that the page follows the ledger as it grows.
    line: int | None
    towards_newer: bool = False


NEWEST_PAGE = PageAnchor(line=None)
OLDEST_PAGE = PageAnchor(line=1, towards_newer=True)


@dataclass(frozen=True)
class PageRequest:
    """Which of a history's tries the operator wants listed."""

    anchor: PageAnchor = NEWEST_PAGE
    filter_text: str = ""
    order: SortOrder | None = None


@dataclass(frozen=True)
class TryPage:
    """Some tries, and the row of each."""

    cycles: list[CycleRow] = field(default_factory=list[CycleRow])
    rows: list[Row] = field(default_factory=list[Row])


def _filter_for(domain: Domain, text: str) -> CycleFilter:
    if not text:
        return CycleFilter(text, {})
    described = {
        f"{run} {iteration:.0f}": description
        for (run, iteration), description in domain.descriptions.items()
        if description and isinstance(iteration, int | float)
    }
    return CycleFilter(text, described)


def load_page(
    context: ScreenContext,
    history: ListedHistory,
    request: PageRequest,
    size: int = PAGE,
) -> TryPage:
    domain = history.domain
    first, last = history.lines
    wanted = _filter_for(domain, request.filter_text)
    if request.order:
        column = SORTED_BY[COLUMNS[request.order.position]]
        cycles = loop_queries.sorted_cycles(
            context.database,
            domain.name,
            wanted,
            history.lines,
            column,
            descending=request.order.descending,
            limit=max(size, MOST_SORTED),
        )
    else:
        start = max(first, min(request.anchor.line or last, last))
        stop = last if request.anchor.towards_newer else first
        cycles = loop_queries.cycle_page(
            context.database, domain.name, wanted, start, stop, size
        )
    return TryPage(cycles, try_rows(context.workspace, domain, cycles))


def load_all_rows(
    context: ScreenContext,
    history: ListedHistory,
    filter_text: str,
    order: SortOrder | None,
) -> list[Row]:
    """The rows of all pages together, for an export."""
    # A ledger cannot hold more tries than lines.
    _first, last = history.lines
    request = PageRequest(NEWEST_PAGE, filter_text, order)
    return load_page(context, history, request, size=last).rows


class Pager:
    """Which page is wanted, as the operator moves beyond its ends or jumps."""

    def __init__(self) -> None:
        self.anchor = NEWEST_PAGE
        # The row to select when the next page arrives: 0 is its first, -1 its last.
        self.landing_row: int | None = None
        self.listed: list[CycleRow] = []

    def go_to_end(self, *, newest: bool) -> None:
        self.anchor = NEWEST_PAGE if newest else OLDEST_PAGE
        self.landing_row = 0 if newest else -1

    def go_to_line(self, line: int) -> None:
        self.landing_row = None
        if all(cycle.line != line for cycle in self.listed):
            self.anchor = PageAnchor(line + PAGE // 2)

    def turn(self, *, towards_newer: bool) -> None:
        if not self.listed or (towards_newer and self.anchor == NEWEST_PAGE):
            return
        is_last_page = len(self.listed) < PAGE
        if is_last_page and towards_newer == self.anchor.towards_newer:
            return
        # The pages overlap by half, so that the selected row stays in sight.
        middle = self.listed[len(self.listed) // 2]
        self.anchor = PageAnchor(middle.line, towards_newer)

    def holds_back(self, cycles: list[CycleRow], selected_key: str) -> bool:
        """Stop following the ledger if new tries would push the selected one out."""
        is_following = self.anchor == NEWEST_PAGE and self.landing_row is None
        if not (is_following and self.listed and selected_key.isdigit()):
            return False
        if len(cycles) < PAGE or int(selected_key) >= cycles[-1].line:
            return False
        self.anchor = PageAnchor(self.listed[0].line)
        return True
