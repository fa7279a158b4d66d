"""The claims that an experiment plan names, under whatever heading."""

import re
from dataclasses import dataclass

from ..layout import CLAIM_ID, leading_id
from . import markdown

_STATEMENT_COLUMN = re.compile(
    r"statement|tests|description|hypothesis|predicate", re.IGNORECASE
)


@dataclass(frozen=True)
class PlannedClaim:
    id: str
    statement: str
    milestones: tuple[str, ...] = ()
    criterion: str = ""


def after_id(text: str) -> str:
    """What follows the id in `C1: …`, `C1 — …` or `C1 (…)`."""
    rest = re.sub(rf"^\W*(?:[Cc]laim\s+)?\W*{CLAIM_ID}\]?[\s:.—–-]*", "", text).strip()
    return rest[1:-1] if re.fullmatch(r'\([^()]*\)|"[^"]*"', rest) else rest


def _column(
    table: markdown.MarkdownTable, cells: list[str], pattern: re.Pattern[str] | str
) -> str:
    index = next(
        (
            i
            for i, name in enumerate(table.header)
            if i and re.search(pattern, name.lower())
        ),
        len(cells),
    )
    return cells[index] if index < len(cells) else ""


def _from_row(table: markdown.MarkdownTable, cells: list[str]) -> PlannedClaim | None:
    claim_id = leading_id(cells[0])
    if claim_id is None:
        return None
    if (
        extra := len(cells) - len(table.header)
    ) > 0:  # unescaped pipes are nearly always in the statement
        cells = [cells[0], "|".join(cells[1 : 2 + extra]), *cells[2 + extra :]]
    statement = (
        _column(table, cells, _STATEMENT_COLUMN)
        or after_id(cells[0])
        or "".join(cells[1:2])
    )
    milestones = re.findall(r"\bM\d+\w*", _column(table, cells, "milestone|verified"))
    return PlannedClaim(
        claim_id, statement, tuple(milestones), _column(table, cells, "criteri")
    )


def _from_prose(section: markdown.MarkdownSection) -> list[PlannedClaim]:
    found: list[PlannedClaim] = []
    title = re.sub(r"^(Milestone\s+)?M\d+\w*\s*[:—–-]\s*", "", section.title)
    bullets = [line for line in section.lines if re.match(r"\s*([-*+]|\d+\.)\s", line)]
    for text in (
        title,
        *(bullets if re.search(r"claim", section.title, re.IGNORECASE) else ()),
    ):
        text = re.sub(r"^\s*([-*+]|\d+\.)\s+", "", text)
        claim_id = leading_id(text)
        if (
            claim_id
            and re.match(r"C\d", claim_id)
            and re.search(r"^\W*(Claim\s+)?\S+\s*[:—–(-]", text)
        ):
            milestones = tuple(re.findall(r"\bM\d+\w*", section.title))
            found.append(PlannedClaim(claim_id, after_id(text), milestones))
    return found


def parse_plan(text: str) -> dict[str, PlannedClaim]:
    """By lower-case id. A claim table wins; without one, bullets and headings are used."""
    sections = markdown.sections(text)
    tables = [
        table
        for section in sections
        for table in section.tables
        if "claim" in table.header[0].lower()
        or ("claim" in section.title.lower() and len(table.header[0]) < 4)
    ]
    tabled = [
        claim
        for table in tables
        for cells in table.rows
        if (claim := _from_row(table, cells))
    ]
    claims: dict[str, PlannedClaim] = {}
    for claim in tabled or [
        claim for section in sections for claim in _from_prose(section)
    ]:
        claims.setdefault(claim.id.lower(), claim)
    return claims
