"""The range of an axis, and its ticks."""

import sys

import pytest
from gatedeck.screens.charts.axes import (
    Axis,
    even_axis,
    range_of,
    round_ticks,
    tick_labels,
    y_range,
)
from gatedeck.screens.charts.models import Plot, Point, Series
from hypothesis import example, given
from hypothesis import strategies as st

HUGE = sys.float_info.max
FINITE = st.floats(allow_nan=False, allow_infinity=False)


def range_with(kept, rejected):
    series = [
        Series("kept", [Point(0, value) for value in kept]),
        Series("rejected", [Point(0, value) for value in rejected], sets_range=False),
    ]
    return y_range(Plot("", series))


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([0, 1], "0.0 0.5 1.0"),
        ([0.7512, 0.7581], "0.752 0.754 0.756 0.758"),
        ([-13, 27], "-10 0 10 20"),
        ([900, 4100], "1,000 2,000 3,000 4,000"),
        ([0, 4e12], "0 1e+12 2e+12 3e+12 4e+12"),
        ([1e-9, 2e-9], "1.0e-09 1.5e-09 2.0e-09"),
        ([100, 100], "95 100 105"),
        ([0, 0], "-1.0 -0.5 0.0 0.5 1.0"),
        ([-HUGE, HUGE], "-1.0e+300 -5.0e+299 0 5.0e+299 1.0e+300"),
    ],
)
def test_ticks_are_round(values, labels):
    assert tick_labels(round_ticks(*range_of(values), most=4)) == labels.split()


@given(st.lists(FINITE, min_size=1, max_size=3), st.integers(0, 12))
@example([5e-324, 1e-323], 4)
@example([HUGE, HUGE], 4)
@example([1, 1 + 2e-12], 12)
@example([0.1 + 0.2, 0.3], 4)
def test_any_values_get_ticks_in_their_range_with_distinct_labels(values, most):
    low, high = range_of(values)
    ticks = round_ticks(low, high, most)
    slack = (high - low) / 1000
    assert len(ticks) >= 2
    assert min(ticks) >= low - slack
    assert max(ticks) <= high + slack
    assert len(set(tick_labels(ticks))) == len(ticks)


@given(st.lists(FINITE, min_size=1, max_size=3), st.integers(2, 40))
def test_an_even_axis_has_a_row_for_any_value_and_labels_for_its_ticks(values, rows):
    axis, ticks = even_axis(*range_of(values), rows)
    assert {axis.cell(value) for value in [*values, *ticks]} <= set(range(rows))
    assert len(set(tick_labels(ticks))) == len(ticks)


def test_an_axis_spreads_its_range_over_its_cells():
    axis = Axis(low=10, high=20, cells=11)
    assert [axis.cell(value) for value in (10, 13, 20)] == [0, 3, 10]
    assert axis.value(3) == 13


def test_a_far_rejected_value_does_not_flatten_the_kept_ones():
    assert range_with(kept=[0.8, 0.9], rejected=[0.0, 55]) == (0.8, 0.9)


def test_a_near_rejected_value_stretches_the_range():
    assert range_with(kept=[0.8, 0.9], rejected=[0.78]) == (0.78, 0.9)


def test_a_far_kept_value_is_always_in_range():
    assert range_with(kept=[0.8, 0.81, 0.82, 55], rejected=[]) == (0.8, 55)


def test_with_one_kept_value_the_bulk_of_the_others_sets_the_range():
    rejected = [0.7, 0.72, 0.74, 0.76, 55]
    assert range_with(kept=[0.8], rejected=rejected) == (0.7, 0.8)


def test_a_given_range_is_kept():
    plot = Plot("", [Series("", [Point(0, 5)])], y_range=(0, 1))
    assert y_range(plot) == (0, 1)
