"""Going on after a kill."""

import random
import time

import pytest
from gate_helpers import HISTORY, LEDGER
from gatedeck.core.base.identity import ProcessIdentity
from helpers import kill, wait_for
from runner_helpers import (
    ORACLE,
    WAIT_FOR_GO,
    gate_reasons,
    make_loop,
    run_to_end,
    set_value,
)


def kill_mid_edit(space):
    """Kill a loop whose proposer has committed a bad edit. Its next try is good."""
    first_try = f"{set_value(0.1)}; git commit -qam slip; {WAIT_FOR_GO}"
    make_loop(space, f"[ -e ../waiting ] || {{ {first_try}; }}; {set_value(0.9)}")
    with space.spawn("loop", "run", "d") as process:
        wait_for(lambda: space.exists("../waiting"))
        kill(process)


@pytest.mark.slow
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


@pytest.mark.slow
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


KILL_ONCE = "[ -e ../once ] || { touch ../once; kill -9 $PPID; exec sleep 600; }"


def run_until_killed(space):
    with space.spawn("loop", "run", "d") as process:
        assert process.wait() == -9


@pytest.mark.slow
def test_what_the_operator_did_after_a_kill_stays(space):
    make_loop(space, f"{set_value(0.6)}; {KILL_ONCE}")
    run_until_killed(space)
    space.write("data/labels", "corrected")
    space.write("data/more", "new")
    space.write("NOTES", "mine")
    space.git("add", "NOTES")
    by_hand = ("--loop-id", "by-hand", "--before", 0.5, "--after", 0.55)
    space.run("loop", "record", "d", *by_hand)

    messages = space.run("loop", "run", "d").err
    assert "): src/value\n" in messages
    assert "uncommitted changes (NOTES)" in messages
    assert space.git("diff", "--cached", "--name-only") == "NOTES"
    space.git("commit", "-qm", "notes")
    assert "data/labels, data/more" in space.run("loop", "run", "d").err

    space.run("gate", "d", "--repin")
    assert run_to_end(space)["metric_after"] == 0.6
    assert space.read("data/labels") == "corrected"
    assert space.rows(LEDGER)[0]["loop_id"] == "by-hand"


def test_once_the_proposer_has_ended_only_its_own_files_are_stashed(space):
    oracle = f"grep -q 0.5 src/value || {KILL_ONCE}; {ORACLE}"
    make_loop(space, set_value(0.6), oracle=oracle)
    run_until_killed(space)
    space.write("src/mine", "in scope, and the operator's")
    space.run("loop", "run", "d")
    assert space.read("src/value") == "0.5"
    assert space.exists("src/mine")


@pytest.mark.slow
@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_file_that_git_was_putting_back_at_the_kill_is_put_back(space, is_emptied):
    oracle = f"grep -q 0.5 src/value || {KILL_ONCE}; {ORACLE}"
    make_loop(space, set_value(0.6), oracle=oracle)
    run_until_killed(space)
    (space.root / "src/value").unlink()
    if is_emptied:
        space.write("src/value", "")
    assert "uncommitted changes" not in space.run("loop", "run", "d").err
    assert space.read("src/value") == "0.6"  # it carried on, and kept the edit


@pytest.mark.slow
def test_an_ignored_file_is_put_back_after_a_kill_and_named(space):
    make_loop(space, f"[ -e ../once ] || echo spoilt > src/m.pkl; {KILL_ONCE}")
    space.write(".git/info/exclude", "*.pkl")
    space.write("src/m.pkl", "mine")
    run_until_killed(space)
    assert "put back as before the edit: src/m.pkl" in space.run("loop", "run", "d").err
    assert space.read("src/m.pkl") == "mine"


@pytest.mark.slow
def test_a_proposer_that_was_never_written_down_is_ended(space):
    make_loop(space, f"[ -e ../once ] || echo $$ > ../pid; {KILL_ONCE}")
    run_until_killed(space)
    journal = ".git/gatedeck/journal.json"
    space.write(journal, space.load(journal) | {"child": None})
    proposer = ProcessIdentity.of(int(space.read("../pid")))
    run_to_end(space)
    assert not proposer.is_alive_here()


def test_an_interrupt_undoes_the_whole_edit_at_once(space):
    make_loop(space, f"echo x >> oracle.sh; echo fake > data/labels; {WAIT_FOR_GO}")
    with space.spawn("loop", "run", "d") as process:
        wait_for(lambda: space.exists("../waiting"))
        process.terminate()
        assert process.wait() == 130
    assert space.git("diff", "HEAD") == ""
    assert space.read("data/labels") == "true labels"
