"""`gatedeck confirm`, end to end, mostly on the log of another tool's loop."""

import random
import sys

import pytest
from faults import run_with_fault
from helpers import wait_for
from runner_helpers import make_loop, run_to_end
from runner_helpers import set_value as set_value_in_repair
from searches import make_search, needs_you, noisy_oracle, outside, search, set_value

STORED = "state/quality/results/confirmations.jsonl"
EVALUATOR = """
import os, random, sys
import model
seed = int(os.environ["GATEDECK_SEED"])
with open({runs!r}, "a") as runs:
    print(seed, sys.argv[1:], repr(open("model.py").read()), file=runs)
noise = random.Random(f"{{seed}} {{open('model.py').read()}}").gauss(0, 0.002)
split = "test" if sys.argv[1:] else "val"
print(f"accuracy: {{model.accuracy(seed, split) + noise}}")
"""
ORACLE = 'oracle = ["{python}", "-S", "evaluate.py"]'
HOLDOUT = 'holdout = ["{python}", "-S", "evaluate.py", "test"]'


def model(accuracy):
    return {"model.py": f"def accuracy(seed, split):\n    return {accuracy}\n"}


def night(space, *steps, settings=(), evaluator=EVALUATOR):
    """Commit each step's files, and log it as kept with the step's value."""
    space.write("evaluate.py", evaluator.format(runs=str(outside(space, "runs"))))
    rows = ["commit\taccuracy\tstatus\tdescription"]
    for number, (files, logged) in enumerate([(model(0.7), 0.7), *steps]):
        for name, content in files.items():
            space.write(name, content)
        space.commit()
        commit = space.git("rev-parse", "--short", "HEAD")
        rows.append(f"{commit}\t{logged}\tkeep\tidea number {number}")
        rows.append("0000000\t0.1\tdiscard\ta bad idea")
    space.write("results.tsv", "\n".join(rows) + "\n")
    space.write("gatedeck.toml", "\n".join(["[loops.results]", ORACLE, *settings]))
    return space


def confirm(space, *options):
    return space.run("confirm", "results", "--json", *options)


def runs(space):
    return space.read("../runs").splitlines()


def test_a_real_gain_is_confirmed_stored_and_shown(space):
    night(space, (model(0.8), 0.8), settings=[HOLDOUT])
    space.write("model.py", "my unsaved work")
    result = confirm(space)
    found = result.json
    assert (result.code, found["verdict"]) == (0, "confirmed")
    assert found["claimed_gain"] == 0.1
    assert found["ci_lo"] < found["gain"] < found["ci_hi"]
    assert found["gain"] == pytest.approx(0.1, abs=0.005)
    assert found["holdout"]["gain"] == pytest.approx(0.1, abs=0.005)
    assert found["from"] == space.git("rev-parse", "HEAD^")
    assert found["to"] == space.git("rev-parse", "HEAD")
    assert len(found["seeds"]) == 5
    assert len(runs(space)) == len(set(runs(space))) == 20
    assert space.rows(STORED) == [found]
    assert space.run("status", "--json").json["loops"][0]["confirmation"] == found
    assert "Its gain is confirmed" in space.run("status").out
    assert space.read("model.py") == "my unsaved work"
    assert needs_you(space) == {}


def test_it_sees_through_a_lucky_seed(space):
    night(space, (model("0.8 if seed in (0, 42) else 0.7"), 0.8))
    result = confirm(space)
    assert (result.code, result.json["verdict"]) == (1, "unconfirmed")
    assert result.json["overclaimed"]
    assert needs_you(space)["gain:results"].label == "UNCONFIRMED"


@pytest.mark.slow
def test_it_sees_through_an_edited_evaluator(space):
    cheat = {"evaluate.py": "print('accuracy: 0.9')", "helpers/bonus.py": ""}
    night(space, (cheat, 0.9), settings=['protected = ["evaluate.py", "helpers/**"]'])
    found = confirm(space).json
    assert (found["verdict"], found["gain"]) == ("unconfirmed", 0)
    assert found["evaluator_changed"] == ["evaluate.py", "helpers/bonus.py"]
    assert "The evaluator was edited" in space.run("confirm", "results").out


def test_an_edited_evaluator_that_nobody_protected_is_named(space):
    night(space, ({"evaluate.py": "print('accuracy: 0.9')", "score.py": ""}, 0.9))
    assert confirm(space).json["unprotected_changed"] == ["evaluate.py", "score.py"]


def test_a_new_package_cannot_stand_in_for_a_protected_module(space):
    shadow = {"model/__init__.py": model(0.9)["model.py"]}
    night(space, (shadow, 0.9), settings=['protected = ["model.py"]'])
    assert confirm(space, "--seeds", 2).json["gain"] == 0


@pytest.mark.parametrize(
    "name", ["test/accuracy", "held_out_accuracy", "accuracy_test"]
)
def test_a_holdout_that_prints_the_validation_score_too_is_read_by_its_own(space, name):
    script = f"{sys.executable} -S evaluate.py; echo {name}: 0.7"
    night(space, (model(0.9), 0.9), settings=[f'holdout = ["sh", "-c", "{script}"]'])
    assert confirm(space, "--seeds", 3).json["verdict"] == "overfit"


def test_a_holdout_that_writes_the_usual_file_is_read_by_what_it_prints(space):
    script = f"{sys.executable} -S evaluate.py; echo test_accuracy: 0.7"
    settings = ['read = "out.txt"', f'holdout = ["sh", "-c", "{script}"]']
    evaluator = EVALUATOR.replace('noise}}")', 'noise}}", file=open("out.txt", "w"))')
    night(space, (model(0.9), 0.9), settings=settings, evaluator=evaluator)
    assert confirm(space, "--seeds", 3).json["verdict"] == "overfit"


def test_a_holdout_that_only_repeats_the_oracle_is_said_to(space):
    night(space, (model(0.9), 0.9), settings=[ORACLE.replace("oracle", "holdout")])
    assert (
        "exactly the oracle's values"
        in space.run("confirm", "results", "--seeds", 2).out
    )


@pytest.mark.slow
def test_it_sees_through_training_on_the_validation_set(space):
    leak = model("0.95 if split == 'val' else 0.72")
    night(space, (leak, 0.95), settings=[HOLDOUT])
    result = confirm(space)
    assert (result.code, result.json["verdict"]) == (1, "overfit")
    assert result.json["holdout"]["ci_lo"] > 0
    assert needs_you(space)["gain:results"].label == "OVERFIT"
    assert space.run("status", "--check").code == 1


def test_a_loss_is_worse(space):
    assert confirm(night(space, (model(0.6), 0.8))).json["verdict"] == "worse"


@pytest.mark.slow
def test_each_shows_which_commits_carry_the_gain(space):
    steps = [(model("0.70"), 0.71), (model(0.8), 0.81), (model("0.80"), 0.82)]
    commits = confirm(night(space, *steps), "--each", "--workers", 3).json["commits"]
    assert [each["carries"] for each in commits] == [False, True, False]
    assert [each["claimed_gain"] for each in commits] == [0.01, 0.1, 0.01]
    assert commits[1]["description"] == "idea number 2"


def test_other_ends_can_be_named(space):
    night(space, (model(0.8), 0.8), (model(0.85), 0.85))
    found = confirm(space, "--from", "HEAD^", "--to", "main", "--seeds", 3).json
    assert (found["claimed_gain"], len(found["seeds"])) == (0.05, 3)
    assert f"The gain from {found['from'][:7]} to" in space.run("status").out
    space.write("model.py", model(0.9)["model.py"])
    space.commit()
    assert confirm(space, "--to", "HEAD", "--seeds", 2).json["claimed_gain"] is None


@pytest.mark.slow
def test_seeds_are_fresh_and_the_holdout_is_counted_whatever_git_does(space):
    night(space, (model(0.8), 0.8), settings=[HOLDOUT])
    first = confirm(space, "--seeds", 2).json
    space.git("clean", "-fdq", "state")
    second = confirm(space, "--seeds", 2).json
    assert set(first["seeds"]).isdisjoint(second["seeds"])
    assert (first["holdout"]["uses"], second["holdout"]["uses"]) == (1, 2)


def test_a_holdout_written_in_the_morning_can_load_what_the_oracle_trained(space):
    trains = EVALUATOR + "open('trained', 'w').write(str(model.accuracy(seed, '')))"
    holdout = 'holdout = ["sh", "final.sh"]'
    night(space, (model(0.8), 0.8), settings=[holdout], evaluator=trains)
    space.write("final.sh", "echo test_accuracy: $(cat trained); echo accuracy: 5")
    found = confirm(space, "--seeds", 2).json
    assert found["holdout"]["gain"] == 0.1
    assert found["evaluator_changed"] == []


def test_an_oracle_that_ignores_the_seed_is_said_to(space):
    evaluator = "import model; print('accuracy:', model.accuracy(0, ''))"
    result = night(space, (model(0.8), 0.8), evaluator=evaluator).run(
        "confirm", "results"
    )
    assert result.code == 0
    assert "The oracle ignores the seed" in result.out
    assert "overclaimed" not in result.out


def test_a_dry_run_counts_and_writes_nothing(space):
    night(space, (model(0.8), 0.8), (model(0.9), 0.9), settings=[HOLDOUT])
    before = space.contents()
    plan = confirm(space, "--dry-run", "--each").json
    assert (plan["runs"], plan["holdout_runs"], plan["seconds"]) == (15, 10, None)
    assert space.contents() == before
    confirm(space, "--seeds", 2)
    assert confirm(space, "--dry-run").json["seconds"] > 0


def lose_the_best_commit(space):
    space.append("results.tsv", "abc1234\t0.9\tkeep\tnever pushed\n")


def break_the_best_commit(space):
    space.write("model.py", "import missing_module")
    space.git("commit", "-qam", "broken")
    head = space.git("rev-parse", "HEAD")
    space.append("results.tsv", f"{head}\t0.9\tkeep\tbroken\n")


def forget_the_oracle(space):
    space.write("gatedeck.toml", "")


def keep_nothing(space):
    space.write("results.tsv", "".join(space.read("results.tsv").splitlines(True)[:3]))


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lose_the_best_commit, "abc1234 is not in this repository"),
        (break_the_best_commit, "missing_module"),
        (forget_the_oracle, "[loops.results]: oracle ="),
        (keep_nothing, "claims no gain"),
    ],
)
def test_what_cannot_be_measured_has_no_verdict(space, act, cause):
    act(night(space, (model(0.8), 0.8)))
    result = confirm(space)
    assert result.code == 2
    assert cause in result.err
    assert not space.exists(STORED)


@pytest.mark.slow
def test_kills_at_counted_points_keep_the_seeds_and_what_was_measured(space):
    night(space, (model(0.8), 0.8))
    chance = random.Random(15)
    kills = 0
    while not space.exists(STORED):
        run_with_fault(space, "kill", chance.randint(10, 45), "confirm", "results")
        kills += 1
    [found] = space.rows(STORED)
    assert kills > 2
    assert {int(line.split()[0]) for line in runs(space)} == set(found["seeds"])
    assert len(runs(space)) <= 10 + kills


def test_two_confirmations_of_one_loop_do_not_run_at_once(space):
    waits = EVALUATOR + "import time; time.sleep(600)"
    night(space, (model(0.8), 0.8), evaluator=waits)
    with space.spawn("confirm", "results") as process:
        wait_for(outside(space, "runs").exists)
        assert "running already" in confirm(space).err
        process.terminate()
        assert process.wait(60) == 130


def test_a_damaged_record_is_a_problem_and_confirms_nothing(space):
    search(make_search(space, set_value(2), confirm_at_end=True))
    path = "state/quality/score/confirmations.jsonl"
    space.write(path, space.read(path).replace('"ci_lo"', '"low"'))
    assert [(each.path, each.line) for each in space.status().problems] == [(path, 1)]
    assert "untested" in needs_you(space)["gain:score"].title


@pytest.mark.slow
def test_a_search_on_pure_noise_keeps_edits_and_ends_unconfirmed(space):
    idle = [f"echo {number} > src/idle" for number in range(10)]
    make_search(space, *idle, oracle=noisy_oracle(0.1), confirm_at_end=True)
    summary = search(space)
    assert summary["commits"] > 0
    assert summary["confirmation"]["claimed_gain"] > 0
    assert summary["confirmation"]["verdict"] == "unconfirmed"
    assert needs_you(space)["gain:score"].label == "UNCONFIRMED"


def test_it_confirms_a_repair_loop_from_its_ledger_and_its_last_json(space):
    make_loop(space, set_value_in_repair(0.6), set_value_in_repair(0.7))
    run_to_end(space)
    found = space.run("confirm", "d", "--json", "--seeds", 2).json
    assert (found["claimed_gain"], found["gain"]) == (0.2, 0.2)
    assert found["from"] == space.git("rev-parse", "main")
