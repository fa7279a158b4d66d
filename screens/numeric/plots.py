"""Charts of one field of a record, pass by pass, against its golden."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.base.values import as_list, as_number, dig, leaves
from ...core.numeric.verdict import GoldenVerdict
from .. import theme
from ..charts.models import Plot, Point, Series


class PlottableField(NamedTuple):
    """A number that the passes of one stage of a record hold."""

    stage: str
    # Its path within a pass. Empty if the pass is itself a number.
    name: str


def plottable_fields(verdict: GoldenVerdict) -> list[PlottableField]:
    """Every field that can be plotted, with those that diverged first."""
    fields = dict.fromkeys(
        PlottableField(stage, name)
        for stage, passes in verdict.golden.stages.items()
        for one_pass in as_list(passes)
        for name, value in leaves(one_pass)
        if isinstance(value, float)
    )
    differences = verdict.comparison.differences
    differing = [PlottableField(each.stage, each.field) for each in differences]
    diverged = [field for field in differing if field in fields]
    return list(dict.fromkeys([*diverged, *fields]))


def _value_in_each_pass(passes: object, name: str) -> list[float | None]:
    if not name:
        return [as_number(one_pass) for one_pass in as_list(passes)]
    return [as_number(dig(one_pass, name)) for one_pass in as_list(passes)]


def _points(
    values: list[float | None],
    golden: list[float | None],
    height: Callable[[float, float], float],
) -> list[Point]:
    """A point for each pass, at the `height` for its value and its golden value."""
    points: list[Point] = []
    pairs = zip(values, golden, strict=False)
    for pass_number, (value, golden_value) in enumerate(pairs, 1):
        if value is None or golden_value is None:
            points.append(Point(pass_number, None))
        else:
            points.append(Point(pass_number, height(value, golden_value)))
    return points


def field_plot(
    verdict: GoldenVerdict,
    field: PlottableField,
    selected_pass: int | None,
    *,
    as_error: bool,
) -> Plot:
    """The observed values, the golden ones, and the band of tolerance around those.

    The band is usually too thin to see beside the values. `as_error` subtracts the
    golden from everything, which makes it visible.
    """
    tolerance = verdict.golden.tolerance(field.stage, verdict.comparison.tier)
    golden = _value_in_each_pass(verdict.golden.stages.get(field.stage), field.name)
    observed = _value_in_each_pass(verdict.observed.get(field.stage), field.name)

    def height(value: float, golden_value: float) -> float:
        return value - golden_value if as_error else value

    def upper_edge(value: float, golden_value: float) -> float:
        return height(value + tolerance.allowance(golden_value), golden_value)

    def lower_edge(value: float, golden_value: float) -> float:
        return height(value - tolerance.allowance(golden_value), golden_value)

    failing_passes = {
        difference.pass_number
        for difference in verdict.comparison.differences
        if PlottableField(difference.stage, difference.field) == field
    }
    observed_points = _points(observed, golden, height)
    outside = [point for point in observed_points if point.x in failing_passes]
    series = [
        Series("tolerance", _points(golden, golden, upper_edge), style=theme.NEEDS_YOU),
        Series("", _points(golden, golden, lower_edge), style=theme.NEEDS_YOU),
        Series("golden", _points(golden, golden, height), style=theme.MUTED),
        Series("observed", observed_points, "measured"),
        Series("outside", outside, "points", theme.BAD, "✕"),
    ]
    title = f"{field.stage} {field.name}"
    if as_error:
        title += ", observed − golden"
    cursor = next((each for each in observed_points if each.x == selected_pass), None)
    return Plot(title, series, cursor=cursor, x_label="pass {:g}".format, whole_x=True)
