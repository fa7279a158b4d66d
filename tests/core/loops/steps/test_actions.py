"""A run of steps: what begins it, ends it and survives a kill."""

import subprocess

import psutil
import pytest
from helpers import baseline, kill, wait_for
from notifications import notify_table, told
from searches import HISTORY, LEDGER, ORACLE, needs_you, oracle_runs, outside
from stepping import make_stepped, step

PAUSING = 'echo $$ > "$OUTSIDE/pid"; while [ -e "$OUTSIDE/pause" ]; do sleep 0.02; done'


def test_steps_share_a_run_and_each_is_held_to_the_last_kept(space):
    make_stepped(space)
    for value in (3, 2, 4):
        step(space, value)
    rows = space.rows(LEDGER)
    assert len({row["loop_id"] for row in rows}) == 1
    assert [row["iteration"] for row in rows] == [1, 2, 3]
    assert [row["metric_before"] for row in rows] == [1, 3, 3]
    assert [row["roundtrip_passed"] for row in rows] == [True, False, True]
    assert len(oracle_runs(space)) == 1 + 3


def test_it_prints_the_verdict_the_decision_and_the_brief(space):
    make_stepped(space, goal="Make it larger.")
    space.write("src/value", "2")
    lines = space.run("loop", "step", "score", "--description", "two").out.splitlines()
    assert lines[0].endswith("score 1 → 2")
    assert lines[1].startswith("continue")
    assert "Make it larger." in lines
    assert "- two (1 to 2)" in lines


def test_the_brief_remembers_rejections_and_the_operators_notes(space):
    make_stepped(space)
    step(space, 0)
    space.run("loop", "note", "score", "try larger ones")
    brief = space.run("loop", "brief", "score", "--json").json
    assert [each["description"] for each in brief["rejections"]] == ["try 0"]
    assert brief["notes"] == ["try larger ones"]
    assert brief["iteration"] == 2


def test_the_brief_leaves_out_what_another_branch_kept(space):
    make_stepped(space)
    space.git("switch", "-qc", "other")
    step(space, 5)
    space.git("switch", "-q", "main")
    brief = space.run("loop", "brief", "score", "--json").json
    assert brief["kept"] == []
    assert brief["metric_value"] == 1


def test_a_brief_writes_nothing(space):
    make_stepped(space)
    before = space.contents()
    assert space.run("--read-only", "loop", "brief", "score").code == 0
    assert space.contents() == before


def test_read_only_takes_no_step(space):
    make_stepped(space)
    space.write("src/value", "2")
    result = space.run("--read-only", "loop", "step", "score", "--description", "x")
    assert "read-only" in result.err
    assert oracle_runs(space) == []


@pytest.mark.parametrize(
    ("settings", "values", "decision", "ending"),
    [
        ({"patience": 2}, (0, -1), "stop-plateau", "plateau"),
        ({"max_cycles": 2}, (2, 3), "stop-cap", "max-iter"),
        ({"target": 3}, (2, 3), "stop-target", "converged"),
    ],
)
def test_a_run_that_has_ended_takes_no_more_steps(
    space, settings, values, decision, ending
):
    make_stepped(space, **settings)
    decisions = [step(space, value).json["decision"] for value in values]
    assert decisions == ["continue", decision]
    assert space.rows(HISTORY)[-1]["exit_status"] == ending
    assert "the last run has ended" in step(space, 9).err
    assert space.read("src/value") == "9\n"
    assert step(space, 9, "--new").json["iteration"] == 1


@pytest.mark.slow
def test_only_the_operator_lifts_the_halt_of_a_run_that_went_wrong(space):
    make_stepped(space, strategy="repair")
    step(space, 0)
    assert step(space, -1).json["decision"] == "halt-oscillating"
    assert list(needs_you(space)) == ["halted:score"]
    assert "is halted" in step(space, 2, "--new").err

    space.run("loop", "resume", "score")
    assert step(space, 2).json["iteration"] == 1
    assert needs_you(space) == {}


def test_an_operators_halt_leaves_the_edit_and_the_run_as_they_are(space):
    make_stepped(space)
    step(space, 2)
    space.run("loop", "halt", "score", "--reason", "labels")
    assert "labels" in step(space, 3).err
    assert space.run("loop", "brief", "score", "--json").json["decision"] == (
        "halt-operator"
    )
    space.run("loop", "resume", "score")
    assert step(space).json["iteration"] == 2


def test_repeating_a_step_says_what_became_of_it_and_records_nothing(space):
    make_stepped(space)
    step(space, 2)
    assert 'step 1, "try 2", was kept' in step(space).err
    assert len(space.rows(LEDGER)) == 1


def test_an_edit_that_the_agent_committed_is_not_taken_for_the_base(space):
    make_stepped(space)
    step(space, 2)
    space.write("src/a", "-5")
    space.git("add", "src/a")
    space.git("commit", "-qm", "mine")
    assert "git reset --soft" in step(space, 9).err
    space.git("reset", "--soft", "HEAD~1")
    assert step(space).json["paths"] == ["src/a", "src/value"]


def test_the_operators_commit_of_other_files_does_not_stop_the_run(space):
    make_stepped(space)
    step(space, 2)
    space.write("README.md", "words")
    space.commit()
    assert step(space, 3).json["before_metric"] == 2


@pytest.mark.parametrize("name", ["gatedeck.toml", "state/quality/score/baseline.json"])
def test_uncommitted_rules_are_neither_obeyed_nor_stashed(space, name):
    make_stepped(space)
    space.append(name, "\n")
    result = step(space, 2)
    assert f"the rules have uncommitted changes ({name})" in result.err
    assert space.git("stash", "list") == ""
    assert oracle_runs(space) == []


def test_changed_data_stops_the_steps(space):
    space.write("data/labels", "true")
    make_stepped(space)
    step(space, 2)
    space.write("data/labels", "easier")
    assert "data/labels" in step(space, 3).err
    assert len(space.rows(LEDGER)) == 1


def test_an_edit_to_an_ignored_file_is_not_half_kept(space):
    make_stepped(space)
    step(space, 2)
    space.write("src/a.ckpt", "5")
    assert "src/a.ckpt changed" in step(space, 3).err
    assert len(space.rows(LEDGER)) == 1


def test_a_detached_head_gets_a_branch(space):
    make_stepped(space)
    space.git("switch", "-q", "--detach")
    assert step(space, 2).json["branch"].startswith("loop/score/")
    assert space.git("branch", "--show-current").startswith("loop/score/")


def test_a_damaged_ledger_is_named_before_anything_runs(space):
    make_stepped(space)
    space.write(LEDGER, "{broken\n")
    result = step(space, 2)
    assert result.code == 2
    assert f"{LEDGER}:1" in result.err
    assert oracle_runs(space) == []


def test_a_domain_without_an_oracle_is_told_what_to_set(space):
    space.write("state/quality/score/baseline.json", baseline())
    space.commit()
    assert "set oracle" in step(space, 2).err


@pytest.mark.slow
def test_a_step_that_is_killed_leaves_its_edit_for_the_next(space):
    make_stepped(space, oracle=f"{PAUSING}\n{ORACLE}")
    outside(space, "pause").touch()
    space.write("src/value", "2\n")
    with space.spawn("loop", "step", "score", "--description", "two") as process:
        pid = outside(space, "pid")
        orphan = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
        assert "another loop is running" in step(space).err
        kill(process)
    orphan.suspend()
    outside(space, "pause").unlink()

    assert step(space).json["kept"]
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE
    assert [row["iteration"] for row in space.rows(LEDGER)] == [1]


@pytest.mark.slow
@pytest.mark.parametrize("function", ["append_cycle", "LoopBranch.advance"])
def test_a_step_that_is_killed_while_recording_counts_once(space, function):
    make_stepped(space)
    space.write("src/value", "2\n")
    dying = (
        "import os; from gatedeck.core.loops.runner import recording\n"
        f"recording.{function} = lambda *_, **__: os._exit(9)\n"
        "from gatedeck.console.cli import main; main()"
    )
    arguments = ("loop", "step", "score", "--description", "two")
    with space.spawn(*arguments, hook=dying) as process:
        assert process.wait() == 9
    assert '"two", was kept' in step(space).err
    assert len(space.rows(LEDGER)) == 1
    assert space.git("status", "--short", "src") == ""


def test_the_gain_of_a_run_of_steps_can_be_confirmed(space):
    make_stepped(space)
    step(space, 2)
    step(space, 3)
    confirmation = space.run("confirm", "score", "--seeds", "3", "--json").json
    assert confirmation["claimed_gain"] == 2


def test_the_end_of_a_search_is_announced_once(space):
    make_stepped(space, max_cycles=2, extra=notify_table(space))
    for value in (2, 0, 5):
        step(space, value)
    (message,) = told(space)
    assert "1 of 2 tries kept, 1 → 2" in message["body"]


def test_the_briefs_memory_outlasts_git_clean(space):
    make_stepped(space)
    step(space, 2)
    step(space, 0)
    space.git("clean", "-fdq")
    brief = space.run("loop", "brief", "score", "--json").json
    assert [each["description"] for each in brief["kept"]] == ["try 2"]
    assert [each["description"] for each in brief["rejections"]] == ["try 0"]
    step(space, 3)
    assert [row["iteration"] for row in space.rows(HISTORY)] == [1, 2, 3]


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [9, 15])
def test_an_edit_that_was_aside_when_its_step_was_ended_comes_back(
    space, signal_number
):
    make_stepped(space, oracle=f"{PAUSING}\n{ORACLE}")
    space.write("src/value", "5\n")
    space.commit()
    outside(space, "pause").touch()
    space.write("src/value", "6\n")
    with space.spawn("loop", "step", "score", "--description", "six") as process:
        wait_for(outside(space, "pid").exists)
        process.send_signal(signal_number)
        process.wait()
    outside(space, "pause").unlink()
    assert step(space).json["summary"].endswith("5 → 6")


@pytest.mark.slow
def test_what_an_interrupted_oracle_wrote_is_no_part_of_the_next_edit(space):
    make_stepped(space, oracle=f"touch model.bin\n{PAUSING}\n{ORACLE}")
    outside(space, "pause").touch()
    space.write("src/value", "2\n")
    with space.spawn("loop", "step", "score", "--description", "two") as process:
        wait_for(outside(space, "pid").exists)
        process.terminate()
        process.wait()
    outside(space, "pause").unlink()
    assert step(space).json["kept"]


def kill_while_the_edit_is_aside(space):
    make_stepped(space, oracle=f"touch model.bin\n{PAUSING}\n{ORACLE}")
    outside(space, "pause").touch()
    space.write("src/value", "6\n")
    with space.spawn("loop", "step", "score", "--description", "six") as process:
        wait_for(outside(space, "pid").exists)
        kill(process)
    outside(space, "pause").unlink()


@pytest.mark.slow
def test_an_edit_that_was_aside_is_not_joined_to_a_newer_one_unremarked(space):
    kill_while_the_edit_is_aside(space)
    assert "put your last edit aside" in space.run("loop", "brief", "score").out
    space.write("src/a", "1\n")
    assert "It is back, beside your newer changes" in step(space).err
    assert step(space).json["paths"] == ["src/a", "src/value"]


@pytest.mark.slow
def test_an_edit_that_was_aside_overwrites_no_newer_work(space):
    kill_while_the_edit_is_aside(space)
    assert "git stash show" in step(space, 3).err
    assert step(space).json["after_metric"] == 3
    assert "+6" in space.git("stash", "show", "-p")


def test_conflict_markers_are_never_committed(space):
    make_stepped(space)
    space.write("src/value", "2\n")
    space.git("stash", "-q")
    space.write("src/value", "3\n")
    space.commit()
    with pytest.raises(subprocess.CalledProcessError):
        space.git("stash", "pop")
    assert "conflicts" in step(space).err
