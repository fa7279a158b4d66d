"""Runs of the main experiment itself: unchanged, or with a setting that a swap forces."""

import tomllib

import pytest
from studies import (
    WRITE_JSON,
    answer,
    checks,
    configure,
    first_claim,
    folder,
    launches,
    own_script,
    resume,
    states,
    study,
    verify,
)

RERUN = "rerun_main = true"
FORCING = [
    {"dimension": "model", "name": "big", "parameters": {"model": "big", "batch": 8}}
]


def with_batch(space, ending=WRITE_JSON):
    own_script(space, ending, ["{result}", "{batch}"], swaps=FORCING)
    configure(space, '{"model": "big", "batch": 8}', '{model = "big", batch = 8}')
    configure(space, 'model = "small"', 'model = "small", batch = 32')
    return space


@pytest.mark.slow
def test_the_control_waits_at_the_same_gate(space):
    assert own_script(space, verify=RERUN).run("verify", "--no-wait").code == 3
    assert not launches(space)
    assert (
        answer(space, "deploy").request.title == "Deploy 1 variant and 1 control for C1"
    )
    assert resume(space).code == 0
    assert launches(space) == ["run/big", "run/small"]
    assert states(space) == {"C1": "PASS"}
    claim = first_claim(space)
    assert claim["robustness"] == 1
    assert [each["metric"] for each in claim["controls"]] == ["gain = 0.05"]


@pytest.mark.slow
def test_a_main_result_that_does_not_come_out_again_is_inconclusive(space):
    ending = f'gain *= model != "small" or os.path.exists("mended")\n{WRITE_JSON}'
    assert verify(own_script(space, ending, verify=RERUN)).code == 0
    assert states(space) == {"C1": "INCONCLUSIVE"}
    assert "did not reproduce" in space.read(f"{folder(space)}/ROBUSTNESS.md")

    space.write("mended", "")
    assert resume(space, "C1", "--rerun", "main-control", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS"}
    assert launches(space).count("run/big") == 1


@pytest.mark.slow
def test_a_control_that_crashes_gives_no_pass(space):
    own_script(space, f'assert model != "small"\n{WRITE_JSON}', verify=RERUN)
    assert verify(space).code == 1
    assert first_claim(space)["summary"] == "main-control never finished (failed)"


@pytest.mark.slow
def test_an_unticked_control_is_named_and_not_waited_for(space):
    own_script(space, verify=RERUN).run("verify", "--no-wait")
    answer(space, "deploy", variants=["C1/model-swap-big"])
    resume(space)
    answer(space, "deploy")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    assert "main-control was unticked" in space.read(f"{folder(space)}/ROBUSTNESS.md")


@pytest.mark.slow
def test_a_forced_setting_gets_a_control_of_its_own(space):
    verify(with_batch(space))
    assert launches(space) == ["run/big 8", "run/small 8"]
    assert states(space) == {"C1": "PASS"}
    assert checks(space, "variant_audit")["fair_comparison"]["status"] == "pass"


@pytest.mark.slow
def test_a_variant_is_excluded_if_its_forced_setting_decides(space):
    verify(with_batch(space, f'gain -= 0.5 * (rest == ["8"])\n{WRITE_JSON}'))
    assert states(space) == {"C1": "ZERO_ELIGIBLE_VARIANTS"}
    details = checks(space, "variant_audit")["fair_comparison"]["details"]
    assert "overturns the main verdict without the swap (gain = -0.45)" in details


@pytest.mark.slow
def test_turned_on_later_it_runs_the_control_alone(space):
    verify(own_script(space))
    configure(space, "[verify]", f"[verify]\n{RERUN}")
    assert resume(space, "--auto-deploy").code == 0
    assert launches(space) == ["run/big", "run/small"]


def test_init_turns_it_on(space):
    study(space)
    (space.root / "gatedeck.toml").unlink()
    assert space.run("init").code == 0
    assert tomllib.loads(space.read("gatedeck.toml"))["verify"]["rerun_main"] is True


@pytest.mark.slow
def test_the_raw_metrics_say_that_main_is_the_control(space):
    verify(with_batch(space))
    shown = space.run("claims", "C1", "--metrics").out
    assert "main is the rerun main-with-" in shown
