"""What release 0.1.0 stored must open whole. Never edit a file in `stored/`."""

import shutil

import pytest
from helpers import PROJECT, Space
from studies import answer, resume, states


def vouch_for_the_inert_variant(space):
    """The stored variant repeats the main result, which the release wrongly let pass."""
    assert resume(space).code == 3
    (item,) = answer(space, "review").request.plan["items"]
    assert item["id"] == "C1/model-swap-large/swap_effect"


def test_a_stored_workspace_opens_whole_and_carries_on(space):
    shutil.copytree(PROJECT / "tests/stored/format-1", space.root, dirs_exist_ok=True)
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
    vouch_for_the_inert_variant(space)
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}


@pytest.fixture
def older(space):
    """A workspace from before the private journal."""
    shutil.copytree(PROJECT / "tests/stored/format-1", space.root, dirs_exist_ok=True)
    return space


def test_a_repair_puts_an_older_releases_books_out_of_gits_reach(older):
    older.git("init", "-q")
    older.git("add", "gatedeck.toml", "state/quality/d/baseline.json")
    older.git(
        "add", "state/checkpoints/*/request.json", "state/checkpoints/*/decision.json"
    )
    older.git("commit", "-qm", "before the approvals were used")
    before = older.run("status", "--json").json
    assert older.run("repair").code == 0
    older.git("clean", "-fdq", "state", "evals")

    after = older.run("status", "--json").json
    assert after["checkpoints"] == before["checkpoints"]
    assert after["spend"]["total_usd"] == 0.02
    assert after["loops"][0]["halted"]


def test_an_older_approval_of_a_folder_with_dot_files_is_collected_once(space):
    space.write("cfg/a.yaml", "a")
    ask = ("ask", "Launch", "--bind", "cfg", "--timeout", 0)
    space.run(*ask)
    checkpoint_id = space.pending().id
    name = f"state/checkpoints/{checkpoint_id}/request.json"
    request = space.load(name)
    del request["clone"], request["binds_hidden"]
    other = Space(space.root.parent / "older")
    other.write(name, request)
    other.write("cfg/a.yaml", "a")
    other.write("cfg/.hidden", "which that release did not bind")

    assert other.run("approve", checkpoint_id).code == 0
    assert [other.run(*ask).code for _ in range(2)] == [0, 3]


def test_an_approved_stage_halt_outlives_a_new_order_of_its_rows(space):
    shutil.copytree(PROJECT / "tests/stored/format-1", space.root, dirs_exist_ok=True)
    answer(space, "stage-halt")
    # One more row than the release showed, as a file that it did not read gives.
    space.write("verify/C1_it_helps/variants/model-swap-large/more.csv", "a,b\n1.5,2\n")
    vouch_for_the_inert_variant(space)
    assert resume(space).code == 0
