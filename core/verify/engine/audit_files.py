"""Turning an auditor's answer into an audit's JSON and Markdown files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.records import FORMAT
from ...base.files.write import write_json, write_prose
from ...base.text import markdown_table, markdown_text
from ...base.values import Object
from .. import layout, outcomes
from ..evidence.aliases import Severity
from ..models import Audit, Audits, RecordedCheck
from ..records import ReviewItem
from ..roles.backends import Answered
from ..roles.questions import AuditAnswer, AuditCheck, AuditQuestion

# An audit's checks: by variant tag, and then by the name of the check.
_ChecksByTag = dict[str, dict[str, AuditCheck]]
# In place of a tag, for the checks that hold for everything that was audited.
_ALL = ""

# What the operator vouches for by confirming each check.
_TO_CONFIRM = {
    "gt_provenance": "the labels come from the dataset, not from a model's output",
    "score_normalization": "no score is divided by the model's own maximum or mean",
    "result_existence": "the numbers in the report exist in the result files",
    "dead_code": "the metric code is really called",
    "steering_coefficient_sweep": "the steering coefficient was tuned, with controls",
}


@dataclass(frozen=True)
class AuditDraft:
    """An auditor's answer, in which some checks may still be `not_checked`."""

    question: AuditQuestion
    answered: Answered[AuditAnswer]
    # Where its files go.
    folder: Path
    # The SHA-256 of each audited file, by which a later edit shows the audit as stale.
    digests: dict[str, str]

    @property
    def checks(self) -> _ChecksByTag:
        answer = self.answered.answer
        return {_ALL: answer.checks, **answer.variants}

    def item_id(self, tag: str, name: str) -> str:
        """The id of one check in the operator's review, such as `C1/dead_code`."""
        parts = (self.question.claim.id, tag, name)
        return "/".join(part for part in parts if part)

    def items_to_confirm(self) -> list[ReviewItem]:
        """An item for the operator for each check that the auditor could not make."""
        items: list[ReviewItem] = []
        for tag, checks in self.checks.items():
            for name, check in checks.items():
                if check.status == "not_checked":
                    statement = _TO_CONFIRM.get(name, "it passes")
                    text = f"Confirm that {statement}: {check.details}"
                    items.append(ReviewItem(id=self.item_id(tag, name), text=text))
        return items


# A stored check has only a status and details, so these words at the start of the
# details are the only record that the operator vouched for it. Audits that are already
# on disk hold them. The next two functions write them and recognise them.
_CONFIRMED = "confirmed by the operator"


def _as_operator_decided(check: AuditCheck, *, confirmed: bool) -> AuditCheck:
    if confirmed:
        return AuditCheck(status="pass", details=f"{_CONFIRMED}; {check.details}")
    details = f"the operator could not confirm it; {check.details}"
    return AuditCheck(status="fail", details=details)


def confirmed_checks(audits: Audits) -> list[str]:
    """The names of the checks in stored audits that the operator vouched for."""
    return [
        check.name
        for audit in audits.present
        for check in audit.checks
        if check.details.startswith(_CONFIRMED)
    ]


def _settle(draft: AuditDraft, confirmed_ids: set[str]) -> _ChecksByTag:
    """The draft's checks, with each `not_checked` made a pass or a fail."""
    settled: _ChecksByTag = {}
    for tag, checks in draft.checks.items():
        settled[tag] = dict(checks)
        for name, check in checks.items():
            if check.status == "not_checked":
                confirmed = draft.item_id(tag, name) in confirmed_ids
                settled[tag][name] = _as_operator_decided(check, confirmed=confirmed)
    return settled


def _worst_or_not_applicable(statuses: Iterable[str | None]) -> Severity:
    """The worst status, or n/a if none applies.

    `rules.worst` alone would call that a pass, and hide that nothing was checked.
    """
    applicable: list[Severity] = [
        status for status in statuses if status in ("pass", "warn", "fail")
    ]
    if not applicable:
        return "n/a"
    return outcomes.worst(applicable)


def _merge(settled: _ChecksByTag, name: str) -> RecordedCheck:
    """One check over all variants: its worst status, and who has that status."""
    by_tag = {tag: checks[name] for tag, checks in settled.items() if name in checks}
    status = _worst_or_not_applicable(check.status for check in by_tag.values())
    worst = {tag: check for tag, check in by_tag.items() if check.status == status}
    wordings = {check.details for check in worst.values()}
    if len(worst) == len(by_tag) and len(wordings) == 1:
        return RecordedCheck(name, status, wordings.pop())  # all say the same
    parts = [f"{tag or 'all'}: {check.details}" for tag, check in worst.items()]
    return RecordedCheck(name, status, "; ".join(parts))


def _variant_verdicts(settled: _ChecksByTag) -> dict[str, Severity]:
    """Each variant's verdict, from its own checks and those that hold for all."""
    verdicts: dict[str, Severity] = {}
    for tag, own_checks in settled.items():
        if tag != _ALL:
            checks = [*settled[_ALL].values(), *own_checks.values()]
            verdicts[tag] = _worst_or_not_applicable(check.status for check in checks)
    return verdicts


def _checks_json(
    checks: list[RecordedCheck], settled: _ChecksByTag, overall: Severity
) -> Object:
    document: Object = {
        check.name: {"status": check.status, "details": check.details}
        for check in checks
    }
    # If the overall verdict is worse than any variant's, it is about the whole claim.
    # Leaving the breakdown out then makes it hold for every variant.
    verdicts = _variant_verdicts(settled)
    if verdicts and _worst_or_not_applicable(verdicts.values()) == overall:
        document["per_variant"] = verdicts
    return document


def _markdown(
    kind: str,
    claim_id: str,
    auditor: str,
    verdict: str,
    checks: Iterable[RecordedCheck],
) -> str:
    rows = [(check.name, check.status, check.details) for check in checks]
    paragraphs = [
        f"# {kind.capitalize()} audit of {claim_id}",
        f"**Overall verdict**: {verdict.upper()}",
        f"**Auditor**: {markdown_text(auditor)}",
        markdown_table(("Check", "Status", "Details"), rows),
    ]
    return "\n\n".join(paragraphs) + "\n"


def write_audit(draft: AuditDraft, confirmed_ids: set[str]) -> None:
    """Write both files. A `not_checked` passes only if it is in `confirmed_ids`."""
    kind = draft.question.audit
    claim = draft.question.claim
    auditor = draft.answered.byline
    settled = _settle(draft, confirmed_ids)
    names = dict.fromkeys(name for checks in settled.values() for name in checks)
    checks = [_merge(settled, name) for name in names]
    statuses = [check.status for check in checks]
    stated_verdict = draft.answered.answer.overall_verdict
    overall = _worst_or_not_applicable([stated_verdict, *statuses])
    # Only a mechanism audit can be n/a: many claims involve no steering.
    if kind == "experiment" and overall == "n/a":
        raise Unchecked(
            f"the experiment audit of {claim.id} checked nothing; "
            "use another audit back end"
        )

    # The JSON goes last, because it is what marks the audit as done.
    stem = layout.AUDIT_FILES[kind]
    markdown = _markdown(kind, claim.id, auditor, overall, checks)
    write_prose(draft.folder / f"{stem}.md", markdown)
    document = {
        "format": FORMAT,
        "date": clock.now().date(),
        "auditor": auditor,
        **draft.answered.author,
        "claim_id": claim.id,
        "linked_milestones": claim.milestones,
        "audited": [sample.name for sample in draft.question.samples],
        "overall_verdict": overall,
        "checks": _checks_json(checks, settled, overall),
        "input_digests": draft.digests,
    }
    write_json(draft.folder / f"{stem}.json", document)


def restore_markdown(root: Path, claim_id: str, audit: Audit) -> None:
    """Write a stored audit's Markdown from its JSON, if it is missing or empty."""
    path = (root / audit.verdict.path).with_suffix(".md")
    if path.is_file() and path.stat().st_size > 0:
        return
    markdown = _markdown(audit.kind, claim_id, "see the JSON", audit.word, audit.checks)
    write_prose(path, markdown)
