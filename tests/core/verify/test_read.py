"""Reading trees that another tool wrote, through to each claim's state."""

import pytest
from helpers import foreign_claim

YES = {"claim_supported": "pass"}
NO = {"claim_supported": "fail"}
NO_AND_UNSOUND = NO | {"integrity_status": "fail"}
MAIN_AUDIT = "verify/C1_first/main_experiment_audit"


def claims(space):
    return space.run("status", "--json").json["claims"]


def first_claim(space):
    return claims(space)[0]


@pytest.mark.parametrize(
    ("shape", "state"),
    [
        ({"variants": [YES]}, "PASS"),
        ({"variants": [NO]}, "FAIL"),
        ({"variants": [NO], "verdict": "partial-support"}, "PASS"),
        ({"variants": [YES, NO]}, "PASS"),
        ({"variants": [YES, NO, NO]}, "FAIL"),
        ({"variants": [YES, YES], "audit": "FAIL"}, "ZERO_ELIGIBLE_VARIANTS"),
        ({"variants": [YES, NO_AND_UNSOUND, NO_AND_UNSOUND]}, "PASS"),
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
    assert first_claim(space)["state"] == state


def test_a_recorded_agreement_that_contradicts_the_verdicts_is_flagged(space):
    foreign_claim(space, variants=[NO | {"consistent_with_main_experiment": "pass"}])
    claim = first_claim(space)
    assert claim["state"] == "FAIL"
    assert "contradicts" in claim["flags"][0]


def test_a_lone_not_applicable_audit_admits_nothing(space):
    foreign_claim(space, variants=[YES])
    space.write(f"{MAIN_AUDIT}/EXPERIMENT_AUDIT.json", "{cut")
    space.write(f"{MAIN_AUDIT}/EXPERIMENT_AUDIT_old.json", {"overall_verdict": "pass"})
    assert first_claim(space)["state"] == "PENDING"

    warning = {"Mechanism_Integrity_Verdict": "Warn"}
    space.write(f"{MAIN_AUDIT}/MECHANISM_AUDIT.json", warning)
    claim = first_claim(space)
    assert claim["state"] == "PASS"
    assert claim["main_integrity"] == "warn"
    audit_step = claim["why"][0]
    assert "experiment audit missing" in audit_step["text"]
    assert "(alias)" in audit_step["sources"][0]


def test_ids_and_picks(space):
    for name in ("c1_lower", "C10_ten", "C3_v2_again", "C3_three", "CM_Mechanism"):
        foreign_claim(space, name)
    space.write("verify/notes.txt", "stray")
    pick = {"picked_claims": [{"claim_id": "C1"}, "C3_v2"]}
    space.write("verify/STAGE2_PICK.json", pick)
    assert {claim["id"]: claim["state"] for claim in claims(space)} == {
        "C1": "PENDING",
        "C3": "INTEGRITY_ONLY",
        "C3_v2": "PENDING",
        "C10": "INTEGRITY_ONLY",
        "CM": "INTEGRITY_ONLY",
    }


def test_the_reports_threshold_is_compared_exactly(space):
    foreign_claim(space, variants=[YES, YES, NO])
    space.write(
        "verify/VERIFY_REPORT.md",
        "**Threshold**: robustness ≥ 0.67\n\n## C1\n\n**Terminal state**: PASS\n",
    )
    claim = first_claim(space)
    assert claim["state"] == "FAIL"
    assert claim["reported"] == "PASS"
    assert claim["agrees"] is False


def test_an_audit_that_names_an_impossible_path_hides_no_claim(space):
    foreign_claim(space, variants=[YES])
    audit = {"overall_verdict": "pass", "input_digests": {"9" * 5000: "abc"}}
    space.write("verify/C1_first/variant_audit/EXPERIMENT_AUDIT.json", audit)
    (claim,) = space.status().tree.claims
    assert claim.stale


@pytest.mark.parametrize(
    ("variants", "state"),
    [
        ([YES, None, None], "PENDING"),
        ([NO, None], "PENDING"),
        ([YES, YES, None], "PASS"),
        ([NO, NO, None], "FAIL"),
    ],
)
def test_a_finished_variant_without_a_judgment_counts_both_ways(space, variants, state):
    foreign_claim(space, variants=variants)
    claim = first_claim(space)
    assert claim["state"] == state
    assert claim["variants"][-1]["counted_both_ways"]


def test_a_table_of_results_shows_that_a_variant_finished(space):
    foreign_claim(space, variants=[NO])
    space.write("verify/C1_first/variants/other/sanity/result.json", {"gain": 1})
    assert first_claim(space)["state"] == "FAIL"
    space.write("verify/C1_first/variants/other/gains.csv", "seed,gain\n1,0.5\n")
    assert first_claim(space)["state"] == "PENDING"


@pytest.mark.parametrize(
    ("shape", "reported", "conclusion", "standing", "exit_code"),
    [
        ({"variants": [YES]}, "PASS", "holds", "agrees", 0),
        ({"variants": [NO], "verdict": "refuted"}, "FAIL", "refuted", "disagrees", 1),
        ({"variants": [NO]}, "", "fragile", "unreported", 0),
        ({"variants": [None]}, "PASS", "open", "unconfirmed", 1),
        ({"variants": [YES]}, "PASS_IN_SPIRIT", "holds", "disagrees", 1),
    ],
)
def test_conclusion_and_standing(
    space, shape, reported, conclusion, standing, exit_code
):
    foreign_claim(space, **shape)
    space.write("verify/C1_first/ROBUSTNESS.md", f"State: {reported}")
    claim = first_claim(space)
    assert claim["conclusion"] == conclusion
    assert claim["standing"] == standing
    assert space.run("status", "--check").code == exit_code
    in_sql = space.run("sql", "SELECT conclusion, standing FROM claims", "--json").json
    assert in_sql == [{"conclusion": conclusion, "standing": standing}]
