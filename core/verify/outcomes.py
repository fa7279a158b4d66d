"""What the audits give together, and each variant's part in its claim. All pure."""

from collections.abc import Iterable, Sequence

from ..base.text import slug
from .evidence.aliases import Severity
from .models import (
    Audit,
    Audits,
    Cited,
    Evidence,
    LeftOutReason,
    Variant,
    VariantOutcome,
)

_SEVERITY_RANK: dict[Severity, int] = {"n/a": 0, "pass": 1, "warn": 2, "fail": 3}


# Audits


def worst(severities: Iterable[Severity]) -> Severity:
    """Return the highest severity, with n/a counted as a pass."""
    return max(("pass", *severities), key=_SEVERITY_RANK.__getitem__)


def combined(verdicts: Sequence[Severity | None]) -> Severity | None:
    """Combine the verdicts of the audits that exist. None stands for no verdict."""
    if "fail" in verdicts:
        return "fail"
    known: list[Severity] = [severity for severity in verdicts if severity]
    if len(known) < len(verdicts):
        # A word that is not known might have meant a failure.
        return None
    if not known or known == ["n/a"]:
        # Nothing was checked.
        return None
    return worst(known)


def integrity(audits: Audits) -> Severity | None:
    """Return what the experiment audit and the mechanism audit give together."""
    return combined([audit.verdict.value for audit in audits.present])


def kinds_with_verdict(audits: Audits, severity: Severity) -> list[str]:
    """Return the kinds of audit whose verdict is `severity`."""
    return [audit.kind for audit in audits.present if audit.verdict.value == severity]


def for_variant(audit: Audit, tag: str) -> Severity | None:
    """Return an audit's verdict on one variant. Without a breakdown, all share one."""
    if audit.per_variant is None:
        return audit.listed.get(slug(tag, words=50), audit.verdict.value)
    return audit.per_variant.get(tag.lower())


# One variant


def agreement(variant_supports: bool, main_supports: bool) -> bool:
    """Whether a variant comes to the main experiment's conclusion, for or against."""
    return variant_supports == main_supports


def agreement_of(
    variant: Variant, main_verdict: Cited[bool] | None
) -> Cited[bool] | None:
    """Work out whether a variant agrees, or failing that take the recorded word."""
    support = variant.support
    if support and main_verdict:
        agrees = agreement(support.value, main_verdict.value)
        return Cited(agrees, support.path, support.field, support.alias)
    if main_verdict and main_verdict.value:
        # Only then are support and agreement the same, so that either may be meant.
        return variant.recorded_agreement or variant.bare_verdict
    return variant.recorded_agreement


def _integrity_of(
    variant: Variant, audit_verdicts: Sequence[Severity | None]
) -> Severity | None:
    """Return the worse of what the audits give a variant and what it has recorded."""
    audited = combined(audit_verdicts)
    recorded = variant.recorded_integrity
    if recorded is None:
        return audited
    if audited:
        return worst([recorded.value, audited])
    # The record stands in for an audit that is missing, but not for an unclear one.
    if None in audit_verdicts:
        return None
    return worst([recorded.value])


def _contradictions(
    variant: Variant, agrees: bool | None, audited: Severity | None
) -> tuple[str, ...]:
    """Name each recorded field of a variant that the evidence contradicts."""
    flags: list[str] = []
    recorded_agreement = variant.recorded_agreement
    if recorded_agreement and recorded_agreement.value != agrees:
        flags.append(
            f"{variant.tag}: the recorded agreement contradicts its own verdict "
            f"({recorded_agreement.source})"
        )
    recorded_integrity = variant.recorded_integrity
    if recorded_integrity and audited and recorded_integrity.value != audited:
        flags.append(
            f"{variant.tag}: recorded integrity {recorded_integrity.value}, "
            f"but the audit gives {audited}"
        )
    return tuple(flags)


def _left_out_reason(
    variant: Variant, agrees: bool | None, variant_integrity: Severity | None
) -> LeftOutReason | None:
    if agrees is None:
        if variant.unticked:
            return LeftOutReason.UNTICKED
        if variant.support:
            return LeftOutReason.MAIN_VERDICT_UNKNOWN
        if variant.finished:
            return LeftOutReason.NOT_JUDGED
        return LeftOutReason.UNFINISHED
    if variant_integrity is None:
        return LeftOutReason.NOT_AUDITED
    return None


def outcome_of(variant: Variant, evidence: Evidence) -> VariantOutcome:
    cited_agreement = agreement_of(variant, evidence.main_verdict)
    agrees = cited_agreement.value if cited_agreement else None

    audits = evidence.variant_audits.present
    verdicts: list[Severity | None] = [
        for_variant(audit, variant.tag) for audit in audits
    ]
    failed = [audit for audit in audits if for_variant(audit, variant.tag) == "fail"]
    variant_integrity = _integrity_of(variant, verdicts)

    citations = (cited_agreement, variant.recorded_integrity)
    return VariantOutcome(
        variant=variant,
        agrees=agrees,
        integrity=variant_integrity,
        failed_audits=tuple(audit.kind for audit in failed),
        left_out_reason=_left_out_reason(variant, agrees, variant_integrity),
        sources=tuple(cited.source for cited in citations if cited),
        flags=_contradictions(variant, agrees, combined(verdicts)),
    )
