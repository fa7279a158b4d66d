"""Comparing a record with a golden."""

import itertools
import math

import numpy as np
import pytest
from gatedeck.core.numeric import api
from golden_records import GOLDEN, REMOVED, changed, check_files
from helpers import REAL, needs_real
from hypothesis import given
from hypothesis import strategies as st

# Exit codes.
PASS = 0
REJECT = 1


def test_a_shift_is_a_multiple_of_its_allowance_where_it_first_appears(space):
    observed = changed(
        trajectory__0__total=-167837.0, trajectory__1__total=0.0, export__norm=2.0
    )
    # "First" goes by the golden's order, whatever the observation's is.
    result = check_files(space, dict(reversed(observed.items())), "--json")
    first = result.json["first_divergence"]
    assert result.code == REJECT
    assert first["stage"] == "trajectory"
    assert first["pass"] == 1
    assert round(first["multiple"]) == 595
    assert len(result.json["differences"]) == 3
    assert "595×" in check_files(space, observed).out


@pytest.mark.parametrize(
    ("changes", "portable", "strict"),
    [
        ({}, PASS, PASS),
        ({"trajectory__0__total": -167937.1}, PASS, REJECT),
        ({"trajectory__0__total": -167937}, PASS, PASS),
        ({"feature__sha256": "bb"}, PASS, REJECT),
        ({"feature__mean": 5.001}, PASS, PASS),
        ({"feature__mean": 5.002}, REJECT, REJECT),
        (
            {"trajectory__1__extra": 1.0, "schema": 1, "strict_tolerance": REMOVED},
            PASS,
            PASS,
        ),
        ({"trajectory__1__extra": math.inf}, REJECT, REJECT),
        ({"trajectory__1__total": math.nan}, REJECT, REJECT),
        ({"trajectory__1__total": "-160000.0"}, REJECT, REJECT),
        ({"trajectory__1__total": 10**400}, REJECT, REJECT),
        ({"trajectory__1__items": 3.0000001}, REJECT, REJECT),
        ({"trajectory__0__delta": 0.0}, REJECT, REJECT),
        ({"trajectory__0__delta": REMOVED}, REJECT, REJECT),
        ({"trajectory__1": REMOVED}, REJECT, REJECT),
        ({"export__norm": True}, REJECT, REJECT),
        ({"export": REMOVED}, REJECT, REJECT),
        ({"seed": 8}, REJECT, REJECT),
        # The observation's own tolerances excuse nothing.
        (
            {
                "trajectory__0__total": -167837.0,
                "portable_tolerance__rtol": 1.0,
                "trajectory_tolerance": {"atol": 1e9},
            },
            REJECT,
            REJECT,
        ),
    ],
)
def test_each_rule_of_comparison(space, changes, portable, strict):
    observed = changed(**changes)
    assert check_files(space, observed, "--json").code == portable
    assert check_files(space, observed, "--strict", "--json").code == strict


@given(
    value=st.floats(-1e9, 1e9),
    # Right at the limit, rounding decides.
    share=st.floats(0, 3).filter(lambda share: abs(share - 1) > 1e-3),
    sign=st.sampled_from([-1, 1]),
)
def test_the_allowance_is_the_goldens_formula(tmp_path_factory, value, share, sign):
    folder = tmp_path_factory.mktemp("records")

    def record(name, total):
        stages = {"trajectory": [{"total": np.float64(total)}]}
        api.write_record(folder / name, stages, seed=1)
        return folder / name

    allowance = 1e-4 + 1e-6 * abs(value)
    golden = record("golden", value)
    observed = record("observed", value + sign * share * allowance)
    expected = "pass" if share < 1 else "reject"
    assert api.check(golden, observed)["verdict"] == expected


def test_an_effect_is_pinned_only_beyond_the_allowance(space):
    result = check_files(space, GOLDEN, "--effect", 0.01, "--json")
    pinned = {entry["field"]: entry["pinned"] for entry in result.json["effect"]}
    assert pinned["trajectory.total"] is False
    assert pinned["trajectory.delta"] is True


@needs_real
def test_six_versions_of_a_real_golden():
    versions = sorted((REAL / "numeric").glob("*.json"))
    steps = list(itertools.pairwise(versions[1:6]))
    portable = [api.check(old, new) for old, new in steps]
    strict = [api.check(old, new, strict=True) for old, new in steps]
    verdicts = [result["verdict"] for result in portable]
    assert verdicts == ["pass", "reject", "pass", "pass"]
    assert {result["verdict"] for result in strict} == {"reject"}
    assert api.check(versions[2], versions[3])["first_divergence"]["stage"] == "feature"
    assert api.check(versions[0], versions[0], strict=True)["verdict"] == "pass"
