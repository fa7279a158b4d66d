"""A claim's state, as one pure function of its evidence: `assess`.

The same function serves the trees that other tools write and gatedeck's own.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import get_args

from ..base.values import exact
from . import explain
from .models import (
    Assessment,
    Cited,
    ClaimState,
    Evidence,
    LeftOutReason,
    Step,
    Variant,
    VariantOutcome,
    VerdictSettings,
)
from .outcomes import agreement_of, integrity, kinds_with_verdict, outcome_of
from .phases import Phase

_STATE_ORDER: tuple[ClaimState, ...] = get_args(ClaimState)

# The phase that has yet to deal with a variant that is left out, earliest first.
_PHASE_AWAITED = {
    LeftOutReason.UNFINISHED: Phase.DEPLOY,
    LeftOutReason.NOT_JUDGED: Phase.JUDGE,
    LeftOutReason.MAIN_VERDICT_UNKNOWN: Phase.JUDGE,
    LeftOutReason.NOT_AUDITED: Phase.AUDIT_VARIANTS,
}


def assess(evidence: Evidence, *, live: bool = False) -> Assessment:
    """Work out a claim's state. The first of these rules that applies decides.

    1. PENDING if it is unclear which files count, or the main audit has no verdict.
    2. INCONCLUSIVE if the main experiment failed its audit, or if its control run
       came to the other verdict.
    3. INTEGRITY_ONLY if Stage 2 skipped the claim, and it has no variants to run.
    4. PENDING while a verification is at work on it (`live`), or while its variants
       are still to be run, judged or audited, or its control to be run or judged.
    5. PENDING if a variant finished, and what is unknown of it could change the state.
    6. Otherwise PASS, FAIL or ZERO_ELIGIBLE_VARIANTS, as `verdict` counts it.
    """
    if evidence.ambiguity:
        return _ambiguous(evidence)

    main_integrity = integrity(evidence.main_audits)
    if main_integrity is None:
        return _awaiting_main_audit(evidence)
    if main_integrity == "fail":
        return _inconclusive(evidence)
    control = evidence.control()
    if control and _contradicts_main(control, evidence):
        return _not_reproduced(evidence)

    nothing_to_run = all(variant.unticked for variant in evidence.variants)
    if evidence.skipped and nothing_to_run:
        return _integrity_only(evidence, evidence.skipped)

    outcomes = [outcome_of(variant, evidence) for variant in evidence.variants]
    if live or not _ready_for_verdict(evidence, outcomes):
        return _awaiting_variants(evidence, outcomes)
    if control and not control.is_judged and not control.unticked:
        return _awaiting_control(evidence, outcomes, control)
    states = possible_states(outcomes, evidence.settings)
    if len(states) > 1:
        return _undecided(evidence, outcomes, states)
    return _counted(evidence, outcomes)


def _contradicts_main(control: Variant, evidence: Evidence) -> bool:
    agreement = agreement_of(control, evidence.main_verdict)
    return agreement is not None and not agreement.value


def _ready_for_verdict(evidence: Evidence, outcomes: Sequence[VariantOutcome]) -> bool:
    """Whether some variant is judged and audited, and no other is worth waiting for."""
    complete = [
        outcome.left_out_reason is None
        or (outcome.integrity == "fail" and outcome.variant.finished)
        for outcome in outcomes
        if not outcome.variant.unticked
    ]
    if not any(complete):
        return False
    # The variant audit comes last, so what is incomplete by then will stay so.
    return all(complete) or bool(evidence.variant_audits.present)


def verdict(
    agreeing: int, eligible: int, threshold: float, min_variants: int
) -> ClaimState:
    """Return PASS if at least the threshold's share of the eligible variants agree."""
    if eligible < max(1, min_variants):
        return "ZERO_ELIGIBLE_VARIANTS"
    # Nothing is rounded: 2/3 misses a threshold of 0.67, and 1/10 meets one of 0.1.
    if Fraction(agreeing, eligible) >= Fraction(exact(threshold)):
        return "PASS"
    return "FAIL"


def possible_states(
    outcomes: Sequence[VariantOutcome], settings: VerdictSettings
) -> set[ClaimState]:
    """The states that some way of filling in the unknown variants would give."""
    # Each is a number of agreeing variants, and of eligible ones.
    counts = {(0, 0)}
    for outcome in outcomes:
        if not (outcome.eligible or outcome.is_unknown):
            continue
        answers = (True, False) if outcome.agrees is None else (outcome.agrees,)
        extended = {
            (agreeing + answer, eligible + 1)
            for agreeing, eligible in counts
            for answer in answers
        }
        # Without an audit's verdict, it may also have failed that audit.
        counts = extended | counts if outcome.integrity is None else extended
    threshold = settings.threshold.value
    minimum = settings.min_variants.value
    return {verdict(*each, threshold, minimum) for each in counts}


# The assessment that each rule of `assess` gives


def _main_audit_step(evidence: Evidence) -> Step:
    audits = evidence.main_audits
    return explain.audits_step("Main experiment", audits, integrity(audits))


def _ambiguous(evidence: Evidence) -> Assessment:
    return Assessment(
        state="PENDING",
        phase=Phase.AUDIT_MAIN,
        headline=evidence.ambiguity,
        main_integrity=None,
        steps=(Step(evidence.ambiguity),),
    )


def _awaiting_main_audit(evidence: Evidence) -> Assessment:
    if evidence.main_audits.present:
        headline = "the main audit gives no verdict"
    else:
        headline = "no readable main audit"
    return Assessment(
        state="PENDING",
        phase=Phase.AUDIT_MAIN,
        headline=headline,
        main_integrity=None,
        steps=(_main_audit_step(evidence),),
    )


def _inconclusive(evidence: Evidence) -> Assessment:
    kinds = " and ".join(kinds_with_verdict(evidence.main_audits, "fail"))
    conclusion = Step(
        "Robustness around a broken main experiment would mean nothing → INCONCLUSIVE."
    )
    return Assessment(
        state="INCONCLUSIVE",
        phase=Phase.REPORT,
        headline=f"the main {kinds} audit failed",
        main_integrity="fail",
        steps=(_main_audit_step(evidence), conclusion),
    )


def _not_reproduced(evidence: Evidence) -> Assessment:
    conclusion = Step(
        "Robustness around a result that does not come out again would mean nothing "
        "→ INCONCLUSIVE."
    )
    return _with_variants(
        evidence,
        [outcome_of(variant, evidence) for variant in evidence.variants],
        state="INCONCLUSIVE",
        headline="the main experiment did not reproduce in its control run",
        conclusion=conclusion,
    )


def _awaiting_control(
    evidence: Evidence, outcomes: Sequence[VariantOutcome], control: Variant
) -> Assessment:
    phase = Phase.JUDGE if control.finished else Phase.DEPLOY
    missing = f"{control.tag} {explain.why_no_verdict(control)}"
    conclusion = Step(f"Phase {phase}: {missing} → PENDING.")
    return _with_variants(
        evidence, outcomes, "PENDING", missing, conclusion, phase=phase
    )


def _integrity_only(evidence: Evidence, skipped: Cited[str]) -> Assessment:
    text = f"Admitted, but {skipped.value} → INTEGRITY_ONLY."
    return Assessment(
        state="INTEGRITY_ONLY",
        phase=Phase.REPORT,
        headline=f"audited only: {skipped.value}",
        main_integrity=integrity(evidence.main_audits),
        steps=(_main_audit_step(evidence), Step(text, (skipped.source,))),
    )


def _awaited_phase(
    evidence: Evidence, outcomes: Sequence[VariantOutcome]
) -> tuple[Phase, str]:
    """Return the earliest phase that has work left on a claim, and what is missing."""
    if not outcomes:
        if evidence.picked:
            return Phase.IMPLEMENT, "picked, but it has no variants yet"
        return Phase.PICK_AND_PLAN, "no Stage 2 pick yet"
    for reason, phase in _PHASE_AWAITED.items():
        held_up = [outcome for outcome in outcomes if outcome.left_out_reason is reason]
        if held_up:
            return phase, explain.still_missing(held_up)
    return Phase.ROBUSTNESS, "the verification is still going"


def _awaiting_variants(
    evidence: Evidence, outcomes: Sequence[VariantOutcome]
) -> Assessment:
    # After the variant audit, one that never finished is no longer waited for.
    unknown = [outcome for outcome in outcomes if outcome.is_unknown]
    is_over = evidence.variant_audits.present and unknown
    phase, missing = _awaited_phase(evidence, unknown if is_over else outcomes)
    return _with_variants(
        evidence,
        outcomes,
        state="PENDING",
        headline=explain.pending_headline(missing, outcomes),
        conclusion=Step(f"Phase {phase}: {missing} → PENDING."),
        phase=phase,
    )


def _undecided(
    evidence: Evidence, outcomes: Sequence[VariantOutcome], states: set[ClaimState]
) -> Assessment:
    unknown = [outcome for outcome in outcomes if outcome.is_unknown]
    phase, missing = _awaited_phase(evidence, unknown)
    either = " or ".join(sorted(states, key=_STATE_ORDER.index))
    headline = f"{either}; {explain.pending_headline(missing, outcomes)}"
    conclusion = Step(f"Counted both ways, it could be {headline} → PENDING.")
    return _with_variants(
        evidence, outcomes, "PENDING", headline, conclusion, phase=phase
    )


def _counted(evidence: Evidence, outcomes: Sequence[VariantOutcome]) -> Assessment:
    minimum = evidence.settings.min_variants
    eligible = [outcome for outcome in outcomes if outcome.eligible]
    agreeing = sum(1 for outcome in eligible if outcome.agrees)
    (state,) = possible_states(outcomes, evidence.settings)

    if state == "ZERO_ELIGIBLE_VARIANTS":
        headline = explain.too_few_eligible(outcomes, minimum.value)
        conclusion = Step(f"{headline} → {state}.", (minimum.source,))
        return _with_variants(evidence, outcomes, state, headline, conclusion)
    unknown = [outcome for outcome in outcomes if outcome.is_unknown]
    return _with_variants(
        evidence,
        outcomes,
        state=state,
        headline=explain.robustness_headline(
            evidence, state, agreeing, eligible, unknown
        ),
        conclusion=explain.robustness_step(
            evidence, state, agreeing, eligible, unknown
        ),
        robustness=agreeing / len(eligible) if eligible else None,
    )


def _with_variants(
    evidence: Evidence,
    outcomes: Sequence[VariantOutcome],
    state: ClaimState,
    headline: str,
    conclusion: Step,
    *,
    phase: Phase = Phase.REPORT,
    robustness: float | None = None,
) -> Assessment:
    """Build an assessment whose steps go through every variant to `conclusion`."""
    steps = [_main_audit_step(evidence)]
    if evidence.main_verdict:
        steps.append(explain.main_verdict_step(evidence.main_verdict))
    steps += [explain.control_step(each, evidence) for each in evidence.controls]
    if evidence.swaps_not_run:
        steps += explain.swaps_not_run_steps(evidence.swaps_not_run)
    audits = evidence.variant_audits
    if audits.present:
        steps.append(explain.audits_step("Variants", audits, integrity(audits)))
    steps += [explain.variant_step(outcome) for outcome in outcomes]
    return Assessment(
        state=state,
        phase=phase,
        headline=headline,
        main_integrity=integrity(evidence.main_audits),
        steps=(*steps, conclusion),
        outcomes=tuple(outcomes),
        robustness=robustness,
        contradictions=tuple(flag for outcome in outcomes for flag in outcome.flags),
        seed_doubts=explain.seed_doubts([*evidence.controls, *evidence.variants]),
    )
