"""INTEGRITY_AUDIT.md: the verdicts of every claim's audits, on one page."""

from collections import Counter
from collections.abc import Sequence

from ....base.text import markdown_table, markdown_text
from ... import layout, outcomes
from ...evidence.aliases import Severity
from ...models import Audit, Audits, Claim
from ..verification import Verification
from .common import (
    counted_outcomes,
    kinds_text,
    severity_text,
    worst_text,
    write_if_changed,
)

_MAIN_COLUMNS = (
    "Claim",
    "Exp. audit",
    "Mech. audit",
    "Combined",
    "Gate decision",
    "Detail",
)
_VARIANT_COLUMNS = (
    "Claim",
    "Exp. audit (variants)",
    "Mech. audit (variants)",
    "Combined",
)


def _verdict_cell(audit: Audit | None) -> str:
    return severity_text(audit.verdict.value if audit else None)


def _verdict_cells(audits: Audits, combined: Severity | None) -> list[str]:
    return [
        _verdict_cell(audits.experiment),
        _verdict_cell(audits.mechanism),
        severity_text(combined),
    ]


def _admission(audits: Audits, combined: Severity | None) -> str:
    if combined == "pass":
        return "continue"
    if combined == "warn":
        return f"continue-with-warn ({kinds_text(audits, 'warn')})"
    if combined == "fail":
        return f"INCONCLUSIVE ({kinds_text(audits, 'fail')} broken)"
    return "not audited"


def admission_row(claim: Claim) -> list[str]:
    """A claim's id, its two main audits, their combination, and whether it goes on."""
    audits = claim.evidence.main_audits
    combined = claim.assessment.main_integrity
    return [claim.id, *_verdict_cells(audits, combined), _admission(audits, combined)]


def _main_table(claims: Sequence[Claim]) -> str:
    rows: list[list[str]] = []
    for claim in claims:
        first_audit = claim.evidence.main_audits.present[0]
        folder, _, _file = first_audit.verdict.path.rpartition("/")
        rows.append([*admission_row(claim), f"{folder}/"])
    return markdown_table(_MAIN_COLUMNS, rows)


def _variant_table(claims: Sequence[Claim]) -> str:
    rows: list[list[str]] = []
    for claim in claims:
        audits = claim.evidence.variant_audits
        if audits.present:
            rows.append([claim.id, *_verdict_cells(audits, outcomes.integrity(audits))])
    return markdown_table(_VARIANT_COLUMNS, rows)


def _variant_findings(claim: Claim) -> list[str]:
    """A bullet for each of the claim's variants whose audit warned or failed."""
    bullets: list[str] = []
    for outcome in counted_outcomes(claim):
        if outcome.integrity not in ("warn", "fail"):
            continue
        tag = markdown_text(outcome.variant.tag)
        verdict = severity_text(outcome.integrity)
        kinds = kinds_text(claim.evidence.variant_audits, outcome.integrity)
        bullet = rf"- {claim.id} / variant {tag}: \[INTEGRITY: {verdict} — {kinds}\]"
        if not outcome.eligible:
            bullet += ", excluded"
        bullets.append(bullet)
    return bullets


def _variant_verdicts(claims: Sequence[Claim]) -> list[Severity | None]:
    return [
        outcome.integrity for claim in claims for outcome in counted_outcomes(claim)
    ]


def _variant_section(verification: Verification, claims: Sequence[Claim]) -> str:
    verdicts = _variant_verdicts(claims)
    if not verdicts:
        if not verification.options.swap_variants:
            return "[skipped — SWAP_VARIANTS=false]"
        if all(claim.assessment.main_integrity == "fail" for claim in claims):
            return "[skipped — all main-experiment audits FAIL]"
        return "No variant has been audited."
    tally = Counter(verdicts)
    counts = f"{tally['pass']} pass, {tally['warn']} warn, {tally['fail']} fail"
    findings = [bullet for claim in claims for bullet in _variant_findings(claim)]
    paragraphs = [
        f"**Variants audited**: {len(verdicts)} ({counts})",
        _variant_table(claims),
        "\n".join(findings) or "No findings.",
    ]
    return "\n\n".join(paragraphs)


def integrity_markdown(verification: Verification, *, heading_level: int) -> str:
    """The whole text, which compact mode makes a section of the report."""
    claims = [
        claim
        for claim in verification.tree.claims
        if claim.evidence.main_audits.present
    ]
    main: list[Severity | None] = [claim.assessment.main_integrity for claim in claims]
    variants = _variant_verdicts(claims)
    heading = "#" * heading_level
    subheading = f"{heading}#"
    paragraphs = [
        f"{heading} Integrity Audit",
        f"**Overall**: {worst_text(main + variants)}",
        f"**Main-experiment integrity (Phase 2)**: {worst_text(main)}",
        f"**Variant integrity (Phase 9)**: {worst_text(variants)}",
        f"{subheading} Main-experiment integrity (Phase 2, per-claim)",
        _main_table(claims),
        f"{subheading} Variant integrity (Phase 9)",
        _variant_section(verification, claims),
    ]
    return "\n\n".join(paragraphs) + "\n"


def write_integrity(verification: Verification) -> None:
    """Write the file. Compact mode only keeps an existing one up to date."""
    path = verification.root / layout.INTEGRITY
    if path.exists() or not verification.options.compact:
        write_if_changed(path, integrity_markdown(verification, heading_level=1))
