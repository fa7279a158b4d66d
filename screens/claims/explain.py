"""A claim in words: why it has its state, and its audits check by check."""

from rich.text import Text

from ...core.verify.models import Audit, Claim, Step, Variant
from ..rows import stage_of
from ..text import joined, labelled, plain, state_text

_LONGEST_STATEMENT = 400


def _against_the_report(claim: Claim) -> Text:
    reported = claim.reported
    if reported is None:
        return plain("nothing is reported yet", "dim")
    if claim.agrees:
        return plain(f"the report agrees ({reported.source})", "dim")
    if claim.standing == "unconfirmed":
        doubt = f"the reported {reported.value} is unconfirmed ({reported.source})"
        return plain(doubt, "yellow")
    disagreement = f"but the report says {reported.value} ({reported.source})"
    return plain(disagreement, "bold red")


def _step_text(step: Step, folder: str) -> Text:
    sources = [
        plain(f"    {source.removeprefix(folder)}", "dim") for source in step.sources
    ]
    return joined(f"• {step.text}", *sources)


def passages(variant: Variant) -> Text:
    """The prose in which a variant seems to be judged, and where each piece is."""
    lines: list[Text] = []
    for passage in variant.passages:
        lines.append(plain(f'"{passage.value}"'))
        lines.append(plain(f"    {passage.source}", "dim"))
    return joined(*lines)


def why(claim: Claim, folder: str) -> Text:
    """The reasoning behind a claim's state, with the file behind each step.

    `folder` is the claim's own, ending in a slash. It is named once, at the end, and
    left off the paths within it.
    """
    stage = None
    if claim.state == "PENDING":
        stage = f"in stage {stage_of(claim)}"
    state = joined(
        state_text(claim.conclusion),
        state_text(claim.state),
        stage,
        _against_the_report(claim),
        separator=" · ",
    )
    warnings = [
        plain(f"! {warning.replace(folder, '')}", "yellow")
        for warning in (*claim.assessment.flags, *claim.stale)
    ]
    steps = [_step_text(step, folder) for step in claim.assessment.steps]
    statement = plain(claim.statement[:_LONGEST_STATEMENT], "italic")
    rewritten = None
    if claim.rewritten:
        wording = claim.rewritten.value[:_LONGEST_STATEMENT]
        rewritten = labelled(f"{claim.rewritten.path} now says", wording)
    in_prose = [
        joined(
            plain(f"{variant.tag} in prose; J confirms it:", "yellow"),
            passages(variant),
        )
        for variant in claim.evidence.variants
        if variant.passages and not variant.confirmed_by
    ]
    return joined(
        statement,
        state,
        *warnings,
        *steps,
        *in_prose,
        rewritten,
        labelled("Folder", folder),
    )


def _audit_text(audited: str, audit: Audit) -> Text:
    verdict = audit.verdict
    _folder, _, file_name = verdict.path.rpartition("/")
    heading = joined(
        plain(f"{audited}, {audit.kind} audit:", "bold"),
        state_text(verdict.value or "unknown"),
        plain(f"{file_name} · {verdict.field}", "dim"),
        separator=" ",
    )
    lines = [heading]
    for check in audit.checks:
        if check.status == "not_implemented":
            continue
        status = state_text(check.status)
        name = plain(check.name, "bold")
        lines.append(joined(" ", status, name, check.details, separator=" "))
    return joined(*lines)


def audits(claim: Claim) -> Text:
    """Each audit of the main experiment and of the variants, with its checks."""
    of_main = claim.evidence.main_audits.present
    of_variants = claim.evidence.variant_audits.present
    if not of_main and not of_variants:
        return plain("No audits yet. Stage 1 of `gatedeck verify` writes them.", "dim")
    return joined(
        *(_audit_text("Main experiment", audit) for audit in of_main),
        *(_audit_text("Variants", audit) for audit in of_variants),
    )
