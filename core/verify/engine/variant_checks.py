"""The checks that the engine adds to a variant's audit, whichever back end made it.

They compare the variant with the main experiment, which no auditor is shown.
"""

from collections.abc import Iterator

from .. import explain, outcomes
from ..criteria.rules import outcome_or_none
from ..layout import MAIN_CONTROL
from ..models import Evidence, Variant
from ..roles import table
from ..roles.questions import AuditCheck
from .sameness import has_same_results
from .verification import Verification


def _result_of(verification: Verification, run: Variant) -> object:
    if run.main_result is None:
        return None
    return verification.load_result(
        verification.workspace.relative(run.main_result)
    ).content


def _main_results(
    verification: Verification, evidence: Evidence
) -> Iterator[tuple[str, object]]:
    """Yield the name and the result of each run of the main experiment."""
    main = verification.main_result(evidence.id).content
    if main:
        yield "the main experiment", main
    for control in evidence.controls:
        if control.main_result:
            yield control.tag, _result_of(verification, control)


def _twins(
    verification: Verification, evidence: Evidence, variant: Variant, result: object
) -> list[str]:
    """The tags of the claim's other variants that have the same results."""
    criterion = verification.criterion(evidence.id)
    return [
        other.tag
        for other in evidence.variants
        if other != variant
        and has_same_results(criterion, result, _result_of(verification, other))
    ]


def _judgment(
    criterion: str, variant: Variant, result: object, backend: str
) -> AuditCheck | None:
    """A finding if a judge has gone against the criterion's arithmetic."""
    outcome = outcome_or_none(criterion, result)
    if outcome is None or variant.support is None:
        return None
    if outcome.met == variant.support.value:
        return None
    arithmetic = outcome.against(f"`{criterion}`")
    finding = explain.support_text(variant.support.value)
    details = f"it was judged {finding}, but {arithmetic}"
    return AuditCheck(
        status="warn" if backend == "operator" else "not_checked", details=details
    )


def _swap_effect(
    verification: Verification, evidence: Evidence, variant: Variant, result: object
) -> AuditCheck:
    criterion = verification.criterion(evidence.id)
    mains = dict(_main_results(verification, evidence))
    for name, main in mains.items():
        if has_same_results(criterion, result, main):
            details = f"its results equal those of {name}, as if it ignored the swap"
            return AuditCheck(status="not_checked", details=details)
    twins = _twins(verification, evidence, variant, result)
    if twins:
        return AuditCheck(
            status="warn", details=f"its results equal those of {', '.join(twins)}"
        )
    if not mains:
        return AuditCheck(status="n/a", details="there is no main result to compare")
    return AuditCheck(status="pass", details="its results are not the main ones again")


def _fair_comparison(evidence: Evidence, tag: str) -> AuditCheck:
    """Whether the setting that the swap forced leaves the main verdict as it is."""
    control = evidence.control(tag)
    if control is None:
        return AuditCheck(status="not_checked", details=f"{tag} was not made")
    agreement = outcomes.agreement_of(control, evidence.main_verdict)
    if agreement is None:
        details = f"{tag} {explain.why_no_verdict(control)}"
        return AuditCheck(status="not_checked", details=details)
    if agreement.value:
        return AuditCheck(status="pass", details=f"{tag} comes to the main verdict")
    details = (
        f"{tag} overturns the main verdict without the swap "
        f"({explain.measured_text(control)}), so the variant says nothing of the swap"
    )
    return AuditCheck(status="fail", details=details)


def checks_of(
    verification: Verification, evidence: Evidence, variant: Variant, result: object
) -> dict[str, AuditCheck]:
    checks = {"swap_effect": _swap_effect(verification, evidence, variant, result)}
    judge = verification.backends.backend(table.JUDGE)
    judgment = _judgment(verification.criterion(evidence.id), variant, result, judge)
    if judgment:
        checks["judgment"] = judgment
    # The unchanged control decides about the whole claim: see `rules.assess`.
    if variant.control not in ("", MAIN_CONTROL):
        checks["fair_comparison"] = _fair_comparison(evidence, variant.control)
    return checks
