"""Choosing among the wordings that a claim has in a tree's files."""

from ..base.vocabulary import words_of
from . import layout
from .evidence.claim_files import ClaimFiles
from .evidence.documents import Document
from .evidence.plan import PlannedClaim
from .models import Cited

# With fewer words than this, a wording is a title.
_FEWEST_WORDS = 4
# A wording that has this share of its words in another only shortens or extends it.
_SHARED_WORDS = 0.8
_NEGATIONS = {"no", "not", "never", "cannot", "without", "fails"}


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= _FEWEST_WORDS


def _says_the_same(first: str, second: str) -> bool:
    shorter, longer = sorted((set(words_of(first)), set(words_of(second))), key=len)
    if len(longer) < 2 * len(shorter) and (shorter ^ longer) & _NEGATIONS:
        return False
    return len(shorter & longer) >= _SHARED_WORDS * len(shorter)


def choose_statement(
    files: ClaimFiles,
    planned: PlannedClaim | None,
    ledger: Document | None,
    report: str,
) -> tuple[str, Cited[str] | None]:
    """The statement that was judged, and any other that the claim has been given.

    Until something is judged it is the plan's, unless that is only a heading. A report
    often shortens it, and so comes last.
    """
    in_ledger = ledger.text(("statement",)) if ledger else ""
    in_plan = planned.statement if planned else ""
    current = [Cited(in_plan, layout.PLAN, "statement")]
    is_heading = planned is not None and planned.heading == in_plan
    current.insert(
        0 if is_heading else 1, Cited(in_ledger, layout.CLAIMS_LEDGER, "statement")
    )

    wordings = [files.statement, *(each.value for each in current), files.title, report]
    statement = next(filter(_is_sentence, wordings), None)
    if files.record or statement is None:
        statement = next(filter(None, wordings), "")
    if statement != files.statement:
        return statement, None
    for other in current:
        is_title = is_heading and other.path == layout.PLAN
        if is_title or not _is_sentence(other.value):
            continue
        if not _says_the_same(statement, other.value):
            return statement, other
    return statement, None
