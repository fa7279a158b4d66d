"""Cells of a CSV export: no formula, and numbers as numbers."""

import csv

import pytest
from gatedeck.core.operations.export import as_csv


def exported(value):
    _header, [cell] = csv.reader(as_csv(["cell"], [[value]]).splitlines())
    return cell


@pytest.mark.parametrize(
    "text",
    ["=1+1", "@SUM(1)", "-1+2", "+e1-e2", "-e", "-", "--1", " =1", "\t1", "-1-1"],
)
def test_text_that_a_spreadsheet_would_evaluate_is_guarded(text):
    assert exported(text) == f"'{text}"


@pytest.mark.parametrize("value", [-1, -0.5, -1e-07, "-3", "+0.25", "-.5", "-1E+5"])
def test_a_number_stays_a_number(value):
    assert exported(value) == str(value)
