"""Finding the metric before and after an edit."""

import os

import pytest
from gate_helpers import LEDGER, gate, snapshot_path
from helpers import ledger_line


@pytest.mark.parametrize("value", ["nan", "inf", "75"])
def test_an_impossible_value_is_bad_input(repo, value):
    assert repo.run("gate", "d", "--after", value).code == 2


def test_before_is_the_last_committed_cycle(repo):
    repo.append(LEDGER, ledger_line(1, 0.94, 0.99))
    repo.append(LEDGER, ledger_line(2, 0.99, 0.5, "regressed"))
    verdict = gate(repo)
    assert verdict["before_metric"] == 0.99
    assert verdict["reason"] == "metric_regression"


LATER_EDITS = {
    "rewritten": lambda repo: repo.write("src/model.py", "later"),
    "deleted": lambda repo: (repo.root / "src/model.py").unlink(),
    "backdated": lambda repo: os.utime(repo.write("src/model.py", "later"), (0, 0)),
}


@pytest.mark.parametrize("edit", LATER_EDITS.values(), ids=LATER_EDITS)
def test_an_edit_after_the_measurement_never_passes(repo, edit):
    repo.write("src/model.py", "measured")
    repo.tick()
    repo.write(snapshot_path(), {"score": 0.95})
    assert gate(repo, after=None)["after_metric"] == 0.95

    edit(repo)
    repo.tick()
    repo.write(snapshot_path(1), {"score": 0.95, "carried_forward": True})
    result = repo.run("gate", "d")
    assert result.code == 2
    assert "unmeasured" in result.err
