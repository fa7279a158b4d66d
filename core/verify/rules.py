"""A claim's state, as one pure function of its evidence. It serves others' trees and gatedeck's own."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from ..base.text import count
from ..base.values import exact
from .evidence.aliases import Severity
from .models import (
    Assessment,
    Audit,
    Audits,
    ClaimState,
    Evidence,
    Step,
    Variant,
    VariantOutcome,
)

_RANK: dict[Severity, int] = {"n/a": 0, "pass": 1, "warn": 2, "fail": 3}
_DIMENSIONS = ("method", "dataset", "model")


def worst(severities: Iterable[Severity]) -> Severity:
    """The highest severity, with n/a counted as a pass."""
    return max(("pass", *severities), key=_RANK.__getitem__)


def agreement(variant_supports: bool, main_supports: bool) -> bool:
    return variant_supports == main_supports


def verdict(
    agreeing: int, eligible: int, threshold: float, min_variants: int
) -> ClaimState:
    if eligible < max(1, min_variants):
        return "ZERO_ELIGIBLE_VARIANTS"
    return (
        "PASS" if Fraction(agreeing, eligible) >= Fraction(exact(threshold)) else "FAIL"
    )


def combined(verdicts: Sequence[Severity | None]) -> Severity | None:
    """Over the sub-audits that exist. A lone n/a checked nothing, and an unknown word decides nothing."""
    if "fail" in verdicts:
        return "fail"
    known: list[Severity] = [value for value in verdicts if value]
    return (
        None
        if not known or len(known) < len(verdicts) or known == ["n/a"]
        else worst(known)
    )


def integrity(audits: Audits) -> Severity | None:
    return combined([audit.verdict.value for audit in audits.present])


def failing(audits: Audits, severity: Severity) -> list[str]:
    return [audit.kind for audit in audits.present if audit.verdict.value == severity]


def support_text(supports: bool | None) -> str:
    return (
        "unknown" if supports is None else "supported" if supports else "not-supported"
    )


def _audit_step(label: str, audits: Audits) -> Step:
    parts = [
        f"{kind} audit "
        + (
            audit.verdict.value or f"unknown word {audit.word!r}"
            if audit
            else "missing"
        )
        for kind, audit in (
            ("experiment", audits.experiment),
            ("mechanism", audits.mechanism),
        )
    ]
    text = f"{label}: {', '.join(parts)} → {integrity(audits) or 'no verdict'}."
    return Step(text, tuple(audit.verdict.source for audit in audits.present))


def for_variant(audit: Audit, tag: str) -> Severity | None:
    """Without a breakdown, the claim-level verdict holds for every variant."""
    return (
        audit.verdict.value
        if audit.per_variant is None
        else audit.per_variant.get(tag.lower())
    )


def _outcome(
    variant: Variant, evidence: Evidence
) -> tuple[VariantOutcome, Step, list[str]]:
    flags: list[str] = []
    main, support, recorded = (
        evidence.main_verdict,
        variant.support,
        variant.recorded_agreement,
    )
    agrees, cited = (recorded.value, recorded) if recorded else (None, None)
    if support and main:
        agrees, cited = agreement(support.value, main.value), support
        if recorded and recorded.value != agrees:
            flags.append(
                f"{variant.tag}: the recorded agreement contradicts its own verdict ({recorded.source})"
            )

    audits = evidence.variant_audits.present
    audited: dict[str, Severity | None] = {
        audit.kind: for_variant(audit, variant.tag) for audit in audits
    }
    status, noted = combined(list(audited.values())), variant.recorded_integrity
    if noted and status and noted.value != status:
        flags.append(
            f"{variant.tag}: recorded integrity {noted.value}, but the audit gives {status}"
        )
    if noted and (status or None not in audited.values()):
        status = worst([noted.value, status or "pass"])

    if variant.unticked and agrees is None:
        left_out = "unticked at the deploy gate"
    elif agrees is None:
        unfinished = f"never finished ({variant.run_status or 'no result'})"
        left_out = (
            "main verdict unknown"
            if support
            else "not judged"
            if variant.results and not variant.crashed
            else unfinished
        )
    else:
        left_out = "" if status else "not audited"
    failed = tuple(kind for kind, value in audited.items() if value == "fail")
    outcome = VariantOutcome(variant, agrees, status, failed, left_out)
    sources = tuple(item.source for item in (cited, noted) if item)
    return outcome, Step(f"{variant.tag}: {_describe(outcome)}.", sources), flags


def _describe(outcome: VariantOutcome) -> str:
    if outcome.left_out:
        return f"left out, {outcome.left_out}"
    support = outcome.variant.support
    own = (
        f"finds the claim {support_text(support.value)}, so it "
        if support
        else "as recorded, it "
    )
    stance = "agrees" if outcome.agrees else "disagrees"
    excluded = ", so it is excluded" if outcome.integrity == "fail" else ""
    return f"{own}{stance} with the main experiment; integrity {outcome.integrity}{excluded}"


def _rests_on(eligible: Sequence[VariantOutcome]) -> str:
    tested = [
        name
        for name in _DIMENSIONS
        if any(o.variant.dimension == name for o in eligible)
    ]
    untested = [name for name in _DIMENSIONS if name not in tested]
    text = count(len(eligible), "variant")
    if tested and untested:
        text += f", {' and '.join(tested)} only; {' and '.join(untested)} untested"
    if missing := [
        outcome.variant.tag for outcome in eligible if not outcome.variant.results
    ]:
        text += f"; no result file for {', '.join(missing)}"
    return text


def _waiting_on(
    evidence: Evidence, outcomes: Sequence[VariantOutcome]
) -> tuple[int, str]:
    """The phase that the claim has reached, and what is missing."""
    if not outcomes:
        return (
            (5, "picked, but it has no variants yet")
            if evidence.picked
            else (3, "no Stage 2 pick yet")
        )
    for phase, start in (
        (7, "never finished"),
        (8, "not judged"),
        (8, "main verdict"),
        (9, "not audited"),
    ):
        if behind := [
            outcome for outcome in outcomes if outcome.left_out.startswith(start)
        ]:
            reason = behind[0].left_out.replace("never finished", "has not finished")
            return (
                phase,
                f"{reason}: {', '.join(outcome.variant.tag for outcome in behind)}",
            )
    return 10, "the verification is still going"


def _arithmetic(
    evidence: Evidence, outcomes: Sequence[VariantOutcome]
) -> tuple[ClaimState, float | None, str, Step]:
    threshold, minimum = evidence.settings.threshold, evidence.settings.min_variants
    eligible = [outcome for outcome in outcomes if outcome.eligible]
    agreeing = sum(bool(outcome.agrees) for outcome in eligible)
    state = verdict(agreeing, len(eligible), threshold.value, minimum.value)
    if state == "ZERO_ELIGIBLE_VARIANTS":
        ran = sum(not outcome.left_out for outcome in outcomes)
        headline = f"{len(eligible)} of {count(ran, 'variant')} survived the audit; a verdict needs {minimum.value}"
        return state, None, headline, Step(f"{headline} → {state}.", (minimum.source,))
    negative = (
        state == "PASS" and evidence.main_verdict and not evidence.main_verdict.value
    )
    headline = (
        f"{agreeing}/{len(eligible)} agree{', robustly negative' if negative else ''}"
    )
    comparison = f"{'≥' if state == 'PASS' else '<'} threshold {threshold.value:g}"
    text = f"Robustness {agreeing}/{len(eligible)} {comparison} → {state}."
    text += (
        " A claim that stays unsupported under swaps is robustly negative, which is a PASS."
        if negative
        else ""
    )
    rests = _rests_on(eligible)
    return (
        state,
        agreeing / len(eligible),
        f"{headline}: {rests}",
        Step(f"{text} It rests on {rests}.", (threshold.source,)),
    )


def assess(evidence: Evidence, *, live: bool = False) -> Assessment:
    main = integrity(evidence.main_audits)
    steps = [_audit_step("Main experiment", evidence.main_audits)]
    if evidence.ambiguity:
        return Assessment(
            "PENDING", 2, evidence.ambiguity, None, (Step(evidence.ambiguity),)
        )
    if main is None:
        reason = (
            "the main audit gives no verdict"
            if evidence.main_audits.present
            else "no readable main audit"
        )
        return Assessment("PENDING", 2, reason, None, tuple(steps))
    if main == "fail":
        headline = f"the main {' and '.join(failing(evidence.main_audits, 'fail'))} audit failed"
        steps.append(
            Step(
                "Robustness around a broken main experiment would mean nothing → INCONCLUSIVE."
            )
        )
        return Assessment("INCONCLUSIVE", 11, headline, main, tuple(steps))
    if evidence.skipped and all(variant.unticked for variant in evidence.variants):
        steps.append(
            Step(
                f"Admitted, but {evidence.skipped.value} → INTEGRITY_ONLY.",
                (evidence.skipped.source,),
            )
        )
        return Assessment(
            "INTEGRITY_ONLY",
            11,
            f"audited only: {evidence.skipped.value}",
            main,
            tuple(steps),
        )

    if cited := evidence.main_verdict:
        steps.append(
            Step(
                f"The main experiment found the claim {support_text(cited.value)}.",
                (cited.source,),
            )
        )
    if evidence.variant_audits.present:
        steps.append(_audit_step("Variants", evidence.variant_audits))
    judged = [_outcome(variant, evidence) for variant in evidence.variants]
    outcomes = tuple(outcome for outcome, _, _ in judged)
    steps += [step for _, step, _ in judged]
    flags = tuple(flag for _, _, found in judged for flag in found)
    complete = [
        not outcome.left_out for outcome in outcomes if not outcome.variant.unticked
    ]
    if (
        live
        or not any(complete)
        or not (all(complete) or evidence.variant_audits.present)
    ):
        phase, missing = _waiting_on(evidence, outcomes)
        steps.append(Step(f"Phase {phase}: {missing} → PENDING."))
        return Assessment(
            "PENDING", phase, missing, main, tuple(steps), outcomes, None, flags
        )
    state, robustness, headline, step = _arithmetic(evidence, outcomes)
    return Assessment(
        state, 11, headline, main, (*steps, step), outcomes, robustness, flags
    )
