"""The wording that the write-ups share, and writing one of them."""

from collections.abc import Iterable
from pathlib import Path

from ....base.files.read import read_text
from ....base.files.write import write_prose
from ...evidence.aliases import Severity
from ...models import Audits, Claim, VariantOutcome
from ...outcomes import kinds_with_verdict, worst

_NO_VALUE = "–"


def counted_outcomes(claim: Claim) -> list[VariantOutcome]:
    """The outcomes of the variants that were both judged and audited."""
    return [outcome for outcome in claim.assessment.outcomes if not outcome.left_out]


def severity_text(severity: Severity | None) -> str:
    return (severity or _NO_VALUE).upper()


def worst_text(severities: Iterable[Severity | None]) -> str:
    """The worst of the severities that are known."""
    known: list[Severity] = [severity for severity in severities if severity]
    if not known:
        return _NO_VALUE
    return severity_text(worst(known))


def kinds_text(audits: Audits, severity: Severity) -> str:
    """The audits that have this verdict, such as "experiment + mechanism"."""
    return " + ".join(kinds_with_verdict(audits, severity))


def eligible_text(claim: Claim) -> str:
    """How many of the counted variants survived their audit, such as "2/3"."""
    outcomes = counted_outcomes(claim)
    if not outcomes:
        return _NO_VALUE
    eligible = sum(outcome.eligible for outcome in outcomes)
    return f"{eligible}/{len(outcomes)}"


def robustness_text(claim: Claim) -> str:
    if claim.assessment.robustness is None:
        return _NO_VALUE
    return f"{claim.assessment.robustness:.2f}"


def write_if_changed(path: Path, text: str) -> None:
    """Write the file, unless it holds this text already."""
    if not path.is_file() or read_text(path) != text:
        write_prose(path, text)
