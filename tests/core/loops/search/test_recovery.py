"""A search that is killed at counted points loses nothing and doubles nothing."""

import os
import random

import pytest
from faults import run_with_fault
from searches import (
    CONFIRMATIONS,
    CRASH,
    HISTORY,
    LEDGER,
    make_search,
    search,
    verdicts,
)

# Every winner has a file of its own, so all of them add up, in whatever order.
EDITS = [
    "echo 1 > src/a1",
    CRASH,
    "echo -5 > src/a3",
    "echo 10 > src/a4",
    "true",
    "echo 100 > src/a6",
    "echo > elsewhere",
    "echo 1000 > src/a8",
]


def has_ended(space):
    [loop] = space.status().loops
    return loop.last_run is not None and loop.domain.unfinished_search is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_SEEDS", 1))))
@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_faults_at_counted_points(space, fault, workers, seed):
    make_search(space, *EDITS, workers=workers, confirm_at_end=True)
    chance = random.Random(f"{fault} {workers} {seed}")
    faults = 0
    while not has_ended(space) and faults < 8:
        run_with_fault(space, fault, chance.randint(1, 110), "loop", "run", "score")
        faults += 1
    if not has_ended(space):
        search(space)

    assert faults > 1
    ledger = space.rows(LEDGER)
    assert sorted(row["iteration"] for row in ledger) == [*range(1, 9)]
    assert [row["iteration"] for row in verdicts(space)] == [*range(1, 9)]
    [summary] = [row for row in space.rows(HISTORY) if "exit_status" in row]
    assert summary["metric_after"] == 1112
    kept = [row["commit_sha"] for row in ledger if row["roundtrip_passed"]]
    on_branch = space.git("rev-list", "--reverse", f"main..{summary['branch']}")
    assert on_branch.split() == kept
    assert len(space.git("for-each-ref", "refs/gatedeck").splitlines()) == 7
    assert len(space.git("worktree", "list").splitlines()) == 1
    assert space.git("status", "--porcelain", "--", ":!state") == ""
    # A confirmation that a full disk refuses leaves the gain listed as untested.
    gains = [row["gain"] for row in space.rows(CONFIRMATIONS)]
    assert gains == [1111] or (fault == "full disk" and gains == [])
