import os

import pytest
from domains import LEDGER, RESULTS_TSV, loop_status
from gatedeck.core.workspace.roots import find_root
from gatedeck.store.index import Index
from helpers import baseline, ledger_line


def files_by_domain(space):
    loops = space.run("status", "--json").json["loops"]
    return {loop["domain"]: loop["file"] for loop in loops}


def test_logs_are_named_after_their_paths(space):
    expected = {
        "results": "results.tsv",
        "exp-results": "exp-results.tsv",
        "exp-results-tsv": "exp/results.tsv",
        "a-b-night_results": "a/b/night_results.csv",
        "lab-results": ".lab/results.tsv",
    }
    for name in expected.values():
        space.write(name, RESULTS_TSV)
    assert files_by_domain(space) == expected
    assert space.run("loop", "halt", "exp-results", "--reason", "stop").code == 0


@pytest.mark.parametrize(
    "name", ["a/b/c/results.tsv", ".venv/results.tsv", "node_modules/x/results.tsv"]
)
def test_where_no_log_is_looked_for(space, name):
    space.write(name, RESULTS_TSV)
    assert files_by_domain(space) == {}


def test_a_log_anywhere_can_be_named(space):
    space.write("a/b/c/tries.txt", RESULTS_TSV)
    space.write("gatedeck.toml", '[loops.deep]\nlog = "a/b/c/tries.txt"')
    assert loop_status(space)["best"] == 1.25


def test_a_named_log_that_is_missing_is_a_problem(space):
    space.write("gatedeck.toml", '[loops.deep]\nlog = "gone.tsv"')
    (problem,) = space.status().problems
    assert problem.path == "gone.tsv"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("runs/train/results.csv", "epoch,train/loss,mAP\n1,0.5,0.1\n2,0.4,0.2\n"),
        ("test_results.csv", "test,seconds,status\na,0.5,pass\nb,0.7,fail\n"),
        ("data/results.tsv", "city\tpeople\nA\t12\nB\t40\n"),
        ("old_results.csv", b"\x00\x81\xff" * 9),
    ],
)
def test_other_tables_are_neither_loops_nor_problems(space, name, content):
    space.write(name, content)
    status = space.status()
    assert status.loops == []
    assert status.problems == []


def test_a_large_repository_is_not_listed_whole(space, monkeypatch):
    for folder in range(40):
        for number in range(200):
            space.write(f"data/{folder}/{number}.txt", "")
    space.write("data/9/results.tsv", RESULTS_TSV)
    space.write("zoo/experiment/night-results.tsv", RESULTS_TSV)
    listed = []
    scandir = os.scandir
    monkeypatch.setattr(
        os, "scandir", lambda path: listed.append(path) or scandir(path)
    )
    assert len(files_by_domain(space)) == 2
    assert sum("/data/" in str(path) for path in listed) < 20


def test_a_log_that_appears_later_is_found(space):
    space.write("exp/notes.md", "")
    index = Index(space.workspace)
    assert index.load().loops == []
    space.write("exp/results.tsv", RESULTS_TSV)
    assert len(index.load().loops) == 1


def test_the_workspace_is_found_from_below_a_log(space):
    space.write("autoresearch.jsonl", "")
    assert find_root(space.write("src/a.py", "").parent) == space.root


def test_results_tsv_merges_with_its_baseline(space):
    space.write("results.tsv", RESULTS_TSV)
    written = baseline(value=1.0, metric="val_bpb", lower=True)
    space.write("state/quality/results/baseline.json", written)
    status = space.run("status", "--json").json
    (loop,) = status["loops"]
    assert loop["baseline"] == 1.0
    assert loop["cycles"] == 3
    assert loop["regressed"]
    assert status["problems"] == []


def test_a_ledger_that_appears_beside_the_log_adds_its_cycles(space):
    space.write("results.tsv", RESULTS_TSV)
    index = Index(space.workspace)
    index.load()
    space.write(LEDGER.replace("d.iter", "results.iter"), ledger_line(1))
    (loop,) = index.load().loops
    assert loop.domain.ledger.cycles == 4
    assert index.database.rows("SELECT count(*), count(line) FROM cycles") == [(4, 1)]
