"""Working out what the explorer shows, from what the operator has chosen."""

from dataclasses import dataclass, field, replace
from functools import partial

from rich.text import Text

from ...core.base.text import count
from ...core.operations.status import Status
from ...store.loop_queries import CycleRow
from ..charts.models import Plot, Point
from ..context import ScreenContext
from ..fetch_cache import FetchCache
from ..selection import selected_key_or_first, selected_or_first
from ..widgets.rows import Row
from . import paging, plots, snapshots, try_preview
from .facts import loop_facts
from .histories import ListedHistory, history_row, listed_histories
from .overlay import with_overlay
from .paging import PageRequest, TryPage
from .plots import ChartRequest
from .tries import try_number


@dataclass(frozen=True)
class ChartChoices:
    """What the operator has chosen for the chart."""

    # Each step above 0 halves the tries. At -1 the y range holds every kept value.
    zoom: int = 0
    # The column of a log that is charted in place of the metric.
    column: str = ""
    # The key of the history that stays on the chart beside the selected one.
    overlay_key: str = ""


@dataclass(frozen=True)
class LoopsInputs:
    """What the operator has chosen on the Loops screen."""

    history_key: str
    page: PageRequest
    # The selected try or snapshot; after a jump, the index of a row in its place.
    item_key: str
    landing_row: int | None
    # Whether the preview is of that item, and not of the whole loop.
    previews_item: bool
    pane: str
    marked: tuple[CycleRow, ...]
    chart: ChartChoices
    chart_width: int
    cache: FetchCache


@dataclass(frozen=True)
class LoopsPreview:
    """The text beside the tries."""

    title: str
    content: Text | list[Text]
    has_tabs: bool = False


@dataclass(frozen=True)
class LoopsView:
    """The list of loops, and the items, chart and preview of the selected history."""

    history_rows: list[Row] = field(default_factory=list[Row])
    history: ListedHistory | None = None
    title: str = ""
    # For snapshots it has only rows.
    page: TryPage = field(default_factory=TryPage)
    plot: Plot = field(default_factory=lambda: Plot(""))
    preview: LoopsPreview = field(default_factory=lambda: LoopsPreview("", Text()))


def _chart(
    context: ScreenContext,
    inputs: LoopsInputs,
    history: ListedHistory,
    other: ListedHistory | None,
    position: int,
    cursor: Point | None,
) -> Plot:
    """The chart around `position` in a history's extent, with `other` over it."""
    choices = inputs.chart
    column = (
        choices.column if choices.column in plots.other_columns(history.loop) else ""
    )
    first, last = plots.window(*history.extent, max(0, choices.zoom), position)
    request = ChartRequest(
        first, last, column, inputs.chart_width, whole_range=choices.zoom < 0
    )
    make = partial(plots.history_plot, context.database, history, request)
    plot = inputs.cache.get("plot", (history, request), make)
    if cursor and column:
        at_cursor = [p for each in plot.series for p in each.points if p.x == cursor.x]
        cursor = next((p for p in at_cursor if p.y is not None), Point(cursor.x, None))
    plot = replace(plot, cursor=cursor)
    if other is None or column:
        return plot
    if other.key == history.key:
        return replace(plot, title=f"{plot.title} · kept as an overlay")
    if other.of_snapshots != history.of_snapshots:
        return replace(plot, title=f"{plot.title} · tries and snapshots do not overlay")

    # Snapshots share their dates. Tries are counted from the start of each history.
    shift = 0 if history.of_snapshots else history.lines[0] - other.lines[0]
    other_first, other_last = other.extent
    if choices.zoom > 0 and not other.of_snapshots:
        other_first, other_last = first - shift, min(other_last, last - shift)
    request = ChartRequest(
        other_first, other_last, "", inputs.chart_width, whole_range=True
    )
    make = partial(plots.history_plot, context.database, other, request)
    other_plot = inputs.cache.get("overlay", (other, request), make)
    same_metric = other.domain.metric == history.domain.metric
    return with_overlay(
        plot, other_plot, other.name, x_shift=shift, same_metric=same_metric
    )


def _try_preview(
    context: ScreenContext, inputs: LoopsInputs, history: ListedHistory, cycle: CycleRow
) -> LoopsPreview:
    domain = history.domain
    # One mark is compared with the selected try, and two with each other.
    compared = {*inputs.marked, cycle} if len(inputs.marked) == 1 else inputs.marked
    if len(compared) == 2:
        earlier, later = sorted(compared, key=lambda each: each.line)
        numbers = [f"{try_number(domain, each.line):,}" for each in (earlier, later)]
        text = try_preview.comparison_text(context.workspace, domain, earlier, later)
        return LoopsPreview(f"From try {' to try '.join(numbers)} · Esc unmarks", text)
    make = partial(try_preview.try_text, context.workspace, domain, cycle, inputs.pane)
    text = inputs.cache.get(
        "try", (domain.name, cycle, inputs.pane, domain.history), make
    )
    return LoopsPreview(f"Try {try_number(domain, cycle.line):,}", text, has_tabs=True)


def _tries_title(history: ListedHistory, inputs: LoopsInputs, page: TryPage) -> str:
    tries = history.run.tries if history.run else history.domain.ledger.cycles
    title = count(tries, "try", "tries")
    if inputs.page.order is None:
        return f"{title}, newest first"
    is_cut = len(page.rows) == paging.MOST_SORTED < tries
    return f"{title}, the first {paging.MOST_SORTED:,} as sorted" if is_cut else title


def _with_tries(
    context: ScreenContext,
    inputs: LoopsInputs,
    history: ListedHistory,
    other: ListedHistory | None,
) -> LoopsView:
    load = partial(paging.load_page, context, history, inputs.page)
    page = inputs.cache.get("page", (history, inputs.page), load)
    cycle = selected_or_first(page.cycles, inputs.item_key, lambda each: str(each.line))
    if page.cycles and inputs.landing_row is not None:
        cycle = page.cycles[inputs.landing_row]
    line = cycle.line if cycle else history.lines[1]
    cursor = Point(cycle.line, cycle.metric_after) if cycle else None
    view = LoopsView(
        title=_tries_title(history, inputs, page),
        page=page,
        plot=_chart(context, inputs, history, other, line, cursor),
    )
    if cycle and inputs.previews_item:
        return replace(view, preview=_try_preview(context, inputs, history, cycle))
    return view


def _with_snapshots(
    context: ScreenContext,
    inputs: LoopsInputs,
    history: ListedHistory,
    other: ListedHistory | None,
) -> LoopsView:
    workspace = context.workspace
    series = history.domain.series.snapshots
    make_rows = partial(snapshots.snapshot_rows, workspace, history.domain)
    selected = selected_or_first(series[::-1], inputs.item_key, snapshots.key_of)
    position = series.index(selected) if selected else 0
    cursor = Point(snapshots.day_number(selected), selected.value) if selected else None
    view = LoopsView(
        title=f"{count(len(series), 'snapshot')}, newest first",
        page=TryPage(rows=inputs.cache.get("snapshots", history, make_rows)),
        plot=_chart(context, inputs, history, other, position, cursor),
    )
    if selected and inputs.previews_item:
        text = snapshots.snapshot_text(workspace, selected)
        return replace(view, preview=LoopsPreview(f"Snapshot of {selected.day}", text))
    return view


def loops_view(
    context: ScreenContext, status: Status, inputs: LoopsInputs
) -> LoopsView:
    histories = listed_histories(context, status, inputs.cache)
    if not histories:
        return LoopsView()
    history = histories[selected_key_or_first(histories, inputs.history_key)]
    other = histories.get(inputs.chart.overlay_key)
    with_items = _with_snapshots if history.of_snapshots else _with_tries
    view = with_items(context, inputs, history, other)
    preview = view.preview
    if not preview.title:
        preview = LoopsPreview(history.domain.name, loop_facts(context, history.loop))
    rows = [history_row(context.workspace, each) for each in histories.values()]
    return replace(view, history_rows=rows, history=history, preview=preview)
