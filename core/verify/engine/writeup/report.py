"""VERIFY_REPORT.md: every claim's state, and what to do next about each."""

from collections.abc import Sequence
from pathlib import Path

from ....base import clock
from ....base.files.read import read_object, read_text
from ....base.files.write import write_prose
from ....base.text import markdown_table, markdown_text
from ....base.values import as_text, as_texts
from ... import layout
from ...explain import support_text
from ...models import Claim, ClaimState
from ..verification import Verification
from .common import (
    counted_outcomes,
    eligible_text,
    kinds_text,
    robustness_text,
    severity_text,
    worst_text,
    write_if_changed,
)
from .integrity import integrity_markdown
from .runs import measurements_section, swaps_section

_SUMMARY_COLUMNS = (
    "Claim",
    "Statement",
    "Main-experiment verdict",
    "Main-experiment integrity",
    "Variant integrity",
    "Eligible variants",
    "Robustness",
    "State",
    "Notes",
)
_HOW_TO_READ = (
    "PASS says that the main verdict is robust, not that the claim is true. "
    "Claims are never aggregated."
)
# The lists in STAGE2_PICK.json, and what the report calls them.
_PICK_LABELS = {
    "picked_claims": "Picked",
    "stage2_deferred": "Deferred",
    "rejected_pool": "Not admitted",
}
_IF_STALE = (
    "Its inputs have changed, so the state below is that of the old ones. "
    "`gatedeck verify ID --fresh` checks it again."
)
_NEXT_STEPS: dict[ClaimState, str] = {
    "PASS": (
        "The main verdict holds under the swaps, in its own direction. Nothing to do."
    ),
    "FAIL": (
        "The main verdict flips under a swap. "
        "Narrow the claim, or find what it depends on."
    ),
    "INCONCLUSIVE": (
        "Mend what failed in the main experiment's audit or control, not the claim; "
        "then `gatedeck verify ID --fresh`."
    ),
    "ZERO_ELIGIBLE_VARIANTS": (
        "Mend the variants, not the main experiment; "
        "then `gatedeck verify ID --rerun TAG`."
    ),
    "INTEGRITY_ONLY": (
        "Audited, and not stress-tested. "
        "When GPU time allows: `gatedeck verify ID --resume`."
    ),
    "PENDING": (
        "Unfinished. `gatedeck verify ID --resume` carries on, "
        "and `--rerun TAG` runs a broken variant again."
    ),
}


def _run_details(verification: Verification) -> str:
    options = verification.options
    settings = verification.settings
    backends = sorted({settings.backend, *settings.roles.values()})
    bullets = [
        f"- **Date**: {clock.now().date()}",
        f"- **Dimensions**: {', '.join(options.dimensions)}",
        f"- **Threshold**: {options.threshold:g}",
        f"- **Minimum variants for a verdict**: {options.min_variants}",
        f"- **Back ends**: {', '.join(backends)}",
    ]
    return "\n".join(bullets)


def _notes(claim: Claim) -> str:
    assessment = claim.assessment
    notes = [assessment.headline]
    if claim.state != "PENDING":  # whose headline already says what is missing
        for outcome in assessment.outcomes:
            if outcome.left_out:
                notes.append(f"{outcome.variant.tag} {outcome.left_out}")
    if assessment.main_integrity == "warn":
        kinds = kinds_text(claim.evidence.main_audits, "warn")
        notes.append(f"[MAIN-EXPERIMENT INTEGRITY: WARN — {kinds}]")
    notes += assessment.seed_doubts
    if claim.stale:
        notes.append(claim.stale[0])
    return "; ".join(notes)


def _summary_row(claim: Claim) -> list[str]:
    main_verdict = claim.evidence.main_verdict
    return [
        claim.id,
        claim.statement,
        support_text(main_verdict.value if main_verdict else None),
        severity_text(claim.assessment.main_integrity),
        worst_text(outcome.integrity for outcome in counted_outcomes(claim)),
        eligible_text(claim),
        robustness_text(claim),
        claim.state,
        _notes(claim),
    ]


def _selection(pick_path: Path) -> str:
    """Which claims entered Stage 2, and why."""
    if not pick_path.is_file():
        return "No claim entered Stage 2."
    pick = read_object(pick_path)
    bullets: list[str] = []
    for key, label in _PICK_LABELS.items():
        claim_ids = markdown_text(", ".join(as_texts(pick.get(key))))
        bullets.append(f"- {label}: {claim_ids or 'none'}")
    rationale = as_text(pick.get("picked_rationale"))
    bullets.append(f"- Why: {markdown_text(rationale)}")
    return "\n".join(bullets)


def _next_steps(claims: Sequence[Claim]) -> str:
    bullets: list[str] = []
    for state, advice in _NEXT_STEPS.items():
        claim_ids = [claim.id for claim in claims if claim.state == state]
        if claim_ids:
            bullets.append(f"- **{state}** ({', '.join(claim_ids)}): {advice}")
    stale_ids = ", ".join(claim.id for claim in claims if claim.stale)
    if stale_ids:
        bullets.insert(0, f"- **Stale** ({stale_ids}): {_IF_STALE}")
    return "\n".join(bullets)


def _keep_dated_copy(path: Path, new_text: str) -> None:
    """Copy a report that `new_text` would replace, named for when it was written."""
    if not path.is_file():
        return
    old_text = read_text(path)
    if old_text != new_text:
        written = clock.from_ns(path.stat().st_mtime_ns)
        copy = path.with_name(f"VERIFY_REPORT_{written:%Y%m%d_%H%M%S}.md")
        write_prose(copy, old_text)


def write_report(verification: Verification, *, partial: bool = False) -> None:
    """Write the report, with a row for every claim, whichever this run was about."""
    claims = verification.reread().claims
    title = "# Verification Report"
    if partial:
        title += " (partial: the operator stopped the run)"
    paragraphs = [
        title,
        _run_details(verification),
        "## Summary",
        markdown_table(_SUMMARY_COLUMNS, [_summary_row(claim) for claim in claims]),
        _HOW_TO_READ,
        *measurements_section(claims),
        *swaps_section(verification, claims),
        "## Stage-2 selection",
        _selection(verification.root / layout.PICK),
        "## Next steps",
        _next_steps(claims),
    ]
    if verification.options.compact:
        paragraphs.append(integrity_markdown(verification, heading_level=2).rstrip())
    text = "\n\n".join(paragraphs) + "\n"
    path = verification.root / layout.REPORT
    _keep_dated_copy(path, text)
    write_if_changed(path, text)
