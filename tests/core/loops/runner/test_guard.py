"""Edits that git cannot see, or could not commit whole."""

import os
import shlex

import pytest
from gate_helpers import LEDGER
from gatedeck.core.base.process import gatedeck_command
from runner_helpers import gate_reasons, make_loop, run_to_end, set_value
from trust import add_submodule, make_gated

IMPROVE = set_value(0.9)


def kept_nothing(space):
    return space.git("rev-parse", "HEAD") == space.git("rev-parse", "main")


@pytest.mark.parametrize(
    "edit", ["echo new > src/m.pkl", "rm src/m.pkl", "echo new > src/other.pkl"]
)
def test_an_edit_to_an_ignored_file_is_put_back_whole(space, edit):
    make_loop(space, f"{IMPROVE}; {edit}")
    space.write(".git/info/exclude", "*.pkl")
    space.write("src/m.pkl", "mine")
    run_to_end(space)
    assert gate_reasons(space) == ["out_of_scope"]
    assert kept_nothing(space)
    assert [path.name for path in space.root.glob("src/*.pkl")] == ["m.pkl"]
    assert space.read("src/m.pkl") == "mine"


def test_an_oracle_may_write_ignored_files_in_scope(space):
    make_loop(space, IMPROVE)
    space.write("oracle.sh", f"cp src/value src/m.pkl; {space.read('oracle.sh')}")
    space.write(".git/info/exclude", "*.pkl")
    space.commit()
    run_to_end(space)
    assert gate_reasons(space) == [None]


def test_a_scope_that_could_not_be_put_back_is_refused(space):
    make_loop(space, IMPROVE)
    space.write(".git/info/exclude", "*.pkl")
    os.truncate(space.write("src/m.pkl", ""), 2**30 + 1)
    assert "src/m.pkl" in space.run("loop", "run", "d").err
    assert space.git("branch", "--show-current") == "main"


def test_an_edited_ignore_file_commits_nothing_that_it_hid(space):
    make_loop(space, f"{IMPROVE}; : > src/.gitignore")
    space.write("src/.gitignore", ".env")
    space.write("src/.env", "mine")
    space.commit()
    run_to_end(space)
    changed = space.git("diff", "--name-only", "main", "HEAD").split()
    assert changed == ["src/.gitignore", "src/value"]


@pytest.mark.parametrize(
    "edit",
    [
        "echo broken > f; touch new",
        "echo broken > f; git commit -qam slip",
        "cd ..; rm -rf lib",
    ],
)
def test_an_edit_inside_a_submodule_is_put_back_whole(space, edit):
    make_loop(space, f"{IMPROVE}; cd src/lib; {edit}")
    add_submodule(space, "src/lib", f="good")
    run_to_end(space)
    assert gate_reasons(space) == ["out_of_scope"]
    assert kept_nothing(space)
    assert space.read("src/lib/f") == "good"
    assert space.git("status", "--porcelain", "--", "src") == ""


def test_protected_data_behind_a_link_is_put_back(space):
    make_gated(space, f"{IMPROVE}; echo forged > data/labels; touch data/more")
    (space.root / "data").rename(space.root.parent / "store")
    (space.root / "data").symlink_to("../store")
    space.commit()
    run_to_end(space)
    assert gate_reasons(space) == ["protected_path_modified"]
    assert [path.name for path in space.root.glob("data/*")] == ["labels"]
    assert space.read("data/labels") == "true labels"


def test_a_data_set_is_never_copied_and_a_change_to_it_stops_the_run(space):
    make_loop(space, f"{IMPROVE}; echo forged >> data/big", IMPROVE)
    space.write("data/big", os.urandom(2 * 2**20))
    summary = run_to_end(space)
    assert summary["exit_status"] == "killed"
    assert "--repin" in summary["reason"]
    assert kept_nothing(space)
    sizes = [path.stat().st_size for path in space.root.glob(".git/**/*")]
    assert max(sizes) < 2**20
    assert "--repin" in space.run("loop", "run", "d").err


@pytest.mark.slow
def test_a_cycle_that_the_proposer_made_up_does_not_come_back(space):
    record = gatedeck_command("loop", "record", "d", "--before=0.5", "--after=0.99")
    make_loop(space, set_value(0.6), shlex.join(record))
    run_to_end(space)
    assert gate_reasons(space) == [None, "protected_path_modified"]
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [0.6, None]
    assert space.status().loops[0].domain.ledger.cycles == 2


def test_a_halt_outlives_the_proposers_git_clean(space):
    halt = shlex.join(gatedeck_command("loop", "halt", "d", "--reason=enough"))
    make_loop(space, f"{halt}; git clean -fdq; {IMPROVE}", IMPROVE)
    summary = run_to_end(space)
    assert summary["reason"] == "halted: enough"
    assert summary["cycles_ran"] == 1
