from gatedeck.screens.widgets.columns import shrink_columns, table_line


def test_a_cut_number_keeps_its_exponent():
    assert table_line(" ", ["1.23456789e-12"], {0: 8}).plain == " 1.2…e-12  "


def test_the_widest_column_gives_way_first():
    assert shrink_columns({0: 5, 1: 40}, room=27, minimum=8) == {0: 5, 1: 20}
