"""A variant that only repeats the main result counts once the operator says so."""

import pytest
from gatedeck.core.verify.engine.sameness import has_same_results
from studies import (
    WRITE_JSON,
    answer,
    checks,
    own_script,
    resume,
    states,
    study,
    verify,
)

MAIN = {"gain": 0.2524, "acc": 0.9, "seconds": 3.2, "width": 64}


def inert(space, **settings):
    return own_script(space, f"gain = 0.0501\n{WRITE_JSON}", **settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("confirmed", "state"),
    [(["C1/model-swap-big/swap_effect"], "PASS"), ([], "ZERO_ELIGIBLE_VARIANTS")],
)
def test_the_operator_decides(space, confirmed, state):
    assert verify(inert(space)).code == 3
    assert states(space) == {"C1": "PENDING"}
    answer(space, "review", confirmed=confirmed)
    assert resume(space).code == 0
    assert states(space) == {"C1": state}


@pytest.mark.slow
def test_a_mechanism_audit_that_passes_does_not_stand_in_meanwhile(space):
    inert(space, verify='roles = {audit = "command"}\nagent = ["cat", "answer.json"]')
    space.write("answer.json", {"checks": {"all": {"status": "pass"}}})
    assert verify(space).code == 3
    assert states(space) == {"C1": "PENDING"}


@pytest.mark.slow
def test_a_variant_that_repeats_only_the_control_is_inert_too(space):
    own_script(space, f"gain = 0.04\n{WRITE_JSON}", verify="rerun_main = true")
    assert verify(space).code == 3
    (item,) = space.pending("review").request.plan["items"]
    assert "equal those of main-control" in item["text"]


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"seconds": 9.9}, True),
        ({"width": 128}, True),
        ({"gain": 0.25241234}, True),
        ({"gain": 0.2525}, False),
        ({"gain": 0.25}, False),
        ({"acc": 0.91}, False),
    ],
)
def test_what_counts_as_the_same(changes, is_same):
    assert has_same_results("gain > 0", MAIN | changes, MAIN) is is_same


@pytest.mark.parametrize(
    "given",
    [
        {"overall_verdict": "pass"},
        {"overall_verdict": "warn", "checks": {}},
        {"overall_verdict": "pass", "checks": {"scope": {"status": "n/a"}}},
    ],
)
def test_an_audit_without_checks_is_not_checked(space, given):
    study(space, verify='roles = {audit = "command"}\nagent = ["cat", "answer.json"]')
    space.write("answer.json", given)
    assert verify(space).code == 3
    items = answer(space, "review", confirmed=[]).request.plan["items"]
    assert items[0]["id"] == "C1/experiment_audit"
    resume(space)
    assert states(space) == {"C1": "INCONCLUSIVE"}


@pytest.mark.slow
def test_variants_that_equal_each_other_are_warned_of(space):
    verify(study(space, swaps={"dataset": "shifted", "model": "big"}))
    check = checks(space, "variant_audit")["swap_effect"]
    assert check["status"] == "warn"
    assert "equal those of model-swap-big" in check["details"]


@pytest.mark.slow
def test_a_judge_cannot_overrule_the_criterion_unasked(space):
    judge = 'roles = {judge = "command"}\nagent = ["cat", "answer.json"]'
    study(space, swaps={"model": "weak"}, verify=judge)
    space.write("answer.json", {"claim_supported": "pass"})
    assert verify(space).code == 3
    (item,) = space.pending("review").request.plan["items"]
    assert "judged supported, but gain = -0.01 misses" in item["text"]
