"""The main verdict follows from the criterion, whatever the report says."""

import pytest
from studies import (
    checks,
    configure,
    first_claim,
    launches,
    resume,
    states,
    study,
    verify,
)

VERDICTS = "refine-logs/main-experiment-verdicts.json"


def refuted(space, **settings):
    study(space, verdicts={"C1": "is supported"}, **settings)
    space.write("main.json", {"gain": -0.3})
    return space


def test_a_report_that_the_result_contradicts_fails_the_audit(space):
    assert verify(refuted(space)).code == 0
    assert states(space) == {"C1": "INCONCLUSIVE"}
    assert first_claim(space)["main_verdict"] == "not-supported"
    assert space.load(VERDICTS)["C1"]["reported_verdict"] == "supported"
    assert "gain = -0.3 misses" in checks(space)["main_verdict"]["details"]
    assert not launches(space)


def test_no_auditor_can_overrule_it(space):
    refuted(space, verify='roles = {audit = "command"}\nagent = ["cat", "answer.json"]')
    space.write("answer.json", {"checks": {"all": {"status": "pass"}}})
    verify(space)
    assert states(space) == {"C1": "INCONCLUSIVE"}


def test_another_tools_verdict_is_corrected_and_a_copy_kept(space):
    refuted(space).write(VERDICTS, {"C1": {"main_experiment_verdict": "supported"}})
    verify(space)
    assert states(space) == {"C1": "INCONCLUSIVE"}
    assert list(space.root.glob("verify/.set-aside/*/main-experiment-verdicts.json"))


@pytest.mark.slow
def test_a_resume_audits_again_what_is_now_contradicted(space):
    verify(study(space))
    space.write("refine-logs/EXPERIMENT_RESULTS.md", "C1 is not supported.")
    assert resume(space).code == 0
    assert states(space) == {"C1": "INCONCLUSIVE"}


@pytest.mark.slow
def test_without_a_report_no_model_is_asked_for_the_verdict(space):
    study(space, verify='roles = {extract = "command"}\nagent = ["false"]')
    (space.root / "refine-logs/EXPERIMENT_RESULTS.md").unlink()
    assert verify(space).code == 0
    assert first_claim(space)["conclusion"] == "holds"


@pytest.mark.slow
def test_an_edited_criterion_judges_main_and_variants_anew(space):
    study(space, more='[verify.claims.C1]\ncriterion = "gain >= 0.01"')
    (space.root / "refine-logs/EXPERIMENT_RESULTS.md").unlink()
    verify(space)
    configure(space, "0.01", "0.5")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    assert first_claim(space)["conclusion"] == "refuted"
    assert len(launches(space)) == 1


@pytest.mark.parametrize(
    ("table", "criterion", "doubt"),
    [
        ("lr,gain\n0.1,0\n0.2,0.0501\n", "gain > 0", "the last of 2 rows"),
        ("acc,gain\n45.2,0.0501\n", "acc > 0.8", "seems to be in percent"),
    ],
)
def test_a_number_that_may_not_be_the_one_meant_is_warned_of(
    space, table, criterion, doubt
):
    study(space, more=f'[verify.claims.C1]\ncriterion = "{criterion}"').write(
        "m.csv", table
    )
    configure(space, "main.json", "m.csv")
    verify(space, "--no-swap-variants")
    assert checks(space)["main_verdict"]["status"] == "warn"
    assert doubt in checks(space)["main_verdict"]["details"]
