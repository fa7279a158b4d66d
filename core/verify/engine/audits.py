"""Phases 2 and 9: the two audits of each claim, on its main experiment or on its variants."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.records import FORMAT, read_record
from ...base.files.write import write_atomic, write_json
from ...base.text import markdown_table, markdown_text
from ...base.values import Object
from .. import layout, rules
from ..evidence.aliases import MAIN_AUDIT_FOLDERS, VARIANT_AUDIT_FOLDERS, Severity
from ..models import Audit, Audits, Variant
from ..records import ReviewItem
from ..roles import builtin, prose, table
from ..roles.backends import Answered
from ..roles.questions import AuditAnswer, AuditCheck, AuditQuestion, Sample
from .artifacts import VARIANT_FILE, VariantRecord, has_content, set_aside
from .verification import Verification

AuditKind = Literal["experiment", "mechanism"]
_KINDS: tuple[AuditKind, ...] = ("experiment", "mechanism")
_CONFIRMED = "confirmed by the operator"
_TO_CONFIRM = {
    "gt_provenance": "the labels come from the dataset, not from a model's output",
    "score_normalization": "no score is divided by the model's own maximum or mean",
    "result_existence": "the numbers in the report exist in the result files",
    "dead_code": "the metric code is really called",
    "steering_coefficient_sweep": "the steering coefficient was tuned, with controls",
}


@dataclass(frozen=True)
class _Draft:
    """An answer that may still hold `not_checked`."""

    question: AuditQuestion
    answered: Answered[AuditAnswer]
    folder: Path
    digests: dict[str, str]

    @property
    def groups(self) -> dict[str, dict[str, AuditCheck]]:
        """Checks by variant; those under "" hold for everything audited."""
        return {"": self.answered.answer.checks, **self.answered.answer.variants}

    def item_id(self, tag: str, name: str) -> str:
        return "/".join(filter(None, [self.question.claim.id, tag, name]))

    def unchecked(self) -> list[ReviewItem]:
        return [
            ReviewItem(
                id=self.item_id(tag, name),
                text=f"Confirm that {_TO_CONFIRM.get(name, 'it passes')}: {c.details}",
            )
            for tag, checks in self.groups.items()
            for name, c in checks.items()
            if c.status == "not_checked"
        ]


def _worst(statuses: Iterable[str | None]) -> Severity:
    seen = set(statuses)
    return (
        "fail"
        if "fail" in seen
        else "warn"
        if "warn" in seen
        else "pass"
        if "pass" in seen
        else "n/a"
    )


def _settled(draft: _Draft, confirmed: set[str]) -> dict[str, dict[str, AuditCheck]]:
    def settle(tag: str, name: str, check: AuditCheck) -> AuditCheck:
        if check.status != "not_checked":
            return check
        if draft.item_id(tag, name) in confirmed:
            return AuditCheck(status="pass", details=f"{_CONFIRMED}; {check.details}")
        return AuditCheck(
            status="fail", details=f"the operator could not confirm it; {check.details}"
        )

    return {
        tag: {name: settle(tag, name, c) for name, c in group.items()}
        for tag, group in draft.groups.items()
    }


def _merged(groups: dict[str, dict[str, AuditCheck]], name: str) -> Object:
    found = {tag: checks[name] for tag, checks in groups.items() if name in checks}
    status = _worst(check.status for check in found.values())
    worst = {
        tag: check.details for tag, check in found.items() if check.status == status
    }
    alike = len(worst) == len(found) and len(set(worst.values())) == 1
    details = (
        next(iter(worst.values()))
        if alike
        else "; ".join(f"{tag or 'all'}: {text}" for tag, text in worst.items())
    )
    return {"status": status, "details": details}


def _markdown(
    title: str, auditor: str, verdict: str, rows: Iterable[tuple[str, str, str]]
) -> str:
    heading = f"# {title}\n\n**Overall verdict**: {verdict.upper()}\n\n**Auditor**: {markdown_text(auditor)}"
    return f"{heading}\n\n{markdown_table(('Check', 'Status', 'Details'), rows)}\n"


def _write(draft: _Draft, confirmed: set[str]) -> None:
    question, groups = draft.question, _settled(draft, confirmed)
    checks: Object = {
        name: _merged(groups, name) for group in groups.values() for name in group
    }
    overall = _worst(
        [
            draft.answered.answer.overall_verdict,
            *(check["status"] for check in checks.values()),
        ]
    )
    if question.audit == "experiment" and overall == "n/a":
        raise Unchecked(
            f"the experiment audit of {question.claim.id} checked nothing; use another audit back end"
        )
    rows = [(name, check["status"], check["details"]) for name, check in checks.items()]
    by_variant = {
        tag: _worst(c.status for c in (*groups[""].values(), *own.values()))
        for tag, own in groups.items()
        if tag
    }
    if (
        by_variant and _worst(by_variant.values()) == overall
    ):  # else the verdict is the claim's, and binds them all
        checks["per_variant"] = by_variant
    stem, title = (
        layout.AUDIT_FILES[question.audit],
        f"{question.audit.capitalize()} audit of {question.claim.id}",
    )
    write_atomic(
        draft.folder / f"{stem}.md",
        _markdown(title, draft.answered.byline, overall, rows),
    )
    document = {
        "format": FORMAT,
        "date": clock.now().date(),
        "auditor": draft.answered.byline,
        **draft.answered.author,
        "claim_id": question.claim.id,
        "linked_milestones": question.claim.milestones,
        "audited": [sample.name for sample in question.samples],
        "overall_verdict": overall,
        "checks": checks,
        "input_digests": draft.digests,
    }
    write_json(draft.folder / f"{stem}.json", document)


def _finish(verification: Verification, title: str, drafts: list[_Draft]) -> None:
    """Write what is settled at once, and take the rest to the operator in one review."""
    for draft in drafts:
        if not draft.unchecked():
            _write(draft, set())
    if open_drafts := [draft for draft in drafts if draft.unchecked()]:
        confirmed = verification.backends.confirm(
            title, [item for draft in open_drafts for item in draft.unchecked()]
        )
        for draft in open_drafts:
            _write(draft, confirmed)
    verification.reread()


def _missing(
    verification: Verification, phase: int, claim_id: str, found: Audits, folder: Path
) -> list[AuditKind]:
    """The sub-audits still to run. One that lacks only its Markdown gets it back from its JSON."""
    wanted: list[AuditKind] = []
    for kind in _KINDS:
        audit: Audit | None = getattr(found, kind)
        if audit is None or audit.verdict.value is None:
            old = [
                folder / f"{layout.AUDIT_FILES[kind]}{suffix}"
                for suffix in (".json", ".md")
            ]
            set_aside(verification.workspace, *(old if old[0].exists() else ()))
            wanted.append(kind)
        elif not has_content(
            path := (verification.root / audit.verdict.path).with_suffix(".md")
        ):
            rows = [(check.name, check.status, check.details) for check in audit.checks]
            write_atomic(
                path,
                _markdown(
                    f"{kind.capitalize()} audit of {claim_id}",
                    "see the JSON",
                    audit.word,
                    rows,
                ),
            )
    if len(wanted) < len(_KINDS):
        done = " and ".join(kind for kind in _KINDS if kind not in wanted)
        verification.skipped(phase, f"{claim_id} has its {done} audit")
    return wanted


def _report_on(verification: Verification, claim_id: str) -> str:
    milestones = "|".join(
        rf"\b{re.escape(name)}(?!\d)"
        for name in verification.brief(claim_id).milestones
    )
    tracked = [
        line
        for line in verification.text(layout.TRACKER).split("\n")
        if milestones and re.search(milestones, line)
    ]
    said = "\n".join(prose.sentences_about(verification.text(layout.RESULTS), claim_id))
    # The tracker's numbers are hours and costs, which only a reader can tell from results.
    return (
        said
        if verification.backends.backend(table.AUDIT) == "rules"
        else "\n".join([said, *tracked])
    )


def _main_drafts(verification: Verification, claim_id: str) -> list[_Draft]:
    folder, own = (
        verification.folder(claim_id) / MAIN_AUDIT_FOLDERS[0],
        verification.settings.claim(claim_id),
    )
    kinds = _missing(
        verification,
        2,
        claim_id,
        verification.claim(claim_id).evidence.main_audits,
        folder,
    )
    if not kinds:
        return []
    digests = verification.digests(
        [*(own.inputs or ()), *filter(None, [own.results]), layout.RESULTS]
    )
    result, fault = verification.result(own.results)
    sample = Sample(
        name="main",
        result_path=own.results or "",
        result=result,
        fault=fault,
        ground_truth=own.ground_truth,
        parameters=own.parameters,
        sources=verification.sources(own.inputs or ()),
    )
    brief, report = verification.brief(claim_id), _report_on(verification, claim_id)
    questions = [
        AuditQuestion(
            audit=k, subject="main", claim=brief, samples=[sample], report=report
        )
        for k in kinds
    ]
    return [
        _Draft(
            asked,
            verification.backends.ask(table.AUDIT, asked, claim_id),
            folder,
            digests,
        )
        for asked in questions
    ]


def audit_main(verification: Verification, targets: list[str]) -> None:
    drafts = [
        draft for claim_id in targets for draft in _main_drafts(verification, claim_id)
    ]
    _finish(verification, "Confirm what the main audits could not check", drafts)
    for claim in map(verification.claim, targets):
        audits, combined = claim.evidence.main_audits, claim.assessment.main_integrity
        if combined is None:
            raise Unchecked(
                f"[verify] no integrity audits for {claim.id} — {claim.assessment.headline}"
            )
        lead = f"[main-experiment-audit] claim={claim.id}"
        action = {"pass": "continue", "warn": "continue-with-warn"}.get(
            combined, "skip-to-inconclusive"
        )
        verification.inform(
            f"{lead} {verdict_fields(audits, None)} combined={combined}"
        )
        log_sources(verification, lead, audits)
        verification.inform(f"{lead} action={action}")
        for notice in claim.stale:
            verification.inform(
                f"[verify] {notice}; `gatedeck verify {claim.id} --fresh` checks it again"
            )


def verdict_fields(audits: Audits, tag: str | None) -> str:
    words = [
        rules.for_variant(a, tag) if a and tag else a and a.verdict.value
        for a in (audits.experiment, audits.mechanism)
    ]
    return f"exp_verdict={words[0] or 'missing'} mech_verdict={words[1] or 'missing'}"


def log_sources(verification: Verification, lead: str, audits: Audits) -> None:
    for audit in audits.present:
        verification.inform(
            f"{lead} {'exp' if audit.kind == 'experiment' else 'mech'}_source={audit.verdict.path}"
        )


def _variant_sample(
    verification: Verification, claim_id: str, variant: Variant
) -> Sample:
    own, record = (
        verification.settings.claim(claim_id),
        read_record(VariantRecord, variant.folder / VARIANT_FILE),
    )
    path = verification.workspace.relative(
        variant.main_result or variant.folder / "result.json"
    )
    result, fault = verification.result(path)
    swap, here = record and record.swap, verification.workspace.relative(variant.folder)
    extra = (
        [*swap.inputs, *(f"{here}/{name}" for name in record.implementation.files)]
        if record and swap
        else []
    )
    return Sample(
        name=variant.tag,
        dimension=variant.dimension,
        result_path=path,
        result=result,
        fault=fault,
        ground_truth=(swap and swap.ground_truth) or own.ground_truth,
        parameters=builtin.parameters_of(verification.brief(claim_id), swap)
        if swap
        else {},
        sources=verification.sources([*(own.inputs or ()), *extra]),
    )


def _variant_drafts(verification: Verification, claim_id: str) -> list[_Draft]:
    evidence, folder = (
        verification.claim(claim_id).evidence,
        verification.folder(claim_id) / VARIANT_AUDIT_FOLDERS[0],
    )
    judged = [
        variant
        for variant in evidence.variants
        if variant.support or variant.recorded_agreement
    ]
    kinds = (
        _missing(verification, 9, claim_id, evidence.variant_audits, folder)
        if judged
        else []
    )
    if not kinds:
        return []
    samples = [_variant_sample(verification, claim_id, variant) for variant in judged]
    digests = verification.digests(
        name for sample in samples for name in (sample.result_path, *sample.sources)
    )
    main_checks = [
        check for audit in evidence.main_audits.present for check in audit.checks
    ]
    confirmed = [
        check.name for check in main_checks if check.details.startswith(_CONFIRMED)
    ]
    brief = verification.brief(claim_id)
    questions = [
        AuditQuestion(
            audit=k,
            subject="variants",
            claim=brief,
            samples=samples,
            confirmed=confirmed,
        )
        for k in kinds
    ]
    return [
        _Draft(
            asked,
            verification.backends.ask(table.AUDIT, asked, claim_id),
            folder,
            digests,
        )
        for asked in questions
    ]


def audit_variants(verification: Verification, picked: list[str]) -> None:
    drafts = [
        draft
        for claim_id in picked
        for draft in _variant_drafts(verification, claim_id)
    ]
    _finish(verification, "Confirm what the variant audits could not check", drafts)
