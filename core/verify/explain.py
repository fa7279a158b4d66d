"""The sentences that explain a claim's state. `rules` decides, and this words it."""

import re
from collections.abc import Sequence
from typing import get_args

from ..base.text import count, number
from ..config.verify import Dimension
from .evidence.aliases import Severity
from .models import (
    Audit,
    Audits,
    Cited,
    Claim,
    ClaimState,
    Evidence,
    LeftOutReason,
    Step,
    Variant,
    VariantOutcome,
)

_DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
_LONG_NUMBER = re.compile(r"(?<![\w.])\d{1,15}\.\d{8,}(?![\w.])")


def recorded_text(claim: Claim) -> str:
    """What the operator is told after confirming a judgment, or taking that back."""
    if claim.conclusion == "holds":
        return f"Recorded. {claim.id} now holds ({claim.state})."
    return f"Recorded. {claim.id} is now {claim.conclusion} ({claim.state})."


def support_text(supports: bool | None) -> str:
    """Return the word that files and screens use for a verdict on a claim."""
    if supports is None:
        return "unknown"
    return "supported" if supports else "not-supported"


def _audit_text(audit: Audit | None) -> str:
    if audit is None:
        return "missing"
    return audit.verdict.value or f"unknown word {audit.word!r}"


def audits_step(subject: str, audits: Audits, integrity: Severity | None) -> Step:
    """Say what each audit of `subject` gave, and what they give together."""
    experiment = f"experiment audit {_audit_text(audits.experiment)}"
    mechanism = f"mechanism audit {_audit_text(audits.mechanism)}"
    together = integrity or "no verdict"
    sources = tuple(audit.verdict.source for audit in audits.present)
    return Step(f"{subject}: {experiment}, {mechanism} → {together}.", sources)


def main_verdict_step(main_verdict: Cited[bool]) -> Step:
    text = f"The main experiment found the claim {support_text(main_verdict.value)}."
    return Step(text, (main_verdict.source,))


def _outcome_text(outcome: VariantOutcome) -> str:
    variant = outcome.variant
    if outcome.is_unknown:
        reason = variant.doubt or outcome.left_out
        if variant.passages and outcome.left_out_reason is LeftOutReason.NOT_JUDGED:
            reason = variant.doubt or "judged only in prose"
        return f"finished, so counted both ways: {reason}"
    if outcome.left_out_reason:
        return f"left out, {outcome.left_out}"
    support = outcome.variant.support
    if support:
        basis = f"finds the claim {support_text(support.value)}, so it"
    else:
        basis = "as recorded, it"
    stance = "agrees" if outcome.agrees else "disagrees"
    text = f"{basis} {stance} with the main experiment; integrity {outcome.integrity}"
    if not outcome.eligible:
        text += ", so it is excluded"
    return text


def variant_step(outcome: VariantOutcome) -> Step:
    variant = outcome.variant
    text = f"{variant.tag}: {_outcome_text(outcome)}.{_measured(variant)}"
    return Step(text, outcome.sources)


def shortened(metric: str) -> str:
    """Cut the tails off numbers such as 0.06444444444444442. The files keep them."""
    return _LONG_NUMBER.sub(lambda match: number(float(match[0]), 6), metric)


def measured_text(variant: Variant) -> str:
    """The numbers that a run of gatedeck's was judged by. Empty for any other."""
    return "; ".join(map(str, variant.intervals)) or shortened(variant.metric)


def _measured(variant: Variant) -> str:
    """A sentence to follow another, or else nothing."""
    numbers = measured_text(variant)
    return f" It gave {numbers}." if numbers else ""


def why_no_verdict(control: Variant) -> str:
    if control.unticked:
        return "was unticked at the deploy gate"
    if control.crashed:
        return f"never finished ({control.run_status})"
    return "is not judged" if control.finished else "has not finished"


def control_step(control: Variant, evidence: Evidence) -> Step:
    """Say whether the main experiment came to its verdict again."""
    support = control.support
    if support is None or evidence.main_verdict is None:
        return Step(f"{control.tag} {why_no_verdict(control)}.")
    is_same = support.value == evidence.main_verdict.value
    text = (
        f"{control.tag}: run again, the main experiment finds the claim "
        f"{support_text(support.value)}, {'as' if is_same else 'unlike'} before."
    )
    return Step(text + _measured(control), (support.source,))


def swaps_not_run_steps(reasons: Cited[dict[str, str]]) -> list[Step]:
    return [
        Step(f"{tag}: not run, since {reason}.", (reasons.source,))
        for tag, reason in reasons.value.items()
    ]


def seed_doubts(variants: Sequence[Variant]) -> tuple[str, ...]:
    """Name each run whose interval straddles the criterion, or has seeds alike."""
    doubts: list[str] = []
    for variant in variants:
        doubts += [
            f"{variant.tag}: {interval}, which straddles the criterion's "
            f"{number(interval.bound)}"
            for interval in variant.intervals
            if interval.straddles
        ]
        if variant.seeds_alike:
            doubts.append(
                f"{variant.tag}: every seed gave the same result; "
                "does the script use its seed?"
            )
    return tuple(doubts)


def still_missing(held_up: Sequence[VariantOutcome]) -> str:
    """Say what some variants that are left out for one reason are waiting for."""
    # While its claim is pending, a variant may yet finish.
    reason = held_up[0].left_out.replace("never finished", "has not finished")
    tags = ", ".join(outcome.variant.tag for outcome in held_up)
    return f"{reason}: {tags}"


def pending_headline(missing: str, outcomes: Sequence[VariantOutcome]) -> str:
    """Word what is missing so that a judgment in prose is not called none at all."""
    unknown = [outcome for outcome in outcomes if outcome.is_unknown]
    if all(outcome.variant.passages or outcome.variant.doubt for outcome in unknown):
        return missing.replace(LeftOutReason.NOT_JUDGED.value, "no readable judgment")
    return missing


def too_few_eligible(outcomes: Sequence[VariantOutcome], minimum: int) -> str:
    audited = sum(
        outcome.left_out_reason is None or outcome.integrity == "fail"
        for outcome in outcomes
    )
    eligible = sum(outcome.eligible for outcome in outcomes)
    survivors = f"{eligible} of {count(audited, 'variant')} survived the audit"
    return f"{survivors}; a verdict needs {minimum}"


def _rests_on(eligible: Sequence[VariantOutcome]) -> str:
    """Say how much was tested, since a PASS may rest on as little as one variant."""
    variants = [outcome.variant for outcome in eligible]
    text = count(len(variants), "variant")

    swapped = {variant.dimension for variant in variants}
    tested = " and ".join(name for name in _DIMENSIONS if name in swapped)
    untested = " and ".join(name for name in _DIMENSIONS if name not in swapped)
    if tested and untested:
        text += f", {tested} only; {untested} untested"

    without_result = [variant.tag for variant in variants if not variant.results]
    if without_result:
        text += f"; no result file for {', '.join(without_result)}"
    return text


def _is_robustly_negative(evidence: Evidence, state: ClaimState) -> bool:
    """Whether the variants confirm that the claim is *not* supported."""
    main_verdict = evidence.main_verdict
    return state == "PASS" and main_verdict is not None and not main_verdict.value


def _within_seed_noise(
    evidence: Evidence, eligible: Sequence[VariantOutcome]
) -> list[str]:
    """The tags of the runs that count, and whose interval straddles the criterion."""
    counted = [*evidence.controls, *(outcome.variant for outcome in eligible)]
    return [run.tag for run in counted if any(each.straddles for each in run.intervals)]


def robustness_headline(
    evidence: Evidence,
    state: ClaimState,
    agreeing: int,
    eligible: Sequence[VariantOutcome],
    unknown: Sequence[VariantOutcome],
) -> str:
    text = f"{agreeing}/{len(eligible)} agree"
    if _is_robustly_negative(evidence, state):
        text += ", robustly negative"
    if unknown:
        text += f", {len(unknown)} unknown"
    left_out = len(evidence.variants) - len(eligible) - len(unknown)
    if left_out:
        text += f", {left_out} left out"
    noisy = _within_seed_noise(evidence, eligible)
    if noisy:
        text += f", {count(len(noisy), 'run')} within seed noise"
    text += f": {_rests_on(eligible)}"
    if any(control.unticked for control in evidence.controls):
        text += "; a control was unticked"
    if evidence.swaps_not_run:
        text += f"; {count(len(evidence.swaps_not_run.value), 'swap')} not run"
    return text


def robustness_step(
    evidence: Evidence,
    state: ClaimState,
    agreeing: int,
    eligible: Sequence[VariantOutcome],
    unknown: Sequence[VariantOutcome],
) -> Step:
    threshold = evidence.settings.threshold
    sign = "≥" if state == "PASS" else "<"
    comparison = f"{agreeing}/{len(eligible)} {sign} threshold {threshold.value:g}"
    sentences = [f"Robustness {comparison} → {state}."]
    if _is_robustly_negative(evidence, state):
        sentences.append(
            "A claim that stays unsupported under swaps is robustly negative, "
            "which is a PASS."
        )
    if unknown:
        variants = count(len(unknown), "unknown variant")
        sentences.append(f"That is so whatever the {variants} found.")
    sentences.append(f"It rests on {_rests_on(eligible)}.")
    noisy = _within_seed_noise(evidence, eligible)
    if noisy:
        sentences.append(f"Other seeds could overturn {', '.join(noisy)}.")
    return Step(" ".join(sentences), (threshold.source,))
