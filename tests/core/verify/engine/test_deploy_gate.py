"""Nothing is launched without an approval of the exact plan."""

import pytest
from studies import THREE, answer, folder, launches, resume, states, study


def test_only_the_sanity_run_precedes_approval_and_an_edit_voids_it(space):
    study(space, verify="gpu_hours_budget = 10")
    assert space.run("verify", "--no-wait").code == 3
    assert [run.id[:6] for run in space.status().runs] == ["sanity"]
    assert not launches(space)

    first = answer(space, "deploy")
    plan = first.request.plan
    assert plan["variants"][0]["gpu_hours"] > 0
    assert 9.9 < plan["gpu_hours_remaining"] < 10

    space.append("experiment.py", "# edited\n")
    assert resume(space).code == 3
    assert not launches(space)

    second = answer(space, "deploy")
    assert second.id != first.id
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}


@pytest.mark.slow
def test_an_approval_is_collected_once_and_saved_with_its_digests(space):
    study(space).run("verify", "--no-wait")
    checkpoint = answer(space, "deploy", gpu_hour_cap=2)
    assert space.load("verify/RUN.json")["gate"] == checkpoint.request.plan
    assert resume(space).code == 0

    state = space.load("verify/RUN.json")
    receipt = space.load(f"state/checkpoints/{checkpoint.id}/receipt.json")
    assert receipt["run_id"] == f"{state['run_id']}-deploy-1"
    assert state["gate"] is None
    assert state["approval"] == {
        "checkpoint": checkpoint.id,
        "variants": ["C1/model-swap-big"],
        "inputs": checkpoint.request.inputs,
        "hours": 2,
        "clone": checkpoint.request.clone,
        "binds_hidden": True,
    }


@pytest.mark.slow
def test_an_edited_command_is_what_the_gate_shows(space):
    study(space).run("verify", "--no-wait")
    path = f"{folder(space)}/variants/model-swap-big/variant.json"
    space.write(path, space.read(path).replace('"d0"', '"weak"'))
    resume(space)
    plan = answer(space, "deploy").request.plan
    assert "weak" in plan["variants"][0]["command"]
    assert resume(space).code == 0
    assert states(space) == {"C1": "FAIL"}


def test_abort_leaves_a_partial_report_and_resume_asks_again(space):
    study(space).run("verify", "--no-wait")
    answer(space, "deploy", "reject")
    assert resume(space).code == 1
    assert not launches(space)
    assert "partial" in space.read("verify/VERIFY_REPORT.md")
    assert states(space) == {"C1": "PENDING"}

    assert resume(space).code == 3
    assert space.pending("deploy")


@pytest.mark.slow
def test_narrowing_away_a_claim_defers_it_until_it_is_named(space):
    study(space, 2).run("verify", "--max-claims", 2, "--no-wait")
    answer(space, "deploy", variants=["C2/model-swap-big"])
    assert resume(space).code == 3
    assert not launches(space)

    narrowed = answer(space, "deploy").request.plan
    assert len(narrowed["variants"]) == 1
    assert resume(space).code == 0
    assert states(space) == {"C1": "INTEGRITY_ONLY", "C2": "PASS"}

    assert resume(space, "trick number1", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS", "C2": "PASS"}
    assert launches(space) == ["C2/model-swap-big"]  # and C1 shares that run


def test_a_cap_that_comes_with_a_narrowing_is_the_smaller_plans(space):
    study(space, swaps=THREE).run("verify", "--no-wait")
    answer(space, "deploy", variants=["C1/model-swap-big"], gpu_hour_cap=0.0023)
    assert resume(space).code == 3
    assert space.pending("deploy").request.plan["gpu_hour_cap"] == 0.0023
    assert "0.0023 GPU-hours" in space.run("inbox", space.pending().id).out


@pytest.mark.slow
def test_work_pauses_at_the_cap_and_asks_again(space):
    study(space, swaps=THREE).write("hold", "")
    space.run("verify", "--parallel", 1, "--no-wait")
    answer(space, "deploy", gpu_hour_cap=1 / 3600)
    assert resume(space).code == 3
    notes = space.pending("deploy").request.plan["notes"]
    assert "Paused at the GPU-hour cap" in notes[0]
    assert space.status().runs[0].paused
    assert "paused" in space.run("runs").out
    assert len(launches(space)) <= 1

    (space.root / "hold").unlink()
    answer(space, "deploy")
    assert resume(space).code == 0
    assert len(launches(space)) == 3
    assert states(space) == {"C1": "PASS"}


def review_with_one_finding(space, severity):
    """Start a verification under --auto-deploy whose code review has this finding."""
    study(space, verify='roles = {review = "operator"}')
    space.run("verify", "--auto-deploy", "--no-wait")
    finding = {"severity": severity, "text": "CRITICAL, or so it sounds"}
    while space.pending("review"):  # a critical finding brings a second round
        answer(space, "review", findings=[finding])
        resume(space)


def test_a_critical_finding_holds_back_auto_deploy(space):
    review_with_one_finding(space, "critical")
    notes = space.pending("deploy").request.plan["notes"]
    assert "A critical finding stands" in notes[0]
    assert not launches(space)


@pytest.mark.slow
@pytest.mark.parametrize("severity", ["major", "minor"])
def test_a_lesser_finding_does_not_hold_back_auto_deploy(space, severity):
    review_with_one_finding(space, severity)
    assert states(space) == {"C1": "PASS"}


def test_a_saved_plan_is_dropped_when_the_options_change(space):
    study(space).run("verify", "--no-wait")
    assert space.pending().request.plan["variants"][0]["gpus"] != 2
    assert resume(space, "--gpu-ids", "0,1").code == 3
    assert space.pending().request.plan["variants"][0]["gpus"] == 2
