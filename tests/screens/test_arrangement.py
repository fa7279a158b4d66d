"""Where panels go, in a terminal of any size."""

from itertools import combinations

import pytest
from gatedeck.screens.arrangement import Above, Beside, HeightWish, arrange, share_lines
from hypothesis import given
from hypothesis import strategies as st
from textual.geometry import Region, Size

PANELS = ["list", "chart", "preview"]
LAYOUT = Beside("list", Above("chart", "preview"), share=0.25)
WISHES = st.builds(HeightWish, st.integers(1, 12), st.integers(1, 80), st.booleans())
SIZES = st.builds(Size, st.integers(1, 119) | st.integers(120, 300), st.integers(1, 70))


def draw_layout(draw, panels):
    if len(panels) == 1:
        return panels[0]
    split = draw(st.integers(1, len(panels) - 1))
    first = draw_layout(draw, panels[:split])
    second = draw_layout(draw, panels[split:])
    if draw(st.booleans()):
        return Above(first, second)
    return Beside(first, second, draw(st.floats(0.3, 0.7)))


@st.composite
def arrangements(draw):
    """The size of a frame, the panel with the focus, and the regions in the frame."""
    panels = list("abcde"[: draw(st.integers(1, 5))])
    layout = draw_layout(draw, panels)
    wishes = {panel: draw(WISHES) for panel in panels}
    priority = draw(st.permutations(panels))[: draw(st.integers(1, len(panels)))]
    shown = [panel for panel in panels if panel in priority]
    size = draw(SIZES)
    regions = arrange(layout, size, shown, priority, lambda panel, _: wishes[panel])
    return size, priority[0], regions


def arranged(width, panels=PANELS, focus="list"):
    priority = sorted(panels, key=lambda panel: panel != focus)
    wish = HeightWish(least=5, most=100)
    return arrange(LAYOUT, Size(width, 30), panels, priority, lambda *_: wish)


@given(arrangements())
def test_regions_never_overlap(arrangement):
    _size, _focus, regions = arrangement
    for first, second in combinations(regions.values(), 2):
        assert first.intersection(second).area == 0


@given(arrangements())
def test_regions_fill_the_frame_exactly(arrangement):
    size, _focus, regions = arrangement
    inside = [region.intersection(size.region).area for region in regions.values()]
    assert sum(inside) == size.area
    assert sum(region.area for region in regions.values()) == size.area


@given(arrangements())
def test_the_panel_with_the_focus_can_always_be_seen(arrangement):
    _size, focus, regions = arrangement
    assert regions[focus].area > 0


def test_panels_are_side_by_side_from_120_columns():
    assert arranged(120) == {
        "list": Region(0, 0, 30, 30),
        "chart": Region(30, 0, 90, 15),
        "preview": Region(30, 15, 90, 15),
    }


@pytest.mark.parametrize("width", [60, 119])
def test_panels_are_stacked_in_their_own_order_below_that(width):
    assert arranged(width, focus="preview") == {
        "list": Region(0, 0, width, 10),
        "chart": Region(0, 10, width, 10),
        "preview": Region(0, 20, width, 10),
    }


def test_only_the_panel_with_the_focus_is_shown_under_60_columns():
    assert arranged(59, focus="chart") == {"chart": Region(0, 0, 59, 30)}


def test_a_hidden_panel_leaves_its_room_to_its_neighbour():
    assert arranged(120, panels=["list"]) == {"list": Region(0, 0, 120, 30)}


def test_no_panels_have_no_regions():
    assert arranged(120, panels=[]) == {}


def test_the_last_in_priority_shrinks_to_its_title():
    wishes = [HeightWish(least=6, most=6)] * 3
    assert share_lines(wishes, room=13, priority=[2, 0, 1]) == [6, 1, 6]


def test_spare_lines_go_to_the_panel_that_grows():
    wishes = [HeightWish(3, 4, grows=True), HeightWish(3, 5)]
    assert share_lines(wishes, room=20, priority=[1, 0]) == [15, 5]


def test_favoured_panels_are_opened_wide_before_others_at_all():
    wishes = [HeightWish(5, 100, ample=10)] * 2 + [HeightWish(5, 100)] * 2
    assert share_lines(wishes, room=22, priority=range(4)) == [10, 10, 1, 1]
    assert share_lines(wishes, room=30, priority=range(4)) == [10, 10, 5, 5]


def test_a_pinned_panel_stays_above_the_one_that_is_shown():
    wish = HeightWish(least=5, most=8)
    priority = PANELS[::-1]
    assert arrange(LAYOUT, Size(44, 30), PANELS, priority, lambda *_: wish, "list") == {
        "list": Region(0, 0, 44, 8),
        "preview": Region(0, 8, 44, 22),
    }
