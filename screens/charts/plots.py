"""Drawing a `Plot`."""

from collections.abc import Iterator
from itertools import pairwise

from rich.text import Text
from textual.geometry import clamp

from ...core.base.text import number, one_line
from ...core.base.values import grouped
from .. import theme
from ..text import muted
from . import axes
from .axes import Axis
from .canvas import Canvas
from .models import Plot, Point, Series

# The axis, and its labels under it.
X_AXIS_LINES = 2
_FEWEST_ROWS = 4
_MOST_ROWS = 22
_COLUMNS_PER_X_TICK = 12
# Still long enough for "baseline" and its number.
_SHORT_LABEL = 18
_GAP_MARK = "░"
_BOUNDARY_MARK = "┊"
_CURSOR_MARK = "◉"
_LOW_AND_HIGH_MARKS = "⣀⠉"
_SYMBOL_OF_KIND = {"line": "⠒", "steps": "─"}
# What an outlier's label may cover.
_BACKGROUND = f" {_BOUNDARY_MARK}{_GAP_MARK}┄╌┈{_LOW_AND_HIGH_MARKS}"


def _x_values(plot: Plot) -> list[float]:
    values = [edge for gap in plot.gaps for edge in gap]
    for series in plot.series:
        # A level spans whatever the others do, so its own x means nothing.
        if series.kind != "level":
            values += [point.x for point in series.points]
    return values


def is_empty(plot: Plot) -> bool:
    return not _x_values(plot) or not any(series.values for series in plot.series)


def useful_rows(plot: Plot) -> int:
    """The most rows that show anything more: a few values need only a few."""
    distinct = {value for series in plot.series for value in series.values}
    return clamp(2 * len(distinct) + 1, _FEWEST_ROWS, _MOST_ROWS)


def _legend_entries(plot: Plot, longest_label: int) -> list[Text]:
    entries: list[Text] = []
    for series in reversed(plot.series):
        if series.label and series.values:
            symbol = _SYMBOL_OF_KIND.get(series.kind, series.marker)
            label = muted(f" {one_line(series.label, longest_label)}")
            entries.append(Text.assemble((symbol, series.style), label))
    if plot.gaps:
        entries.append(muted(f"{_GAP_MARK} not measured"))
    if plot.boundaries:
        entries.append(muted(f"{_BOUNDARY_MARK} new run"))
    return entries


def legend(plot: Plot, width: int) -> Text:
    """The entries that fit the width. Long labels are cut before any is left out."""
    gap = Text("  ")
    entries = _legend_entries(plot, width)
    if gap.join(entries).cell_len > width:
        entries = _legend_entries(plot, _SHORT_LABEL)
    while len(entries) > 1 and gap.join(entries).cell_len > width:
        entries.pop()
    return gap.join(entries)


class PlotPicture:
    """A plot that is not empty, drawn at one size."""

    def __init__(self, plot: Plot, width: int, height: int) -> None:
        self._plot = plot
        rows = max(2, height - X_AXIS_LINES)
        self._y, ticks = axes.even_axis(*axes.y_range(plot), rows)
        self._y_labels = {
            self._y.cell(tick): label
            for tick, label in zip(ticks, axes.tick_labels(ticks), strict=True)
        }
        self._label_width = max(map(len, self._y_labels.values()))
        # The labels, a space and the axis.
        self._margin = self._label_width + 2
        columns = max(2, width - self._margin)
        xs = _x_values(plot) + ([plot.cursor.x] if plot.cursor else [])
        if len(set(xs)) == 1:
            xs = [xs[0] - 1, xs[0] + 1]
        self._x = Axis(*axes.range_of(xs), columns)
        self._canvas = Canvas(columns, rows)
        self._draw()

    def x_at(self, column: int) -> float:
        """The x of the point nearest to a column of the picture."""
        clicked = self._x.value(column - self._margin)
        return min(_x_values(self._plot), key=lambda x: abs(x - clicked))

    def _draw(self) -> None:
        plot = self._plot
        for first, last in plot.gaps:
            for column in range(self._x.cell(first), self._x.cell(last) + 1):
                self._canvas.upright(column, _GAP_MARK, theme.FAINT)
        for boundary in plot.boundaries:
            self._canvas.upright(self._x.cell(boundary), _BOUNDARY_MARK, theme.MUTED)
        if plot.cursor:
            self._canvas.upright(self._x.cell(plot.cursor.x), "│", theme.FAINT)
        self._draw_levels([each for each in plot.series if each.kind == "level"])
        for series in plot.series:
            if series.kind != "level":
                self._draw_series(series)
        self._label_outliers()
        if plot.cursor and plot.cursor.y is not None:
            row = clamp(self._y.cell(plot.cursor.y), 0, self._y.cells - 1)
            column = self._x.cell(plot.cursor.x)
            self._canvas.put(column, row, _CURSOR_MARK, theme.STRONG)

    def _draw_levels(self, levels: list[Series]) -> None:
        """Each is on its true row. Two on one row take turns, at its top and bottom."""
        by_value = {level.values[0]: level for level in levels}
        by_row = grouped(by_value.values(), lambda level: self._y.cell(level.values[0]))
        for row, in_row in by_row.items():
            if not 0 <= row < self._y.cells:
                continue
            # Later series are drawn over earlier ones.
            pair = sorted(in_row[-2:], key=lambda level: level.values[0])
            marks = _LOW_AND_HIGH_MARKS if len(pair) > 1 else pair[0].marker
            for column in range(self._x.cells):
                turn = column % len(pair)
                self._canvas.put(column, row, marks[turn], pair[turn].style)

    def _outlier_mark(self, value: float) -> str:
        """An arrow for a value that is outside the range, and otherwise nothing."""
        row = self._y.cell(value)
        if row >= self._y.cells:
            return "▲"
        return "▼" if row < 0 else ""

    def _cell_of(self, x: float, y: float) -> tuple[int, int]:
        return self._x.cell(x), clamp(self._y.cell(y), 0, self._y.cells - 1)

    def _draw_series(self, series: Series) -> None:
        for start, end in pairwise(series.points):
            if start.y is None or end.y is None:
                continue
            if series.kind == "steps":
                cells = self._cell_of(start.x, start.y), self._cell_of(end.x, end.y)
                self._canvas.stair(*cells, series.style)
            elif series.kind in ("line", "measured"):
                self._canvas.fine_line(
                    (self._x.position(start.x), self._y.position(start.y)),
                    (self._x.position(end.x), self._y.position(end.y)),
                    series.style,
                )
        if series.kind in ("points", "measured"):
            for x, y in series.points:
                if y is not None:
                    mark = self._outlier_mark(y) or series.marker
                    self._canvas.put(*self._cell_of(x, y), mark, series.style)

    def _outliers(self) -> Iterator[Point]:
        for series in self._plot.series:
            if series.kind in ("points", "measured"):
                for point in series.points:
                    if point.y is not None and self._outlier_mark(point.y):
                        yield point

    def _label_outliers(self) -> None:
        """Write each outlier's value beside its arrow, where that covers no data."""
        for x, y in self._outliers():
            column, row = self._cell_of(x, y or 0)
            label = f" {number(y, 3)} "
            for start in (column + 1, column - len(label)):
                columns = range(start, start + len(label))
                covered = [self._canvas.character_at(each, row) for each in columns]
                is_inside = start >= 0 and columns[-1] < self._x.cells
                if is_inside and all(each in _BACKGROUND for each in covered):
                    self._canvas.put(start, row, label, theme.MUTED)
                    break

    def _x_ticks(self) -> list[float]:
        plot = self._plot
        low = self._x.low - plot.x_origin
        high = self._x.high - plot.x_origin
        widest = max(_COLUMNS_PER_X_TICK, len(plot.x_label(self._x.high)) + 3)
        ticks = axes.round_ticks(low, high, self._x.cells // widest)
        if plot.whole_x and ticks[1] - ticks[0] < 1:
            ticks = axes.multiples(1, low, high)
        return [tick + plot.x_origin for tick in ticks]

    def _x_axis(self) -> list[Text]:
        rule = Canvas(self._margin + self._x.cells, rows=2)
        rule.across(1, self._margin, rule.columns, "─", theme.FAINT)
        rule.put(self._margin - 1, 1, "└", theme.FAINT)
        free_from = 0
        for tick in self._x_ticks():
            column = self._margin + self._x.cell(tick)
            label = self._plot.x_label(tick)
            start = clamp(column - len(label) // 2, 0, rule.columns - len(label))
            if start >= free_from:
                rule.put(column, 1, "┬", theme.FAINT)
                rule.put(start, 0, label, theme.MUTED)
                free_from = start + len(label) + 2
        if self._plot.cursor:
            column = self._margin + self._x.cell(self._plot.cursor.x)
            rule.put(column, 1, "┴", theme.STRONG)
        return [rule.line(1), rule.line(0)]

    def lines(self) -> list[Text]:
        lines: list[Text] = []
        for row in reversed(range(self._y.cells)):
            label = self._y_labels.get(row, "")
            margin = muted(label.rjust(self._label_width))
            axis = (" ┤" if label else " │", theme.FAINT)
            lines.append(Text.assemble(margin, axis, self._canvas.line(row)))
        return [*lines, *self._x_axis()]
