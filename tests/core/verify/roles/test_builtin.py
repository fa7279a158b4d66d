import pytest
from gatedeck.core.verify.roles.builtin import fill_parameters
from studies import folder, launches, study


@pytest.mark.slow
def test_the_rules_replace_a_swap_that_changes_nothing(space):
    same_as_main = {"dimension": "model", "name": "small"}
    different = {"dimension": "model", "name": "big"}
    study(space, swaps=[same_as_main, different])
    space.run("verify", "--auto-deploy")
    assert launches(space) == ["C1/model-swap-big"]
    assert "Round 1 rejected" in space.read(f"{folder(space)}/PLAN.md")


def test_parameters_are_filled_in_and_launch_placeholders_stay():
    command = ["{python}", "{dir}/run.py", "--fast={fast}", "{size}", "{result}"]
    assert fill_parameters(command, {"fast": True, "size": 3}) == [
        "{python}",
        "{dir}/run.py",
        "--fast=true",
        "3",
        "{result}",
    ]


def test_a_parameter_may_name_another_python():
    assert fill_parameters(["{python}"], {"python": "pypy"}) == ["pypy"]
