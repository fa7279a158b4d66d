"""Identical variants of several claims run once."""

import pytest
from studies import WRITE_JSON, answer, launches, own_script, resume, states, verify

STRICTER = '[verify.claims.C2]\ncriterion = "gain < 0.06"'


@pytest.mark.slow
def test_one_run_is_judged_by_each_claims_own_criterion(space):
    own_script(space, claims=2, more=STRICTER).run(
        "verify", "--max-claims", 2, "--no-wait"
    )
    first, second = answer(space, "deploy").request.plan["variants"]
    assert first["gpu_hours"] > 0
    assert second["gpu_hours"] == 0
    assert "shares the run of C1/model-swap-big" in second["swap"]
    assert resume(space).code == 0
    assert launches(space) == ["run/big"]
    assert states(space) == {"C1": "PASS", "C2": "FAIL"}


@pytest.mark.slow
def test_variants_with_other_arguments_are_not_shared(space):
    more = '[verify.claims.C2]\nparameters = {dataset = "d2"}'
    own_script(space, arguments=["{result}", "{dataset}"], claims=2, more=more)
    verify(space, "--max-claims", 2)
    assert launches(space) == ["run/big d0", "run/big d2"]


def test_a_crash_is_shared_and_not_paid_for_twice(space):
    own_script(space, "sys.exit(1)", claims=2)
    verify(space, "--max-claims", 2, "--no-sanity-first")
    assert launches(space) == ["run/big"]
    assert states(space) == {"C1": "PENDING", "C2": "PENDING"}


@pytest.mark.slow
def test_a_rerun_really_runs(space):
    verify(own_script(space, claims=2), "--max-claims", 2)
    assert resume(space, "C2", "--rerun", "model-swap-big", "--auto-deploy").code == 0
    assert len(launches(space)) == 2


@pytest.mark.slow
def test_a_run_of_code_that_has_changed_since_is_not_shared(space):
    verify(own_script(space, claims=2))
    space.append("experiment.py", f"gain = -1\n{WRITE_JSON}")
    resume(space, "C2", "--auto-deploy")
    assert states(space)["C2"] == "FAIL"
