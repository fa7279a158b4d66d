"""The `key=value` progress lines that say what the audits found and what follows."""

from .. import outcomes
from ..models import Audit, Audits, Claim
from .verification import Verification

_MAIN_ACTIONS = {"pass": "continue", "warn": "continue-with-warn"}
_VARIANT_ACTIONS = {"fail": "exclude", "warn": "include-with-warn"}


def _verdict(audit: Audit | None, tag: str | None) -> str:
    """The audit's verdict on one variant, or with no `tag` its overall verdict."""
    if audit is None:
        return "missing"
    if tag:
        return outcomes.for_variant(audit, tag) or "missing"
    return audit.verdict.value or "missing"


def _log_findings(
    verification: Verification,
    prefix: str,
    audits: Audits,
    combined: str | None,
    tag: str | None = None,
) -> None:
    verification.inform(
        f"{prefix} exp_verdict={_verdict(audits.experiment, tag)} "
        f"mech_verdict={_verdict(audits.mechanism, tag)} combined={combined}"
    )
    if audits.experiment:
        verification.inform(f"{prefix} exp_source={audits.experiment.verdict.path}")
    if audits.mechanism:
        verification.inform(f"{prefix} mech_source={audits.mechanism.verdict.path}")


def log_main_audits(verification: Verification, claim: Claim) -> None:
    prefix = f"[main-experiment-audit] claim={claim.id}"
    combined = claim.assessment.main_integrity
    _log_findings(verification, prefix, claim.evidence.main_audits, combined)
    action = _MAIN_ACTIONS.get(combined or "", "skip-to-inconclusive")
    verification.inform(f"{prefix} action={action}")
    for notice in claim.stale:
        verification.inform(
            f"[verify] {notice}; `gatedeck verify {claim.id} --fresh` checks it again"
        )


def log_variant_audits(verification: Verification, claim: Claim) -> None:
    for outcome in claim.assessment.outcomes:
        if outcome.left_out:
            continue
        tag = outcome.variant.tag
        status = outcome.integrity
        prefix = f"[variant-audit] claim={claim.id} variant={tag}"
        _log_findings(verification, prefix, claim.evidence.variant_audits, status, tag)
        action = _VARIANT_ACTIONS.get(status or "", "include")
        verification.inform(f"{prefix} integrity_status={status} action={action}")


def log_audit_only(verification: Verification, claim: Claim) -> None:
    """The closing line on a claim in a run with `--no-swap-variants`."""
    reason = "swap_variants_false" if claim.state == "INTEGRITY_ONLY" else "-"
    verification.inform(
        f"[audit-only] claim={claim.id} "
        f"main_experiment_integrity={claim.assessment.main_integrity} "
        f"verdict={claim.state} stage2_skip_reason={reason} swap_variants_run=false"
    )
