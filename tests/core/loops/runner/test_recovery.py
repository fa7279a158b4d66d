"""Going on after a kill."""

import random
import time

import pytest
from gate_helpers import HISTORY, LEDGER
from helpers import kill, wait_for
from runner_helpers import WAIT_FOR_GO, gate_reasons, make_loop, run_to_end, set_value


def kill_mid_edit(space):
    """Kill a loop whose proposer has committed a bad edit. Its next try is good."""
    first_try = f"{set_value(0.1)}; git commit -qam slip; {WAIT_FOR_GO}"
    make_loop(space, f"[ -e ../waiting ] || {{ {first_try}; }}; {set_value(0.9)}")
    with space.spawn("loop", "run", "d") as process:
        wait_for(lambda: space.exists("../waiting"))
        kill(process)


def test_a_kill_mid_edit_stashes_the_edit_and_ends_the_proposer(space):
    kill_mid_edit(space)
    assert space.status().loops[0].lock.stale
    assert run_to_end(space)["metric_after"] == 0.9
    assert "interrupted" in space.git("stash", "list")
    assert space.git("show", "stash:src/value") == "0.1"
    assert "slip" not in space.git("log", "--format=%s")


@pytest.mark.parametrize(
    ("git_command", "obstacle"),
    [
        (["checkout", "-q", "main"], "the working tree has left that branch"),
        (
            ["commit", "--allow-empty", "-m", "mine"],
            "the proposer's and someone else's",
        ),
    ],
)
def test_an_edit_that_cannot_be_undone_safely_is_left_to_the_operator(
    space, git_command, obstacle
):
    kill_mid_edit(space)
    space.git(*git_command)
    head = space.git("rev-parse", "HEAD")
    result = space.run("loop", "run", "d")
    assert result.code == 1
    assert obstacle in result.err
    assert space.git("rev-parse", "HEAD") == head

    assert space.run("loop", "unlock", "d", "--force").code == 0
    assert space.rows(HISTORY)[-1]["reason"] == "abandoned by the operator"


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_random_points_lose_and_double_nothing(space, seed):
    values = [0.6, 0.1, 0.7, 0.8, 0.85, 0.9]
    make_loop(space, *map(set_value, values))
    chance = random.Random(seed)
    for _ in range(8):
        # Leaving the block kills the loop, so the sleep picks the point of the kill.
        with space.spawn("loop", "run", "d") as process:
            process.stderr.readline()
            time.sleep(chance.uniform(0, 0.4))
        if any("exit_status" in row for row in space.rows(HISTORY)):
            break
    else:
        run_to_end(space)

    rows = space.rows(LEDGER)
    assert [row["iteration"] for row in rows] == [1, 2, 3, 4, 5, 6]
    assert [row["metric_after"] for row in rows] == values
    recorded_commits = [row["commit_sha"] for row in rows if row["commit_sha"]]
    assert space.git("rev-list", "--reverse", "main..").split() == recorded_commits
    assert len(gate_reasons(space)) == len(values)
    assert space.git("diff", "HEAD") == ""
