"""Old checkpoints and runs are read the quick way, which must change nothing."""

import shutil

import pytest
from gatedeck.core.base.files import past
from gatedeck.store.index import Index
from gatedeck.store.watcher import Watcher
from helpers import wait_for

RUN = {"command": ["true"], "created_at": "2026-01-01T00:00:00Z"}
ENDED = {"at": "2026-01-01T00:01:00Z", "ending": "failed", "exit_code": 1}


@pytest.fixture
def with_a_past(space):
    """A pending checkpoint, then four closed ones; and four failed runs."""
    space.commit()
    space.run("ask", "Oldest", "--timeout", 0)
    for verdict in ("approve", "reject", "withdraw", "approve"):
        space.tick()
        title = f"Question {len(space.status().checkpoints)}"
        space.run("ask", title, "--timeout", 0)
        (asked,) = [c for c in space.status().checkpoints if c.request.title == title]
        space.run(verdict, asked.id)
        if verdict != "withdraw":
            space.run("ask", title, "--timeout", 0)
    for name in "abcd":
        space.tick()
        space.write(f"state/runs/{name}/run.json", RUN | {"id": name, "title": name})
        space.write(f"state/runs/{name}/exit.json", ENDED)
    return space


def oldest_closed(space):
    (checkpoint,) = [
        each for each in space.status().checkpoints if each.request.title[-1] == "1"
    ]
    return f"state/checkpoints/{checkpoint.id}"


def overrule(space, folder):
    decision = space.load(f"{folder}/decision.json")
    space.write(f"{folder}/decision.json", decision | {"verdict": "reject"})


def save_in_utf_16(space, folder):
    name = f"{folder}/request.json"
    space.write(name, space.read(name).encode("utf-16"))


CHANGES = {
    "none": lambda space, folder: None,
    "overruled": overrule,
    "in UTF-16": save_in_utf_16,
    "damaged": lambda space, folder: space.write(f"{folder}/decision.json", "{"),
    "rewound": lambda space, folder: (space.root / folder / "decision.json").unlink(),
    "removed": lambda space, folder: shutil.rmtree(space.root / folder),
    "no journal": lambda space, folder: shutil.rmtree(space.root / ".git/gatedeck"),
    "a damaged run": lambda space, folder: space.write("state/runs/a/exit.json", "["),
    "a newer run": lambda space, folder: space.write(
        "state/runs/a/exit.json", ENDED | {"format": 2}
    ),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_quick_way_gives_the_same_status(with_a_past, monkeypatch, change):
    change(with_a_past, oldest_closed(with_a_past))
    usual = with_a_past.status()
    monkeypatch.setattr(past, "LATEST", 1)
    assert with_a_past.status() == usual


def test_the_first_reading_puts_off_only_what_is_over(with_a_past, monkeypatch):
    monkeypatch.setattr(past, "LATEST", 1)
    index = Index(with_a_past.workspace)
    index.refresh(without_the_past=True)
    titles = [each.request.title for each in index.status.checkpoints]
    assert titles == ["Oldest", "Question 4"]
    assert [run.id for run in index.status.runs] == ["d"]
    assert index.progress is not None

    assert index.load() == with_a_past.status()
    assert index.select("SELECT count(*) FROM checkpoints").rows == [(5,)]


def test_a_watcher_goes_on_to_the_past_and_sees_it_change(with_a_past, monkeypatch):
    folder = oldest_closed(with_a_past)
    monkeypatch.setattr(past, "LATEST", 1)
    index = Index(with_a_past.workspace)
    watcher = Watcher(index, lambda: None, pytest.fail)
    watcher.start()
    try:
        wait_for(lambda: index.status and len(index.status.runs) == 4)
        (with_a_past.root / folder / "receipt.json").unlink()
        wait_for(lambda: index.status.problems)
    finally:
        watcher.stop()
    assert index.status.problems[0].path == folder
