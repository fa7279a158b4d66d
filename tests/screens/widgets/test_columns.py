"""Fitting columns to a panel, and cells to their columns."""

import pytest
from gatedeck.screens.widgets.columns import (
    FittedColumn,
    column_at,
    fit_columns,
    natural_column,
    overflows,
    table_line,
)
from hypothesis import given
from hypothesis import strategies as st

CELLS = st.none() | st.integers() | st.floats() | st.text("a 界é\n", max_size=50)


def of_widths(*widths):
    return [FittedColumn(position, width) for position, width in enumerate(widths)]


def fitted_widths(columns, room, optional=()):
    fitted = fit_columns(columns, room, minimum=8, optional=optional)
    return {column.position: column.width for column in fitted}


def test_a_cut_number_keeps_its_exponent():
    assert table_line(["1.23456789e-12"], of_widths(8)).plain == "1.2…e-12"


def test_the_widest_column_gives_way_first():
    assert fitted_widths(of_widths(5, 40), room=27) == {0: 5, 1: 20}


def test_no_column_is_cut_below_the_minimum():
    columns = fit_columns(of_widths(20, 20), room=10, minimum=8, optional=())
    assert columns == of_widths(8, 8)
    assert overflows(columns, room=10)


def test_a_column_of_numbers_is_not_cut():
    columns = [FittedColumn(0, 20, point=3), FittedColumn(1, 20)]
    assert fitted_widths(columns, room=32) == {0: 20, 1: 10}


@pytest.mark.parametrize(("room", "left"), [(34, [0, 1, 2]), (33, [0, 1]), (21, [0])])
def test_optional_columns_go_in_their_order_and_only_as_needed(room, left):
    assert list(fitted_widths(of_widths(10, 10, 10), room, optional=[2, 1])) == left


def test_a_very_wide_column_is_cut_before_an_optional_one_goes():
    assert fitted_widths(of_widths(90, 10), room=50, optional=[1]) == {0: 38, 1: 10}


def test_decimal_points_stand_under_each_other():
    cells = [0.5, -12.25, 100, None]
    columns = [natural_column(0, "gain", cells)]
    lines = [table_line([cell], columns).plain for cell in cells]
    assert lines == ["  0.5", "-12.25", "100", "–"]


def test_a_wide_character_takes_two_columns():
    assert table_line(["界", "x"], of_widths(4, 1)).plain == "界    x"


@pytest.mark.parametrize(("x", "position"), [(0, 0), (6, 0), (7, 2), (12, None)])
def test_a_click_finds_its_column_among_those_shown(x, position):
    assert column_at([FittedColumn(0, 5), FittedColumn(2, 3)], x) == position


@given(st.lists(CELLS, min_size=1, max_size=5))
def test_a_natural_column_cuts_no_cell(cells):
    columns = [natural_column(0, "", cells)]
    assert not [cell for cell in cells if "…" in table_line([cell], columns).plain]


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1), st.integers(82, 120))
def test_fitted_lines_stay_within_the_room(rows, room):
    by_column = enumerate(zip(*rows, strict=True))
    natural = [natural_column(position, "name", cells) for position, cells in by_column]
    columns = fit_columns(natural, room, minimum=8, optional=())
    assert max(table_line(row, columns).cell_len for row in rows) <= room
