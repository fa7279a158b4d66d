"""A claim's audits as a grid of checks, each of which unfolds to what it found."""

from collections.abc import Collection

from rich.text import Text
from textual.geometry import clamp

from ...core.base.text import one_line
from ...core.verify.models import Audit, Audits, Claim, RecordedCheck
from ..links import FileLink, FoldLink, linked
from ..text import hanging, joined, muted, paragraphs, state_text, strong

# The narrowest and the widest.
_NAME_WIDTHS = (20, 34)
_STATUS_WIDTH = 12
_AUDITED = ("main", "variants")


def _padded(text: Text, width: int) -> Text:
    text.truncate(width - 1, overflow="ellipsis")
    return joined(text, " " * (width - text.cell_len), separator="")


def _grid_line(name: Text, width: int, statuses: list[Text]) -> Text:
    cells = [_padded(status, _STATUS_WIDTH) for status in statuses]
    line = joined(_padded(name, width), *cells, separator="")
    line.rstrip()
    return line


def _checks_of(audit: Audit | None) -> dict[str, RecordedCheck]:
    checks = audit.checks if audit else ()
    return {each.name: each for each in checks if each.status != "not_implemented"}


def _verdict_cell(audit: Audit | None) -> Text:
    if audit is None:
        return state_text(None)
    verdict = audit.verdict
    word = state_text(verdict.value or "unknown")
    word.stylize("underline")
    return linked(word, FileLink(verdict.path, verdict.field))


def _finding(audited: str, audit: Audit, check: RecordedCheck) -> Text:
    place = linked(audited, FileLink(audit.verdict.path, check.name))
    return hanging("  ", joined(place, check.details or "no details", separator=": "))


def _kind_text(
    kind: str, pair: list[Audit | None], width: int, unfolded: Collection[str]
) -> Text:
    """One kind of audit, with the main experiment's and the variants' side by side."""
    checks = [_checks_of(audit) for audit in pair]
    names = list(dict.fromkeys(name for each in checks for name in each))
    title = f"{kind.capitalize()} audit"
    verdicts = [_verdict_cell(audit) for audit in pair]
    headings = [_padded(muted(audited), _STATUS_WIDTH) for audited in _AUDITED]
    lines = [
        joined(_padded(strong(title), width), *headings, separator=""),
        _grid_line(strong("  overall"), width, verdicts),
    ]
    lines[0].rstrip()
    for name in names:
        key = f"{kind} {name}"
        label = f"{'▾' if key in unfolded else '▸'} {one_line(name)}"
        statuses = [
            state_text(each[name].status if name in each else "") for each in checks
        ]
        lines.append(_grid_line(linked(label, FoldLink(key)), width, statuses))
        for audited, audit, found in zip(_AUDITED, pair, checks, strict=True):
            if key in unfolded and audit and name in found:
                lines.append(_finding(audited, audit, found[name]))
    return joined(*lines)


def audit_grid(claim: Claim, unfolded: Collection[str]) -> Text:
    both: list[Audits] = [claim.evidence.main_audits, claim.evidence.variant_audits]
    by_kind = {
        "experiment": [audits.experiment for audits in both],
        "mechanism": [audits.mechanism for audits in both],
    }
    names = [
        name
        for pair in by_kind.values()
        for audit in pair
        for name in _checks_of(audit)
    ]
    width = clamp(max(map(len, names), default=0) + 4, *_NAME_WIDTHS)
    texts = [
        _kind_text(kind, pair, width, unfolded)
        for kind, pair in by_kind.items()
        if any(pair)
    ]
    return paragraphs(*texts) or muted(
        "No audits yet. Stage 1 of `gatedeck verify` writes them."
    )
