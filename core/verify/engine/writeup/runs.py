"""The report's tables of what was run with which result, and of what was not."""

from collections.abc import Iterator, Sequence

from ....base.text import markdown_table
from ....base.values import grouped
from ... import explain
from ...models import Claim, Variant
from ...roles.questions import Swap, tag_of
from ..unused_swaps import is_meant_for
from ..verification import Verification

# No header ends in "State" or "Verdict", by which a reader finds the summary table.
_MEASUREMENT_COLUMNS = ("Of", "Run", "Result", "Finds the claim", "Notes")


def _notes(variant: Variant) -> str:
    notes: list[str] = []
    if any(interval.straddles for interval in variant.intervals):
        notes.append("the interval straddles the criterion")
    if variant.recorded_integrity and variant.recorded_integrity.value == "fail":
        notes.append("excluded by its audit")
    if variant.shared_with:
        notes.append(f"one run with {variant.shared_with}")
    return "; ".join(notes)


def _measurement_rows(claim: Claim) -> list[list[str]]:
    evidence = claim.evidence
    rows: list[list[str]] = []
    for run in (*evidence.controls, *evidence.variants):
        if run.support and explain.measured_text(run):
            finding = explain.support_text(run.support.value)
            rows.append([run.tag, explain.measured_text(run), finding, _notes(run)])
    if rows:
        finding = explain.support_text(claim.main_supports)
        rows.insert(0, ["main", explain.shortened(claim.main_metric), finding, ""])
    return [[claim.id, *row] for row in rows]


def measurements_section(claims: Sequence[Claim]) -> list[str]:
    """The numbers that each verdict rests on."""
    rows = [row for claim in claims for row in _measurement_rows(claim)]
    if not rows:
        return []
    return ["## Measurements", markdown_table(_MEASUREMENT_COLUMNS, rows)]


def _why_not_run(swap: Swap, claim: Claim) -> str:
    """Why a swap that is meant for a claim gave it no result. Empty if it did."""
    tag = tag_of(swap)
    recorded = claim.evidence.swaps_not_run
    if recorded and tag in recorded.value:
        return recorded.value[tag]
    for variant in claim.evidence.variants:
        if variant.tag == tag:
            return "" if variant.finished else f"it {explain.why_no_verdict(variant)}"
    if claim.assessment.main_integrity == "fail":
        return "the claim failed its audit"
    if claim.evidence.skipped:
        return claim.evidence.skipped.value
    return "the claim's variants were not planned with it; `--resume` does that"


def _left_out(
    swaps: Sequence[Swap], claims: Sequence[Claim]
) -> Iterator[tuple[str, str, str]]:
    """Yield the tag, the reason and the claim's id for each swap with no result."""
    known_ids = [claim.id.lower() for claim in claims]
    for swap in swaps:
        for claim in claims:
            reason = _why_not_run(swap, claim) if is_meant_for(swap, claim.id) else ""
            if reason:
                yield tag_of(swap), reason, claim.id
        for name in swap.claims:
            if name.lower() not in known_ids:
                yield tag_of(swap), "there is no such claim", name


def swaps_section(verification: Verification, claims: Sequence[Claim]) -> list[str]:
    """Each swap in gatedeck.toml that a claim was not tested with, and why."""
    left_out = dict.fromkeys(_left_out(verification.settings.swaps, claims))
    rows = [
        [tag, ", ".join(each[-1] for each in alike), reason]
        for (tag, reason), alike in grouped(left_out, lambda each: each[:2]).items()
    ]
    if not rows:
        return []
    return ["## Swaps not run", markdown_table(("Swap", "For", "Why"), rows)]
