"""The chart widget, and the plain values that describe what it draws."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rich.text import Text
from textual.app import App, RenderResult
from textual.geometry import Size
from textual_plotext import PlotextPlot

from ...core.base.text import number, one_line
from ..text import plain

SeriesKind = Literal[
    "line",  # a fine line
    "points",  # a marker at each point
    "measured",  # a fine line and the markers
    "level",  # markers right across the chart, at the height of its one point
    "band",  # a line made of markers
]
_COLOURS = {
    "blue": (58, 150, 221),
    "green": (60, 170, 90),
    "red": (225, 75, 85),
    "amber": (205, 145, 20),
    "grey": (135, 135, 135),
}
# plotext overflows on anything near the largest float.
_LARGEST_VALUE = 1e150
_SMALLEST_CHART = Size(width=24, height=5)
_COLUMNS_PER_X_TICK = 18
_MOST_Y_TICKS = 7
# The space above and below the values, as a share of their range.
_Y_MARGIN = 0.06


class Point(NamedTuple):
    """A point of a series. A line breaks where `y` is None."""

    x: float
    y: float | None


@dataclass(frozen=True)
class Series:
    """One line or set of points. Give each its own marker, to read without colour."""

    # An empty label leaves it out of the legend.
    label: str
    points: Sequence[Point]
    kind: SeriesKind = "line"
    colour: str = "blue"
    marker: str = "•"


@dataclass(frozen=True)
class Plot:
    """All that a chart shows."""

    title: str
    # Later series are drawn over earlier ones.
    series: Sequence[Series] = ()
    # The x values at which nothing was measured. They are marked along the bottom.
    gaps: Sequence[float] = ()
    x_label: Callable[[float], str] = "{:g}".format
    # Whether the x axis has ticks at whole numbers only.
    whole_x: bool = False
    # None fits the range to the values.
    y_range: tuple[float, float] | None = None
    # What to say when there are no points.
    empty: str = "Nothing to plot."


def _clamped(value: float) -> float:
    return max(-_LARGEST_VALUE, min(_LARGEST_VALUE, value))


def _y_values(points: Sequence[Point]) -> list[float]:
    return [_clamped(point.y) for point in points if point.y is not None]


def _unbroken_runs(points: Sequence[Point]) -> Iterator[list[Point]]:
    """The stretches of a series between its missing values."""
    for is_missing, run in itertools.groupby(points, key=lambda point: point.y is None):
        if not is_missing:
            yield list(run)


def _x_range(values: Sequence[float]) -> tuple[float, float]:
    low = min(values)
    high = max(values)
    if high > low:
        return low, high
    return low - 1, high + 1


def _y_range(values: Sequence[float]) -> tuple[float, float]:
    low = min(values)
    high = max(values)
    margin = (high - low) * _Y_MARGIN
    if high == low:
        # A flat series still needs an axis of some length, even at zero.
        margin = max(abs(high) * 0.05, 1e-9)
    return low - margin, high + margin


def _ticks(low: float, high: float, amount: int) -> list[float]:
    """Evenly spaced values, of which the first is `low` and the last `high`."""
    amount = max(2, amount)
    return [low + (high - low) * step / (amount - 1) for step in range(amount)]


def _digits_to_tell_apart(low: float, high: float) -> int:
    """Significant digits for the ticks of a range: more for a narrow one far from 0."""
    magnitude = max(abs(low), abs(high))
    shared_digits = math.ceil(math.log10(magnitude / (high - low)))
    return 3 + max(0, min(9, shared_digits))


def _legend(plot: Plot) -> Text:
    entries: list[Text] = []
    for series in plot.series:
        has_values = any(point.y is not None for point in series.points)
        if not (series.label and has_values):
            continue
        symbol = "⠒" if series.kind == "line" else series.marker
        red, green, blue = _COLOURS[series.colour]
        style = f"rgb({red},{green},{blue})"
        entries.append(Text.assemble((symbol, style), f" {one_line(series.label)}"))
    if plot.gaps:
        entries.append(Text("_ no measurement"))
    return Text("  ").join(entries)


class Chart(PlotextPlot):
    """Draws a `Plot`, with its title above and its legend below."""

    DEFAULT_CSS = """
    Chart {
        background: $surface;
        border-bottom: blank;
        border-subtitle-align: left;
        border-subtitle-color: $text;
    }
    """
    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __init__(self, *, id: str = "chart") -> None:
        super().__init__(id=id, classes="panel")
        self._content = Plot("")
        # Drawing is slow, so the last picture is kept with the size and theme it had.
        self._picture: RenderResult | None = None
        self._picture_is_for: tuple[Size, str] | None = None

    def show(self, plot: Plot) -> None:
        before = self._content
        self._content = plot
        self.border_title = plain(one_line(plot.title))
        self.border_subtitle = _legend(plot)
        is_same_picture = (
            plot.series == before.series
            and plot.gaps == before.gaps
            and plot.empty == before.empty
        )
        if not is_same_picture:
            self._picture = None
            self.refresh()

    def render(self) -> RenderResult:
        size_and_theme = (self.size, self.app.theme)
        if self._picture is not None and self._picture_is_for == size_and_theme:
            return self._picture

        plot = self._content
        xs = list(plot.gaps)
        ys: list[float] = []
        for series in plot.series:
            ys += _y_values(series.points)
            # A level spans whatever the others do, so its own x means nothing.
            if series.kind != "level":
                xs += [point.x for point in series.points]
        if not xs or not ys:
            return plain(plot.empty, "dim")
        width, height = self.size
        if width < _SMALLEST_CHART.width or height < _SMALLEST_CHART.height:
            return plain("Too small for the chart.", "dim")

        self._draw(plot, _x_range(xs), plot.y_range or _y_range(ys))
        self._picture = super().render()
        self._picture_is_for = size_and_theme
        return self._picture

    def _draw(
        self, plot: Plot, x_range: tuple[float, float], y_range: tuple[float, float]
    ) -> None:
        plt: Any = self.plt
        width, height = self.size
        low, high = y_range
        bottom = low
        if plot.gaps:
            # About one more line under the values, for the marks of the gaps.
            bottom -= (high - low) / max(3, height - 4)
        plt.clear_figure()
        plt.xlim(*x_range)
        plt.ylim(bottom, high)

        for series in plot.series:
            self._draw_series(series, x_range)
        if plot.gaps:
            heights = [bottom] * len(plot.gaps)
            plt.scatter(list(plot.gaps), heights, color=_COLOURS["grey"], marker="_")

        x_ticks = _ticks(*x_range, width // _COLUMNS_PER_X_TICK)
        if plot.whole_x:
            x_ticks = sorted({round(x) for x in x_ticks})
        plt.xticks(x_ticks, [plot.x_label(x) for x in x_ticks])
        y_ticks = _ticks(low, high, min(_MOST_Y_TICKS, (height - 1) // 2))
        digits = _digits_to_tell_apart(low, high)
        plt.yticks(y_ticks, [number(y, digits) for y in y_ticks])

    def _draw_series(self, series: Series, x_range: tuple[float, float]) -> None:
        plt: Any = self.plt
        colour = _COLOURS[series.colour]
        for run in _unbroken_runs(series.points):
            xs = [point.x for point in run]
            ys = _y_values(run)
            if series.kind == "level":
                plt.plot(x_range, [ys[0], ys[0]], color=colour, marker=series.marker)
            if series.kind == "band":
                plt.plot(xs, ys, color=colour, marker=series.marker)
            if series.kind in ("line", "measured") and len(run) > 1:
                plt.plot(xs, ys, color=colour, marker="braille")
            if series.kind in ("points", "measured"):
                plt.scatter(xs, ys, color=colour, marker=series.marker)
