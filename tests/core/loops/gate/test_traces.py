import pytest
from gate_helpers import DOMAIN, configure_and_edit, gate
from gatedeck.core.loops.gate.traces import compare

TRACE = f"{DOMAIN}/golden-traces/a"
EXPECTED = {
    "name": "route",
    "status": "done",
    "invariantAttributes": {"agent": "modes"},
    "rangeAttributes": {"ms": {"min": 1, "max": 5}},
}
# It matches EXPECTED, since case does not matter.
STEP = {"name": "Route", "status": "DONE", "attributes": {"agent": "Modes", "ms": 5}}


def test_the_sweep(repo):
    repo.write(f"{TRACE}/_canonical.json", {"canonicalSteps": [EXPECTED]})
    configure_and_edit(repo, "traces = true")
    assert "compared nothing" in gate(repo)["diagnostic"]
    repo.write(f"{TRACE}/run-1.json", {"response": {"trace": {"steps": [STEP]}}})
    assert gate(repo)["verdict"] == "pass"
    repo.write(f"{TRACE}/run-2.json", {"trace": {"steps": []}})
    assert gate(repo)["detail"]["regressions"][0]["kind"] == "MissingStep"
    repo.write("src/model.py", "edited again")
    assert "compared nothing" in gate(repo)["diagnostic"]


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([STEP | {"name": "other", "status": "x"}, STEP], ["MissingStep"]),
        ([STEP | {"status": "failed"}], ["StatusMismatch"]),
        ([STEP | {"attributes": {"ms": 1}}], ["InvariantViolated"]),
        ([STEP | {"attributes": {"agent": "modes", "ms": 5.1}}], ["RangeViolated"]),
        ([STEP, STEP], ["ExtraStep"]),
    ],
)
def test_each_kind_of_regression(steps, kinds):
    regressions = compare([EXPECTED], steps)
    assert [regression["kind"] for regression in regressions] == kinds


def test_a_trace_command_that_fails(repo):
    configure_and_edit(repo, 'traces = ["false"]')
    verdict = gate(repo)
    assert verdict["reason"] == "trace_shape_regression"
    assert "exited 1" in verdict["diagnostic"]
