"""A loop beside an operator who goes on using git."""

import pytest
from gate_helpers import HISTORY, LEDGER
from helpers import wait_for
from runner_helpers import ORACLE, WAIT_FOR_GO, make_loop, run_to_end, set_value
from trust import worktree_of

WAIT_IF_EDITED = f"if grep -q 0.9 src/value; then {WAIT_FOR_GO}; fi"


@pytest.mark.parametrize("during", ["proposer", "oracle"])
@pytest.mark.parametrize(
    ("git_command", "reason"),
    [
        (["switch", "-q", "main"], "someone switched the working tree"),
        (["commit", "-q", "--allow-empty", "-m", "mine"], "someone moved loop/d/"),
    ],
)
def test_it_stops_when_someone_moves_or_leaves_its_branch(
    space, during, git_command, reason
):
    if during == "proposer":
        make_loop(space, f"{set_value(0.9)}; {WAIT_FOR_GO}")
    else:
        make_loop(space, set_value(0.9), oracle=f"{WAIT_IF_EDITED}; {ORACLE}")
    with space.spawn("loop", "run", "d") as process:
        wait_for(lambda: space.exists("../waiting"))
        space.git(*git_command)
        refs = space.git("show-ref", "--head", "--heads")
        space.write("../go", "")
        assert process.wait() == 1
    assert reason in space.rows(HISTORY)[-1]["reason"]
    assert space.git("show-ref", "--head", "--heads") == refs
    assert space.read("src/value") == "0.9"
    assert not space.exists(LEDGER)
    assert reason in space.status().attention[0].detail


@pytest.mark.slow
def test_two_worktrees_never_share_a_branch_or_a_run(space):
    make_loop(space, f"{WAIT_FOR_GO}; {set_value(0.9)}; touch src/by-$(basename $PWD)")
    other = worktree_of(space)
    with (
        space.spawn("loop", "run", "d") as first,
        other.spawn("loop", "run", "d") as second,
    ):
        wait_for(lambda: space.exists("../waiting"))
        space.write("../go", "")
        assert first.wait() == 0
        assert second.wait() == 0
    for each in (space, other):
        changed = each.git("diff", "--name-only", "main", "HEAD").split()
        assert changed == [f"src/by-{each.root.name}", "src/value"]
    assert space.rows(LEDGER)[0]["loop_id"] != other.rows(LEDGER)[0]["loop_id"]


def test_the_commit_is_the_tree_that_was_measured(space):
    make_loop(space, f"{set_value(0.9)}; rm propose.sh; git checkout propose.sh")
    run_to_end(space)
    verdict = space.rows(HISTORY)[0]
    assert verdict["evidence"] == "measured"
    assert verdict["candidate"]["tree"] == space.git("rev-parse", "HEAD^{tree}")
    assert space.git("status", "--porcelain", "-uno") == ""
