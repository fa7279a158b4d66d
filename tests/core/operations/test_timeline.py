"""The dated events of a workspace."""

import sys
from datetime import UTC, datetime

import pytest
from domains import BASELINE, FOLDER, LEDGER, RESULTS_TSV, jsonl
from gatedeck.console.invocation import actor_of_this_process
from gatedeck.core.operations import runs
from gatedeck.core.operations.timeline import timeline
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import baseline, foreign_claim, ledger_line
from runner_helpers import make_loop, run_to_end, set_value

HISTORY = f"{FOLDER}/loop-history.jsonl"


def events(space, subject, states_before=None):
    everything = timeline(space.status(), states_before)
    return [event for event in everything if event.subject == subject]


def texts(space, subject):
    return [event.text for event in events(space, subject)]


def test_nothing_has_happened_in_an_empty_workspace(space):
    assert timeline(space.status()) == []


@pytest.mark.parametrize(("lower", "lines"), [(False, [5, 1]), (True, [3])])
def test_only_a_kept_try_that_beats_all_before_it_is_an_event(space, lower, lines):
    space.write(BASELINE, baseline(0.5, lower=lower))
    tries = [
        ledger_line(1, before=0.5, after=0.6),
        ledger_line(2, before=0.6, after=0.9, verdict="regressed"),
        ledger_line(3, before=0.6, after=0.4),
        ledger_line(4, before=0.4, after=0.6),
        ledger_line(5, before=0.6, after=0.7),
    ]
    space.write(LEDGER, "".join(tries))
    assert [event.line for event in events(space, "loops")] == lines


def test_a_new_best_names_its_edit_or_else_its_file(space):
    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, ledger_line(1) + ledger_line(2, before=0.6, after=0.7))
    described = {"loop_id": "d-1", "iteration": 2, "description": "wider layers"}
    space.write(HISTORY, jsonl(described | {"verdict": "pass"}))
    expected = ["new best 0.7, wider layers", "new best 0.6, src/edit1.py"]
    assert texts(space, "loops") == expected


def test_a_log_without_times_gives_one_event_for_its_last_write(space):
    space.write("results.tsv", RESULTS_TSV)
    assert texts(space, "loops") == ["try 3 logged; the best is 1.25"]


def test_the_end_of_a_loops_run_follows_its_tries(space):
    make_loop(space, set_value(0.6))
    run_to_end(space)
    told = [text for text in texts(space, "loops") if "snapshot" not in text]
    assert told[0].startswith("run ended: ")
    assert told[1].startswith("new best 0.6")


def test_a_snapshot_says_what_it_measured_or_why_nothing(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": 0.5})
    space.write(f"{FOLDER}/2026-01-02.json", {"score": 0.9, "degraded": True})
    expected = ["snapshot measured nothing: degraded", "snapshot measured 0.5"]
    assert texts(space, "loops") == expected


def test_only_the_latest_thirty_snapshots_are_events(space):
    space.write(BASELINE, baseline())
    for day in range(1, 32):
        space.write(f"{FOLDER}/2026-01-{day:02}.json", {"score": 0.5})
    assert [event.at.day for event in events(space, "loops")] == [*range(31, 1, -1)]


@pytest.mark.parametrize(
    ("before", "start"),
    [
        ({}, "updated: INCONCLUSIVE"),
        ({"C1": "INCONCLUSIVE"}, "updated: INCONCLUSIVE"),
        ({"C1": "PENDING"}, "PENDING → INCONCLUSIVE"),
    ],
)
def test_a_claim_is_told_against_its_earlier_state(space, before, start):
    foreign_claim(space, main="fail")
    (event,) = events(space, "claims", before)
    assert event.text.startswith(start)


def test_a_claim_that_is_reported_wrongly_is_bad_news(space):
    foreign_claim(space, main="fail")
    space.write("verify/C1_first/ROBUSTNESS.md", "State: PASS")
    (event,) = events(space, "claims")
    assert event.tone == "bad"


@pytest.mark.parametrize(
    ("command", "verb"), [("approve", "approved"), ("reject", "rejected")]
)
def test_a_question_needs_you_until_its_answer_follows_it(space, command, verb):
    space.run("ask", "Ship it?", "--timeout", 0)
    assert [event.tone for event in events(space, "inbox")] == ["needs-you"]

    space.run(command, space.pending().id)
    answered, asked = events(space, "inbox")
    assert answered.text.startswith(f"{verb} by ")
    assert asked.text == "asked: Ship it?"
    assert asked.tone == "neutral"


@pytest.mark.parametrize(
    ("code", "text", "tone"), [(0, "done: fit", "neutral"), (7, "failed: fit", "bad")]
)
def test_a_run_is_told_by_how_it_ended(space, code, text, tone):
    command = [sys.executable, "-c", f"exit({code})"]
    actions.start(space.workspace, RunSpec(id="r", title="fit", command=command))
    actions.wait(space.workspace, "r")
    (event,) = events(space, "runs")
    assert event.text == text
    assert event.tone == tone


def test_events_of_all_kinds_are_ordered_by_instant_whatever_their_zone(space):
    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, ledger_line(1, ts="2026-01-01T12:00:00Z"))
    signal = {"id": "a", "severity": "fail", "emitted_at": "2026-01-01T09:00:00-04:00"}
    space.write("state/algedonic/inbox.jsonl", jsonl(signal))
    costs = "timestamp,target,actual_cost_usd\n2026-01-01,gpu,2\nlast week,api,1\n"
    space.write("evals/cost_ledger.csv", costs)
    everything = timeline(space.status())
    assert [event.name for event in everything] == ["signal", "d", "spend"]
    assert everything[0].at == datetime(2026, 1, 1, 13, tzinfo=UTC)


def test_a_deploy_of_some_variants_is_told_as_narrowed(space):
    space.write("plan.json", {"variants": [{"id": "a"}, {"id": "b"}]})
    space.run("ask", "Two", "--kind", "deploy", "--plan", "plan.json", "--timeout", 0)
    space.run("approve", space.pending().id, "--answer", '{"variants": ["a"]}')
    assert texts(space, "inbox")[0].startswith("narrowed to 1 of 2 by ")


@pytest.mark.slow
def test_a_loop_that_was_refused_is_not_told_as_done(space):
    make_loop(space, set_value(0.6))
    space.write("uncommitted.py", "")
    run = runs.launch(space.workspace, actor_of_this_process(), ["loop", "run", "d"])
    actions.wait(space.workspace, run.id)
    (event,) = events(space, "runs")
    assert event.text.startswith("said no: ")
    assert event.tone == "needs-you"
