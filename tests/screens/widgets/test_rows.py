"""Filtering and sorting a table's rows."""

import math

import pytest
from gatedeck.screens.text import Shown
from gatedeck.screens.widgets.rows import Row, SortOrder, filtered, in_order
from hypothesis import given
from hypothesis import strategies as st
from rich.text import Text

ROWS = [
    Row("first", ["Alpha", Text("PASS", "bold"), 0.123456789]),
    Row("second", ["beta", Text("FAIL"), Shown(300, Text("5 min"))]),
    Row("third", ["gamma", Text("PASS"), None]),
]
CELLS = st.none() | st.integers() | st.floats() | st.text(max_size=3)


def keys(rows):
    return [row.key for row in rows]


def sorted_cells(cells, descending=False):
    rows = [Row(str(number), [cell]) for number, cell in enumerate(cells)]
    return [row.cells[0] for row in in_order(rows, SortOrder(0, descending))]


def test_values_are_in_full_and_without_style():
    assert ROWS[1].values() == ["beta", "FAIL", 300]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" ", ["first", "second", "third"]),
        ("pass", ["first", "third"]),
        ("pass ALPHA", ["first"]),
        ("pass beta", []),
        ("min", ["second"]),
        ("0.123456789", ["first"]),
        (".*", []),
    ],
)
def test_a_row_must_have_every_word_as_shown_or_in_full(text, expected):
    assert keys(filtered(ROWS, text)) == expected


def test_without_an_order_rows_stay_as_they_are():
    assert in_order(ROWS[::-1], None) == ROWS[::-1]


def test_numbers_sort_by_size_and_before_text_of_either_case():
    assert sorted_cells(["B", 10, "a", 9.5, -1]) == [-1, 9.5, 10, "a", "B"]


def test_a_cell_sorts_by_its_value_and_not_its_text():
    hour = Shown(3600, Text("1 h"))
    minutes = Shown(300, Text("5 min"))
    assert sorted_cells([hour, minutes]) == [minutes, hour]


def test_empty_cells_come_last_either_way():
    assert sorted_cells([None, 2, 0]) == [0, 2, None]
    assert sorted_cells(["", 0, 2], descending=True) == [2, 0, ""]


def test_a_nan_does_not_upset_the_numbers():
    assert sorted_cells([3, math.nan, 1, 2])[:3] == [1, 2, 3]


def test_children_stay_under_their_parent_in_their_own_order():
    rows = [
        Row("b", [2]),
        Row("b9", [9], is_child=True),
        Row("b0", [0], is_child=True),
        Row("a", [1]),
    ]
    assert keys(in_order(rows, SortOrder(0))) == ["a", "b", "b9", "b0"]


@given(st.lists(st.tuples(CELLS, st.booleans())), st.booleans())
def test_sorting_any_cells_loses_no_row(entries, descending):
    rows = [
        Row(str(number), [cell], is_child=is_child)
        for number, (cell, is_child) in enumerate(entries)
    ]
    assert sorted(keys(in_order(rows, SortOrder(0, descending)))) == sorted(keys(rows))


def test_a_missing_value_matches_no_filter():
    assert keys(filtered(ROWS, "none")) == []


def test_nan_comes_last_in_a_descending_sort():
    assert math.isnan(sorted_cells([1, math.nan, 10**400], descending=True)[-1])
