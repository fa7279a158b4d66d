"""What a step keeps, and what it sets aside."""

import pytest
from helpers import HOSTILE, baseline
from searches import LEDGER, ORACLE, noisy_oracle, oracle_runs
from stepping import make_stepped, step

BASELINE = "state/quality/score/baseline.json"


def test_a_better_edit_is_committed_whole_and_alone(space):
    make_stepped(space)
    space.write("src/a", "1")
    result = step(space, 2)
    assert result.code == 0
    assert result.json["commit"] == space.git("rev-parse", "HEAD")
    assert space.git("log", "-1", "--format=%s") == "loop(score): try 2"
    assert space.git("show", "--name-only", "--format=") == "src/a\nsrc/value"
    assert space.git("status", "--short", "src") == ""


def test_a_worse_edit_is_stashed_and_can_be_brought_back(space):
    make_stepped(space)
    space.write("src/a", "-5")
    result = step(space, 2)
    assert result.code == 1
    assert result.json["reason"] == "metric_regression"
    assert space.git("status", "--short", "src") == ""
    space.git("stash", "apply", result.json["stash"])
    assert space.read("src/a") == "-5"


@pytest.mark.parametrize(
    ("settings", "value", "reason"),
    [
        ({"keep": "not-worse"}, "1.0", None),
        ({"keep": "better"}, "1.0", "no_gain"),
        ({"min_gain": 0.5}, 1.4, "no_gain"),
        ({"min_gain": 0.5}, 1.6, None),
        ({"lower": True}, 0.5, None),
        ({"lower": True}, 2, "metric_regression"),
        ({"build": [["false"]]}, 2, "build_or_test_break"),
        ({}, 1e9, "oracle_misfire"),
    ],
)
def test_the_domains_rules_decide(space, settings, value, reason):
    make_stepped(space, **settings)
    assert step(space, value).json["reason"] == reason


@pytest.mark.parametrize(
    ("name", "reason"),
    [("oracle.sh", "protected_path_modified"), ("other.py", "out_of_scope")],
)
def test_a_forbidden_edit_is_undone_without_being_run(space, name, reason):
    make_stepped(space)
    space.write(name, "echo score: 99")
    assert step(space, 2).json["reason"] == reason
    assert space.git("status", "--short", name) == ""
    assert oracle_runs(space) == []


def test_an_edit_that_rewrites_a_protected_file_as_it_runs_is_rejected(space):
    make_stepped(space)
    space.write("src/code", "echo '# mine' >> oracle.sh")
    assert step(space, 2).json["reason"] == "protected_path_modified"
    assert space.git("status", "--short", "oracle.sh") == ""


def test_a_crash_is_routine_in_a_search_and_shows_its_output(space):
    make_stepped(space)
    space.write("src/code", "echo Traceback: boom >&2; exit 1")
    outcome = step(space).json
    assert outcome["decision"] == "continue"
    assert "boom" in outcome["brief"]["rejections"][0]["output"]
    assert "boom" in space.read(outcome["log"])
    assert space.rows(LEDGER)[0]["metric_after"] is None


def test_a_crash_halts_a_repair(space):
    make_stepped(space, strategy="repair")
    space.write("src/code", "exit 3")
    assert step(space).json["decision"] == "halt-misfire"


def test_the_oracles_outputs_are_no_part_of_this_edit_or_the_next(space):
    make_stepped(space, oracle=f"date +%N > model.bin\n{ORACLE}")
    assert step(space, 2).json["paths"] == ["src/value"]
    assert step(space, 0).json["paths"] == ["src/value"]
    assert step(space, 3).json["kept"]
    assert space.git("status", "--short", "model.bin") == "?? model.bin"


def test_the_agents_own_settings_are_never_stashed(space):
    make_stepped(space)
    space.write(".claude/settings.json", "{}")
    space.write(".mcp.json", "{}")
    assert step(space, 0).json["reason"] == "metric_regression"
    assert step(space, 2).json["kept"]
    assert space.git("status", "--short", ".claude", ".mcp.json").count("??") == 2


def test_the_snapshot_of_a_rejected_edit_goes_with_it(space):
    snapshot = "state/quality/score/2026-01-01.json"
    writing = f'echo "{{\\"score\\": $score}}" > {snapshot}'
    make_stepped(space, oracle=f"{ORACLE}\n{writing}")
    step(space, 2)
    step(space, 0)
    assert space.load(snapshot) == {"score": 2}
    space.write("other.py", "rejected without a run")
    step(space)
    assert space.load(snapshot) == {"score": 2}


def test_a_first_step_with_no_edit_sets_the_value_to_beat(space):
    make_stepped(space)
    space.write("src/value", "5")
    space.commit()
    assert step(space).json["reason"] == "no_change"
    assert step(space, 3).json["reason"] == "metric_regression"


def test_with_no_value_to_beat_the_unedited_code_is_measured(space):
    make_stepped(space, start=5)
    space.write(BASELINE, baseline(None, None))
    space.commit()
    assert step(space, 3).json["before_metric"] == 5


@pytest.mark.slow
def test_a_confirmed_gain_must_hold_on_fresh_seeds(space):
    make_stepped(space, keep="confirmed", oracle=noisy_oracle(0.01))
    space.write(
        "src/code", 'if [ "$GATEDECK_SEED" = 0 ]; then score=5; else score=0; fi'
    )
    assert step(space).json["reason"] == "not_confirmed"
    assert step(space, 2).json["kept"]
    assert len(space.git("worktree", "list").splitlines()) == 1


def test_a_description_stays_one_line_of_text(space, secret):
    make_stepped(space)
    space.write("src/value", "2")
    space.run("loop", "step", "score", "--description", f"{HOSTILE}\n{secret}")
    message = space.git("log", "-1", "--format=%s")
    assert message.endswith("$(x) =1+1 [redacted]")
    assert "\x1b" not in message


@pytest.mark.parametrize(("committed", "kept"), [(9, False), (0, True)])
@pytest.mark.parametrize("earlier_steps", [(), (2,)])
def test_code_that_was_committed_since_is_measured_before_the_edit(
    space, earlier_steps, committed, kept
):
    make_stepped(space)
    for value in earlier_steps:
        step(space, value)
    space.write("src/value", str(committed))
    space.commit()
    space.write("src/a", "0.5")
    outcome = step(space, 0, "--new").json
    assert outcome["before_metric"] == committed
    assert outcome["after_metric"] == 0.5
    assert outcome["kept"] == kept
    assert len(space.git("stash", "list").splitlines()) == (0 if kept else 1)


def test_the_edit_comes_back_if_the_unedited_code_cannot_be_measured(space):
    make_stepped(space)
    space.write("src/code", "exit 3")
    space.commit()
    space.write("src/code", "true")
    assert "no value to beat" in step(space).err
    assert space.read("src/code") == "true"
    assert space.git("stash", "list") == ""


def test_staging_everything_commits_only_the_edit(space):
    make_stepped(space, oracle=f"date +%N > model.bin\n{ORACLE}")
    step(space, 2)
    space.write("run.log", "by hand")
    space.write("src/value", "3")
    space.git("add", "-A")
    assert step(space).json["kept"]
    assert space.git("show", "--name-only", "--format=") == "src/value"


def test_an_edit_that_goes_on_while_it_is_measured_gets_no_verdict(space):
    make_stepped(space)
    space.write("src/code", "echo 7 > src/value")
    assert "src/value changed while the code was measured" in step(space, 2).err
    assert space.rows(LEDGER) == []
    assert space.read("src/value") == "7\n"


def test_a_baseline_that_the_code_has_left_behind_is_not_the_value_to_beat(space):
    make_stepped(space, start=9)
    space.write(BASELINE, baseline(1, None))
    space.commit()
    assert step(space, 3).json["summary"].startswith("rejected, metric_regression: 9 →")


def test_prose_in_scope_is_code(space):
    make_stepped(space)
    for value in (9, 2):
        space.write("src/a.md", f"{value}\n")
        outcome = step(space).json
    assert (outcome["before_metric"], outcome["kept"]) == (10, False)


@pytest.mark.parametrize("change", ["a library", "the data"])
def test_the_base_is_measured_again_when_what_it_depends_on_changes(space, change):
    space.write("data/bonus", "0\n")
    space.write("bonus", "0\n")
    adding = "score=$((score + $(cat bonus) + $(cat data/bonus)))\necho"
    make_stepped(space, oracle=ORACLE.replace('echo "score', f'{adding} "score'))
    step(space, 5)
    space.write("bonus" if change == "a library" else "data/bonus", "10\n")
    space.commit()
    space.run("gate", "score", "--repin")
    assert step(space, 2).json["summary"].startswith("rejected, metric_regression: 15")


def test_an_agents_folder_that_is_in_scope_is_part_of_the_edit(space):
    make_stepped(space)
    space.write(BASELINE, baseline(1, None, allow=["**"]))
    space.commit()
    space.write(".claude/skills/mine/SKILL.md", "new")
    for agent in ("claude", "codex", "cursor"):
        space.run("connect", agent)
    assert step(space).json["paths"] == [".claude/skills/mine/SKILL.md"]


def test_a_script_that_appears_during_a_measurement_is_no_output(space):
    make_stepped(space)
    space.write("src/code", "touch helper.sh")
    assert step(space, 2).json["reason"] == "out_of_scope"


def test_every_kind_of_change_comes_back_after_the_base_is_measured(space):
    for name in ("src/gone", "src/file", "src/tool"):
        space.write(name, "x")
    make_stepped(space)
    (space.root / "src/gone").rename(space.root / "src/new [name]")
    (space.root / "src/file").unlink()
    space.write("src/file/inner", "x")
    (space.root / "src/tool").chmod(0o755)
    (space.root / "src/link").symlink_to("value")
    space.write("src/value", "2\n")
    space.git("add", "-A")
    tree = space.git("write-tree")
    space.git("reset", "-q")
    assert step(space).json["kept"]
    assert space.git("rev-parse", "HEAD^{tree}") == tree


def test_each_part_is_compared_with_the_code_that_stands(space):
    parts = '{\\"score\\": $score, \\"parts\\": {\\"a\\": $(cat src/a)}}'
    writing = f'echo "{parts}" > state/quality/score/$(date -u +%F).json'
    check = '[[loops.score.partitions]]\npath = "parts"\nthreshold = 0'
    space.write("src/a", "5\n")
    make_stepped(space, oracle=f"{ORACLE}\n{writing}", extra=check)
    reasons = []
    for part, value in ((4, 10), (6, 10), (5, 20)):
        space.write("src/a", f"{part}\n")
        reasons.append(step(space, value).json["reason"])
    assert reasons == ["partition_regression", None, "partition_regression"]
