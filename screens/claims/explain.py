"""A claim in words: where it stands in the three stages, and why it has its state."""

from rich.text import Text

from ...core.base.text import one_line
from ...core.verify.models import Claim, Step, Variant
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink, citation, linked
from ..rows import computed_text
from ..text import facts, hanging, joined, muted, paragraphs, plain, state_text

_SHORT_STATEMENT = 130
_LONGEST_WARNING = 200
_STAGES = ("1 Audit", "2 Swap and run", "3 Judge")
_MEANING_OF_CONCLUSION = {
    "holds": "main supports it, and enough variants agree",
    "refuted": "main is against it, and enough variants agree",
    "fragile": "it does not survive the swaps",
    "open": "the evidence settles nothing",
}


def _stage_marks(claim: Claim) -> list[tuple[str, str]]:
    """A mark and a style for each stage."""
    done = ("✓", theme.GOOD)
    not_reached = ("○", theme.MUTED)
    if claim.state == "INTEGRITY_ONLY":
        return [done, not_reached, not_reached]
    if claim.assessment.main_integrity == "fail":
        return [("✗", theme.BAD), not_reached, not_reached]
    if claim.state != "PENDING":
        return [done, done, done]
    stage = claim.assessment.phase.stage
    later = len(_STAGES) - stage
    return [*[done] * (stage - 1), ("●", theme.NEEDS_YOU), *[not_reached] * later]


def stage_strip(claim: Claim) -> Text:
    stages = [
        plain(f"{mark} {name}", style)
        for name, (mark, style) in zip(_STAGES, _stage_marks(claim), strict=True)
    ]
    return plain(" ─ ", theme.MUTED).join(stages)


def _reported_text(claim: Claim, folder: str) -> Text:
    reported = claim.reported
    if reported is None:
        return muted("nothing yet")
    if claim.agrees:
        word = plain("the same")
    elif claim.standing == "unconfirmed":
        word = plain(f"{reported.value}, which is unconfirmed", theme.NEEDS_YOU)
    else:
        word = plain(f"{reported.value}, which the evidence contradicts", theme.ALARM)
    return joined(word, citation(reported.source, subject=claim.id, folder=folder))


def _step_text(step: Step, claim: Claim, folder: str) -> Text:
    sources = [citation(each, subject=claim.id, folder=folder) for each in step.sources]
    return hanging("• ", joined(step.text, *sources))


def passages(variant: Variant) -> Text:
    """The prose in which a variant seems to be judged, and where each piece is."""
    lines: list[Text] = []
    for passage in variant.passages:
        lines += [plain(f'"{passage.value}"'), citation(passage.source)]
    return joined(*lines)


def _in_prose(claim: Claim) -> Text:
    return joined(
        *(
            joined(
                plain(f"{variant.tag} in prose; J confirms it:", theme.NEEDS_YOU),
                passages(variant),
            )
            for variant in claim.evidence.variants
            if variant.awaits_confirmation
        )
    )


def _warning_text(warning: str, folder: str) -> Text:
    text = one_line(warning.replace(folder, ""), _LONGEST_WARNING)
    return hanging(plain("⚠ ", theme.NEEDS_YOU), text)


def why(workspace: Workspace, claim: Claim) -> Text:
    """The reasoning behind a claim's state, with the file behind each step.

    The claim's own folder is named once, at the end, and left off the paths within it.
    """
    folder = (
        f"{workspace.relative(claim.evidence.folder)}/" if claim.evidence.folder else ""
    )
    meaning = muted(_MEANING_OF_CONCLUSION[claim.conclusion])
    phase = f"phase {claim.assessment.phase}" if claim.state == "PENDING" else None
    is_long = len(claim.statement) > _SHORT_STATEMENT
    changes = one_line("; ".join(claim.stale), _LONGEST_WARNING)
    standing = facts(
        ("Claim", one_line(claim.statement, _SHORT_STATEMENT)),
        ("Conclusion", joined(state_text(claim.conclusion), meaning, separator=": ")),
        ("Computed", joined(computed_text(claim), phase, separator=", at ")),
        ("Stale", plain(changes, theme.NEEDS_YOU)),
        ("Reported", _reported_text(claim, folder)),
        ("Stages", stage_strip(claim)),
    )
    # From the conclusion back to the audits, so that what decided it comes first.
    steps = [_step_text(step, claim, folder) for step in claim.assessment.steps[::-1]]
    rewritten = None
    if claim.rewritten:
        wording = claim.rewritten.value
        rewritten = joined(wording, citation(claim.rewritten.source, subject=claim.id))
    about = facts(
        ("In full", claim.statement if is_long else None),
        ("Now reads", rewritten),
        ("Folder", linked(folder, FileLink(folder)) if folder else None),
    )
    return paragraphs(
        standing,
        joined(*steps),
        _in_prose(claim),
        joined(*(_warning_text(warning, folder) for warning in claim.warnings)),
        about,
    )
