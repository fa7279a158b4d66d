"""The audit's `result_existence` check: are the report's numbers in the results?"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...base.values import as_number, exact, leaves
from . import criterion
from .questions import AuditCheck, AuditQuestion, AuditSample, ClaimBrief, Undecided

# A decimal or a percentage that is no part of a name, path or version. Other whole
# numbers are left alone, being mostly counts.
_CITED_NUMBER = re.compile(
    r"(?<![\w.,/-])"
    r"(?P<number>[-−+]?(?:\d+\.\d+(?:e[-+]?\d{1,3})?|\d+(?=\s?%)))"
    r"(?![\w/]|\.\d)"
    r"(?P<percent>\s?(?:%|pp|points))?"
)
# What stands beside a number that is no measurement: "at least 0.02", or "95% CI".
_LIMIT_WORDING = re.compile(
    r"([<>≤≥]=?|threshold( of)?|at least|at most|target( of)?)\s*$"
    r"|^\s*(CI|confidence)",
    re.IGNORECASE,
)
_CHARACTERS_LOOKED_BACK = 16


def _finite_numbers(values: Iterable[object]) -> list[float]:
    numbers = [as_number(value) for value in values]
    return [number for number in numbers if number is not None]


def _numbers_in_claim(claim: ClaimBrief) -> list[float]:
    """Return the numbers of a claim's wording and settings, which a report may cite."""
    text = f"{claim.statement} {claim.criterion} {list(claim.parameters.values())}"
    numbers = _finite_numbers(re.findall(r"\d+\.?\d*", text))
    return [number for number in numbers if number != 0]


def _citations(report: str) -> list[re.Match[str]]:
    """Find the numbers that a report gives as measurements."""
    citations: list[re.Match[str]] = []
    for match in _CITED_NUMBER.finditer(report):
        start, end = match.span()
        before = report[max(0, start - _CHARACTERS_LOOKED_BACK) : start]
        after = report[end:]
        if not _LIMIT_WORDING.search(before) and not _LIMIT_WORDING.match(after):
            citations.append(match)
    return citations


def _rounds_from_any(citation: re.Match[str], values: Sequence[Decimal]) -> bool:
    """Whether a cited number is one of `values`, rounded to the digits that it has.

    Signs are ignored, since a report may call -0.05 "a drop of 0.05".
    """
    cited = Decimal(citation["number"].replace("−", "-"))
    last_place = int(cited.as_tuple().exponent)
    half_a_unit = Decimal(5).scaleb(last_place - 1)
    # The results may hold 5% as either 5 or 0.05.
    scales = (1, 100) if citation["percent"] else (1,)
    return any(
        abs(abs(value) * scale - abs(cited)) <= half_a_unit
        for value in values
        for scale in scales
    )


def _verdict_against_criterion(claim: ClaimBrief, result: object) -> str:
    """Say how the reported verdict differs from what the criterion gives, or ""."""
    try:
        outcome = criterion.evaluate(claim.criterion, result)
    except Undecided:
        return ""
    reported = claim.main_verdict
    if reported is None or outcome.met == (reported == "supported"):
        return ""
    return f"reported as {reported}, but {outcome.metric} against `{claim.criterion}`"


def _check_report(
    question: AuditQuestion, sample: AuditSample, measured: list[float]
) -> AuditCheck:
    known = [exact(value) for value in measured + _numbers_in_claim(question.claim)]
    citations = _citations(question.report)
    unfounded = [
        citation[0].strip()
        for citation in citations
        if not _rounds_from_any(citation, known)
    ]
    path = sample.result_path
    if unfounded:
        details = f"the report cites {', '.join(unfounded)}; {path} has not"
        return AuditCheck(status="fail", details=details)

    contradiction = _verdict_against_criterion(question.claim, sample.result)
    if contradiction:
        return AuditCheck(status="warn", details=contradiction)
    details = f"every cited number is in {path} ({len(citations)} cited)"
    return AuditCheck(status="pass", details=details)


def result_existence(question: AuditQuestion, sample: AuditSample) -> AuditCheck:
    """Check that there are results, and that they bear out what is reported."""
    path = sample.result_path
    if not path:
        details = "`results` names no file to check the cited numbers against"
        return AuditCheck(status="not_checked", details=details)

    measured = _finite_numbers(value for _, value in leaves(sample.result))
    if not measured:
        fault = sample.fault or "holds no finite number"
        return AuditCheck(status="fail", details=f"{path} {fault}")

    if question.subject == "variants":
        # No report cites a variant's numbers yet.
        details = f"{path} holds {len(measured)} finite numbers"
        return AuditCheck(status="pass", details=details)
    return _check_report(question, sample, measured)
