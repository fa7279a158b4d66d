"""The plain values that describe a chart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .. import theme

SeriesKind = Literal[
    "line",  # a fine line
    "points",  # a marker at each point
    "measured",  # a fine line and the markers
    "steps",  # a staircase, which holds each value until the next
    "level",  # markers right across the chart, at the height of its one point
]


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
    style: str = theme.DATA
    marker: str = "●"
    # Whether the y range must hold it. If not, a far point becomes a mark at the edge.
    sets_range: bool = True

    @property
    def values(self) -> list[float]:
        return [point.y for point in self.points if point.y is not None]


@dataclass(frozen=True)
class Plot:
    """A chart of values along an axis."""

    title: str
    # Later series are drawn over earlier ones.
    series: Sequence[Series] = ()
    # The first and last x of each stretch in which nothing was measured.
    gaps: Sequence[tuple[float, float]] = ()
    # The x values at which a new run begins.
    boundaries: Sequence[float] = ()
    # The point that is selected in a list beside the chart.
    cursor: Point | None = None
    x_label: Callable[[float], str] = field(default="{:g}".format, compare=False)
    # Whether the x axis has ticks at whole numbers only.
    whole_x: bool = False
    # The x that the ticks are counted from, so that their labels are round.
    x_origin: float = 0
    # None fits the range to the values.
    y_range: tuple[float, float] | None = None
    # What to say when there are no points.
    empty: str = "Nothing to plot."


class Bar(NamedTuple):
    """One named value of a `BarChart`."""

    label: str
    value: float | None
    # The value in words, and whatever else goes after the bar.
    caption: str
    style: str = theme.DATA
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class BarChart:
    """A chart of a few named values, each on a line."""

    title: str
    bars: Sequence[Bar]
    # A value to draw a rule at, such as chance, and what to call it.
    level: float | None = None
    level_label: str = ""
