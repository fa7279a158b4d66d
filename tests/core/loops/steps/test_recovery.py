"""Steps that are killed, or lose their disk, at a counted point."""

import os
import random

import pytest
from faults import run_with_fault
from searches import LEDGER, verdicts
from stepping import make_stepped, step

# The first step of a run has about this many.
POINTS = 110
AMOUNT = min(POINTS, 3 * int(os.environ.get("FAULT_SEEDS", "1")))


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("point", random.Random(0).sample(range(1, POINTS + 1), AMOUNT))
def test_a_good_edit_is_kept_once_whatever_cuts_its_step_short(space, fault, point):
    make_stepped(space)
    space.write("src/value", "6\n")
    space.write("src/a", "1\n")
    run_with_fault(space, fault, point, "loop", "step", "score", "--description", "x")
    step(space)

    (row,) = space.rows(LEDGER)
    assert (row["metric_before"], row["metric_after"]) == (1, 7)
    assert row["commit_sha"] == space.git("rev-parse", "HEAD")
    assert len(verdicts(space)) == 1
    assert space.git("status", "--short", "src") == ""
    assert space.git("stash", "list") == ""
