from fractions import Fraction

import pytest
from gatedeck.core.verify import rules
from gatedeck.core.verify.evidence.plan import parse_plan
from gatedeck.core.verify.evidence.reports import parse_report
from helpers import foreign_claim, wait_for
from hypothesis import given
from hypothesis import strategies as st

YES, NO = {"claim_supported": "pass"}, {"claim_supported": "fail"}
C1 = "verify/C1_first"


def claim(space):
    return space.run("status", "--json").json["claims"][0]


@pytest.mark.parametrize(
    ("shape", "state"),
    [
        ({"variants": [YES]}, "PASS"),
        ({"variants": [NO]}, "FAIL"),
        ({"variants": [NO], "verdict": "partial-support"}, "PASS"),
        ({"variants": [YES, NO]}, "PASS"),
        ({"variants": [YES, NO, NO]}, "FAIL"),
        ({"variants": [YES, YES], "audit": "FAIL"}, "ZERO_ELIGIBLE_VARIANTS"),
        (
            {
                "variants": [
                    YES,
                    NO | {"integrity_status": "fail"},
                    NO | {"integrity_status": "fail"},
                ]
            },
            "PASS",
        ),
        ({"variants": [YES], "main": "fail"}, "INCONCLUSIVE"),
        ({"variants": [YES], "main": "splendid"}, "PENDING"),
        ({"variants": [YES], "main": None}, "PENDING"),
        ({"variants": [YES], "audit": None}, "PENDING"),
        ({"variants": [None]}, "PENDING"),
        ({"variants": [YES, None]}, "PASS"),
        ({"variants": [{"claim_supported": True}], "main": "PASS_with_WARN"}, "PASS"),
        (
            {
                "variants": [{"variant_verdict": "supported"}],
                "verdict": "not-supported",
            },
            "FAIL",
        ),
        (
            {"variants": [{"variant_verdict": "pass"}], "verdict": "not-supported"},
            "PASS",
        ),
        ({"variants": [{"agreement_with_main_experiment": "disagree"}]}, "FAIL"),
        ({}, "PENDING"),
    ],
)
def test_states(space, shape, state):
    foreign_claim(space, **shape)
    assert claim(space)["state"] == state


def test_a_recorded_agreement_that_contradicts_the_verdicts_is_flagged(space):
    foreign_claim(space, variants=[NO | {"consistent_with_main_experiment": "pass"}])
    assert claim(space)["state"] == "FAIL" and "contradicts" in claim(space)["flags"][0]


def test_a_lone_not_applicable_audit_admits_nothing(space):
    foreign_claim(space, variants=[YES])
    space.write(f"{C1}/main_experiment_audit/EXPERIMENT_AUDIT.json", "{cut")
    space.write(
        f"{C1}/main_experiment_audit/EXPERIMENT_AUDIT_old.json",
        {"overall_verdict": "pass"},
    )
    assert claim(space)["state"] == "PENDING"
    space.write(
        f"{C1}/main_experiment_audit/MECHANISM_AUDIT.json",
        {"Mechanism_Integrity_Verdict": "Warn"},
    )
    found = claim(space)
    assert (found["state"], found["main_integrity"]) == ("PASS", "warn")
    assert (
        "experiment audit missing" in found["why"][0]["text"]
        and "(alias)" in found["why"][0]["sources"][0]
    )


def test_ids_and_picks(space):
    for name in ("c1_lower", "C10_ten", "C3_v2_again", "C3_three", "CM_Mechanism"):
        foreign_claim(space, name)
    space.write("verify/notes.txt", "stray")
    space.write(
        "verify/STAGE2_PICK.json", {"picked_claims": [{"claim_id": "C1"}, "C3_v2"]}
    )
    states = {c["id"]: c["state"] for c in space.run("status", "--json").json["claims"]}
    deferred = dict.fromkeys(("C10", "C3", "CM"), "INTEGRITY_ONLY")
    assert states == {"C1": "PENDING", "C3_v2": "PENDING", **deferred}


def test_the_reports_threshold_is_compared_exactly(space):
    foreign_claim(space, variants=[YES, YES, NO])
    space.write(
        "verify/VERIFY_REPORT.md",
        "**Threshold**: robustness ≥ 0.67\n\n## C1\n\n**Terminal state**: PASS\n",
    )
    found = claim(space)
    assert (found["state"], found["reported"], found["agrees"]) == (
        "FAIL",
        "PASS",
        False,
    )


@pytest.mark.parametrize(
    "report",
    [
        "| Claim | Main-experiment verdict | State |\n|-|-|-|\n| **C1** (x) | PASS | ❌ **FAIL** (cap) |",
        "| Claim | Statement | Integrity | Robustness | State | Notes "
        "|\n|-|-|-|-|-|-|\n| C1 | mean|Δ| | PASS | 0.0 | FAIL | a|b |",
        "## Audit\n\n| Claim | Verdict |\n|-|-|\n| C1 | PASS |\n\n## "
        "Summary\n\n| Claim | Final verdict |\n|-|-|\n| C1 | FAIL |",
        "| 声明 | 最终状态 |\n|-|-|\n| C1 | FAIL |",
        "### C1: Phase 2 = PASS -> FAIL",
        "### C10\n\n**Verdict**: PASS\n\n### C1 — x\n\n- **Main-experiment verdict**: pass\n- **Verdict**: FAIL",
    ],
)
def test_reported_states(report):
    parsed = parse_report(report, "r.md")
    assert (
        parsed.table_states.get("c1") or parsed.section_states["c1"]
    ).value == "FAIL"


@pytest.mark.parametrize(
    "plan",
    [
        "## Claim Map\n\n| Claim | Milestones |\n|-|-|\n| C1: it works | M1 |",
        "| Claim | Statement | Verified by |\n|-|-|-|\n| C1 | it works | M1 |",
        "## Claims\n\n- **C1**: it works",
        "## Milestone M1: C1 — it works",
    ],
)
def test_plans(plan):
    assert parse_plan(plan)["c1"].statement == "it works"


def test_halts_in_another_tools_tree(space):
    foreign_claim(space)
    assert space.status().stall.kind == "stage-1"
    foreign_claim(space, variants=[None], audit=None)
    assert space.status().stall.kind == "stage-2"
    space.write(
        "claims_ledger.json",
        {
            "pipeline_status": "ended-needs-decision",
            "round_end": {"next_round_options": ["grow"]},
        },
    )
    assert "grow" in space.status().attention[0].detail


def test_resume_fills_in_the_configured_command(space):
    foreign_claim(space, variants=[None], audit=None)
    assert (
        space.run("resume").out.strip()
        == "/auto-verify C1 — stop-after-stage: none, resume: true"
    )
    space.write(
        "gatedeck.toml", '[verify]\nresume_command = ["touch", "resumed-{claim}"]'
    )
    assert "may still be working" in space.run("resume").err
    assert space.run("resume", "--force").code == 0
    wait_for(lambda: space.exists("resumed-C1"))


def test_raw_metrics_keep_their_precision_and_estimates_are_not_spend(space):
    foreign_claim(space, variants=[None])
    space.write(
        f"{C1}/variants/model-swap-0/cost.json",
        {"estimated_full_run_gpu_hours": 9, "gpu_hours_remaining": 3},
    )
    first = space.run("claims", "C1", "--metrics", "--json").json[0]
    assert (first["name"], first["value"], first["main"]) == (
        "accuracy",
        0.123456789012,
        0.5,
    )
    assert space.status().tree.claims[0].evidence.variants[0].gpu_hours is None


severities = st.sampled_from(["n/a", "pass", "warn", "fail"])


@given(severities, severities)
def test_severity_is_the_maximum_with_not_applicable_as_pass(a, b):
    expected = next((word for word in ("fail", "warn") if word in (a, b)), "pass")
    assert rules.combined([a, b]) == rules.combined([b, a]) == expected


@given(st.booleans(), st.booleans())
def test_flipping_the_main_verdict_flips_agreement(variant, main):
    assert rules.agreement(variant, True) == variant
    assert rules.agreement(variant, main) != rules.agreement(variant, not main)


@given(st.integers(0, 9), st.integers(0, 9), st.integers(0, 100), st.integers(1, 4))
def test_robustness_is_exact(agreeing, disagreeing, percent, minimum):
    eligible = agreeing + disagreeing
    state = rules.verdict(agreeing, eligible, percent / 100, minimum)
    if eligible < minimum:
        assert state == "ZERO_ELIGIBLE_VARIANTS"
    else:
        assert (state == "PASS") == (
            Fraction(agreeing, eligible) >= Fraction(percent, 100)
        )
