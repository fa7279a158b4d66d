"""The sample workspace, used as a newcomer would."""

from helpers import wait_for
from terminal import console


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
    assert all(
        reason in reasons
        for reason in (
            "metric_regression",
            "protected_path_modified",
            "numeric_regression",
        )
    )
    assert demo.run("status", "--check").code == demo.run("golden", "check").code == 0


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


async def test_the_morning_after_a_loop_that_stopped_itself(demo):
    async with console(demo.root) as terminal:
        await terminal.sees("sample data", "log-loss: stopped itself")
        await terminal.press("G", "enter", then="2 cycles regressed")
        await terminal.press("r", then="gatedeck loop run log-loss")
        await terminal.press("1", "enter", "enter", then="max-iter")
    assert "HALTED" not in [item.label for item in demo.status().attention]


async def test_edits_are_described_and_a_wide_report_folds_at_80_columns(demo):
    async with console(demo.root) as terminal:
        await terminal.press("3", then="accuracy")
        await terminal.press("c", then="lower-case the text")
        await terminal.press("4", then="Computed")
        await terminal.press("o", then="Main-experiment verdict    supported")


def test_a_command_that_waits_names_its_checkpoint_in_json(demo):
    for kind, command in {
        "deploy": "verify --resume",
        "spend": "eval score messages.jsonl",
    }.items():
        result = demo.run(*command.split(), "--no-wait", "--json")
        assert result.code == 3
        assert result.json["checkpoint"] == demo.pending(kind).id
