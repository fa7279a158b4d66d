"""Judging a linked git worktree, while the state stays in the main checkout."""

import pytest
from gate_helpers import (
    BASELINE,
    DOMAIN,
    HISTORY,
    LAST_JSON,
    LEDGER,
    add_worktree,
    snapshot_path,
)
from gatedeck.core.base.errors import FileError, Unchecked
from gatedeck.core.operations import goldens
from gatedeck.core.operations.gate import GateRequest, run_gate
from gatedeck.core.runs import actions as runs
from helpers import OPERATOR, baseline, ledger_line

ORACLE = 'oracle = ["cp", "src/reading.json", "{last}"]'


@pytest.fixture
def linked(repo):
    """A clean worktree. The main checkout has an edit that no gate would pass."""
    linked = add_worktree(repo)
    repo.write("Tests/OnlyInMain.cs", "protected")
    repo.write("README", "out of scope")
    repo.write(BASELINE, baseline(0.1, threshold=1))
    return linked


def configure(linked, *settings):
    """Commit the domain's settings on the worktree's branch only."""
    linked.write("gatedeck.toml", "\n".join(["[loops.d]", *settings]))
    linked.commit()


def gate(linked, **options):
    request = GateRequest("d", enforce_scope=True, **options)
    return run_gate(linked.workspace, OPERATOR, request)


def test_a_good_edit_passes_whatever_the_main_checkout_holds(repo, linked):
    linked.write("src/model.py", "edited")
    contents_before = repo.contents()
    verdict = gate(linked, after=0.95)
    assert verdict.passed
    assert verdict.edit.paths == ["src/model.py"]
    assert repo.contents() == contents_before


def test_a_loss_is_judged_by_the_baseline_committed_in_the_worktree(linked):
    linked.write(BASELINE, baseline(0.99))
    linked.commit()
    verdict = gate(linked, after=0.95)
    assert verdict.reason == "metric_regression"
    assert verdict.edit.before == 0.99


def test_a_protected_path_edited_only_in_the_worktree_rejects(linked):
    linked.write("src/Schema.cs", "edited")
    verdict = gate(linked, after=0.94)
    assert verdict.reason == "protected_path_modified"
    assert verdict.detail["paths"] == ["src/Schema.cs"]


def test_record_writes_the_history_in_the_root(repo, linked):
    gate(linked, after=0.5, record=True)
    assert [row["reason"] for row in repo.rows(HISTORY)] == ["metric_regression"]
    assert not linked.exists(HISTORY)


def test_before_comes_from_the_ledger_in_the_root(repo, linked):
    repo.write(LEDGER, ledger_line(1, 0.94, 0.97))
    linked.write(LEDGER, ledger_line(1, 0.94, 0.1))
    assert gate(linked, after=0.97).edit.before == 0.97


def test_only_a_measurement_in_the_worktree_counts(repo, linked):
    configure(linked, 'required_fields = ["score"]')
    linked.write("src/model.py", "edited")
    linked.tick()
    repo.write(snapshot_path(), {"score": 0.99})
    repo.write(LAST_JSON, {"metric_value": 0.99})
    with pytest.raises(Unchecked, match="no real measurement"):
        gate(linked)

    linked.write(snapshot_path(), {"score": 0.95})
    verdict = gate(linked)
    assert verdict.passed
    assert verdict.edit.after == 0.95

    linked.write("src/model.py", "edited again")
    with pytest.raises(Unchecked, match="changed after"):
        gate(linked)


def test_the_oracle_and_every_command_run_in_the_worktree(repo, linked):
    linked.write("vectors.json", {"item": [1, 0]})
    configure(
        linked,
        ORACLE,
        'build = [["test", "-e", "src/reading.json"]]',
        'traces = ["test", "-e", "src/reading.json"]',
        "[loops.d.drift]",
        'reference = "vectors.json"',
        'command = ["cat", "vectors.json"]',
        "max_distance = 0",
    )
    linked.write("src/reading.json", {"metric_value": 0.96})
    verdict = gate(linked, measure_first=True)
    assert verdict.diagnostic.startswith(
        "checked metric, traces, paths, scope, build, drift;"
    )
    assert linked.load(LAST_JSON) == {"metric_value": 0.96}
    assert not repo.exists(LAST_JSON)


def test_a_cluster_oracle_runs_in_the_worktree_and_is_recorded_in_the_root(
    repo, linked, monkeypatch
):
    start = runs.start

    def start_locally(workspace, spec):
        return start(workspace, spec.model_copy(update={"backend": "local"}))

    monkeypatch.setattr(runs, "start", start_locally)
    configure(linked, ORACLE, "[runs]", 'oracles = "slurm"')
    linked.write("src/reading.json", {"metric_value": 0.96})
    assert gate(linked, measure_first=True).edit.after == 0.96
    (run,) = repo.status().runs
    assert run.record.cwd == str(linked.root)
    assert not linked.exists("state/runs")


def test_traces_are_read_in_the_worktree(linked):
    trace = f"{DOMAIN}/golden-traces/a"
    linked.write(f"{trace}/_canonical.json", {"canonicalSteps": [{"name": "route"}]})
    configure(linked, "traces = true")
    linked.write(f"{trace}/run-1.json", {"trace": {"steps": [{"name": "route"}]}})
    assert gate(linked, after=0.94).passed


def test_a_golden_in_the_worktree_is_approved_by_a_checkpoint_in_the_root(repo):
    golden = {"portable_tolerance": {"rtol": 1e-6, "atol": 1e-4}, "total": 1.0}
    harness = [
        "[numeric.model]",
        'producer = ["cp", "src/record.json", "{record}"]',
        'golden = "golden.json"',
    ]
    repo.write("gatedeck.toml", "\n".join(harness))
    repo.write("src/record.json", golden)
    repo.write("golden.json", golden)
    repo.commit()
    linked = add_worktree(repo)
    linked.write("src/record.json", golden | {"total": 2.0})
    assert gate(linked, after=0.94).reason == "numeric_regression"

    def update_golden():
        return goldens.update(linked.workspace, OPERATOR, None, "why", wait=False)

    repo.run("approve", update_golden().waiting_on)
    update_golden()
    assert gate(linked, after=0.94).passed
    assert repo.load("golden.json") == golden


def test_rules_that_are_not_committed_are_read_from_the_root(space):
    space.write("src/reading.json", {"metric_value": 0.7})
    space.commit()
    linked = add_worktree(space)
    space.write(BASELINE, baseline(0.8))
    space.write("gatedeck.toml", f"[loops.d]\n{ORACLE}")
    verdict = gate(linked, measure_first=True)
    assert verdict.reason == "metric_regression"
    assert verdict.edit.before == 0.8
    assert verdict.edit.after == 0.7


def test_a_template_config_in_the_root_excuses_no_config_in_the_worktree(repo, linked):
    repo.run("init")
    linked.write("gatedeck.toml", "[loops.d]\nthreshold = 1")
    assert gate(linked, after=0.94).detail["paths"] == ["gatedeck.toml"]


def test_an_error_names_the_baseline_that_was_read(linked):
    linked.write(BASELINE, baseline("high"))
    linked.commit()
    with pytest.raises(FileError) as raised:
        gate(linked, after=0.94)
    assert raised.value.path == linked.root / BASELINE
