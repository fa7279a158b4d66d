"""Loading a domain's cycles a page at a time, since a ledger can hold millions."""

from dataclasses import dataclass

from ...core.loops.domain import Domain
from ...core.loops.models import LedgerSummary
from ...store import loop_queries
from ...store.loop_queries import CycleRow
from ..context import ScreenContext
from ..widgets.table import Row
from .cycle_text import cycle_rows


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
    """All that a page depends on. Two equal requests have the same page."""

    anchor: PageAnchor
    filter_text: str
    ledger: LedgerSummary
    # It decides which cycles count as contradicted.
    polarity: str | None


@dataclass(frozen=True)
class CyclePage:
    """Some cycles, the newest first, and the row of each."""

    request: PageRequest
    cycles: list[CycleRow]
    rows: list[Row]


def load_page(
    context: ScreenContext, domain: Domain, request: PageRequest
) -> CyclePage:
    """The cycles that match a request. The ledger must have at least one."""
    last_line = domain.ledger.recent[-1].line
    anchor = request.anchor
    start = min(anchor.line or last_line, last_line)
    stop = last_line if anchor.towards_newer else 0
    cycles = loop_queries.cycle_page(
        context.database, domain.name, request.filter_text, start, stop
    )
    return CyclePage(request, cycles, cycle_rows(context.workspace, domain, cycles))


def load_all_rows(
    context: ScreenContext, domain: Domain, filter_text: str
) -> list[Row]:
    """The rows of all pages together, for an export."""
    last_line = domain.ledger.recent[-1].line
    # A ledger cannot hold more cycles than lines.
    cycles = loop_queries.cycle_page(
        context.database, domain.name, filter_text, last_line, 0, limit=last_line
    )
    return cycle_rows(context.workspace, domain, cycles)
