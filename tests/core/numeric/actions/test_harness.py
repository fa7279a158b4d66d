"""Running a harness's producer, and the state that this leaves."""

import json
import math
import shutil

import pytest
from gatedeck.core.base.files.source import Source
from gatedeck.core.numeric import golden, read
from gatedeck.core.operations import goldens
from golden_records import changed
from helpers import OPERATOR, PROJECT, Space


def harness_state(workspace, source):
    [state] = read.read_harnesses(workspace, source, workspace.config(), [])
    return state


def test_a_harness_runs_its_producer_and_status_follows(trainer):
    assert trainer.run("golden", "check", "t").code == 0
    assert trainer.run("golden", "repro").code == 0
    assert trainer.git("status", "--porcelain") == ""

    trainer.write("src/model.json", changed(trajectory__1__total=math.nan))
    assert trainer.run("golden", "check").code == 1
    assert trainer.run("status", "--check").code == 1
    golden = trainer.run("status", "--json").json["goldens"][0]
    assert golden["first_divergence"]["observed"] == "nan"

    trainer.write("produce.py", "")
    assert trainer.run("golden", "check").code == 2
    assert trainer.status().attention[0].label == "FAILED"


@pytest.fixture
def work_tree(trainer, tmp_path):
    """Another tree, whose model and golden agree with each other but not the root's."""
    tree = Space(tmp_path / "work-tree")
    record = changed(export__norm=2.0)
    tree.write("produce.py", trainer.read("produce.py"))
    tree.write("src/model.json", record)
    tree.write("golden.json", record)
    tree.commit()
    return tree


def test_a_check_judges_the_work_tree_and_saves_under_the_root(trainer, work_tree):
    workspace = trainer.workspace.judging(work_tree.root)
    verdict = goldens.check_harness(workspace, OPERATOR, "t").verdict
    assert verdict.golden.path == work_tree.root / "golden.json"
    assert verdict.observed == work_tree.load("src/model.json")
    assert verdict.passed

    observation = trainer.load("state/numeric/t/check.json")
    assert json.loads(observation["record"]) == work_tree.load("src/model.json")
    assert observation["commit"] == work_tree.git("rev-parse", "HEAD")
    assert not work_tree.exists("state")


def test_an_update_binds_the_golden_of_the_work_tree(trainer, work_tree):
    workspace = trainer.workspace.judging(work_tree.root)
    work_tree.write("golden.json", trainer.read("golden.json"))
    assert goldens.update(workspace, OPERATOR, "t", "why", wait=False).waiting_on
    trainer.append("golden.json", "\n")
    assert trainer.pending()
    work_tree.append("golden.json", "\n")
    assert not trainer.pending()


def test_an_observation_is_read_against_the_work_trees_golden(trainer, work_tree):
    workspace = trainer.workspace.judging(work_tree.root)
    goldens.check_harness(workspace, OPERATOR, "t")
    # One source serves both, so that it must not answer the second from memory.
    source = Source(trainer.root)
    assert harness_state(workspace, source).check.state == "matches"
    assert harness_state(trainer.workspace, source).check.state == "diverged"


def test_an_unreadable_golden_is_parsed_once_and_is_one_problem(trainer, monkeypatch):
    parsed = []
    read_golden = golden.read_golden

    def note_and_read(path):
        parsed.append(path)
        return read_golden(path)

    monkeypatch.setattr(golden, "read_golden", note_and_read)
    golden_path = trainer.write("golden.json", "{")
    source = Source(trainer.root)
    assert harness_state(trainer.workspace, source).check.state == "unchecked"
    assert parsed == [golden_path]
    assert [problem.path for problem in source.problems] == ["golden.json"]


@pytest.mark.slow
def test_gatedecks_own_statistics_match_their_golden(space):
    shutil.copytree(
        PROJECT / "tests/golden",
        space.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("state"),
    )
    result = space.run("golden", "check", "--json")
    assert result.code == 0, json.dumps(result.json["first_divergence"])
