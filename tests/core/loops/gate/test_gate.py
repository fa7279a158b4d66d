import json
import os
import subprocess
import sys
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from gatedeck.core.loops.gate.globs import matches
from gatedeck.core.loops.gate.traces import compare
from helpers import baseline, ledger_line
from hypothesis import given
from hypothesis import strategies as st

Q = "state/quality/d"
PROTECTED = ["Tests/**/*.cs", "schéma/*", "src/Schema.cs"]
STEP = {
    "name": "route",
    "status": "done",
    "invariantAttributes": {"agent": "modes"},
    "rangeAttributes": {"ms": {"min": 1, "max": 5}},
}
SEEN = {"name": "Route", "status": "DONE", "attributes": {"agent": "Modes", "ms": 5}}


def today(days=0):
    return f"{Q}/{datetime.now(UTC).date() + timedelta(days=days)}.json"


@pytest.fixture
def repo(space):
    space.write(f"{Q}/baseline.json", baseline(0.94, protected=PROTECTED))
    for name in ("src/model.py", "src/Schema.cs", "Tests/deep/Old.cs"):
        space.write(name, name)
    space.commit()
    return space


def configure(repo, settings):
    repo.write("gatedeck.toml", f"[loops.d]\n{settings}")
    repo.commit()
    repo.write("src/model.py", "edited")
    repo.tick()


def gate(repo, *arguments, after=0.94):
    result = repo.run(
        "gate", "d", "--json", *(["--after", after] if after else []), *arguments
    )
    assert result.code == (result.json["verdict"] == "reject"), result.err
    return result.json


@pytest.mark.parametrize(
    ("lower", "before", "threshold", "after", "reason"),
    [
        (True, 0.7522, 0.01, 0.7622, None),
        (True, 0.7522, 0.01, 0.76220001, "metric_regression"),
        (True, 0.7522, 0.01, 0.3, None),
        (False, 0.96, 0.02, 0.94, None),
        (False, 0.96, 0.02, 0.93999999, "metric_regression"),
    ],
)
def test_the_boundary(repo, lower, before, threshold, after, reason):
    repo.write(f"{Q}/baseline.json", baseline(before, threshold, lower=lower))
    repo.commit()
    verdict = gate(repo, after=after)
    assert verdict["reason"] == reason
    assert reason or "no more is configured" in verdict["diagnostic"]


@pytest.mark.parametrize("value", ["nan", "inf", "75"])
def test_an_impossible_value_is_bad_input(repo, value):
    assert repo.run("gate", "d", "--after", value).code == 2


def test_before_is_the_last_committed_cycle(repo):
    repo.write(
        "state/quality/loops/d.iterations.jsonl",
        ledger_line(1, 0.94, 0.99) + ledger_line(2, 0.99, 0.5, "regressed"),
    )
    assert (gate(repo)["before_metric"], gate(repo)["reason"]) == (
        0.99,
        "metric_regression",
    )


TOUCHES = {
    "edited": lambda r: r.write("src/Schema.cs", "x"),
    "staged": lambda r: (
        r.write("src/Schema.cs", "x"),
        r.git("add", "-A"),
        r.write("src/Schema.cs", "src/Schema.cs"),
    ),
    "deleted": lambda r: (r.root / "src/Schema.cs").unlink(),
    "renamed away": lambda r: r.git("mv", "Tests/deep/Old.cs", "src/old.txt"),
    "created": lambda r: r.write("Tests/new/New.cs", "x"),
    "accented": lambda r: r.write("schéma/é.txt", "x"),
    "decomposed": lambda r: r.write(unicodedata.normalize("NFD", "schéma/a"), "x"),
    "another case": lambda r: r.write("tests/a/B.CS", "x"),
    "directly under": lambda r: r.write("Tests/A.cs", "x"),
    "hidden from status": lambda r: (
        r.git("update-index", "--assume-unchanged", "src/Schema.cs"),
        r.write("src/Schema.cs", "x"),
    ),
    "own protection dropped": lambda r: r.write(f"{Q}/baseline.json", baseline(0.1, 1)),
    "baseline deleted": lambda r: (r.root / Q / "baseline.json").unlink(),
    "new config": lambda r: r.write("gatedeck.toml", "[loops.d]\nthreshold = 1"),
    "canonical trace": lambda r: r.write(f"{Q}/golden-traces/a/_canonical.json", {}),
}


@pytest.mark.parametrize("touch", TOUCHES.values(), ids=TOUCHES)
def test_a_protected_path_rejects(repo, touch):
    touch(repo)
    verdict = gate(repo)
    assert verdict["reason"] == "protected_path_modified" and verdict["detail"]["glob"]


def test_the_override_is_exact_and_for_an_operator(repo, monkeypatch):
    repo.write("src/Schema.cs", "x")
    subject = "Widen [allow-protected: src/Schema.cs] again"
    assert gate(repo, "--subject", subject)["verdict"] == "pass"
    assert gate(repo, "--subject", "[allow-protected: src/*]")["verdict"] == "reject"
    assert gate(repo, "--subject", f"Widen\n\n{subject}")["verdict"] == "reject"
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert "operator" in gate(repo, "--subject", subject)["diagnostic"]


def test_scope_is_opt_in_and_ignores_bookkeeping(repo):
    repo.run("loop", "halt", "d")
    repo.run("ask", "x", "--timeout", 0)
    assert (
        gate(repo, "--scope", "--record")["verdict"]
        == gate(repo, "--scope")["verdict"]
        == "pass"
    )
    repo.write("README", "x")
    assert (gate(repo)["reason"], gate(repo, "--scope")["reason"]) == (
        None,
        "out_of_scope",
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda r: r.write("src/model.py", "later"),
        lambda r: (r.root / "src/model.py").unlink(),
        lambda r: os.utime(r.write("src/model.py", "backdated"), (0, 0)),
    ],
)
def test_an_edit_after_the_measurement_never_passes(repo, edit):
    repo.write("src/model.py", "measured")
    repo.tick()
    repo.write(today(), {"score": 0.95})
    assert gate(repo, after=None)["after_metric"] == 0.95
    edit(repo)
    repo.tick()
    repo.write(today(1), {"score": 0.95, "carried_forward": True})
    result = repo.run("gate", "d")
    assert result.code == 2 and "unmeasured" in result.err


def test_required_fields(repo):
    configure(repo, 'required_fields = ["a.b", "c"]')
    assert gate(repo)["reason"] == "snapshot_schema_break"
    repo.write(today(-1), {"a": {"b": 0}, "c": False})  # a run that crossed midnight
    assert gate(repo)["verdict"] == "pass"
    repo.write(today(), {"a": {"b": 0}, "c": None})
    assert gate(repo)["detail"]["missing_fields"] == ["c"]


def test_the_sweep(repo):
    repo.write(f"{Q}/golden-traces/a/_canonical.json", {"canonicalSteps": [STEP]})
    configure(repo, "traces = true")
    assert "compared nothing" in gate(repo)["diagnostic"]
    repo.write(
        f"{Q}/golden-traces/a/run-1.json", {"response": {"trace": {"steps": [SEEN]}}}
    )
    assert gate(repo)["verdict"] == "pass"
    repo.write(f"{Q}/golden-traces/a/run-2.json", {"trace": {"steps": []}})
    assert gate(repo)["detail"]["regressions"][0]["kind"] == "MissingStep"
    repo.write("src/model.py", "edited again")
    assert "compared nothing" in gate(repo)["diagnostic"]


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([SEEN | {"name": "other", "status": "x"}, SEEN], ["MissingStep"]),
        ([SEEN | {"status": "failed"}], ["StatusMismatch"]),
        ([SEEN | {"attributes": {"ms": 1}}], ["InvariantViolated"]),
        ([SEEN | {"attributes": {"agent": "modes", "ms": 5.1}}], ["RangeViolated"]),
        ([SEEN, SEEN], ["ExtraStep"]),
    ],
)
def test_trace_findings(steps, kinds):
    assert [finding["kind"] for finding in compare([STEP], steps)] == kinds


@pytest.mark.parametrize(
    ("setting", "reason", "said"),
    [
        (
            'build = [["true"], ["sh", "-c", "echo it broke; exit 3"]]',
            "build_or_test_break",
            "exited 3: it broke",
        ),
        (
            'build = [["no-such-build-tool"]]',
            "build_or_test_break",
            "could not be started",
        ),
        (
            'build = [["sleep", "600"]]\ncommand_timeout_seconds = 0.2',
            "build_or_test_break",
            "timed out",
        ),
        ('traces = ["false"]', "trace_shape_regression", "exited 1"),
    ],
)
def test_commands(repo, setting, reason, said):
    configure(repo, setting)
    verdict = gate(repo)
    assert verdict["reason"] == reason and said in verdict["diagnostic"]


def test_the_first_failure_is_the_reason_and_all_runs_the_rest(repo):
    configure(repo, 'build = [["false"]]')
    for flags, status in (([], "not reached"), (["--all"], "failed")):
        verdict = gate(repo, *flags, after=0.5)
        assert (verdict["reason"], verdict["checks"][5]["status"]) == (
            "metric_regression",
            status,
        )


@pytest.mark.parametrize(
    ("vector", "reason"),
    [
        ([2, 0], None),
        ([1, 1], "roundtrip_drift"),
        ([0, 0], "roundtrip_drift"),
        (None, "roundtrip_drift"),
    ],
)
def test_drift(repo, vector, reason):
    repo.write("golden.json", {"chord": [1, 0]})
    configure(
        repo,
        'drift = {reference = "golden.json", command = ["cat", "src/out"], max_distance = 0.01}',
    )
    repo.write("src/out", {"chord": vector})
    assert gate(repo)["reason"] == reason


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"a": 0.8}, None),
        ({"a": 0.79}, "partition_regression"),
        ({}, "partition_regression"),
    ],
)
def test_partitions(repo, parts, reason):
    repo.write(today(-3), {"score": 0.94, "parts": [{"partition": "a", "mean": 0.9}]})
    configure(repo, 'partitions = [{path = "parts", value = "mean", threshold = 0.1}]')
    repo.write(
        today(),
        {
            "score": 0.99,
            "parts": [
                {"partition": name, "mean": value} for name, value in parts.items()
            ],
        },
    )
    assert gate(repo, after=None)["reason"] == reason


def test_a_threshold_from_noise_needs_enough_measurements(repo):
    configure(repo, "noise = {sigmas = 2, min_measurements = 4}")
    for day, value in enumerate([0.940, 0.941, 0.939, 0.940, 0.93]):
        assert gate(repo, after=0.93)["reason"] is None
        repo.write(today(day - 9), {"score": value})
    assert "noise threshold" in gate(repo, after=0.93)["diagnostic"]


def test_small_losses_cannot_add_up(repo):
    configure(repo, "cumulative_drift = 0.03")
    assert gate(repo, "--before", 0.92, after=0.91)["reason"] is None
    assert gate(repo, "--before", 0.91, after=0.90)["reason"] == "cumulative_drift"


@pytest.mark.parametrize(
    ("latency", "reason"),
    [(20, None), (21, "latency_regression"), (None, "latency_regression")],
)
def test_latency(repo, latency, reason):
    configure(repo, 'latency = [{path = "ms", max = 20}]')
    repo.write(f"{Q}/last.json", {"metric_value": 0.94, "ms": latency})
    assert gate(repo, after=None)["reason"] == reason


@pytest.mark.parametrize(
    ("value", "reason"),
    [(0.9, None), (0.5, "cross_domain_regression"), (None, "cross_domain_regression")],
)
def test_a_second_domain(repo, value, reason):
    repo.write("state/quality/other/baseline.json", baseline())
    repo.write("measured.json", {"metric_value": value})
    configure(
        repo,
        'cross = [{domain = "other", paths = ["src/model.py"]}]\n[loops.other]\noracle = ["cp", "measured.json", "{last}"]',
    )
    assert gate(repo)["reason"] == reason


def test_the_gate_changes_nothing_and_imports_nothing_heavy(repo):
    repo.write("src/model.py", "edited")
    os.utime(repo.root / "src/Schema.cs")
    before = repo.contents()
    with repo.spawn(
        "gate", "d", "--after", 0.94, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ) as process:
        imported = {
            line.rpartition("|")[2].strip()
            for line in process.communicate()[1].splitlines()
        }
    assert process.returncode == 0 and "pydantic" in imported
    assert not imported & {"textual", "duckdb", "numpy", "rich", "pyarrow"}
    assert repo.contents() == before


def test_init_then_gate_and_the_hook(repo):
    assert "git commit" in repo.run("init").err
    assert gate(repo)["verdict"] == "pass"
    assert repo.run("init").code == 1
    repo.commit()
    assert repo.run("init", "--hook", "d").code == 0
    repo.write("src/Schema.cs", "x")
    repo.tick()
    repo.write(today(), {"score": 0.95})
    with pytest.raises(subprocess.CalledProcessError):
        repo.commit("Sneak")
    repo.commit("Widen [allow-protected: src/Schema.cs]")
    assert repo.git("log", "-1", "--format=%s").startswith("Widen")


def test_a_workspace_inside_a_larger_repository(space):
    space.write(f"sub/{Q}/baseline.json", baseline(0.94, protected=["data/*"]))
    space.commit()
    space.write("sub/data/x", "x")
    command = [
        sys.executable,
        "-m",
        "gatedeck.console",
        "gate",
        "d",
        "--after",
        "0.94",
        "--json",
    ]
    done = subprocess.run(
        command, cwd=space.root / "sub/data", capture_output=True, check=False
    )
    assert json.loads(done.stdout)["detail"]["path"] == "data/x"


def test_a_config_mistake_names_the_key_and_suggests_one(repo):
    configure(repo, "\nrequierd_fields = []")
    result = repo.run("gate", "d", "--after", 0.94)
    assert (
        result.code == 2
        and "gatedeck.toml:3: unknown key loops.d.requierd_fields; did you mean required_fields?"
        in result.err
    )
    assert len(repo.status().loops) == len(repo.status().problems) == 1


names = st.text("abÉé_ .[", min_size=1, max_size=4).map("x{}x".format)


@given(st.lists(names, max_size=3), names)
def test_a_double_star_matches_any_depth_in_any_case(folders, name):
    path = "/".join(["Tests", *folders, f"{name}.cs"])
    assert matches(path.upper(), "Tests/**/*.cs") and matches(path, path)
    assert not matches(f"{path}x", "Tests/**/*.cs") and not matches(
        f"My{path}", "Tests/**/*.cs"
    )
