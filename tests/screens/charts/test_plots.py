"""Drawing a plot."""

import sys
from typing import get_args

import pytest
from gatedeck.screens.charts.models import Plot, Point, Series, SeriesKind
from gatedeck.screens.charts.plots import PlotPicture, is_empty, legend
from hypothesis import assume, given
from hypothesis import strategies as st

HUGE = sys.float_info.max
VALUES = st.floats(-HUGE, HUGE) | st.sampled_from([HUGE, -HUGE, 5e-324, 0, 0.5])
# Lines of a ledger, days and seconds are all far below this.
XS = st.integers(0, 50) | st.floats(-1e12, 1e12)
# The longest label of a tick, the axis and two columns to draw in.
NARROWEST = 25
KEPT = Series("kept", [Point(1, 0.8), Point(5, 0.85), Point(9, 0.9)], "points")


@st.composite
def any_series(draw):
    kind = draw(st.sampled_from(get_args(SeriesKind)))
    values = VALUES if kind == "level" else VALUES | st.none()
    points = draw(st.lists(st.builds(Point, XS, values), min_size=1, max_size=6))
    return Series(
        "a",
        sorted(points, key=lambda each: each.x),
        kind,
        sets_range=draw(st.booleans()),
    )


PLOTS = st.builds(
    Plot,
    title=st.just(""),
    series=st.lists(any_series(), min_size=1, max_size=3),
    gaps=st.lists(st.tuples(XS, XS).map(sorted), max_size=2),
    boundaries=st.lists(XS, max_size=2),
    cursor=st.none() | st.builds(Point, XS, VALUES | st.none()),
    whole_x=st.booleans(),
)


def drawn(*series, **options):
    """The rows of a plot from the top, without its x axis."""
    picture = PlotPicture(Plot("", series, **options), width=60, height=12)
    return [line.plain for line in picture.lines()[:-2]]


def rows_with(mark, rows):
    return [number for number, row in enumerate(rows) if mark in row]


def level(value, marker):
    return Series("", [Point(0, value)], "level", marker=marker)


@given(PLOTS, st.integers(NARROWEST, 200), st.integers(4, 40))
def test_any_plot_fills_its_size_exactly(plot, width, height):
    assume(not is_empty(plot))
    lines = PlotPicture(plot, width, height).lines()
    assert [line.cell_len for line in lines] == [width] * height


@given(PLOTS, st.integers(-2, NARROWEST), st.integers(0, 4))
def test_a_plot_without_room_keeps_two_rows_and_its_axis(plot, width, height):
    assume(not is_empty(plot))
    lines = PlotPicture(plot, width, height).lines()
    assert len(lines) == 4
    assert max(line.cell_len for line in lines) <= NARROWEST


def test_rising_points_go_from_the_left_edge_up_to_the_right_one():
    columns = [row.index("●") for row in drawn(KEPT) if "●" in row]
    assert columns == [59, 32, 6]


def test_a_point_is_on_the_row_of_its_tick():
    labels = [row.split()[0] for row in drawn(KEPT) if "●" in row]
    assert labels == ["0.90", "0.85", "0.80"]


@pytest.mark.parametrize(("value", "text", "row"), [(55, "▲ 55", 0), (-3, "▼ -3", 9)])
def test_an_outlier_is_an_arrow_at_the_edge_with_its_value(value, text, row):
    rejected = Series("rejected", [Point(3, value)], "points", sets_range=False)
    rows = drawn(rejected, KEPT)
    assert rows_with(text, rows) == [row]
    assert rows_with("●", rows) == rows_with("●", drawn(KEPT))


@pytest.mark.parametrize("baseline", [0.8001, 0.85, 0.9])
def test_a_baseline_and_a_limit_close_below_it_are_apart_and_at_their_height(baseline):
    rows = drawn(level(baseline, "┄"), level(baseline - 0.0001, "╌"), KEPT)
    assert rows_with("⣀⠉⣀⠉", rows) == rows_with("┄", drawn(level(baseline, "┄"), KEPT))


def test_a_gap_is_a_band_of_the_full_height():
    assert rows_with("░", drawn(KEPT, gaps=[(2, 3)])) == list(range(10))


def test_a_line_breaks_where_nothing_was_measured():
    points = [Point(1, 0), Point(2, 0), Point(3, None), Point(4, 1), Point(5, 1)]
    rows = drawn(Series("", points))
    assert len([row for row in rows if not row.rstrip().endswith(("│", "┤"))]) == 2


def test_a_click_on_a_point_finds_it():
    picture = PlotPicture(Plot("", [KEPT], cursor=Point(5, 0.85)), 60, 12)
    (row,) = [line.plain for line in picture.lines() if "◉" in line.plain]
    assert picture.x_at(row.index("◉")) == 5


def test_whole_ticks_have_no_fractions():
    plot = Plot("", [Series("", [Point(1, 0), Point(3, 1)])], whole_x=True)
    labels = PlotPicture(plot, 120, 12).lines()[-1]
    assert labels.plain.split() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "series", [[], [level(1, "┄")], [Series("", [Point(1, None)])]]
)
def test_a_plot_without_a_measured_point_is_empty(series):
    assert is_empty(Plot("", series))


def test_the_legend_names_only_what_is_drawn():
    plot = Plot("", [Series("rejected", []), KEPT], gaps=[(2, 3)])
    assert legend(plot, 22).plain == "● kept  ░ not measured"
    assert legend(plot, 21).plain == "● kept"
