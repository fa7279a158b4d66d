"""Damage and nonsense never pass, and the brakes work whatever else is broken."""

import pytest
from gate_helpers import BASELINE, LEDGER, gate, snapshot_path
from gatedeck.core.base.errors import FileError
from gatedeck.core.runs import actions as runs
from gatedeck.core.runs.models import RunSpec
from gatedeck.core.spend.account import Account
from helpers import baseline, foreign_claim, ledger_line
from judging import SCORE, ask_and_approve, set_up_judge, total_spent
from vendor import serving

COST_LEDGER = "evals/cost_ledger.csv"
COST_HEADER = (
    "timestamp,target,est_cost_usd,actual_cost_usd,gpu_hours,api_calls,notes\n"
)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"_harness": {"regression_threshold": -0.2}}, "regression_threshold is -0.2"),
        ({"scope_boundary": ["tests/**"]}, "scope_boundary is"),
        ({"scope_boundary": {"protected": {"tests": True}}}, "protected is"),
        ({"scope_boundary": {"protected": ["a"], "Protected": []}}, "appears twice"),
        ({"constraints": {"max_commits_per_session": -1}}, "is -1"),
        ({"constraints": {"plateau_window": "five"}}, "is five"),
    ],
)
def test_a_baseline_that_makes_no_sense_is_refused(space, fields, cause):
    space.write(BASELINE, baseline(0.5) | fields)
    space.commit()
    for command in (("gate", "d", "--after", 0.5), ("status", "--check")):
        result = space.run(*command)
        assert result.code == 2
        assert BASELINE in result.err
        assert cause in result.err


def test_keys_ignore_case_at_every_depth(space):
    rules = {
        "Primary_Baseline": 0.5,
        "_HARNESS": {"Rollback_Metadata": {"Regression_Threshold": 0.25}},
        "Scope_Boundary": {"Protected": ["a"]},
    }
    space.write(BASELINE, rules)
    space.commit()
    space.write(
        LEDGER, ledger_line(1, 0.5, 0.75).replace("metric_after", "Metric_After")
    )
    assert gate(space, after=0.5)["verdict"] == "pass"
    assert gate(space, after=0.49)["reason"] == "metric_regression"
    space.write("a", "")
    assert gate(space, after=0.75)["reason"] == "protected_path_modified"


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        (LEDGER, "{,}\n", 2),
        (LEDGER, ledger_line(1, roundtrip_passed="maybe"), 2),
        (LEDGER, '{"unfinished', 0),
        (snapshot_path(), "{", 2),
        ("results.tsv", "commit\tstatus\tloss\nabc\tkeep\t1\t5\n", 2),
        ("verify/C1_x/main_experiment_audit/EXPERIMENT_AUDIT.json", "{", 2),
        ("state/dismissed.jsonl", "{,}\n", 0),
    ],
)
def test_a_check_needs_its_evidence_and_nothing_else(space, name, content, code):
    space.write(BASELINE, baseline(0.5))
    space.write(name, content)
    result = space.run("status", "--check")
    assert result.code == code
    assert (name in result.err) == (code == 2)


@pytest.mark.parametrize(
    "cells",
    [
        ",$1,250.75,8.5,0,training",
        ",1,250.75,8,0,",
        ",$1,250,,,",
        ",$1,250.75,8,0",
        ",12,50,8.5,0",
        "1,250,1300,8,0,training",
    ],
)
def test_a_cost_that_a_comma_has_shifted_stops_all_spending(space, cells):
    space.write(COST_LEDGER, f"{COST_HEADER}2026-06-04,pod,{cells}\n")
    with pytest.raises(FileError, match=r"cost_ledger\.csv:2"):
        Account(space.workspace, "a", cap=1).reserve("judge", 0.01)


@pytest.mark.parametrize("notes", ["one, two, 3", "text,", ",", '"1,2"'])
def test_commas_in_a_note_are_only_a_note(space, notes):
    space.write(COST_LEDGER, f"{COST_HEADER}2026-06-04,pod,,12.5,8,0,{notes}\n")
    assert total_spent(space) == 12.5


def test_a_damaged_spend_line_stops_every_call_and_not_only_the_first(space):
    account = Account(space.workspace, "a", cap=1)
    space.write("state/spend.jsonl", "{,}\n")
    for _ in range(2):
        with pytest.raises(FileError, match=r"spend\.jsonl:1"):
            account.reserve("judge", 0.01)


def test_the_config_beats_a_threshold_in_a_report(space):
    agrees = {"claim_supported": "pass"}
    foreign_claim(space, variants=[agrees, {"claim_supported": "fail"}])
    space.write("verify/VERIFY_REPORT.md", "Robustness threshold: 0.5\n")
    assert space.status().tree.claims[0].state == "PASS"
    space.write("gatedeck.toml", "[verify]\nthreshold = 0.9")
    assert space.status().tree.claims[0].state == "FAIL"


@pytest.mark.parametrize(
    "config", ['[notify]\ncomand = ["true"]', "[[", b"\x81\xff\x00"]
)
def test_the_brakes_work_whatever_else_is_broken(space, secret, config):
    space.write(BASELINE, "{")
    with serving(lambda *_: {"probability": 1}) as vendor:
        set_up_judge(space, vendor)
        working_config = space.read("gatedeck.toml")
        ask_and_approve(space)
        spend = space.status().checkpoints[0].id
        first, second = (
            space.run("ask", title, "--timeout", 0, "--json").json["id"]
            for title in "ab"
        )
        runs.start(
            space.workspace, RunSpec(id="r", title="r", command=["sleep", "600"])
        )
        space.write("gatedeck.toml", config)
        space.write(COST_LEDGER, "no ledger")
        space.write("state/halts.jsonl/in the way", "")

        assert space.run("approve", first).code == 2
        for brake in (
            ("reject", first),
            ("withdraw", second),
            ("loop", "halt", "d"),
            ("runs", "stop", "r"),
            ("spend", "stop", spend),
        ):
            assert space.run(*brake).code == 0, brake
        space.write("gatedeck.toml", working_config)
        space.write(COST_LEDGER, "")
        assert space.run(*SCORE).code == 3
        assert not vendor.requests
