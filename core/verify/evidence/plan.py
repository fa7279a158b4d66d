"""The claims that an experiment plan names, under whatever heading."""

import re
from typing import NamedTuple

from ..layout import CLAIM_ID, leading_id
from . import markdown
from .markdown import MarkdownSection, MarkdownTable

_STATEMENT_COLUMN = re.compile(
    r"statement|tests|description|hypothesis|predicate", re.IGNORECASE
)
_STATEMENT_LINE = re.compile(r"\W*(?:claim[_ ])?statement\s*[:：](.+)", re.IGNORECASE)
_MILESTONE_COLUMN = re.compile(r"milestone|verified")
_CRITERION_COLUMN = re.compile(r"criteri")
# A first column whose header is as short as "ID" or "#" is taken to hold ids.
_LONGEST_ID_HEADER = 3

_MILESTONE_ID = r"\bM\d+\w*"
_MILESTONE_PREFIX = r"^(Milestone\s+)?M\d+\w*\s*[:—–-]\s*"
_BULLET = r"^\s*([-*+]|\d+\.)\s+"
_ID_PREFIX = rf"^\W*(?:[Cc]laim\s+)?\W*{CLAIM_ID}\]?[\s:.—–-]*"
# "C1: it works" defines a claim, whereas "C1 needs more seeds" only mentions one.
_DEFINITION = r"^\W*(Claim\s+)?\S+\s*[:—–(-]"


class PlannedClaim(NamedTuple):
    """A claim as the plan states it."""

    id: str
    statement: str
    # The steps of the plan that test it, such as "M1".
    milestones: tuple[str, ...] = ()
    # What a result must satisfy to support it, such as "gain >= 0.02".
    criterion: str = ""
    # The heading that names it, if one does. It may be a mere title.
    heading: str = ""


def after_id(text: str) -> str:
    """Return what follows the id in `C1: …`, `C1 — …` or `C1 (…)`."""
    rest = re.sub(_ID_PREFIX, "", text).strip()
    is_enclosed = re.fullmatch(r'\([^()]*\)|"[^"]*"', rest)
    if is_enclosed:
        return rest[1:-1]
    return rest


def _cell_under(table: MarkdownTable, row: list[str], header: re.Pattern[str]) -> str:
    """Return a row's cell in the first column, after the id's, that has this header."""
    for name, cell in zip(table.header[1:], row[1:], strict=False):
        if header.search(name.lower()):
            return cell
    return ""


def _rejoin_statement(table: MarkdownTable, row: list[str]) -> list[str]:
    """Undo the splits at unescaped pipes, which are nearly always in the statement."""
    surplus = table.surplus(row)
    if not surplus:
        return row
    id_cell, *rest = row
    pieces = surplus + 1
    return [id_cell, "|".join(rest[:pieces]), *rest[pieces:]]


def _claim_in_row(table: MarkdownTable, row: list[str]) -> PlannedClaim | None:
    row = _rejoin_statement(table, row)
    id_cell, *other_cells = row
    claim_id = leading_id(id_cell)
    if claim_id is None:
        return None
    statement = _cell_under(table, row, _STATEMENT_COLUMN) or after_id(id_cell)
    if not statement and other_cells:
        statement = other_cells[0]
    milestones = _cell_under(table, row, _MILESTONE_COLUMN)
    return PlannedClaim(
        id=claim_id,
        statement=statement,
        milestones=tuple(re.findall(_MILESTONE_ID, milestones)),
        criterion=_cell_under(table, row, _CRITERION_COLUMN),
    )


def _is_claim_table(section: MarkdownSection, table: MarkdownTable) -> bool:
    first_header = table.header[0]
    if "claim" in first_header.lower():
        return True
    return "claim" in section.title.lower() and len(first_header) <= _LONGEST_ID_HEADER


def _claims_in_tables(section: MarkdownSection) -> list[PlannedClaim]:
    claims: list[PlannedClaim] = []
    for table in section.tables:
        if not _is_claim_table(section, table):
            continue
        for row in table.rows:
            claim = _claim_in_row(table, row)
            if claim:
                claims.append(claim)
    return claims


def _statement_under(section: MarkdownSection) -> str:
    """Return what a line such as `Statement: …` says, under a claim's heading."""
    for line in section.lines:
        match = _STATEMENT_LINE.match(line)
        if match:
            return match[1].strip()
    return ""


def _claims_in_prose(section: MarkdownSection) -> list[PlannedClaim]:
    """Find claims in a heading, and in its bullets if the heading speaks of claims."""
    candidates = [re.sub(_MILESTONE_PREFIX, "", section.title)]
    if re.search(r"claim", section.title, re.IGNORECASE):
        candidates += [line for line in section.lines if re.match(_BULLET, line)]
    milestones = tuple(re.findall(_MILESTONE_ID, section.title))

    claims: list[PlannedClaim] = []
    for index, candidate in enumerate(candidates):
        text = re.sub(_BULLET, "", candidate)
        claim_id = leading_id(text)
        # Outside a claim table, an id such as M1 or H2 may be anything.
        if not (
            claim_id and re.match(r"C\d", claim_id) and re.search(_DEFINITION, text)
        ):
            continue
        wording = after_id(text)
        if index == 0:
            statement = _statement_under(section) or wording
            claims.append(
                PlannedClaim(claim_id, statement, milestones, heading=wording)
            )
        else:
            claims.append(PlannedClaim(claim_id, wording, milestones))
    return claims


def parse_plan(text: str) -> dict[str, PlannedClaim]:
    """Return a plan's claims by lower-case id, each as it is first stated.

    Headings and bullets are used only if no table lists a claim.
    """
    sections = markdown.sections(text)
    claims = [claim for section in sections for claim in _claims_in_tables(section)]
    if not claims:
        claims = [claim for section in sections for claim in _claims_in_prose(section)]
    by_id: dict[str, PlannedClaim] = {}
    for claim in claims:
        by_id.setdefault(claim.id.lower(), claim)
    return by_id
