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
ALL = ""

# What the operator vouches for by confirming each check.
_TO_CONFIRM = {
    "gt_provenance": "the labels come from the dataset, not from a model's output",
    "score_normalization": "no score is divided by the model's own maximum or mean",
    "result_existence": "the numbers in the report exist in the result files",
    "dead_code": "the metric code is really called",
    "steering_coefficient_sweep": "the steering coefficient was tuned, with controls",
    "experiment_audit": "the experiment is sound",
    "mechanism_audit": "any intervention in the model was tuned, with controls",
    "arms": "the proposed arm and the baseline are not swapped",
    "swap_effect": "the swap really took effect",
    "judgment": "the judge is right, and not the criterion",
    "fair_comparison": "the setting that the swap forced does not decide the outcome",
}
_NO_CHECKS = AuditCheck(
    status="not_checked", details="the auditor gave a verdict, and reported no check"
)


@dataclass(frozen=True)
class AuditDraft:
    """An auditor's answer, in which some checks may still be `not_checked`."""

    question: AuditQuestion
    answered: Answered[AuditAnswer]
    # Where its files go.
    folder: Path
    # The SHA-256 of each audited file, by which a later edit shows the audit as stale.
    digests: dict[str, str]
    # The engine's own checks, which no auditor can overrule.
    added: _ChecksByTag

    @property
    def _auditors_checks(self) -> _ChecksByTag:
        answer = self.answered.answer
        return {ALL: answer.checks, **answer.variants}

    @property
    def unexplained_verdict(self) -> Severity | None:
        """The auditor's overall verdict, if it is worse than any of its checks."""
        stated = self.answered.answer.overall_verdict
        by_tag = self._auditors_checks.values()
        statuses = [check.status for checks in by_tag for check in checks.values()]
        of_checks = _worst_or_not_applicable(statuses)
        is_worse = _worst_or_not_applicable([stated, of_checks]) != of_checks
        return stated if is_worse else None

    def _lacks_checks(self, tag: str) -> bool:
        """Whether the auditor lets something pass of which it has checked nothing."""
        stated = self.answered.answer.overall_verdict
        # A failure needs no proof, and the operator would only be asked again.
        if stated == "fail" or self.answered.backend == "operator":
            return False
        given = self._auditors_checks
        checks = [*given[ALL].values(), *given[tag].values()]
        if any(check.status != "n/a" for check in checks):
            return False
        if self.question.audit == "experiment":
            return True
        # Many claims involve no steering, and then there is nothing to check.
        calls_it_inapplicable = bool(checks) or stated == "n/a"
        return not calls_it_inapplicable or self.question.claim.steering is not None

    @property
    def checks(self) -> _ChecksByTag:
        by_tag = {tag: dict(checks) for tag, checks in self._auditors_checks.items()}
        for tag in self.answered.answer.variants or [ALL]:
            if self._lacks_checks(tag):
                by_tag[tag][f"{self.question.audit}_audit"] = _NO_CHECKS
        for tag, checks in self.added.items():
            by_tag[tag] = by_tag.get(tag, {}) | checks
        return by_tag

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

    `outcomes.worst` alone would call that a pass, and hide that nothing was checked.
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


def _variant_verdicts(
    settled: _ChecksByTag, for_all: Severity | None
) -> dict[str, Severity]:
    """Each variant's verdict, from its own checks and whatever holds for all."""
    verdicts: dict[str, Severity] = {}
    for tag, own_checks in settled.items():
        if tag != ALL:
            checks = [*settled[ALL].values(), *own_checks.values()]
            statuses = [check.status for check in checks]
            verdicts[tag] = _worst_or_not_applicable([for_all, *statuses])
    return verdicts


def _checks_json(
    checks: list[RecordedCheck], settled: _ChecksByTag, for_all: Severity | None
) -> Object:
    document: Object = {
        check.name: {"status": check.status, "details": check.details}
        for check in checks
    }
    verdicts = _variant_verdicts(settled, for_all)
    if verdicts:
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
        "checks": _checks_json(checks, settled, draft.unexplained_verdict),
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
