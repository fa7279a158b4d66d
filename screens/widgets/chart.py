"""The one chart. A line breaks wherever a value is missing."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rich.text import Text
from textual.app import App, RenderResult
from textual_plotext import PlotextPlot

from ...core.base.text import number, one_line
from ..text import plain

Point = tuple[float, float | None]
SeriesKind = Literal["line", "points", "measured", "level", "band"]
_COLOURS = {
    "blue": (58, 150, 221),
    "green": (60, 170, 90),
    "red": (225, 75, 85),
    "amber": (205, 145, 20),
    "grey": (135, 135, 135),
}
_HUGE = 1e150  # plotext overflows on anything near the largest float


@dataclass(frozen=True)
class Series:
    """Markers differ as well as colours, so the chart still reads without colour."""

    label: str
    points: Sequence[Point]
    kind: SeriesKind = "line"
    colour: str = "blue"
    marker: str = "•"


@dataclass(frozen=True)
class Plot:
    """`gaps` are the x values at which nothing was measured."""

    title: str
    series: Sequence[Series] = ()
    gaps: Sequence[float] = ()
    x_label: Callable[[float], str] = lambda x: f"{x:g}"
    whole_x: bool = False
    y_range: tuple[float, float] | None = None
    empty: str = "Nothing to plot."


def _ticks(low: float, high: float, amount: int) -> list[float]:
    return [low + (high - low) * step / (amount - 1) for step in range(amount)]


def _padded(values: Sequence[float], share: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = (
        (high - low) * share
        if high > low
        else max(abs(high) * 0.05, 1e-9)
        if share
        else 1
    )
    return low - margin, high + margin


def _legend(plot: Plot) -> Text:
    entries = [
        Text.assemble(
            (
                "⠒" if series.kind == "line" else series.marker,
                "rgb({},{},{})".format(*_COLOURS[series.colour]),
            ),
            f" {one_line(series.label)}",
        )
        for series in plot.series
        if series.label and any(y is not None for _, y in series.points)
    ]
    return Text("  ").join(
        [*entries, *([Text("_ no measurement")] if plot.gaps else [])]
    )


class Chart(PlotextPlot):
    DEFAULT_CSS = """
    Chart { background: $surface; border-bottom: blank; border-subtitle-align: left; border-subtitle-color: $text; }
    """
    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __init__(self, *, id: str = "chart") -> None:
        super().__init__(id=id, classes="panel")
        self._shown = Plot("")
        self._drawn: tuple[object, RenderResult] | None = None

    def show(self, plot: Plot) -> None:
        same = (plot.series, plot.gaps, plot.empty) == (
            self._shown.series,
            self._shown.gaps,
            self._shown.empty,
        )
        self._shown, self.border_title = plot, plain(one_line(plot.title))
        self.border_subtitle = _legend(plot)
        if not same:
            self._drawn = None
            self.refresh()

    def _draw_series(self, series: Series, x_range: tuple[float, float]) -> None:
        plt: Any = self.plt
        colour = _COLOURS[series.colour]
        for known, run in itertools.groupby(
            series.points, key=lambda point: point[1] is not None
        ):
            points = [(x, max(-_HUGE, min(_HUGE, y or 0))) for x, y in run]
            xs, ys = [x for x, _ in points], [y for _, y in points]
            if not known:
                continue
            if series.kind == "level":
                plt.plot(x_range, [ys[0], ys[0]], color=colour, marker=series.marker)
            elif series.kind == "band":
                plt.plot(xs, ys, color=colour, marker=series.marker)
            elif series.kind != "points" and len(points) > 1:
                plt.plot(xs, ys, color=colour, marker="braille")
            if series.kind in ("points", "measured"):
                plt.scatter(xs, ys, color=colour, marker=series.marker)

    def _draw(self, xs: list[float], ys: list[float], height: int) -> None:
        plt: Any = self.plt
        plot, x_range, (low, high) = (
            self._shown,
            _padded(xs, 0),
            self._shown.y_range or _padded(ys, 0.06),
        )
        y_ticks = _ticks(low, high, max(2, min(7, (height - 1) // 2)))
        floor = low - (high - low) / max(3, height - 4) if plot.gaps else low
        plt.clear_figure()
        plt.xlim(*x_range)
        plt.ylim(floor, high)
        for series in plot.series:
            self._draw_series(series, x_range)
        if plot.gaps:
            plt.scatter(
                list(plot.gaps),
                [floor] * len(plot.gaps),
                color=_COLOURS["grey"],
                marker="_",
            )
        x_ticks = _ticks(*x_range, max(2, self.size.width // 18))
        x_ticks = sorted({round(x) for x in x_ticks}) if plot.whole_x else x_ticks
        plt.xticks(x_ticks, [plot.x_label(x) for x in x_ticks])
        digits = 3 + max(
            0, min(9, math.ceil(math.log10(max(abs(low), abs(high)) / (high - low))))
        )
        plt.yticks(y_ticks, [number(y, digits) for y in y_ticks])

    def render(self) -> RenderResult:
        plot, key = self._shown, (self.size, self.app.theme)
        if self._drawn and self._drawn[0] == key:
            return self._drawn[1]
        xs = [x for s in plot.series if s.kind != "level" for x, _ in s.points] + list(
            plot.gaps
        )
        ys = [
            max(-_HUGE, min(_HUGE, y))
            for series in plot.series
            for _, y in series.points
            if y is not None
        ]
        if not xs or not ys or self.size.height < 5 or self.size.width < 24:
            return plain(
                plot.empty if not xs or not ys else "Too small for the chart.", "dim"
            )
        self._draw(xs, ys, self.size.height)
        self._drawn = key, super().render()
        return self._drawn[1]
