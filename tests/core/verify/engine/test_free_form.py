"""With no plan, a claim is stated on the command line."""

import shutil

import pytest
from studies import launches, states, study, verify

CRITERION = ("--criterion", "2 * gain >= 0.04")


@pytest.fixture
def unplanned(space):
    shutil.rmtree(study(space).root / "refine-logs")
    return space


@pytest.mark.slow
def test_a_stated_claim_is_verified_and_can_be_named_again(unplanned):
    result = verify(unplanned, "Tricks | *help* <a lot>", *CRITERION, "--json")
    assert result.code == 0, result.err
    assert result.json["claims"][0]["statement"] == "Tricks | *help* <a lot>"
    assert verify(unplanned, "Tricks | *help* <a lot>", *CRITERION, "--fresh").code == 0
    assert states(unplanned) == {"C1": "PASS"}


@pytest.mark.slow
def test_a_second_claim_joins_the_first(unplanned):
    verify(unplanned, "Tricks help", *CRITERION)
    verify(unplanned, "Tricks help a lot", "--criterion", "gain > 0.051", "--resume")
    assert states(unplanned) == {"C1": "PASS", "C2": "FAIL"}
    assert len(launches(unplanned)) == 1


def test_without_a_criterion_the_operator_is_asked(unplanned):
    result = verify(unplanned, "Tricks help")
    assert result.code == 3
    assert "there is no criterion" in result.err


def test_a_mistyped_id_is_no_claim(unplanned):
    assert verify(unplanned, "C9").code == 2
    assert not unplanned.exists("refine-logs")


@pytest.mark.parametrize("options", [(), CRITERION])
def test_a_plan_of_the_users_own_is_left_alone(space, options):
    before = study(space).read("refine-logs/EXPERIMENT_PLAN.md")
    assert verify(space, "Something else helps", *options).code == 2
    assert space.read("refine-logs/EXPERIMENT_PLAN.md") == before
