"""What a claim warns of, beside its state."""

import pytest
from helpers import foreign_claim
from studies import study


def warnings(space):
    (claim,) = space.status().tree.claims
    return claim.warnings


def test_a_clean_claim_has_no_warning(space):
    foreign_claim(space, variants=[{"claim_supported": "pass"}])
    assert warnings(space) == []


@pytest.mark.parametrize("stage", ["main_experiment_audit", "variant_audit"])
def test_each_check_that_warns_is_quoted(space, stage):
    foreign_claim(space, variants=[{"claim_supported": "pass"}])
    checks = {
        "scope": {"status": "WARN", "details": "one seed"},
        "leakage": {"status": "pass", "details": "none"},
    }
    audit = {"overall_verdict": "warn", "checks": checks}
    space.write(f"verify/C1_first/{stage}/EXPERIMENT_AUDIT.json", audit)
    assert warnings(space) == ["scope: one seed"]


@pytest.mark.parametrize("status", ["warn", "fail"])
def test_a_check_in_trouble_without_details_gives_its_status(space, status):
    foreign_claim(space)
    audit = {"overall_verdict": status, "checks": {"scope": status}}
    space.write("verify/C1_first/main_experiment_audit/EXPERIMENT_AUDIT.json", audit)
    assert warnings(space) == [f"scope: {status}"]


def test_an_audit_that_warns_without_a_check_is_named(space):
    foreign_claim(space, main="warn")
    assert warnings(space) == ["the experiment audit warns"]


def test_a_judgment_that_contradicts_itself_is_a_warning(space):
    judgment = {"claim_supported": "fail", "consistent_with_main_experiment": "pass"}
    foreign_claim(space, variants=[judgment])
    (warning,) = warnings(space)
    assert "contradicts its own verdict" in warning


@pytest.mark.slow
def test_a_claim_that_was_reworded_since_is_a_warning(space):
    study(space).run("verify", "--auto-deploy")
    plan = "refine-logs/EXPERIMENT_PLAN.md"
    space.write(plan, space.read(plan).replace("helps", "always helps"))
    assert "the plan rewords the claim" in " ".join(warnings(space))
