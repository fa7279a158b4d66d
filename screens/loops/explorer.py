"""The Loops screen: a chart, a list of tries and a preview, which share one cursor."""

from dataclasses import replace
from functools import partial

from textual import on

from ...core.loops.health import LoopHealth
from ...core.operations.status import Status
from ...store.loop_queries import CycleRow
from .. import keys, theme
from ..arrangement import STACKED_WIDTH, Above, Beside
from ..context import ScreenContext
from ..fetch_cache import FetchCache
from ..links import CommitLink, OpenLink, SubjectLink
from ..text import Shown, joined, plain
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from . import paging, plots, snapshots, tries, try_preview
from .acting import CONTROL_KEYS, LoopControlScreen
from .facts import find_loop, has_gain_to_review
from .histories import ListedHistory
from .paging import Pager, PageRequest
from .view import ChartChoices, LoopsInputs, LoopsView, loops_view

_DEEPEST_ZOOM = 20
_Y_AXIS_WIDTH = 14
_NO_LOOPS = (
    "No loops. gatedeck looks for state/quality/<loop>/baseline.json, dated "
    "snapshots beside it, state/quality/loops/*.iterations.jsonl and logs such as "
    "results.tsv or autoresearch.jsonl. `gatedeck init --loop` sets one up."
)


class LoopsScreen(LoopControlScreen[LoopsInputs, LoopsView]):
    """The loops and their runs beside a chart, above the tries beside a preview."""

    KEYS = (
        keys.NEXT_TAB,
        keys.REVIEW,
        keys.worded(keys.MARK, "Compare", "Mark a try, to compare it with another"),
        *CONTROL_KEYS,
        *(keys.NEXT_FIELD, keys.OVERLAY, keys.CLOSER, keys.SIGNALS),
        *(keys.PREVIOUS_TAB, keys.PREVIOUS_FIELD, keys.FURTHER),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self.panes = try_preview.PANES
        self.pane = self.panes[0]
        self._loops = Table(
            "Loops", ("Loop", "State"), id="loops", empty=_NO_LOOPS, has_header=False
        )
        self._chart = Chart()
        self._items = Table("", (), id="tries", min_column_width=10, grows=True)
        self._preview = Detail(id="preview")
        self._cache = FetchCache()
        self._pager = Pager()
        self._choices = ChartChoices()
        self._marked: tuple[CycleRow, ...] = ()
        # What the panels show, and the key that the pager and the marks are for.
        self._history: ListedHistory | None = None
        self._history_key = ""
        self._previews_item = False

    def make_frame(self) -> Frame:
        return Frame(
            Above(Beside("loops", "chart", 0.31), Beside("tries", "preview", 0.54)),
            *(self._loops, self._chart, self._items, self._preview),
            favoured=("chart", "preview"),
        )

    def selected_loop(self) -> LoopHealth | None:
        name, _, _part = self._loops.key.partition("\n")
        return find_loop(self.status, name) if self.status else None

    def charted_column(self) -> str:
        return self._choices.column

    # Reloading.

    def _start_on(self, history_key: str) -> None:
        """Forget what belonged to the history that was selected before."""
        self._history_key = history_key
        self._pager = Pager()
        self._pager.go_to_end(newest=True)
        self._marked = ()
        self._items.reset()

    def gather(self) -> LoopsInputs:
        if self._loops.key != self._history_key:
            self._start_on(self._loops.key)
        if self.frame.current is not self._preview:
            self._previews_item = self.frame.current is not self._loops
        is_paged = self._items.is_paged
        page = PageRequest(
            self._pager.anchor,
            self._items.filter_text,
            self._items.order if is_paged else None,
        )
        return LoopsInputs(
            history_key=self._history_key,
            page=page,
            item_key=self._items.key,
            landing_row=self._pager.landing_row,
            previews_item=self._previews_item,
            pane=self.pane,
            marked=self._marked,
            chart=self._choices,
            chart_width=max(10, self.frame.width_of("chart") - _Y_AXIS_WIDTH),
            cache=self._cache,
        )

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: LoopsInputs) -> LoopsView:
        return loops_view(context, status, inputs)

    def show(self, view: LoopsView) -> None:
        self._loops.set_rows(view.history_rows)
        history = view.history
        self._chart.display = self._preview.display = history is not None
        if history is None:
            self._items.display = False
            return
        is_of_another = history.key != self._loops.key
        if is_of_another or not self._show_items(view, history):
            return
        self._history = history
        self._chart.show(view.plot)
        preview = view.preview
        tabs = self.pane_tabs() if preview.has_tabs else None
        title = joined(preview.title, tabs, separator="  ")
        self._preview.show(preview.content, subject=title.plain, title=title)

    def _show_items(self, view: LoopsView, history: ListedHistory) -> bool:
        """List the tries or snapshots. False if this view is not to be shown at all."""
        pager = self._pager
        table = self._items
        rows = view.page.rows
        is_jumping = pager.landing_row is not None or table.awaits_a_row
        if is_jumping and self.view_is_outdated:
            return False  # it is of the page that is being left
        if not table.order and pager.holds_back(view.page.cycles, table.key):
            self.reload()
            return False
        if rows and pager.landing_row is not None:
            table.select(rows[pager.landing_row].key)
        pager.landing_row = None
        pager.listed = view.page.cycles

        table.display = bool(rows or table.filter_text)
        table.is_paged = not history.of_snapshots
        table.load_all_rows = None
        if table.is_paged:
            table.load_all_rows = partial(
                paging.load_all_rows,
                self.context,
                history,
                table.filter_text,
                table.order,
            )
        table.set_title(view.title)
        is_narrow = self.app.size.width < STACKED_WIDTH
        table.optional = ("Commit", "When", *(["Change"] if is_narrow else []))
        columns = snapshots.COLUMNS if history.of_snapshots else tries.COLUMNS
        table.set_rows(self._with_marks(rows), columns)
        return True

    def _with_marks(self, rows: list[Row]) -> list[Row]:
        marked_keys = {str(cycle.line) for cycle in self._marked}

        def mark(row: Row) -> Row:
            number, *others = row.cells
            cell = Shown(number, plain(f"{number} ◆", theme.OTHER_DATA))
            return replace(row, cells=(cell, *others))

        return [mark(row) if row.key in marked_keys else row for row in rows]

    # Moving the one cursor.

    def _selected_try(self) -> CycleRow | None:
        cycles = self._pager.listed
        return next(
            (each for each in cycles if str(each.line) == self._items.key), None
        )

    @on(Table.Rearranged)
    def _start_again(self, event: Table.Rearranged) -> None:
        # Textual calls this before `LiveScreen.reload`, which handles the same message.
        if event.table is self._items and self._items.is_paged:
            self._pager.go_to_end(newest=True)

    @on(Table.Overrun)
    def _turn_page(self, event: Table.Overrun) -> None:
        table = event.table
        if table is not self._items or not table.is_paged or table.order:
            return
        # The newest try is at the top, so up is towards newer ones.
        if event.to_the_end:
            self._pager.go_to_end(newest=event.direction < 0)
        else:
            self._pager.turn(towards_newer=event.direction < 0)
        self.reload()

    def _go_to_line(self, line: int) -> None:
        self._pager.go_to_line(line)
        self._items.select(str(line))
        self.reload()

    @on(Chart.Clicked)
    def _select_clicked(self, event: Chart.Clicked) -> None:
        history = self._history
        if history and history.of_snapshots:
            nearest = min(
                history.domain.series.snapshots,
                key=lambda each: abs(snapshots.day_number(each) - event.x),
            )
            self._items.select(snapshots.key_of(nearest))
            self.reload()
        elif history:
            self._go_to_line(min(round(event.x), history.lines[1]))

    @on(Chart.Stepped)
    def _step(self, event: Chart.Stepped) -> None:
        self._items.action_move(-event.points)

    @on(Chart.Entered)
    def _go_to_items(self) -> None:
        if self._items.display:
            self.frame.go_to_panel(self._items)

    def go_to(self, link: SubjectLink) -> None:
        super().go_to(link)
        if link.line:
            self._start_on(link.target)
            self._items.display = True
            self._go_to_line(link.line)
            self._go_to_items()

    def enter_label(self, table: Table, row: Row) -> str:
        if table is self._items:
            return "View"
        if not self._items.display:
            return ""
        return "Tries" if self._items.is_paged else "Snapshots"

    def open_row(self, table: Table, row: Row) -> None:
        cycle = self._selected_try()
        if table is self._loops:
            self._go_to_items()
        elif (
            cycle
            and self._history
            and try_preview.commit_of(self._history.domain, cycle)
        ):
            commit = try_preview.commit_of(self._history.domain, cycle)
            self.post_message(OpenLink(CommitLink(commit)))
        else:
            super().open_row(table, row)

    # The keys that look.

    def applies(self, action: str) -> bool:
        loop = self.selected_loop()
        name, _, _argument = action.partition("(")
        if name == "signals":
            return bool(self.status and self.status.signal_counts()["unacknowledged"])
        if name in ("tab", "mark"):
            return self._previews_item and self._selected_try() is not None
        if name == "field":
            return loop is not None and bool(plots.other_columns(loop))
        if name == "review":
            return loop is not None and has_gain_to_review(loop)
        if name == "overlay":
            return len(self._loops.rows) > 1
        if name == "magnify":
            return self._items.display
        return super().applies(action)

    def _choose(self, choices: ChartChoices) -> None:
        self._choices = choices
        self.reload()

    def action_field(self, step: int) -> None:
        loop = self.selected_loop()
        # The empty name stands for the metric.
        columns = ["", *(plots.other_columns(loop) if loop else ())]
        if len(columns) == 1:
            self.toast_error("This loop has no other column of numbers.")
        column = self._choices.column
        position = columns.index(column) if column in columns else 0
        column = columns[(position + step) % len(columns)]
        self._choose(replace(self._choices, column=column))

    def action_magnify(self, step: int) -> None:
        zoom = max(-1, min(self._choices.zoom + step, _DEEPEST_ZOOM))
        self._choose(replace(self._choices, zoom=zoom))

    def action_overlay(self) -> None:
        key = "" if self._choices.overlay_key else self._loops.key
        if key:
            self.toast("Select another loop or run to see both. O ends the overlay.")
        self._choose(replace(self._choices, overlay_key=key))

    def action_mark(self) -> None:
        cycle = self._selected_try()
        if cycle is None or not self._previews_item:
            return
        if cycle in self._marked:
            self._marked = tuple(each for each in self._marked if each != cycle)
        else:
            self._marked = (*self._marked[-1:], cycle)
        self.reload()

    def leave_tab(self) -> None:
        if self._marked:
            self._marked = ()
            self.reload()
        else:
            super().leave_tab()

    def action_review(self) -> None:
        loop = self._loop_or_toast()
        if loop:
            self.post_message(OpenLink(SubjectLink("gain", loop.domain.name)))

    def action_signals(self) -> None:
        self.post_message(OpenLink(SubjectLink("signals")))
