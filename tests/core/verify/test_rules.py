from fractions import Fraction
from pathlib import Path

import pytest
from gatedeck.core.verify import rules
from gatedeck.core.verify.models import (
    Audit,
    Audits,
    Cited,
    Evidence,
    LeftOutReason,
    Variant,
    VerdictSettings,
)
from hypothesis import given
from hypothesis import strategies as st

SEVERITIES = st.sampled_from(["n/a", "pass", "warn", "fail"])
RESULTS = (Path("result.json"),)


def cited(value):
    return Cited(value, "file.json", "field")


def assess_one_variant(**fields):
    """Assess a claim that passed its audit, and has no main verdict."""
    audit = Audit("experiment", cited("pass"), "pass", checks=(), per_variant=None)
    evidence = Evidence(
        id="C1",
        folder=None,
        settings=VerdictSettings(threshold=cited(0.5), min_variants=cited(1)),
        main_audits=Audits(experiment=audit),
        variants=(Variant("v", Path("v"), "model", **fields),),
    )
    return rules.assess(evidence)


@given(SEVERITIES, SEVERITIES)
def test_severity_is_the_maximum_with_not_applicable_as_pass(first, second):
    if "fail" in (first, second):
        expected = "fail"
    elif "warn" in (first, second):
        expected = "warn"
    else:
        expected = "pass"
    assert rules.combined([first, second]) == expected
    assert rules.combined([second, first]) == expected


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
        meets_threshold = Fraction(agreeing, eligible) >= Fraction(percent, 100)
        assert (state == "PASS") == meets_threshold


@pytest.mark.parametrize(
    ("fields", "reason", "text", "phase"),
    [
        ({}, LeftOutReason.UNFINISHED, "never finished (no result)", 7),
        (
            {"results": RESULTS, "run_status": "failed"},
            LeftOutReason.UNFINISHED,
            "never finished (failed)",
            7,
        ),
        ({"results": RESULTS}, LeftOutReason.NOT_JUDGED, "not judged", 8),
        (
            {"support": cited(True)},
            LeftOutReason.MAIN_VERDICT_UNKNOWN,
            "main verdict unknown",
            8,
        ),
        (
            {"recorded_agreement": cited(True)},
            LeftOutReason.NOT_AUDITED,
            "not audited",
            9,
        ),
        ({"unticked": True}, LeftOutReason.UNTICKED, "unticked at the deploy gate", 10),
    ],
)
def test_why_a_variant_is_left_out(fields, reason, text, phase):
    assessment = assess_one_variant(**fields)
    [outcome] = assessment.outcomes
    assert outcome.left_out_reason is reason
    assert outcome.left_out == text
    assert not outcome.eligible
    assert assessment.state == "PENDING"
    assert assessment.phase == phase


def test_a_judged_and_audited_variant_is_not_left_out():
    assessment = assess_one_variant(
        recorded_agreement=cited(True), recorded_integrity=cited("pass")
    )
    [outcome] = assessment.outcomes
    assert outcome.left_out_reason is None
    assert outcome.left_out == ""
    assert assessment.state == "PASS"
