"""What an audit's stored files say, and what later audits read back from them."""

import pytest
from studies import answer, checks, first_claim, folder, resume, states, study, verify


def test_an_audit_to_which_no_check_applies_is_not_called_a_pass(space):
    study(space).run("verify", "--no-swap-variants")
    audit = space.load(f"{folder(space)}/main_experiment_audit/MECHANISM_AUDIT.json")
    assert audit["overall_verdict"] == "n/a"


@pytest.mark.slow
def test_what_the_operator_confirmed_in_stage_1_is_not_asked_again(space):
    study(space, truth="").run("verify", "--auto-deploy", "--no-wait")
    answer(space, "review")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    audit = space.load(f"{folder(space)}/main_experiment_audit/EXPERIMENT_AUDIT.json")
    details = audit["checks"]["gt_provenance"]["details"]
    assert details.startswith("confirmed by the operator; ")


def test_the_audit_of_an_unreadable_result_gives_the_whole_cause(space):
    study(space)
    # The semicolon in the key is part of the cause, and does not begin a cure.
    space.write("main.json", '{"a;b": 1, "a;b": 2}')
    space.run("verify", "--no-swap-variants")
    audit = space.read(f"{folder(space)}/main_experiment_audit/EXPERIMENT_AUDIT.json")
    assert "is ambiguous JSON" in audit
    assert "a;b" in audit
    assert "repair it" not in audit


def test_a_confirmation_does_not_cover_code_that_was_edited_since(space):
    verify(study(space, truth=""), "--no-swap-variants")
    answer(space, "review")
    assert resume(space).code == 0

    space.append("experiment.py", "# edited\n")
    assert verify(space, "C1", "--fresh", "--no-swap-variants").code == 3
    assert space.pending("review")


@pytest.mark.slow
def test_a_variant_that_runs_after_the_others_is_audited_too(space):
    study(space, swaps={"model": "big", "dataset": "weak"}).run("verify", "--no-wait")
    answer(space, "deploy", variants=["C1/model-swap-big"])
    resume(space)
    answer(space, "deploy")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}

    assert resume(space, "C1", "--auto-deploy").code == 0
    assert "dataset-swap-weak" in checks(space, "variant_audit")["per_variant"]
    assert first_claim(space)["robustness"] == 0.5
