"""Rows of delimited text that hold no data."""

from pathlib import Path

import pytest
from gatedeck.core.base.files.table import parse_table


@pytest.mark.parametrize("blank", ["", " ", "\t", "\t,\t", "\u00a0", "---,---"])
def test_a_blank_row_is_passed_over(blank):
    table = parse_table(f"name,value\n{blank}\na,1\n", Path("t.csv"), ["name"])
    assert table.rows == [(3, ["a", "1"])]
