"""The files that make up a variant."""

import json

import pytest
from helpers import HOSTILE
from studies import states, study


@pytest.mark.slow
def test_hostile_names_stay_text(space):
    swap = {"dimension": "model", "name": HOSTILE, "justification": HOSTILE}
    study(space, swaps=[swap])
    plan = "refine-logs/EXPERIMENT_PLAN.md"
    statement = HOSTILE.replace("|", "\\|") + " → FAIL"
    space.write(plan, space.read(plan).replace("Trick", statement))

    result = space.run("verify", "--auto-deploy", "--json")
    assert result.json["claims"][0]["agrees"] is not False
    assert states(space) == {"C1": "PASS"}
    assert "\x1b" not in space.read("verify/VERIFY_REPORT.md")
    assert HOSTILE in space.status().runs[0].record.command
    assert sorted(path.name for path in space.root.parent.iterdir()) == ["space"]

    lines = next(space.root.rglob("config.yaml")).read_text().splitlines()
    config = dict(line.split(": ", 1) for line in lines)
    assert json.loads(config["changed"]) == {"model": HOSTILE}
