"""A whole search: beside its operator, on several workers, and how it ends."""

import os
import signal as signals

import psutil
import pytest
from helpers import wait_for
from searches import (
    CONFIRMATIONS,
    CRASH,
    LEDGER,
    ORACLE,
    brief,
    make_search,
    needs_you,
    oracle_runs,
    outside,
    reasons,
    search,
    set_value,
    signal,
    verdicts,
    wait_until,
)

PAUSE = f"{signal('waiting')}; {wait_until('go')}"


def distinct_crashes(amount):
    return [f"echo {number} > src/try; {CRASH}" for number in range(amount)]


def during_a_pause(space, act):
    """Run the search, call `act` while it is at PAUSE, and return the exit code."""
    with space.spawn("loop", "run", "score") as process:
        wait_for(outside(space, "waiting").exists)
        act()
        outside(space, "go").touch()
        process.communicate(timeout=90)
    return process.returncode


@pytest.mark.slow
def test_the_operator_works_on_and_nothing_of_theirs_is_touched(space):
    make_search(space, set_value(2), f"{PAUSE}; {set_value(3)}", set_value(0))
    space.write("src/value", "dirty from the start")
    untouched = {}

    def work():
        space.git("switch", "--quiet", "--create", "mine")
        space.commit("with state/ and the lock")
        space.write("notes.txt", "stashed")
        space.git("stash", "--quiet", "--include-untracked")
        space.write("gatedeck.toml", space.read("gatedeck.toml") + "\npatience = 1")
        space.write("src/value", "staged")
        space.git("add", "src/value")
        space.write("src/value", "unstaged")
        assert space.status().loops[0].running
        untouched.update(state_of_checkout())

    def state_of_checkout():
        return {
            "head": space.git("log", "--walk-reflogs", "--format=%H %gs"),
            "branch": space.git("branch", "--show-current"),
            "index": space.git("ls-files", "--stage"),
            "stash": space.git("stash", "list"),
            "file": (space.root / "src/value").stat().st_mtime_ns,
            "changes": space.git("status", "--porcelain", "--", ":!state"),
        }

    assert during_a_pause(space, work) == 0
    assert state_of_checkout() == untouched
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [2, 3, 0]
    assert len(space.git("worktree", "list").splitlines()) == 1


@pytest.mark.slow
def test_a_ledger_that_git_cleans_away_loses_nothing(space):
    make_search(space, set_value(2), f"{PAUSE}; {set_value(3)}")
    assert during_a_pause(space, lambda: space.git("clean", "-fdxq")) == 0
    assert ".gatedeck" not in space.git("status", "--porcelain")
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [2, 3]
    assert reasons(space) == [None, None]
    assert space.status().loops[0].claim.gain == 2


@pytest.mark.slow
def test_it_confirms_by_its_own_rules_whatever_branch_the_checkout_is_on(space):
    space.commit("before gatedeck")
    edit = f"{PAUSE}; {set_value(0.25)}"
    make_search(space, edit, lower=True, confirm_at_end=True)
    assert during_a_pause(space, lambda: space.git("switch", "-qd", "HEAD^")) == 0
    [found] = space.rows(CONFIRMATIONS)
    assert (found["claimed_gain"], found["gain"]) == (0.75, 0.75)


@pytest.mark.slow
def test_a_branch_that_the_operator_checks_out_is_not_moved_under_them(space):
    make_search(space, set_value(2), f"{PAUSE}; {set_value(3)}")

    def look_at_it():
        space.git("switch", "--quiet", verdicts(space)[0]["branch"])

    assert during_a_pause(space, look_at_it) == 0
    assert space.git("status", "--porcelain", "--", "src") == ""
    assert space.git("show", "HEAD:src/value") == "2"
    branch = space.status().loops[0].claim.branch
    assert space.git("show", f"{branch}:src/value") == "3"


@pytest.mark.slow
def test_a_note_reaches_the_next_brief_and_a_halt_ends_it_after_the_try(space):
    edits = [
        PAUSE,
        f"{signal('second')}; {wait_until('halted')}; {set_value(2)}",
        "true",
    ]
    make_search(space, *edits, confirm_at_end=True)

    def steer():
        assert space.run("loop", "run", "score").code == 1
        [worker] = space.run("status", "--json").json["loops"][0]["workers"]
        assert (worker["iteration"], worker["step"]) == (1, "proposing")
        space.run("loop", "note", "score", "wider")
        outside(space, "go").touch()
        wait_for(outside(space, "second").exists)
        space.run("loop", "halt", "score", "--reason", "enough")
        outside(space, "halted").touch()

    assert during_a_pause(space, steer) == 1
    assert brief(space, 2)["notes"] == ["wider"]
    assert reasons(space) == ["no_change", None]
    assert "untested" in needs_you(space)["gain:score"].title


@pytest.mark.parametrize(
    ("settings", "status", "cycles"),
    [
        ({"target": 3}, "converged", 3),
        ({"patience": 2}, "plateau", 5),
        ({"max_commits": 1}, "max-iter", 1),
        ({"max_minutes": 1e-9}, "max-iter", 0),
        ({}, "max-iter", 6),
    ],
)
def test_how_it_ends(space, settings, status, cycles):
    edits = map(set_value, [2, 0, 3, 0.1, 0.2, 0.3])
    summary = search(make_search(space, *edits, **settings))
    assert (summary["exit_status"], summary["cycles_ran"]) == (status, cycles)


def test_its_caps_default_to_those_of_a_night(space):
    settings = make_search(space).workspace.config().loop("score")
    assert (settings.cycle_cap, settings.patience, settings.max_crashes) == (100, 40, 8)


@pytest.mark.slow
def test_after_many_crashes_it_goes_on_if_the_best_still_runs(space):
    make_search(space, *distinct_crashes(5), set_value(2), max_crashes=2)
    assert search(space)["metric_after"] == 2
    assert oracle_runs(space).count(oracle_runs(space)[0]) == 3


def test_after_many_crashes_it_is_a_misfire_if_the_best_does_not(space):
    oracle = 'if [ -e "$OUTSIDE/broken" ]; then echo no GPU; exit 1; fi' + ORACLE
    edits = [
        set_value(2),
        f"{signal('broken')}; {set_value(3)}",
        *map(set_value, [4, 5]),
    ]
    make_search(space, *edits, oracle=oracle, max_crashes=2)
    result = space.run("loop", "run", "score", "--json")
    assert result.code == 1
    assert (result.json["exit_status"], result.json["cycles_ran"]) == ("misfire", 3)
    assert "no GPU" in needs_you(space)["halted:score"].detail


def test_unedited_code_that_does_not_run_costs_no_proposal(space):
    summary = search(make_search(space, "true", oracle="cat data/train.csv"))
    assert summary["exit_status"] == "aborted-oracle-unreliable"
    assert "`link`" in summary["reason"]
    assert not outside(space, "brief-1.json").exists()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"propose": ["no-such-agent"]}, "not on PATH"),
        ({"goal": "program.md"}, "program.md does not exist"),
        ({"link": ["data"]}, "data does not exist"),
        ({"link": ["../up"]}, "not a path within"),
        ({"link": ["src"]}, "git has src"),
    ],
)
def test_what_would_fail_all_night_is_refused_at_once(space, settings, cause):
    result = make_search(space, "true", **settings).run("loop", "run", "score")
    assert result.code == 2
    assert cause in result.err


def test_read_only_mode_starts_nothing(space):
    before = make_search(space, "true").contents()
    assert space.run("--read-only", "loop", "run", "score").code == 1
    assert space.contents() == before


# Several workers.


def both_measured(number):
    """Wait until the first `number` tries have all been given their briefs."""
    return "; ".join(wait_until(f"brief-{each}.json") for each in range(1, number + 1))


def after_try_one_is_kept(space):
    return f"until [ -s '{space.root / LEDGER}' ]; do sleep 0.02; done"


def test_four_workers_run_at_once_each_on_gpus_of_its_own(space):
    oracle = 'echo $CUDA_VISIBLE_DEVICES >> "$OUTSIDE/gpus"' + ORACLE
    edits = [f"{both_measured(4)}; {set_value(n / 10)}" for n in range(4)]
    search(make_search(space, *edits, oracle=oracle, workers=4, gpu_ids=[*range(8)]))
    assert set(space.read("../gpus").split()) == {"0,1", "2,3", "4,5", "6,7"}
    assert sorted(row["worker"] for row in verdicts(space)) == [1, 2, 3, 4]


def test_two_workers_that_make_the_same_edit_measure_it_once(space):
    edits = [f"{both_measured(2)}; {set_value(2)}"] * 2
    assert search(make_search(space, *edits, workers=2))["commits"] == 1
    assert set(reasons(space)) == {None, "no_change"}
    assert len(oracle_runs(space)) == 2


@pytest.mark.parametrize(
    ("second", "reason", "best"),
    [
        ("echo 5 > src/a", None, 7),
        (
            "echo 'if [ $score = 1 ]; then score=9; else score=0; fi' > src/code",
            "metric_regression",
            2,
        ),
    ],
)
def test_a_winner_that_is_behind_is_rebased_and_measured_again(
    space, second, reason, best
):
    edits = [f"{both_measured(2)}; {set_value(2)}"]
    edits.append(f"{after_try_one_is_kept(space)}; {second}")
    summary = search(make_search(space, *edits, workers=2))
    assert reasons(space) == [None, reason]
    assert summary["metric_after"] == best
    assert len(oracle_runs(space)) == 4
    assert space.git("show", f"{verdicts(space)[1]['commit']}:src/value") == "2"


def test_a_winner_that_conflicts_goes_back_as_an_idea_that_worked(space):
    edits = [
        f"{both_measured(2)}; {set_value(2)}",
        f"{after_try_one_is_kept(space)}; {set_value(5)}",
        f"until grep -q conflict '{space.root}/state/quality/score/'*y.jsonl; do sleep 0.02; done",
        set_value(5),
    ]
    summary = search(make_search(space, *edits, workers=2))
    assert reasons(space)[1] == "conflict"
    [idea] = brief(space, 4)["ideas_that_worked"]
    assert idea["after_metric"] == 5
    assert "+5" in idea["diff"]
    assert summary["metric_after"] == 5
    assert len(oracle_runs(space)) == 3


@pytest.mark.slow
@pytest.mark.parametrize("number", [signals.SIGINT, signals.SIGKILL])
def test_an_interrupted_search_leaves_no_process_and_keeps_the_paid_edit(space, number):
    hangs = (
        """if [ ! -e "$OUTSIDE/go" ]; then echo $$ > "$OUTSIDE/pid"; sleep 600; fi"""
    )
    edit = f"""echo x >> "$OUTSIDE/proposals"; echo '{hangs}; score=2' > src/code"""
    make_search(space, edit, workers=2)
    with space.spawn("loop", "run", "score") as process:
        pid = int(wait_for(lambda: space.exists("../pid") and space.read("../pid")))
        os.kill(process.pid, number)
        process.wait(60)
    assert not space.exists(LEDGER)
    assert "halted:score" in needs_you(space)
    outside(space, "go").touch()
    assert search(space)["metric_after"] == 2
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"
    assert space.read("../proposals") == "x\n"


@pytest.mark.slow
def test_an_operator_can_abandon_an_interrupted_search(space):
    make_search(space, set_value(2), PAUSE)
    with space.spawn("loop", "run", "score"):
        wait_for(outside(space, "waiting").exists)
    assert space.run("loop", "unlock", "score", "--force").code == 0
    [loop] = space.status().loops
    assert (loop.last_run.outcome, loop.last_run.after) == ("killed", 2)
    assert len(space.git("worktree", "list").splitlines()) == 1


# The next night.

ADD_ONE = "echo $(($(cat src/value) + 1)) > src/value"


@pytest.mark.slow
def test_the_next_night_goes_on_from_an_unmerged_best(space):
    first = search(make_search(space, ADD_ONE))
    space.write("new.py", "")
    space.commit("a new file, and state/")
    second = search(space)
    assert (second["branch"], second["metric_after"]) == (first["branch"], 3)
    claim = space.status().loops[0].claim
    assert (claim.gain, len(claim.edits)) == (2, 2)
    assert search(space, "--fresh")["metric_after"] == 2


def test_the_next_night_starts_from_head_once_the_code_has_changed(space):
    first = search(make_search(space, ADD_ONE))
    space.write("src/value", "10")
    space.commit()
    result = space.run("loop", "run", "score", "--json")
    assert result.json["metric_after"] == 11
    assert f"{first['branch']} lacks your later commits" in result.err
    assert space.git("show", f"{first['branch']}:src/value") == "2"
