"""Every configured swap runs, or is named with the reason that it does not."""

import pytest
from studies import (
    answer,
    configure,
    first_claim,
    folder,
    launches,
    resume,
    states,
    study,
    verify,
)

pytestmark = pytest.mark.slow

SWAPS = [
    {"dimension": "model", "name": "big"},
    {"dimension": "model", "name": "weak"},
    {"dimension": "dataset", "name": "shifted"},
    {"dimension": "model", "name": "stray", "claims": ["C9"]},
]


def test_the_plan_the_gate_and_the_report_name_each(space):
    study(space, 2, SWAPS).run("verify", "--dimensions", "model", "--no-wait")
    one_only = "one model swap is run for each claim"
    assert one_only in space.read(f"{folder(space)}/PLAN.md")
    notes = answer(space, "deploy").request.plan["notes"]
    assert any(note.startswith("model-swap-weak is not run for C1") for note in notes)

    resume(space)
    report = space.read("verify/VERIFY_REPORT.md")
    assert f"| model-swap-weak | C1 | {one_only}" in report
    assert "| dataset-swap-shifted | C1 | dataset is not among" in report
    assert "| model-swap-big | C2 | not picked for Stage 2 |" in report
    assert "| model-swap-stray | C9 | there is no such claim |" in report
    assert first_claim(space)["summary"].endswith("2 swaps not run")


def test_all_swaps_runs_the_one_that_refutes_the_claim(space):
    verify(study(space, swaps=SWAPS[:2]), "--threshold", 1)
    assert states(space) == {"C1": "PASS"}
    configure(space, "[verify]", "[verify]\nall_swaps = true")
    assert resume(space, "--auto-deploy").code == 0
    assert states(space) == {"C1": "FAIL"}
    assert "Swaps not run" not in space.read("verify/VERIFY_REPORT.md")


def test_a_swap_that_the_critique_rejects_stays_out_and_is_named(space):
    swaps = [{"dimension": "model", "name": "small"}, *SWAPS[:2]]
    verify(study(space, swaps=swaps, verify="all_swaps = true"))
    assert "has its plan" in resume(space).err
    assert launches(space) == ["C1/model-swap-big", "C1/model-swap-weak"]
    assert (
        "critique rejected" in first_claim(space)["swaps_not_run"]["model-swap-small"]
    )


def test_a_second_swap_of_the_same_name_is_named(space):
    swaps = [SWAPS[0], SWAPS[0] | {"command": ["true"]}]
    verify(study(space, swaps=swaps, verify="all_swaps = true"))
    assert "same name" in first_claim(space)["swaps_not_run"]["model-swap-big"]
