"""What an earlier release stored must open whole.

Add a folder to `stored/` for each new format, and edit none.
"""

import shutil

import pytest
from helpers import PROJECT
from studies import answer, resume, states


@pytest.mark.parametrize(
    "stored", sorted((PROJECT / "tests/stored").iterdir()), ids=lambda path: path.name
)
def test_a_stored_workspace_opens_whole_and_carries_on(space, stored):
    shutil.copytree(stored, space.root, dirs_exist_ok=True)
    status = space.run("status", "--json").json
    assert not status["problems"]
    assert {item["label"] for item in status["attention"]} - {"STALE"} == {"DECIDE"}
    assert sorted(checkpoint["state"] for checkpoint in status["checkpoints"]) == [
        "pending",
        *["used"] * 4,
    ]
    assert status["loops"][0]["cycles"] == 1
    assert status["goldens"][0]["state"] == "matches"
    assert status["spend"]["total_usd"] == 0.02
    assert all(status["evaluation"]["records"].values())
    assert not status["evaluation"]["stale"]
    assert [run["state"] for run in space.run("runs", "--json").json] == ["done"] * 2
    quote = space.run("eval", "score", "rows.csv", "--dry-run", "--json").json
    assert quote["scorers"][0]["cached"] == 2
    answer(space, "stage-halt")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
