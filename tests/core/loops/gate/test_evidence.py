"""Which measurement speaks for an edit."""

import os
import time
from pathlib import Path

import pytest
from gate_helpers import LAST_JSON, gate, snapshot_path
from runner_helpers import ORACLE
from trust import clone_of, make_gated, measure_by_hand


@pytest.fixture
def gated(space):
    return make_gated(space)


def why_unmeasured(space, *arguments):
    result = space.run("gate", "d", *arguments)
    assert result.code == 2, result.out
    return result.err


def test_the_verdict_says_what_it_rested_on(gated):
    gated.write("src/value", "0.6")
    assert gate(gated, after=0.6)["evidence"] == "stated"
    measure_by_hand(gated)
    assert gate(gated, after=None)["evidence"] == "file"
    assert gate(gated, "--measure", after=None)["evidence"] == "measured"
    assert "after: 0.6, measured by gatedeck" in gated.run("gate", "d").out


def test_require_measured_refuses_a_stated_value_and_a_file(space):
    make_gated(space, settings="require_measured = true")
    space.write("src/value", "0.6")
    measure_by_hand(space)
    assert "require_measured" in why_unmeasured(space)
    assert "require_measured" in why_unmeasured(space, "--after", 0.6)
    assert gate(space, "--measure", after=None)["verdict"] == "pass"
    assert gate(space, after=None)["verdict"] == "pass"


def test_a_measurement_follows_its_content_and_not_the_clock(gated):
    gated.write("src/value", "0.6")
    gate(gated, "--measure", after=None)
    gated.write("src/value", "0.1")
    assert "unmeasured" in why_unmeasured(gated)
    gated.write("src/value", "0.6")
    assert gate(gated, after=None)["after_metric"] == 0.6


def test_an_edit_while_the_oracle_runs_spoils_it_for_good(space):
    make_gated(
        space, oracle=f"v=$({ORACLE}); echo 0.1 > src/value; sleep 0.02; touch $1"
    )
    space.write("src/value", "0.6")
    assert "src/value changed while" in why_unmeasured(space, "--measure")
    assert "measured on other content" in why_unmeasured(space)


def test_a_build_may_add_files_but_not_change_what_was_judged(space):
    make_gated(space, settings='build = [["sh", "-c", "echo $$ > out"]]')
    assert gate(space)["verdict"] == "pass"
    assert "out changed while" in why_unmeasured(space, "--after", 0.5)


def test_a_file_dated_in_the_future_vouches_for_nothing(gated):
    measure_by_hand(gated)
    os.utime(gated.root / LAST_JSON, (time.time() + 600,) * 2)
    assert "dated in the future" in why_unmeasured(gated)


def test_putting_a_file_back_after_the_measurement_spoils_it(gated):
    gated.write("src/value", "0.6")
    gated.write("src/other", "part of the gain")
    gated.commit()
    gated.write("src/other", "edited")
    measure_by_hand(gated)
    gated.git("restore", "src/other")
    assert "src/other changed after" in why_unmeasured(gated)


def test_a_file_that_git_restored_or_checked_out_is_no_measurement(gated):
    measure_by_hand(gated)
    gated.commit()
    gated.write("src/value", "0.1")
    measure_by_hand(gated)
    gated.git("restore", LAST_JSON)
    assert "came from git" in why_unmeasured(gated)
    assert "unmeasured" in why_unmeasured(clone_of(gated))


@pytest.mark.parametrize("change", ["snapshot", "deletion"])
def test_a_pull_brings_no_measurement_and_spoils_an_earlier_one(gated, change):
    clone = clone_of(gated)
    if change == "snapshot":
        gated.write(snapshot_path(), {"score": 0.99})
        clone.write("src/value", "0.1")
    else:
        gated.git("rm", "-q", "propose.sh")
        measure_by_hand(clone)
    gated.commit()
    clone.git("pull", "-q")
    assert "unmeasured" in why_unmeasured(clone)


@pytest.mark.parametrize("verb", ["pop", "apply"])
def test_a_stash_does_not_make_an_old_measurement_new(gated, verb):
    measure_by_hand(gated)
    gated.write("src/value", "0.1")
    gated.git("stash", "-uq")
    gated.tick()
    gated.git("stash", verb, "-q")
    gated.git("add", "-A")
    assert "unmeasured" in why_unmeasured(gated)


def test_an_honest_measurement_counts_though_git_knows_its_content(gated):
    measure_by_hand(gated)
    gated.commit()
    assert gate(gated, after=None)["evidence"] == "file"

    # The value is as it was, so the oracle writes the very bytes that are committed.
    os.utime((gated.root / LAST_JSON).parent, (0, 0))
    gated.write("src/other", "a clean-up")
    measure_by_hand(gated)
    assert gate(gated, after=None)["evidence"] == "file"


@pytest.mark.parametrize("damaged", [LAST_JSON, snapshot_path(1)])
def test_an_older_value_does_not_stand_in_for_an_unreadable_one(gated, damaged):
    gated.write("src/value", "0.1")
    gated.tick()
    gated.write(snapshot_path(), {"score": 0.9})
    gated.write(damaged, '{"score": 0.1,}')
    assert f"{damaged}:1" in why_unmeasured(gated)


@pytest.mark.parametrize(
    "setting", ['build = [["touch", "../ran"]]', 'traces = ["touch", "../ran"]']
)
def test_read_only_runs_no_command(space, setting):
    make_gated(space, settings=setting)
    for key in ("core.fsmonitor", "filter.x.clean"):
        space.git("config", key, "touch ../ran; cat")
    space.write(".git/info/attributes", "* filter=x")
    space.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch ../ran").chmod(0o755)
    space.write("src/value", "0.6")
    before = space.contents()
    assert space.run("--read-only", "gate", "d", "--after", 0.6).code == 2
    assert not space.exists("../ran")
    assert space.contents() == before


@pytest.mark.parametrize("name", ["src/helper", "helper", "lib/deep/helper"])
def test_cleaning_a_measured_file_away_spoils_the_measurement(gated, name):
    gated.write(name, "part of the gain")
    measure_by_hand(gated)
    gated.git("clean", "-fdq", "--exclude=state")
    assert "a file was removed from" in why_unmeasured(gated)


def test_a_cache_or_an_ignored_output_does_not(gated):
    gated.append(".git/info/exclude", "*.log")
    measure_by_hand(gated)
    gated.write("src/__pycache__/a.pyc", "")
    gated.write("train.log", "")
    assert gate(gated, after=None)["evidence"] == "file"


@pytest.mark.parametrize("by_hand", [True, False])
def test_changing_an_ignored_file_in_scope_spoils_the_measurement(gated, by_hand):
    gated.append(".git/info/exclude", "*.pkl")
    gated.write("src/m.pkl", "good")
    if by_hand:
        measure_by_hand(gated)
    assert gate(gated, *[] if by_hand else ["--measure"], after=None)["evidence"]
    gated.write("src/m.pkl", "worse")
    assert "src/m.pkl changed after" in why_unmeasured(gated)


def test_a_file_that_pre_commit_put_back_is_no_new_measurement(gated):
    measure_by_hand(gated)
    gated.commit()
    gated.write("src/value", "0.9")
    measure_by_hand(gated)
    gated.write("src/value", "0.1")
    gated.git("add", "src")

    # This is what pre-commit does around its hooks.
    patch = Path.home() / ".cache/pre-commit/patch1-1"
    patch.parent.mkdir(parents=True)
    gated.git("diff", "--binary", f"--output={patch}")
    gated.git("checkout", "--", ".")
    gated.tick()
    gated.git("apply", str(patch))
    gated.git("add", "-A")
    assert "came from git" in why_unmeasured(gated)


def test_nor_does_the_stash_that_a_pull_makes_and_applies(gated):
    measure_by_hand(gated)
    gated.commit()
    clone = clone_of(gated)
    clone.write("src/value", "0.9")
    measure_by_hand(clone)
    clone.git("restore", "src/value")
    gated.write("src/value", "0.1")
    gated.commit()
    clone.git("pull", "-q", "--no-rebase", "--autostash")
    clone.commit()
    assert "unmeasured" in why_unmeasured(clone)
