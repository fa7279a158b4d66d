"""Meters and sparklines."""

import sys

import pytest
from gatedeck.core.config.spend import SpendSettings
from gatedeck.screens import theme
from gatedeck.screens.gauges import limit_meters, meter, sparkline
from hypothesis import given
from hypothesis import strategies as st

HUGE = sys.float_info.max
FINITE = st.floats(-HUGE, HUGE)


@pytest.mark.parametrize(
    ("value", "limit", "filled"),
    [(0, 10, 0), (-1, 10, 0), (0.001, 10, 1), (5, 10, 8), (10, 10, 16), (99, 0, 16)],
)
def test_a_meter_fills_towards_its_limit(value, limit, filled):
    bar = "█" * filled + "░" * (16 - filled)
    assert meter(value, limit, "used").plain == f"{bar} used"


@pytest.mark.parametrize(("value", "is_red"), [(10, False), (10.01, True)])
def test_a_meter_turns_red_only_beyond_its_limit(value, is_red):
    styles = [span.style for span in meter(value, 10, "").spans]
    assert (theme.BAD in styles) == is_red


def test_spend_is_measured_against_both_limits():
    meters = dict(limit_meters(50, SpendSettings(soft_limit=100, hard_limit=200)))
    assert meters["Soft limit"].plain == "████████░░░░░░░░ $50.00 of $100"
    assert meters["Hard limit"].plain == "████░░░░░░░░░░░░ $50.00 of $200"


@pytest.mark.parametrize(
    ("values", "line"),
    [
        (range(7), "▁▂▃▄▅▆▇"),
        ([1, None, 2], "▁·▇"),
        ([3, 3], "▄▄"),
        ([None], "·"),
        ([], ""),
        ([-HUGE, HUGE], "▁▇"),
    ],
)
def test_a_sparkline(values, line):
    assert sparkline(values, 8).plain == line


def test_a_thinned_sparkline_starts_and_ends_where_its_series_does():
    assert sparkline([0, *[7] * 98, 1], 4).plain == "▁▇▇▂"


@given(st.lists(FINITE | st.none(), max_size=40), st.integers(0, 20))
def test_any_sparkline_has_a_bar_for_each_value_up_to_its_width(values, width):
    assert sparkline(values, width).cell_len == min(width, len(values))
