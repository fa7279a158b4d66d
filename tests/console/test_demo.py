"""The sample workspace, used as a newcomer would."""

import json
import re
import statistics

import pytest
from helpers import wait_for
from terminal import console


def query(demo, sql):
    return demo.run("sql", "--json", sql).json


def tries_of(demo, domain):
    return query(demo, f"SELECT * FROM cycles WHERE domain = '{domain}' ORDER BY line")


def test_its_history_is_real_and_reaches_every_state(demo):
    status = demo.run("status", "--json").json
    expected = [
        "PASS",
        "FAIL",
        "INCONCLUSIVE",
        "ZERO_ELIGIBLE_VARIANTS",
        "PASS",
        "INTEGRITY_ONLY",
        "PENDING",
    ]
    assert [claim["state"] for claim in status["claims"]] == expected
    assert not status["problems"]
    assert sorted(
        c["kind"] for c in status["checkpoints"] if c["state"] == "pending"
    ) == ["deploy", "spend"]
    reasons = demo.run(
        "sql", "SELECT DISTINCT reason FROM history WHERE outcome = 'reject'"
    ).out
    assert "metric_regression" in reasons
    assert "protected_path_modified" in reasons
    assert "numeric_regression" in reasons
    assert demo.run("status", "--check").code == 0
    assert demo.run("golden", "check").code == 0


def test_one_loop_has_a_long_history_of_several_runs(demo):
    tries = tries_of(demo, "log-loss")
    kept = [each["metric_after"] for each in tries if each["kept"]]
    assert len(tries) >= 45
    assert len({each["loop_id"] for each in tries}) >= 3
    assert len(kept) >= 10
    assert len(kept) < len(tries) / 2
    assert kept == sorted(kept, reverse=True)
    assert kept[-1] < kept[0] / 2
    assert not any(each["contradicted"] for each in tries)


def test_the_long_history_has_gaps_and_one_rejected_outlier(demo):
    tries = tries_of(demo, "log-loss")
    measured = [each for each in tries if each["metric_after"] is not None]
    *others, worst = sorted(measured, key=lambda each: each["metric_after"])
    assert len(tries) - len(measured) >= 3
    assert not worst["kept"]
    assert worst["metric_after"] > 5 * others[-1]["metric_after"]


def test_every_try_of_the_tuner_has_a_description_and_a_diff(demo):
    tries = tries_of(demo, "log-loss")
    tuned = [each for each in tries if each["loop_id"].startswith("tune-")]
    assert len(tuned) == 45
    demo.git("gc", "--quiet", "--prune=now")
    for each in tuned:
        diff = demo.git("show", "--diff-merges=first-parent", each["commit_sha"])
        assert f"tune: {each['artifact_edited']}" in diff
        assert "diff --git a/recipe.json" in diff


@pytest.mark.slow
def test_the_loop_that_stopped_itself_goes_on_to_a_kept_edit(demo):
    assert demo.run("loop", "run", "log-loss", "--max-cycles", "1").code == 0
    assert tries_of(demo, "log-loss")[-1]["kept"]


def test_a_search_with_its_own_log_is_a_third_loop(demo):
    tries = tries_of(demo, "results")
    assert len(tries) >= 20
    assert {each["kept"] for each in tries} == {True, False}


def test_the_overnight_search_claims_more_than_it_gained(demo):
    [loop] = [each for each in demo.status().loops if each.domain.settings.is_search]
    confirmation = loop.confirmation
    assert confirmation.verdict == "confirmed"
    assert confirmation.overclaimed
    assert {each.carries for each in confirmation.commits} == {True, False}
    assert loop.tries.crashes
    assert demo.run("loop", "merge", "val_accuracy").code == 0
    assert "strip_punctuation=True" in demo.read("train.py")


def test_a_finished_claim_has_two_variants_whose_sweeps_pair_with_main(demo):
    cells = query(
        demo,
        "SELECT * FROM raw_metrics WHERE claim = 'C1' AND table_column = 'accuracy_with'",
    )
    assert len({cell["variant"] for cell in cells}) == 2
    assert {cell["table_row"] for cell in cells} == {"30", "60", "90", "120", "150"}
    assert {cell["kind"] for cell in cells} == {"paired"}
    assert "sweep of 5" in demo.run("claims", "C1", "--metrics").out


def test_the_variant_that_grades_itself_is_flagged(demo):
    assert "perfect score" in demo.run("claims", "C4", "--metrics").out


def test_no_run_of_the_build_traces_the_slow_learning_curve(demo):
    logs = [path.read_text() for path in demo.root.glob("state/runs/*/log")]
    assert logs
    assert not any("step 1/" in log for log in logs)


@pytest.mark.slow
def test_a_deployed_variant_lasts_long_enough_to_watch_its_curve(demo):
    deploy = demo.pending("deploy")
    assert demo.run("approve", deploy.id, "--no-continue").code == 0
    assert demo.run("verify", "--resume", "--no-wait").code == 3
    folders = list(demo.root.glob("verify/C7_*/variants/*"))
    assert len(folders) == 3
    gpu_hours = 0
    for folder in folders:
        log = (folder / "run.log").read_text()
        steps = re.findall(r"^step (\d+)/60 loss=\S+ accuracy=(\S+)$", log, re.M)
        accuracies = [float(accuracy) for _, accuracy in steps]
        cost = json.loads((folder / "cost.json").read_text())
        assert [int(step) for step, _ in steps] == list(range(1, 61))
        assert statistics.mean(accuracies[-10:]) > statistics.mean(accuracies[:10])
        assert cost["wall_clock_seconds"] >= 6
        gpu_hours += cost["gpu_hours"]
    request = json.loads(demo.read(f"state/checkpoints/{deploy.id}/request.json"))
    assert gpu_hours < request["plan"]["gpu_hour_cap"] / 2


@pytest.mark.slow
def test_approving_from_the_command_line_runs_variants_and_the_stand_in(demo):
    for kind in ("deploy", "spend"):
        assert demo.run("approve", demo.pending(kind).id).code == 0
    wait_for(
        lambda: demo.pending("stage-halt") and demo.exists("evals/cost_ledger.csv")
    )
    assert len(list(demo.root.glob("verify/C7_*/variants/*/result.json"))) == 3
    assert "stand-in" in demo.read("evals/cost_ledger.csv")
    assert list(demo.root.glob("evals/predictions/judge__*"))


def test_it_reopens_a_sample_and_refuses_any_other_folder(demo):
    before = demo.contents()
    assert demo.run("demo", ".", "--no-open").code == 0
    assert demo.run("demo", "evals").code == 2
    assert demo.contents() == before


@pytest.mark.slow
async def test_the_morning_after_a_loop_that_stopped_itself(demo):
    async with console(demo.root) as terminal:
        await terminal.sees_in("top", "sample")
        await terminal.sees("log-loss: stopped itself")
        await terminal.press("G", "enter", then="2 cycles regressed")
        await terminal.press("r", then="gatedeck loop run log-loss")
        await terminal.press("1", "ctrl+y", then="max-iter")
    assert "HALTED" not in [item.label for item in demo.status().attention]


@pytest.mark.slow
async def test_edits_are_described_and_a_wide_report_folds_at_80_columns(demo):
    async with console(demo.root) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.press("enter", "G", then="lower-case the text")
        await terminal.press("4", then="Computed")
        await terminal.press("o", then="Verification Report")
        await terminal.press("enter", "z", then="Main-experiment verdict supported")


def test_a_command_that_waits_names_its_checkpoint_in_json(demo):
    for kind, command in {
        "deploy": "verify --resume",
        "spend": "eval score messages.jsonl",
    }.items():
        result = demo.run(*command.split(), "--no-wait", "--json")
        assert result.code == 3
        assert result.json["checkpoint"] == demo.pending(kind).id
