"""Making one check of all that was found."""

from collections.abc import Iterable

from ..questions import AuditCheck, AuditCheckStatus

_GRAVEST_FIRST: tuple[AuditCheckStatus, ...] = ("fail", "not_checked", "warn")
_MOST_NAMED = 4


def finding(details: str, *, is_sure: bool) -> AuditCheck:
    return AuditCheck(status="fail" if is_sure else "warn", details=details)


def gravest(findings: Iterable[AuditCheck], otherwise: AuditCheck) -> AuditCheck:
    """The findings of the gravest status as one check. With none, `otherwise`."""
    checks = [*findings, otherwise]
    for status in _GRAVEST_FIRST:
        texts = list(
            dict.fromkeys(each.details for each in checks if each.status == status)
        )
        if texts:
            more = "; …" if texts[_MOST_NAMED:] else ""
            return AuditCheck(
                status=status, details="; ".join(texts[:_MOST_NAMED]) + more
            )
    return otherwise
