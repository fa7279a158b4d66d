"""`read`, `range` and the seed, as the gate and the repair loop meet them."""

import json
import re

import pytest
from helpers import baseline
from runner_helpers import gate_reasons, make_loop, run_to_end, set_value


def measured(space, script, *settings):
    space.write("state/quality/d/baseline.json", baseline(0.5))
    space.write("oracle.sh", script)
    table = ["[loops.d]", 'oracle = ["sh", "oracle.sh", "{seed}"]', *settings]
    space.write("gatedeck.toml", "\n".join(table))
    space.commit()
    return space.run("gate", "d", "--measure", "--json")


@pytest.mark.parametrize(
    ("script", "settings"),
    [
        ("echo score: 0.7", ['read = "stdout"']),
        ("echo score: 70", ['read = "stdout"', "scale = 0.01"]),
        ("echo a=0.5 b=0.2", ['read = "stdout"', 'metric = ["a", "b"]']),
        ("echo score: 0.$1", ['read = "stdout"', "seed = 7"]),
        ("echo score: 0.$GATEDECK_SEED", ['read = "stdout"', "seed = 7"]),
        ("echo score: 0.7", ['read = "stdout"', "range = [0, 0.7]"]),
        (r"printf 'step,score\n1,0.7\n' > m.csv", ['read = "*.csv"']),
    ],
)
def test_the_gate_measures_with_the_reader(space, script, settings):
    assert measured(space, script, *settings).json["after_metric"] == 0.7


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo score: 0.7; exit 1", "exited 1"),
        ("echo score: 1.5", "outside the range 0 to 1"),
        ("echo other: 0.7", "has no score; it has other = 0.7"),
    ],
)
def test_a_run_that_gives_no_sound_value_leaves_the_edit_unmeasured(
    space, script, cause
):
    result = measured(space, script, 'read = "stdout"', "range = [0, 1]")
    assert result.code == 2
    assert cause in result.err


def test_a_released_inline_script_keeps_its_own_braces(space):
    make_loop(space, "true")
    script = "echo '{seed} {prompt} {domain}' $0 >> ../arguments; "
    oracle = ["sh", "-c", f"{script}sh oracle.sh {{last}}", "--seed={seed}"]
    propose = ["sh", "-c", script, "{brief}"]
    table = f"[loops.d]\noracle = {json.dumps(oracle)}\npropose = {json.dumps(propose)}"
    space.write("gatedeck.toml", f"{table}\nmax_cycles = 1")
    space.commit()
    run_to_end(space)
    of_oracle, of_proposer = space.read("../arguments").splitlines()
    assert of_oracle == "{seed} {prompt} d --seed=0"
    assert re.fullmatch(r"\{seed\} \{prompt\} d /.*/brief.json", of_proposer)


def test_a_repair_loop_reads_stdout_and_can_keep_only_what_is_better(space):
    edits = [set_value(0.6), "echo > src/other", set_value(0.59)]
    settings = 'read = "stdout"\nkeep = "better"\ngoal = "be brief"'
    make_loop(space, *edits, oracle="echo score=$(cat src/value)", settings=settings)
    space.run("loop", "note", "d", "mind the cache")
    assert run_to_end(space)["commits"] == 1
    assert gate_reasons(space) == [None, "no_gain", "metric_regression"]
    assert space.load("../brief.json")["goal"] == "be brief"
    assert space.load("../brief.json")["notes"] == ["mind the cache"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('agent = "claude"', 'agent needs strategy = "search"'),
        ('keep = "confirmed"', 'needs strategy = "search"'),
        ('strategy = "search"\nagent = "codex"\npropose = ["x"]', "keep one"),
        ("max_usd = 5", "max_usd needs an agent"),
        ("range = [1, 0]", "lower one first"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(space, table, cause):
    space.write("gatedeck.toml", f"[loops.d]\n{table}")
    result = space.run("loop", "run", "d")
    assert result.code == 2
    assert "gatedeck.toml:1" in result.err
    assert cause in result.err
