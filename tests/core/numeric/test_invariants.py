"""The rules that a record must obey, whatever its golden says."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from gatedeck.core.config.numeric import Invariant
from gatedeck.core.numeric import api, invariants


class Case(NamedTuple):
    """A rule, and two values for the record's stage `x`."""

    rule: dict
    good: object
    bad: object
    # A part of what the rule says about `bad`.
    fault: str


ACCOUNTING = {
    "kind": "accounting",
    "stage": "x",
    "field": "given",
    "parts": ["done", "skipped"],
    "retries": "retried",
}
CONTRAST = {"kind": "contrast", "field": "x.off", "positive": "x.on"}
CASES = [
    Case({"kind": "finite"}, good=[1], bad=[], fault="empty"),
    Case({"kind": "finite"}, good=[[1]], bad=[[math.nan]], fault="NaN"),
    Case(
        {"kind": "finite", "width": 2},
        good=[[1, 2.5]],
        bad=[[1, 2], [3]],
        fault="1 wide",
    ),
    Case(
        {"kind": "finite", "width": 3},
        good=api.envelope(np.ones((2, 3))),
        bad=api.envelope(np.ones((3, 2))),
        fault="2 wide",
    ),
    Case(
        {"kind": "sum", "field": "x.all", "parts": ["x.each"]},
        good={"all": 0.3, "each": [0.1, 0.2]},
        bad={"all": 0.31, "each": [0.1, 0.2]},
        fault="whole",
    ),
    Case(
        ACCOUNTING,
        good=[{"given": 3, "done": 2, "skipped": 1, "retried": 1}],
        bad=[{"given": 3, "done": 3, "skipped": 1, "retried": 1}],
        fault="twice",
    ),
    Case(
        ACCOUNTING,
        good={"given": 0, "done": 0, "skipped": 0, "retried": 0},
        bad={"given": 3, "done": 3, "retried": 0},
        fault="missing",
    ),
    Case(
        {"kind": "normalised"},
        good=[[0.3, 0.7], [1, 0]],
        bad=[[0.3, 0.7], [0.5, 0.6]],
        fault="row 2",
    ),
    Case({"kind": "normalised"}, good=[0.5, 0.5], bad=[1.5, -0.5], fault="-0.5"),
    Case(
        {"kind": "schedule", "stage": "x", "field": "n", "values": [1, 2, 4]},
        good=[{"n": 1}, {"n": 2}, {"n": 4}],
        bad=[{"n": 1}, {"n": 2}],
        fault="goes 1, 2",
    ),
    Case(
        {"kind": "constant", "stage": "x", "field": "n"},
        good=[{"n": 5}, {"n": 5}],
        bad=[{"n": 5}, {"n": 6}],
        fault="goes 5, 6",
    ),
    Case(
        {"kind": "constant", "stage": "x", "field": "n", "values": [0]},
        good=[{"n": 0}],
        bad=[],
        fault="no passes",
    ),
    Case(
        CONTRAST,
        good={"off": 0, "on": 0.1},
        bad={"off": 1e-30, "on": 0.1},
        fault="not zero",
    ),
    Case(
        CONTRAST,
        good={"off": [0, 0], "on": [1]},
        bad={"off": 0, "on": 0},
        fault="not positive",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.fault)
def test_each_invariant_holds_and_breaks(case):
    rule = Invariant.model_validate({"field": "x"} | case.rule)
    assert invariants.check(rule, {"x": case.good}).fault == ""
    assert case.fault in invariants.check(rule, {"x": case.bad}).fault
