"""Drawing a bar chart."""

import sys

from gatedeck.screens.charts.bars import bar_lines, legend
from gatedeck.screens.charts.models import Bar, BarChart
from hypothesis import given
from hypothesis import strategies as st

HUGE = sys.float_info.max
VALUES = st.floats(-HUGE, HUGE) | st.sampled_from([HUGE, -HUGE, 5e-324, 0, 0.5])
BARS = st.builds(
    Bar,
    label=st.text("ab -模", max_size=60),
    value=VALUES | st.none(),
    caption=st.text("0.5", max_size=40),
    interval=st.none() | st.tuples(VALUES, VALUES).map(sorted),
)
CHARTS = st.builds(
    BarChart, st.just(""), st.lists(BARS, max_size=4), VALUES | st.none()
)
# A label, the narrowest bar and the longest of those captions.
NARROWEST = 26


def drawn(*bars, width=15, **options):
    return [line.plain for line in bar_lines(BarChart("", bars, **options), width)]


@given(CHARTS, st.integers(-2, 200))
def test_any_chart_has_a_line_for_each_bar_within_its_width(chart, width):
    lines = bar_lines(chart, width)
    assert len(lines) == len(chart.bars)
    assert all(line.cell_len <= max(width, NARROWEST) for line in lines)


def test_bars_start_at_zero():
    assert drawn(Bar("a", 10, "x"), Bar("b", 5, "y")) == [
        "a ■■■■■■■■■■■ x",
        "b ■■■■■■      y",
    ]


def test_a_negative_bar_goes_left():
    assert drawn(Bar("a", -5, "x"), Bar("b", 5, "y")) == [
        "a ■■■■■■      x",
        "b      ■■■■■■ y",
    ]


def test_no_value_is_no_bar():
    assert drawn(Bar("a", None, "–")) == ["a ·           –"]


def test_an_interval_and_a_level_are_drawn_over_the_bar():
    bar = Bar("a", 7, "x", interval=(4, 10))
    assert drawn(bar, level=2) == ["a ■■┃■├──●──┤ x"]


def test_a_long_label_keeps_its_end():
    (line,) = drawn(Bar("model-swap-large", 1, "x"))
    assert line.startswith("…large ")


def test_the_legend_names_the_level_and_the_intervals():
    chart = BarChart("", [Bar("a", 1, "", interval=(0, 2))], 0.5, "chance")
    assert legend(chart).plain == "┃ chance  ├┤ interval"
