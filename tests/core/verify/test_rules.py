from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from gatedeck.core.verify import outcomes, rules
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
    assert outcomes.combined([first, second]) == expected
    assert outcomes.combined([second, first]) == expected


@given(st.booleans(), st.booleans())
def test_flipping_the_main_verdict_flips_agreement(variant, main):
    assert outcomes.agreement(variant, True) == variant
    assert outcomes.agreement(variant, main) != outcomes.agreement(variant, not main)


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


def assess_variants(facts, threshold, minimum):
    """Each fact is whether a finished variant agrees, and its integrity, or None."""
    variants = [
        Variant(
            f"v{index}",
            Path("v"),
            "model",
            results=RESULTS,
            recorded_agreement=None if agrees is None else cited(agrees),
        )
        for index, (agrees, _integrity) in enumerate(facts)
    ]
    per_variant = {f"v{index}": fact[1] for index, fact in enumerate(facts)}
    main_audit = Audit("experiment", cited("pass"), "pass", (), None)
    evidence = Evidence(
        id="C1",
        folder=None,
        settings=VerdictSettings(cited(threshold), cited(minimum)),
        main_audits=Audits(main_audit),
        variant_audits=Audits(Audit("experiment", cited("pass"), "", (), per_variant)),
        variants=tuple(variants),
    )
    return rules.assess(evidence).state


FACTS = st.tuples(
    st.sampled_from([True, False, None]), st.sampled_from(["pass", "fail", None])
)


@given(st.lists(FACTS, max_size=3), st.sampled_from([0.3, 0.5, 1]), st.integers(1, 2))
def test_a_state_is_given_exactly_when_no_unknown_can_change_it(
    facts, threshold, least
):
    facts = [(True, "pass"), *facts]
    choices = [
        product(
            [True, False] if agrees is None else [agrees],
            ["pass", "fail"] if integrity is None else [integrity],
        )
        for agrees, integrity in facts
    ]
    states = {assess_variants(each, threshold, least) for each in product(*choices)}
    expected = states.pop() if len(states) == 1 else "PENDING"
    assert assess_variants(facts, threshold, least) == expected
