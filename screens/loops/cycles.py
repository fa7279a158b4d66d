"""The screen that lists a domain's cycles, a page at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input

from ...core.loops.domain import Domain
from ...core.operations.status import Status
from ...store.loop_queries import PAGE, CycleRow
from ..context import ScreenContext
from ..keys import BACK, FILTER
from ..live import LiveScreen
from ..selection import selected_or_first
from ..widgets.detail import Detail
from ..widgets.filter import Filter
from ..widgets.table import Row, Table
from . import paging
from .cycle_diff import CycleDiffScreen
from .cycle_text import COLUMNS, describe_cycle
from .paging import NEWEST_PAGE, OLDEST_PAGE, CyclePage, PageAnchor, PageRequest

_FIRST_ROW = 0
_LAST_ROW = -1


@dataclass(frozen=True)
class CyclesInputs:
    """Which page of a domain's cycles the operator wants, and which row of it."""

    domain: str
    anchor: PageAnchor
    filter_text: str
    selected_key: str
    # The index of a row to select in place of `selected_key`, after a jump.
    landing_row: int | None
    # Used again if it is still the page that is wanted.
    previous_page: CyclePage | None


@dataclass(frozen=True)
class CyclesView:
    """A page, and the text on its selected cycle. With no cycles there is no page."""

    title: str
    page: CyclePage | None = None
    detail: Text = field(default_factory=Text)
    load_all_rows: Callable[[], list[Row]] | None = None


def _row_key(cycle: CycleRow) -> str:
    return str(cycle.line)


def _find_domain(status: Status, name: str) -> Domain | None:
    domains = (loop.domain for loop in status.loops)
    return next((domain for domain in domains if domain.name == name), None)


def _cycle_to_describe(page: CyclePage, inputs: CyclesInputs) -> CycleRow | None:
    if page.cycles and inputs.landing_row is not None:
        return page.cycles[inputs.landing_row]
    return selected_or_first(page.cycles, inputs.selected_key, _row_key)


class CyclesScreen(LiveScreen[CyclesInputs, CyclesView]):
    """One page of cycles. Moving beyond either end of it loads the next."""

    DEFAULT_CSS = "CyclesScreen Detail { height: 7; }"
    BINDINGS: ClassVar[list[BindingType]] = [FILTER, BACK]

    def __init__(self, context: ScreenContext, domain: str) -> None:
        super().__init__(context)
        self._domain = domain
        empty = (
            f"No matching cycles in state/quality/loops/{domain}.iterations.jsonl. "
            "`gatedeck loop run` adds them."
        )
        self._table = Table(
            domain,
            COLUMNS,
            id="cycles",
            empty=empty,
            optional=("Worst item", "Commit", "When"),
        )
        self._filter = Filter("words to match; also kept, rejected, contradicted")
        self._page_anchor = NEWEST_PAGE
        self._landing_row: int | None = None
        # The page that was fetched last, which `show` may have passed over.
        self._fetched_page: CyclePage | None = None
        self._listed_cycles: list[CycleRow] = []

    def body(self) -> ComposeResult:
        yield self._filter
        yield self._table
        yield Detail("Cycle · Enter shows its diff")

    def gather(self) -> CyclesInputs:
        return CyclesInputs(
            domain=self._domain,
            anchor=self._page_anchor,
            filter_text=self._filter.value,
            selected_key=self._table.key,
            landing_row=self._landing_row,
            previous_page=self._fetched_page,
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: CyclesInputs
    ) -> CyclesView:
        domain = _find_domain(status, inputs.domain)
        if domain is None or not domain.ledger.recent:
            return CyclesView(title=inputs.domain)

        filter_text = inputs.filter_text
        request = PageRequest(
            inputs.anchor, filter_text, domain.ledger, domain.polarity
        )
        page = inputs.previous_page
        if page is None or page.request != request:
            page = paging.load_page(context, domain, request)

        cycle = _cycle_to_describe(page, inputs)
        detail = Text()
        if cycle:
            detail = describe_cycle(context.database, domain, cycle)
        size = f"{domain.ledger.cycles:,} cycles, newest first"
        title = f"{domain.name} · {size} · {domain.polarity or 'direction unknown'}"
        load_all_rows = partial(paging.load_all_rows, context, domain, filter_text)
        return CyclesView(title, page, detail, load_all_rows)

    def show(self, view: CyclesView) -> None:
        self._fetched_page = view.page
        cycles: list[CycleRow] = []
        rows: list[Row] = []
        if view.page:
            cycles = view.page.cycles
            rows = view.page.rows

        if self._landing_row is not None:
            if self.view_is_outdated:
                return  # this view is of the page that is being left
            if rows:
                self._table.select(rows[self._landing_row].key)
        elif self._would_lose_the_selection(cycles):
            # Stop following the ledger, and stay on the rows that are on display.
            self._page_anchor = PageAnchor(self._listed_cycles[0].line)
            self.reload()
            return

        self._listed_cycles = cycles
        self._landing_row = None
        self._table.load_all_rows = view.load_all_rows
        self._table.set_title(view.title)
        self._table.set_rows(rows)
        self.query_one(Detail).show(view.detail, subject=self._table.key)

    def _would_lose_the_selection(self, cycles: list[CycleRow]) -> bool:
        """Whether new cycles have pushed the selected one off the newest page."""
        if not self._listed_cycles or self._page_anchor != NEWEST_PAGE:
            return False
        return len(cycles) == PAGE and int(self._table.key) < cycles[-1].line

    def _jump_to(self, anchor: PageAnchor, landing_row: int) -> None:
        self._page_anchor = anchor
        self._landing_row = landing_row

    @on(Input.Changed)
    def _start_again_for_new_filter(self) -> None:
        # Textual calls this before `LiveScreen.reload`, which handles the same message.
        self._jump_to(NEWEST_PAGE, _FIRST_ROW)

    @on(Table.Overrun)
    def _turn_page(self, event: Table.Overrun) -> None:
        # The newest cycle is at the top, so up is towards newer ones.
        towards_newer = event.direction < 0
        is_past_the_newest = towards_newer and self._page_anchor == NEWEST_PAGE
        if event.to_the_end and towards_newer:
            self._jump_to(NEWEST_PAGE, _FIRST_ROW)
        elif event.to_the_end:
            self._jump_to(OLDEST_PAGE, _LAST_ROW)
        elif self._listed_cycles and not is_past_the_newest:
            # The pages overlap by half, so that the selected row stays in sight.
            middle = self._listed_cycles[len(self._listed_cycles) // 2]
            self._page_anchor = PageAnchor(middle.line, towards_newer)
        self.reload()

    @on(Table.Chosen)
    def _open_diff(self) -> None:
        for cycle in self._listed_cycles:
            if _row_key(cycle) == self._table.key:
                self.app.push_screen(CycleDiffScreen(self.context, self._domain, cycle))
                return
