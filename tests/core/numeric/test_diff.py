"""What the operator is shown of an update."""

import json

import pytest
from gatedeck.core.numeric.diff import ToleranceChange, diff_of
from gatedeck.core.numeric.models import UpdatePlan
from golden_records import GOLDEN, REMOVED, changed


def tolerance_changes(old, new):
    plan = UpdatePlan(
        harness="t",
        golden="golden.json",
        reason="why",
        old=json.dumps(old),
        new=json.dumps(new),
        outputs={},
        exclusions={},
    )
    return diff_of(plan).tolerance_changes


def test_stages_with_the_same_tolerance_change_share_a_sentence():
    text = (
        "The portable tolerance WIDENS from rtol 1e-06, atol 0.0001 "
        "to rtol 0.5, atol 0.0001, for trajectory, export."
    )
    changes = tolerance_changes(GOLDEN, changed(portable_tolerance__rtol=0.5))
    assert changes == [ToleranceChange(text, widens=True)]


@pytest.mark.parametrize(
    ("old", "new", "widens"),
    [
        (GOLDEN, changed(strict_tolerance__atol=1.0), True),
        (GOLDEN, changed(strict_tolerance={"rtol": 0.0, "atol": 1.0}), True),
        (GOLDEN, changed(strict_tolerance=REMOVED), True),
        (GOLDEN, changed(strict_tolerance__atol=0.0), False),
        (changed(strict_tolerance=REMOVED), GOLDEN, False),
    ],
    ids=["looser", "partly looser", "removed", "tighter", "added"],
)
def test_a_tolerance_widens_if_it_could_pass_more(old, new, widens):
    [change] = tolerance_changes(old, new)
    assert change.widens is widens


def test_unchanged_tolerances_are_not_mentioned():
    assert tolerance_changes(GOLDEN, changed(export__norm=2.0)) == []
