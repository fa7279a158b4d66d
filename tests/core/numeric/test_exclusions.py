"""The schedule of the items that a stage leaves out."""

import pytest
from gatedeck.core.numeric import api, exclusions

SCHEDULE = {"fit": {"*": ["a"], "2": ["a", "b"]}}


def fault_of(reports, schedule=SCHEDULE):
    """The fault of a record whose stage `fit` reports these, pass by pass."""
    record = {"fit": [{"excluded_by_schedule": report} for report in reports]}
    [result] = exclusions.check(schedule, record)
    return result.fault


def test_a_pass_leaves_out_its_own_items_and_those_of_every_pass():
    assert api.excluded("fit", 1, SCHEDULE) == ["a"]
    assert api.excluded("fit", 2, SCHEDULE) == ["a", "b"]
    assert api.excluded("x", 1, SCHEDULE) == []


def test_passes_count_from_one():
    with pytest.raises(ValueError):
        api.excluded("fit", 1, {"fit": {0: ["a"]}})


def test_a_pass_may_report_a_count_or_the_ids_in_any_order():
    assert fault_of([1, ["b", "a"]]) == ""


def test_a_wrong_or_missing_report_is_a_fault():
    assert "pass 2" in fault_of([1, 1])
    assert fault_of([None, 2])
    assert fault_of([["c"], 2])
    assert fault_of([])


def test_a_stage_that_is_not_scheduled_must_exclude_nothing():
    assert fault_of([1], schedule={})
