"""Phases 10 and 11: the Markdown. Every state in it is the one that `rules.assess` gives for the evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...base import clock
from ...base.files.read import read_object, read_text
from ...base.files.write import write_atomic
from ...base.text import markdown_table, markdown_text
from ...base.values import as_text, as_texts
from .. import layout, rules
from ..evidence.aliases import Severity
from ..models import Audits, Claim, ClaimState
from .verification import Verification

_NEXT: dict[ClaimState, str] = {
    "PASS": "The main verdict holds under the swaps, in its own direction. Nothing to do.",
    "FAIL": "The main verdict flips under a swap. Narrow the claim, or find what it depends on.",
    "INCONCLUSIVE": "Mend the main experiment's failed audit, not the claim; then `gatedeck verify ID --fresh`.",
    "ZERO_ELIGIBLE_VARIANTS": "Mend the variants, not the main experiment; then `gatedeck verify ID --rerun TAG`.",
    "INTEGRITY_ONLY": "Audited, and not stress-tested. When GPU time allows: `gatedeck verify ID --resume`.",
    "PENDING": "Unfinished. `gatedeck verify ID --resume` carries on, and `--rerun TAG` runs a broken variant again.",
}


def _word(severity: str | None) -> str:
    return (severity or "–").upper()


def _worst(severities: Iterable[Severity | None]) -> str:
    known: list[Severity] = [severity for severity in severities if severity]
    return _word(rules.worst(known) if known else None)


def _cause(audits: Audits, severity: Severity) -> str:
    return " + ".join(rules.failing(audits, severity))


def _pair(audits: Audits) -> list[str]:
    return [
        _word(audit and audit.verdict.value)
        for audit in (audits.experiment, audits.mechanism)
    ]


def gate_rows(claims: Sequence[Claim]) -> list[list[str]]:
    """Claim, both audits, their combination, and what the Stage 1 gate does with it."""
    rows: list[list[str]] = []
    for claim in claims:
        audits, combined = claim.evidence.main_audits, claim.assessment.main_integrity
        decision = {
            "pass": "continue",
            "warn": f"continue-with-warn ({_cause(audits, 'warn')})",
            "fail": f"INCONCLUSIVE ({_cause(audits, 'fail')} broken)",
        }.get(combined or "", "not audited")
        rows.append([claim.id, *_pair(audits), _word(combined), decision])
    return rows


def _inconclusive_reason(audits: Audits) -> str:
    failed = [audit for audit in audits.present if audit.verdict.value == "fail"]
    what = {
        "experiment": "integrity broken",
        "mechanism": "mechanism rigor broken",
    }.get(_cause(audits, "fail"), "integrity broken (experiment + mechanism)")
    return f"main-experiment {what} — see {', '.join(a.verdict.path.removesuffix('json') + 'md' for a in failed)}"


def _zero_reason(claim: Claim) -> str:
    ran = [outcome for outcome in claim.assessment.outcomes if not outcome.left_out]
    causes = Counter(
        o.failed_audits[0] if len(o.failed_audits) == 1 else "both"
        for o in ran
        if o.failed_audits
    )
    breakdown = ", ".join(
        f"{causes[name]} {name}-FAIL" for name in ("experiment", "mechanism", "both")
    )
    return f"{sum(outcome.eligible for outcome in ran)}/{len(ran)} survived — breakdown: {breakdown}"


def _eligible(claim: Claim) -> str:
    ran = [outcome for outcome in claim.assessment.outcomes if not outcome.left_out]
    return f"{sum(outcome.eligible for outcome in ran)}/{len(ran)}" if ran else "–"


def _robustness(claim: Claim) -> str:
    return (
        "–"
        if claim.assessment.robustness is None
        else f"{claim.assessment.robustness:.2f}"
    )


def _robustness_file(verification: Verification, claim: Claim) -> str:
    audits, record = claim.evidence.main_audits, verification.record(claim.id)
    fields = {
        "verdict": claim.state,
        "swap_variants_run": str(
            any(not outcome.left_out for outcome in claim.assessment.outcomes)
        ).lower(),
        "main_experiment_integrity": claim.assessment.main_integrity,
        "warn_source": _cause(audits, "warn") or "none",
        "stage2_skip_reason": claim.state == "INTEGRITY_ONLY"
        and record
        and record.skip_reason,
        "inconclusive_reason": claim.state == "INCONCLUSIVE"
        and _inconclusive_reason(audits),
        "zero_eligible_reason": claim.state == "ZERO_ELIGIBLE_VARIANTS"
        and _zero_reason(claim),
    }
    arithmetic = f"(threshold = {claim.evidence.settings.threshold.value:g}, eligible = {_eligible(claim)})"
    return "\n".join(
        [
            f"## {claim.id}: robustness = {_robustness(claim)} {arithmetic} → {claim.state}\n",
            *(
                f"- {name}: {markdown_text(value)}"
                for name, value in fields.items()
                if value
            ),
            "\n### Why\n",
            *(f"- {markdown_text(step.text)}" for step in claim.assessment.steps),
            "",
        ]
    )


def _update(path: Path, text: str) -> bool:
    changed = not path.is_file() or read_text(path) != text
    if changed:
        write_atomic(path, text)
    return changed


def write_robustness(verification: Verification) -> None:
    """For the engine's own claims. Compact mode leaves out the file of a claim that was stress-tested."""
    for claim in verification.reread().claims:
        if claim.evidence.folder and verification.record(claim.id):
            path, stub = (
                claim.evidence.folder / "ROBUSTNESS.md",
                claim.state in ("INCONCLUSIVE", "INTEGRITY_ONLY"),
            )
            if (
                stub
                or path.exists()
                or (claim.state != "PENDING" and not verification.options.compact)
            ):
                _update(path, _robustness_file(verification, claim))


def _variant_section(verification: Verification, claims: Sequence[Claim]) -> str:
    audited = [
        (claim, o)
        for claim in claims
        for o in claim.assessment.outcomes
        if not o.left_out
    ]
    if not audited:
        if not verification.options.swap_variants:
            return "[skipped — SWAP_VARIANTS=false]"
        all_failed = all(claim.state == "INCONCLUSIVE" for claim in claims)
        return (
            "[skipped — all main-experiment audits FAIL]"
            if all_failed
            else "No variant has been audited."
        )
    tally = Counter(outcome.integrity for _, outcome in audited)
    rows = [
        (claim.id, *_pair(found), _word(rules.integrity(found)))
        for claim in claims
        if (found := claim.evidence.variant_audits).present
    ]
    findings = [
        f"- {claim.id} / variant {markdown_text(o.variant.tag)}: \\[INTEGRITY: {_word(o.integrity)} — "
        f"{_cause(claim.evidence.variant_audits, o.integrity)}\\]{'' if o.eligible else ', excluded'}"
        for claim, o in audited
        if o.integrity in ("warn", "fail")
    ]
    return "\n\n".join(
        [
            f"**Variants audited**: {len(audited)} ({tally['pass']} pass, {tally['warn']} warn, {tally['fail']} fail)",
            markdown_table(
                (
                    "Claim",
                    "Exp. audit (variants)",
                    "Mech. audit (variants)",
                    "Combined",
                ),
                rows,
            ),
            "\n".join(findings) or "No findings.",
        ]
    )


def _integrity_text(verification: Verification, level: str) -> str:
    claims = [
        claim
        for claim in verification.tree.claims
        if claim.evidence.main_audits.present
    ]
    main: list[Severity | None] = [claim.assessment.main_integrity for claim in claims]
    variants: list[Severity | None] = [
        o.integrity for c in claims for o in c.assessment.outcomes if not o.left_out
    ]
    header = (
        "Claim",
        "Exp. audit",
        "Mech. audit",
        "Combined",
        "Gate decision",
        "Detail",
    )
    places = [
        claim.evidence.main_audits.present[0].verdict.path.rpartition("/")[0] + "/"
        for claim in claims
    ]
    rows = [[*row, place] for row, place in zip(gate_rows(claims), places, strict=True)]
    parts = [
        f"{level} Integrity Audit",
        f"**Overall**: {_worst(main + variants)}",
        f"**Main-experiment integrity (Phase 2)**: {_worst(main)}",
        f"**Variant integrity (Phase 9)**: {_worst(variants)}",
        f"#{level} Main-experiment integrity (Phase 2, per-claim)",
        markdown_table(header, rows),
        f"#{level} Variant integrity (Phase 9)",
        _variant_section(verification, claims),
    ]
    return "\n\n".join(parts) + "\n"


def write_integrity(verification: Verification) -> None:
    path = verification.root / layout.INTEGRITY
    if path.exists() or not verification.options.compact:
        _update(path, _integrity_text(verification, "#"))


def _summary_row(claim: Claim) -> list[str]:
    assessment, main = claim.assessment, claim.evidence.main_verdict
    warned = (
        _cause(claim.evidence.main_audits, "warn")
        if assessment.main_integrity == "warn"
        else ""
    )
    left_out = [
        f"{o.variant.tag} {o.left_out}"
        for o in assessment.outcomes
        if o.left_out and claim.state != "PENDING"
    ]
    notes = [
        assessment.headline,
        *left_out,
        warned and f"[MAIN-EXPERIMENT INTEGRITY: WARN — {warned}]",
        *claim.stale[:1],
    ]
    return [
        claim.id,
        claim.statement,
        rules.support_text(main.value if main else None),
        _word(assessment.main_integrity),
        _worst(
            outcome.integrity for outcome in assessment.outcomes if not outcome.left_out
        ),
        _eligible(claim),
        _robustness(claim),
        claim.state,
        "; ".join(filter(None, notes)),
    ]


def _selection(verification: Verification) -> str:
    if not (verification.root / layout.PICK).is_file():
        return "No claim entered Stage 2."
    pick = read_object(verification.root / layout.PICK)
    labels = {
        "picked_claims": "Picked",
        "stage2_deferred": "Deferred",
        "rejected_pool": "Not admitted",
    }
    lines = [
        f"- {label}: {markdown_text(', '.join(as_texts(pick.get(key)))) or 'none'}"
        for key, label in labels.items()
    ]
    return "\n".join(
        [*lines, f"- Why: {markdown_text(as_text(pick.get('picked_rationale')))}"]
    )


def write_report(verification: Verification, *, partial: bool = False) -> None:
    """Every claim of the tree has a row, whichever this run was about."""
    options, claims, now = (
        verification.options,
        verification.reread().claims,
        clock.now(),
    )
    header = (
        "Claim",
        "Statement",
        "Main-experiment verdict",
        "Main-experiment integrity",
        "Variant integrity",
    )
    header += ("Eligible variants", "Robustness", "State", "Notes")
    states: dict[ClaimState, list[str]] = {
        state: [c.id for c in claims if c.state == state] for state in _NEXT
    }
    parts = [
        "# Verification Report" + " (partial: the operator stopped the run)" * partial,
        f"- **Date**: {now.date()}\n- **Dimensions**: {', '.join(options.dimensions)}\n"
        f"- **Threshold**: {options.threshold:g}\n- **Minimum variants for a verdict**: {options.min_variants}\n"
        f"- **Back ends**: {', '.join(sorted({verification.settings.backend, *verification.settings.roles.values()}))}",
        "## Summary",
        markdown_table(header, map(_summary_row, claims)),
        "PASS says that the main verdict is robust, not that the claim is true. Claims are never aggregated.",
        "## Stage-2 selection",
        _selection(verification),
        "## Next steps",
        "\n".join(
            f"- **{state}** ({', '.join(ids)}): {_NEXT[state]}"
            for state, ids in states.items()
            if ids
        ),
        *([_integrity_text(verification, "##").rstrip()] if options.compact else []),
    ]
    path, text = verification.root / layout.REPORT, "\n\n".join(parts) + "\n"
    if path.is_file() and (earlier := read_text(path)) != text:
        written = clock.from_ns(path.stat().st_mtime_ns)
        write_atomic(
            path.with_name(f"VERIFY_REPORT_{written:%Y%m%d_%H%M%S}.md"), earlier
        )
    _update(path, text)
