"""One history drawn over the chart of another."""

from dataclasses import replace

from .. import theme
from ..charts.models import Plot, Point, Series


def _main_line(plot: Plot) -> Series | None:
    """The series that tells a history's course: the best so far, or the values."""
    drawn = [each for each in plot.series if each.kind != "level" and each.values]
    lines = [each for each in drawn if each.kind != "points"]
    return next(iter(lines or drawn[::-1]), None)


def _as_change(point: Point, start: float) -> Point:
    if point.y is None:
        return point
    return Point(point.x, 100 * (point.y - start) / abs(start))


def _series_as_change(series: Series, start: float) -> Series:
    return replace(series, points=[_as_change(each, start) for each in series.points])


def with_overlay(
    plot: Plot, other: Plot, name: str, *, x_shift: float, same_metric: bool
) -> Plot:
    """Add the course of `other`, moved right by `x_shift`.

    Two metrics share no scale, so then both become percentages of their first value.
    """
    own = _main_line(plot)
    line = _main_line(other)
    if own is None or line is None:
        return replace(plot, title=f"{plot.title} · nothing of {name} to overlay")
    points = [Point(point.x + x_shift, point.y) for point in line.points]
    line = replace(line, label="", points=points, style=theme.OTHER_DATA, marker="◆")
    # Markers as well, so that it differs from the other line by more than its colour.
    added = [replace(line, sets_range=True), replace(line, label=name, kind="points")]
    if same_metric:
        # Just under the top series, which also puts it early in the legend.
        *under, top = plot.series
        return replace(plot, series=[*under, *added, top])

    own_start = own.values[0]
    other_start = line.values[0]
    if not own_start or not other_start:
        return replace(plot, title=f"{plot.title} · no scale in common with {name}")
    series = [
        _series_as_change(each, own_start)
        for each in plot.series
        if each.kind != "level"
    ]
    return replace(
        plot,
        title=f"% change from the first value · {plot.title}",
        series=[*(_series_as_change(each, other_start) for each in added), *series],
        cursor=_as_change(plot.cursor, own_start) if plot.cursor else None,
    )
