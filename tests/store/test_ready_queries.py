"""The queries that the SQL screen offers."""

from datetime import date

import pytest
from comparisons import VARIANT
from domains import BASELINE, FOLDER, LEDGER
from gatedeck.store.ready_queries import READY_QUERIES
from helpers import baseline, foreign_claim, ledger_line


def answer(index, title):
    index.load()
    return [tuple(row) for row in index.select(READY_QUERIES[title]).rows]


@pytest.fixture
def tries(space):
    lines = [
        ledger_line(1, before=0.5, after=0.6, loop_id="z", ts="2026-01-01T00:00:00Z"),
        ledger_line(2, before=0.6, after=0.0, loop_id="z", verdict="regressed"),
        ledger_line(3, before=0.6, after=None, loop_id="z", verdict="couldnt_run"),
        ledger_line(4, before=0.6, after=0.9, loop_id="a", ts="2026-01-02T00:00:00Z"),
    ]
    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, "".join(lines))


@pytest.mark.parametrize("title", READY_QUERIES)
def test_each_runs_on_an_empty_workspace(index, title):
    assert answer(index, title) == []


def test_what_happened_lately(index, tries):
    events = [event for _ts, _name, event in answer(index, "What happened lately")]
    assert events == ["new best 0.9, src/edit4.py", "new best 0.6, src/edit1.py"]


def test_biggest_kept_changes(index, tries):
    assert answer(index, "Biggest kept changes") == [
        ("d", 4, 0.9, pytest.approx(0.3), "src/edit4.py"),
        ("d", 1, 0.6, pytest.approx(0.1), "src/edit1.py"),
    ]


def test_tries_kept_by_run(index, tries):
    expected = [("d", "z", 3, 1, 1), ("d", "a", 1, 1, 0)]
    assert answer(index, "Tries kept, by run") == expected


def test_why_snapshots_measured_nothing(space, index):
    space.write(BASELINE, baseline())
    degraded = {"score": 0.9, "degraded": True, "degraded_reason": "no GPU"}
    carried = {"score": 0.9, "carried_forward": True}
    for day, snapshot in enumerate([carried, degraded, degraded, {"score": 0.5}], 1):
        space.write(f"{FOLDER}/2026-01-0{day}.json", snapshot)
    commonest, other = answer(index, "Why snapshots measured nothing")
    assert commonest == ("d", "degraded", "no GPU", 2, date(2026, 1, 3))
    assert "carried forward" in other


def test_audit_checks_that_did_not_pass(space, index):
    foreign_claim(space)
    checks = {
        "scope": {"status": "WARN", "details": "one seed"},
        "leakage": {"status": "fail", "details": "test rows in training"},
        "labels": {"status": "pass"},
    }
    audit = {"overall_verdict": "fail", "checks": checks}
    space.write("verify/C1_first/main_experiment_audit/EXPERIMENT_AUDIT.json", audit)
    rows = answer(index, "Audit checks that did not pass")
    statuses = {name: status for _claim, _stage, name, status, _details in rows}
    assert statuses == {"overall": "fail", "scope": "warn", "leakage": "fail"}


def test_flagged_raw_metrics(space, index):
    foreign_claim(space)
    space.write(f"{VARIANT}/result.json", {"test_auroc": 1.0, "accuracy": 0.75})
    expected = [("C1", "model-swap-0", "test_auroc", 1, "perfect score")]
    assert answer(index, "Flagged raw metrics") == expected
