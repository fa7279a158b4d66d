"""What release 0.2.0 stored must open whole, and its unfinished work must go on."""

import json

import pytest
import stored
from gatedeck.core.fleet.last_answers import recall
from gatedeck.core.fleet.read import saved_members
from gatedeck.core.workspace.visits import Visit
from helpers import Space
from studies import answer, resume

SEARCHED = "state/quality/loops/searched.iterations.jsonl"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_STATE_HOME")
    return stored.unpack("0.2.0", tmp_path)


def loops(project):
    return {
        loop["domain"]: loop for loop in project.run("status", "--json").json["loops"]
    }


def test_it_opens_whole(project):
    status = project.run("status", "--json").json
    # Its notifier always failed, so that the record of a failure is stored too.
    assert [each for each in status["problems"] if "notif" not in each["path"]] == []
    assert status["problems"]
    states = sorted(checkpoint["state"] for checkpoint in status["checkpoints"])
    assert states == ["pending", "used", "used", "used"]
    assert status["spend"]["total_usd"] == 0.02
    cycles = {name: loop["cycles"] for name, loop in loops(project).items()}
    assert cycles == {"halted": 1, "searched": 3, "stepped": 2}
    (searched,) = [
        e.domain for e in project.status().loops if e.domain.name == "searched"
    ]
    assert [each.verdict for each in searched.confirmations] == ["confirmed"]
    assert [note.text for note in searched.operator_notes] == ["Try larger values"]


def test_the_private_journal_puts_back_what_is_removed(project):
    rows = project.rows(SEARCHED)
    for name in (SEARCHED, "state/spend.jsonl", "state/quality/halted/.STOP"):
        (project.root / name).unlink()
    assert project.run("repair").code == 0
    assert project.rows(SEARCHED) == rows
    assert project.rows("state/spend.jsonl")
    assert "to look at it" in project.read("state/quality/halted/.STOP")


def test_its_verification_goes_on_from_the_halt(project):
    runs = len(project.status().runs)
    answer(project, "stage-halt")
    while resume(project).code == 3:
        answer(project, "review")
    (claim,) = project.status().tree.claims
    assert claim.state == "PASS"
    assert len(project.status().runs) == runs


def test_its_paid_answers_are_not_bought_again(project):
    quote = project.run("eval", "score", "rows.csv", "--dry-run", "--json").json
    assert quote["scorers"][0]["cached"] == 2


def test_its_killed_search_goes_on(project):
    summary = project.run("loop", "run", "searched", "--json").json
    assert summary["loop_id"] == project.rows(SEARCHED)[2]["loop_id"]
    assert [row["metric_after"] for row in project.rows(SEARCHED)] == [2, 3, 4, 5, 6]


def test_its_open_run_of_steps_goes_on(project):
    project.write("src/stepped", "3\n")
    step = project.run("loop", "step", "stepped", "--description", "try 3")
    assert step.code == 0, step.err
    last = project.rows("state/quality/loops/stepped.iterations.jsonl")[-1]
    assert last["iteration"] == 3
    assert last["metric_before"] == 2


def test_its_pins_still_guard_the_data(project):
    project.write("data/labels", "1 1\n")
    project.write("src/stepped", "3\n")
    step = project.run("loop", "step", "stepped", "--description", "try 3")
    assert step.code == 1
    assert "data/labels" in step.err


def test_a_confirmed_judgment_still_counts(project):
    (claim,) = Space(project.root / "other").status().tree.claims
    assert claim.state == "PASS"


def test_its_agent_can_be_disconnected(project):
    assert project.run("connect", "claude", "--remove").code == 0
    assert not project.exists(".claude")
    assert not project.exists(".mcp.json")


def test_its_fleet_and_its_last_visit_are_read(project, tmp_path):
    here, far = saved_members()
    assert [here.name, far.name] == ["here", "far"]
    assert recall(far).briefing
    (path,) = (tmp_path / "home/.local/state/gatedeck/visits").iterdir()
    assert Visit.model_validate(json.loads(path.read_text())).queries == ["FROM claims"]
