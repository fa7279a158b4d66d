"""A loop that edits a linked git worktree, and keeps its state in the main checkout."""

import shlex
import subprocess
import sys

import pytest
from gate_helpers import BASELINE, DOMAIN, HISTORY, LAST_JSON, LEDGER, add_worktree
from gatedeck.core.base.errors import Refused
from gatedeck.core.base.process import gatedeck_command
from gatedeck.core.operations import loops
from gatedeck.core.workspace.roots import Workspace
from helpers import OPERATOR, kill, wait_for
from runner_helpers import WAIT_FOR_GO, gate_reasons, make_loop, set_value

# No command judges a separate work tree, so a loop that is to be killed starts here.
RUN_IN_WORKTREE = """
import sys
from pathlib import Path
from gatedeck.core.operations.loops import run_loop
from gatedeck.core.workspace.actor import Actor
from gatedeck.core.workspace.roots import Workspace

workspace = Workspace(Path(sys.argv[1])).judging(Path(sys.argv[2]))
run_loop(workspace, Actor("operator", user="tester", host="test-host"), "d")
"""


def make_linked_loop(main, *edits, path=None):
    """A loop as `make_loop` builds it, and a worktree with its own ignored data."""
    make_loop(main, *edits)
    linked = add_worktree(main, path)
    linked.write("data/labels", "true labels")
    return linked


def run_loop(linked):
    return loops.run_loop(linked.workspace, OPERATOR, "d")


def checkout_of(main):
    """What the operator has in the main checkout, apart from gatedeck's state."""
    return {
        "branch": main.git("branch", "--show-current"),
        "commit": main.git("rev-parse", "HEAD"),
        "status": main.git("status", "--porcelain", "--", ":!state"),
        "staged": main.git("diff", "--cached"),
        "unstaged": main.git("diff"),
    }


@pytest.mark.parametrize("path", ["../linked", "state/runs/.private/linked"])
def test_a_whole_run_commits_in_the_worktree_and_records_in_the_root(space, path):
    space.workspace.hide_runs_from_git()
    edits = [set_value(0.6), set_value(0.1), set_value(0.7)]
    linked = make_linked_loop(space, *edits, path=(space.root / path).resolve())
    space.write("src/value", "the operator's own work")
    space.write("notes.txt", "staged")
    space.git("add", "notes.txt")
    checkout_before = checkout_of(space)

    summary = run_loop(linked)
    assert summary.exit_status == "max-iter"
    assert summary.metric_after == 0.7
    assert linked.git("branch", "--show-current") == summary.branch
    assert linked.git("rev-list", "--count", "main..") == "2"
    assert linked.git("show", "HEAD:src/value") == "0.7"
    assert linked.git("show", "stash:src/value") == "0.1"
    assert checkout_of(space) == checkout_before

    verdicts = [row["verdict"] for row in space.rows(LEDGER)]
    assert verdicts == ["improved", "regressed", "improved"]
    assert gate_reasons(space) == [None, "metric_regression", None]
    assert linked.git("status", "--porcelain") == f"?? {LAST_JSON}"
    assert not space.exists(LAST_JSON)


@pytest.mark.slow
def test_a_halt_in_the_root_ends_the_run_and_prevents_the_next(space):
    halt = gatedeck_command("-C", str(space.root), "loop", "halt", "d")
    first_edit = f"{set_value(0.6)}; {shlex.join(halt)} --reason enough"
    linked = make_linked_loop(space, first_edit, set_value(0.7))
    summary = run_loop(linked)
    assert summary.exit_status == "killed"
    assert summary.reason == "halted: enough"
    assert summary.commits == 1
    with pytest.raises(Refused, match="is halted by"):
        run_loop(linked)


def test_the_lock_and_the_signal_are_in_the_root(space):
    linked = make_linked_loop(space, set_value(0.1), set_value(0.2), set_value(0.9))
    lock = space.write(f"{DOMAIN}/.lock", "")
    with pytest.raises(Refused, match="locked by another tool"):
        run_loop(linked)
    lock.unlink()
    assert run_loop(linked).exit_status == "oscillating"
    (signal,) = space.rows("state/algedonic/inbox.jsonl")
    assert signal["affected_artifacts"] == [LEDGER]


def test_the_guard_watches_and_restores_files_in_both_folders(space):
    tamper = f"echo fake | tee data/labels {LAST_JSON} {space.root / LEDGER}"
    linked = make_linked_loop(space, set_value(0.6), f"{set_value(0.9)}; {tamper}")
    run_loop(linked)
    assert gate_reasons(space) == [None, "protected_path_modified"]
    rejection = space.rows(HISTORY)[1]
    assert rejection["detail"]["paths"] == [
        LEDGER,
        "work-tree:data/labels",
        f"work-tree:{LAST_JSON}",
    ]
    assert [row["iteration"] for row in space.rows(LEDGER)] == [1, 2]
    assert linked.read("data/labels") == "true labels"
    assert linked.load(LAST_JSON)["metric_value"] == 0.6


def test_the_guard_watches_rules_that_are_only_in_the_root(space):
    linked = make_linked_loop(space, f"echo '{{}}' > {space.root / BASELINE}")
    linked.git("rm", "-q", BASELINE)
    linked.commit()
    baseline_before = space.read(BASELINE)
    run_loop(linked)
    assert gate_reasons(space) == ["protected_path_modified"]
    assert space.read(BASELINE) == baseline_before


def test_a_branch_that_the_main_checkout_is_on_is_not_taken(space):
    make_loop(
        space, f"[ $(cat src/value) = 0.5 ] && {set_value(0.6)} || {set_value(0.7)}"
    )
    first_run = loops.run_loop(space.workspace, OPERATOR, "d")
    checkout_before = checkout_of(space)
    second_run = run_loop(add_worktree(space))
    assert second_run.commits == 1
    assert second_run.branch != first_run.branch
    assert checkout_of(space) == checkout_before


@pytest.mark.slow
def test_a_killed_run_goes_on_but_only_with_the_same_root(space):
    first_try = f"{set_value(0.1)}; {WAIT_FOR_GO}"
    edit = f"[ -e ../waiting ] || {{ {first_try}; }}; {set_value(0.9)}"
    linked = make_linked_loop(space, set_value(0.6), edit)
    command = [sys.executable, "-P", "-c", RUN_IN_WORKTREE, space.root, linked.root]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            wait_for(lambda: linked.exists("../waiting"))
        finally:
            kill(process)

    with pytest.raises(Refused, match="keeps its state in"):
        loops.run_loop(Workspace(linked.root), OPERATOR, "d")
    run_loop(linked)
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [0.6, 0.9]
    assert linked.git("show", "stash:src/value") == "0.1"
    assert linked.read("data/labels") == "true labels"
