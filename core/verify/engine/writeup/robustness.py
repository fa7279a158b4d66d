"""ROBUSTNESS.md in a claim's folder: its state, and how that follows."""

from collections import Counter
from pathlib import Path

from ....base.text import markdown_text
from ...models import Audits, Claim
from ...outcomes import kinds_with_verdict
from ...records import ClaimRecord
from ..verification import Verification
from .common import (
    counted_outcomes,
    eligible_text,
    kinds_text,
    robustness_text,
    write_if_changed,
)


def _inconclusive_reason(audits: Audits) -> str:
    """Which audits of the main experiment failed, and where to read them."""
    failed_kinds = kinds_with_verdict(audits, "fail")
    if failed_kinds == ["experiment"]:
        fault = "integrity broken"
    elif failed_kinds == ["mechanism"]:
        fault = "mechanism rigor broken"
    else:
        fault = "integrity broken (experiment + mechanism)"
    write_ups = [
        audit.verdict.path.removesuffix("json") + "md"
        for audit in audits.present
        if audit.verdict.value == "fail"
    ]
    return f"main-experiment {fault} — see {', '.join(write_ups)}"


def _zero_eligible_reason(claim: Claim) -> str:
    """How many variants survived, and which audits the others failed."""
    outcomes = counted_outcomes(claim)
    failures: Counter[str] = Counter()
    for outcome in outcomes:
        if len(outcome.failed_audits) > 1:
            failures["both"] += 1
        else:
            failures.update(outcome.failed_audits)
    breakdown = ", ".join(
        f"{failures[kind]} {kind}-FAIL" for kind in ("experiment", "mechanism", "both")
    )
    survivors = sum(outcome.eligible for outcome in outcomes)
    return f"{survivors}/{len(outcomes)} survived — breakdown: {breakdown}"


def _fields(claim: Claim, record: ClaimRecord) -> dict[str, str | None]:
    """The `name: value` lines at the top. One with no value is not written."""
    audits = claim.evidence.main_audits
    fields = {
        "verdict": claim.state,
        "swap_variants_run": "true" if counted_outcomes(claim) else "false",
        "main_experiment_integrity": claim.assessment.main_integrity,
        "warn_source": kinds_text(audits, "warn") or "none",
    }
    if claim.state == "INTEGRITY_ONLY":
        fields["stage2_skip_reason"] = record.skip_reason
    elif claim.assessment.main_integrity == "fail":
        fields["inconclusive_reason"] = _inconclusive_reason(audits)
    elif claim.state == "INCONCLUSIVE":
        fields["inconclusive_reason"] = claim.assessment.headline
    elif claim.state == "ZERO_ELIGIBLE_VARIANTS":
        fields["zero_eligible_reason"] = _zero_eligible_reason(claim)
    return fields


def _markdown(claim: Claim, record: ClaimRecord) -> str:
    threshold = claim.evidence.settings.threshold.value
    heading = (
        f"## {claim.id}: robustness = {robustness_text(claim)} "
        f"(threshold = {threshold:g}, eligible = {eligible_text(claim)}) "
        f"→ {claim.state}"
    )
    lines = [heading, ""]
    for name, value in _fields(claim, record).items():
        if value:
            lines.append(f"- {name}: {markdown_text(value)}")
    lines += ["", "### Why", ""]
    lines += [f"- {markdown_text(step.text)}" for step in claim.assessment.steps]
    return "\n".join(lines) + "\n"


def _is_wanted(claim: Claim, path: Path, *, compact: bool) -> bool:
    if path.exists():
        return True  # or it would go on showing an old state
    if claim.state in ("INCONCLUSIVE", "INTEGRITY_ONLY"):
        return True  # even in compact mode, to say why there are no variants
    return claim.state != "PENDING" and not compact


def write_robustness(verification: Verification) -> None:
    """Write the file of each claim that the engine has worked on."""
    for claim in verification.reread().claims:
        if claim.evidence.folder is None:
            continue
        record = verification.claim_record(claim.id)
        path = claim.evidence.folder / "ROBUSTNESS.md"
        if record and _is_wanted(claim, path, compact=verification.options.compact):
            write_if_changed(path, _markdown(claim, record))
