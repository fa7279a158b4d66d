import json

from domains import BASELINE, FOLDER
from gatedeck.core.loops import actions
from gatedeck.core.loops.layout import DomainLayout
from helpers import baseline


def labels(space):
    return [item.label for item in space.status().attention]


def test_a_dismissal_lasts_until_the_evidence_changes(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": 0.5})
    assert space.run("dismiss", "regressed:d", "--note", "known").code == 0
    assert labels(space) == []
    assert space.run("status", "--check").code == 1

    space.write(f"{FOLDER}/2026-01-02.json", {"score": 0.4})
    assert labels(space) == ["REGRESSED"]


def test_a_run_that_halted_itself_is_one_item(space):
    space.write(BASELINE, baseline())
    layout = DomainLayout(space.root, "d")
    actions.announce_halt(space.workspace, layout, "d-1", "halt-misfire", "no oracle")
    assert labels(space) == ["SIGNAL"]

    summary = {"loop_id": "d-1", "exit_status": "misfire"}
    space.write(f"{FOLDER}/loop-history.jsonl", json.dumps(summary) + "\n")
    assert labels(space) == ["HALTED"]
