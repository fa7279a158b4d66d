"""Phases 2 and 9: auditing a claim's main experiment, and later its variants.

Both get two audits. The *experiment* audit asks whether the numbers were honestly come
by. The *mechanism* audit asks whether an intervention inside the model, if there is
one, was tuned with proper controls.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ...base.errors import Unchecked
from .. import layout, outcomes
from ..evidence.aliases import MAIN_AUDIT_FOLDERS, VARIANT_AUDIT_FOLDERS
from ..layout import RESULT_FILE
from ..models import Audit, Audits, Variant
from ..phases import Phase
from ..roles import builtin, prose, table
from ..roles.questions import AuditCheck, AuditQuestion, AuditSample
from . import attachments, audit_files, audit_log, main_verdicts, variant_checks
from .artifacts import set_aside
from .audit_files import ALL, AuditDraft
from .variant_jobs import load_job
from .verification import Verification

AuditKind = Literal["experiment", "mechanism"]

# The readers accept several names for these folders. The first is the one to write.
_MAIN_AUDIT_FOLDER = MAIN_AUDIT_FOLDERS[0]
_VARIANT_AUDIT_FOLDER = VARIANT_AUDIT_FOLDERS[0]


def _prepare_audits(
    verification: Verification,
    phase: Phase,
    claim_id: str,
    stored: Audits,
    folder: Path,
) -> list[AuditKind]:
    """Return the kinds of audit that have still to be made, and clear their way.

    An audit that lacks only its Markdown is not made again.
    """
    by_kind: dict[AuditKind, Audit | None] = {
        "experiment": stored.experiment,
        "mechanism": stored.mechanism,
    }
    done: list[AuditKind] = []
    missing: list[AuditKind] = []
    for kind, audit in by_kind.items():
        if audit and audit.verdict.value is not None:
            audit_files.restore_markdown(verification.root, claim_id, audit)
            done.append(kind)
            continue
        unusable = folder / f"{layout.AUDIT_FILES[kind]}.json"
        if unusable.exists():
            set_aside(verification.workspace, unusable, unusable.with_suffix(".md"))
        missing.append(kind)
    if done:
        verification.log_skip(phase, f"{claim_id} has its {' and '.join(done)} audit")
    return missing


def _write_audits(
    verification: Verification, drafts: list[AuditDraft], review_title: str
) -> None:
    """Write the complete drafts, then take the rest to the operator in one review.

    A claim's two audits wait for each other, or one alone would give it a verdict.
    """
    items = [item for draft in drafts for item in draft.items_to_confirm()]
    waiting = {draft.folder for draft in drafts if draft.items_to_confirm()}
    incomplete: list[AuditDraft] = []
    for draft in drafts:
        if draft.folder in waiting:
            incomplete.append(draft)
        else:
            audit_files.write_audit(draft, confirmed_ids=set())
    if incomplete:
        confirmed_ids = verification.backends.confirm(
            review_title, items, file_digests=[draft.digests for draft in incomplete]
        )
        for draft in incomplete:
            audit_files.write_audit(draft, confirmed_ids)
    verification.reread()


# Phase 2.


def _tracker_lines(verification: Verification, claim_id: str) -> list[str]:
    """The lines of the experiment tracker that name one of the claim's milestones."""
    milestones = verification.brief(claim_id).milestones
    if not milestones:
        return []
    # M1 must not match M10.
    pattern = "|".join(rf"\b{re.escape(name)}(?!\d)" for name in milestones)
    lines = verification.markdown(layout.TRACKER).split("\n")
    return [line for line in lines if re.search(pattern, line)]


def _report_excerpt(verification: Verification, claim_id: str) -> str:
    """What the study's own write-up says of a claim, for the auditor to check."""
    report = verification.markdown(layout.RESULTS)
    is_only_claim = len(verification.tree.claims) == 1
    passage = prose.passage_about(report, claim_id, is_only_claim=is_only_claim)
    excerpt = "\n".join(passage)
    if verification.backends.backend(table.AUDIT) == "rules":
        # The tracker's numbers are hours and costs, which rules would take for results.
        return excerpt
    return "\n".join([excerpt, *_tracker_lines(verification, claim_id)])


def _main_sample(verification: Verification, claim_id: str) -> AuditSample:
    settings = verification.settings.claim(claim_id)
    result = verification.main_result(claim_id)
    return AuditSample(
        name="main",
        result_path=settings.results or "",
        result=result.content,
        fault=result.fault,
        ground_truth=settings.ground_truth,
        parameters=settings.parameters,
        sources=verification.source_texts(verification.main_inputs(claim_id)),
    )


def _audits_that_stand(
    verification: Verification, claim_id: str, verdict_check: AuditCheck | None
) -> Audits:
    """The stored audits, less one that lets a contradicted verdict through."""
    stored = verification.claim(claim_id).evidence.main_audits
    audit = stored.experiment
    is_contradicted = verdict_check is not None and verdict_check.status == "fail"
    if audit is None or audit.verdict.value == "fail" or not is_contradicted:
        return stored
    path = verification.root / audit.verdict.path
    set_aside(verification.workspace, path, path.with_suffix(".md"))
    return replace(stored, experiment=None)


def _draft_main_audits(verification: Verification, claim_id: str) -> list[AuditDraft]:
    folder = verification.claim_folder(claim_id) / _MAIN_AUDIT_FOLDER
    verdict_check = main_verdicts.audit_check(verification, claim_id)
    stored = _audits_that_stand(verification, claim_id, verdict_check)
    kinds = _prepare_audits(verification, Phase.AUDIT_MAIN, claim_id, stored, folder)
    if not kinds:
        return []
    audited_files = list(verification.main_inputs(claim_id))
    results = verification.settings.claim(claim_id).results
    if results:
        audited_files.append(results)
    sample = _main_sample(verification, claim_id)
    digests = verification.digests([*audited_files, *sample.sources, layout.RESULTS])
    if verification.backends.is_a_model(table.AUDIT):
        files = attachments.main_files(verification, claim_id)
        budget = verification.settings.audit_characters
        sample = attachments.attach(verification, sample, files, budget)
    brief = verification.brief(claim_id)
    report = _report_excerpt(verification, claim_id)

    drafts: list[AuditDraft] = []
    for kind in kinds:
        question = AuditQuestion(
            audit=kind, subject="main", claim=brief, samples=[sample], report=report
        )
        answered = verification.backends.ask(table.AUDIT, question, claim_id)
        added = {}
        if kind == "experiment" and verdict_check:
            added = {ALL: {"main_verdict": verdict_check}}
        drafts.append(AuditDraft(question, answered, folder, digests, added))
    return drafts


def audit_main(verification: Verification, target_ids: list[str]) -> None:
    """Give each target both audits of its main experiment."""
    drafts: list[AuditDraft] = []
    for claim_id in target_ids:
        drafts += _draft_main_audits(verification, claim_id)
    _write_audits(verification, drafts, "Confirm what the main audits could not check")
    for claim_id in target_ids:
        claim = verification.claim(claim_id)
        if claim.assessment.main_integrity is None:
            reason = claim.assessment.headline
            raise Unchecked(f"[verify] no integrity audits for {claim.id} — {reason}")
        audit_log.log_main_audits(verification, claim)


# Phase 9.


def _variant_sample(
    verification: Verification, claim_id: str, variant: Variant
) -> AuditSample:
    workspace = verification.workspace
    ground_truth = verification.settings.claim(claim_id).ground_truth
    inputs = verification.main_inputs(claim_id)
    parameters = {}
    job = load_job(variant.folder)
    if job:  # of a variant that another tool made, only the result is known
        swap = job.record.swap
        ground_truth = swap.ground_truth or ground_truth
        parameters = builtin.parameters_of(verification.brief(claim_id), swap)
        folder = workspace.relative(variant.folder)
        inputs = verification.inputs_with(claim_id, swap)
        inputs += [f"{folder}/{name}" for name in job.record.implementation.files]

    result_path = workspace.relative(
        variant.main_result or variant.folder / RESULT_FILE
    )
    result = verification.load_result(result_path)
    return AuditSample(
        name=variant.tag,
        dimension=variant.dimension,
        result_path=result_path,
        result=result.content,
        fault=result.fault,
        ground_truth=ground_truth,
        parameters=parameters,
        sources=verification.source_texts(inputs),
    )


def _audits_that_cover(
    verification: Verification, stored: Audits, judged: list[Variant]
) -> Audits:
    """The stored audits, or none if one of the engine's variants has run since."""
    own_tags = [variant.tag for variant in judged if variant.is_own]
    verdicts = [
        outcomes.for_variant(audit, tag)
        for audit in stored.present
        if audit.per_variant is not None
        for tag in own_tags
    ]
    if None not in verdicts:
        return stored
    # Both go, since one without a breakdown would be taken to cover that variant too.
    paths = [verification.root / audit.verdict.path for audit in stored.present]
    write_ups = [path.with_suffix(".md") for path in paths]
    set_aside(verification.workspace, *paths, *write_ups)
    return Audits()


def _draft_variant_audits(
    verification: Verification, claim_id: str
) -> list[AuditDraft]:
    evidence = verification.claim(claim_id).evidence
    judged = [variant for variant in evidence.variants if variant.is_judged]
    if not judged:
        return []
    folder = verification.claim_folder(claim_id) / _VARIANT_AUDIT_FOLDER
    stored = _audits_that_cover(verification, evidence.variant_audits, judged)
    kinds = _prepare_audits(
        verification, Phase.AUDIT_VARIANTS, claim_id, stored, folder
    )
    if not kinds:
        return []
    samples = [_variant_sample(verification, claim_id, variant) for variant in judged]
    audited_files: list[str] = []
    for sample in samples:
        audited_files += [sample.result_path, *sample.sources]
    digests = verification.digests(audited_files)
    brief = verification.brief(claim_id)
    own_checks = {
        variant.tag: variant_checks.checks_of(
            verification, evidence, variant, each.result
        )
        for variant, each in zip(judged, samples, strict=True)
    }
    if verification.backends.is_a_model(table.AUDIT):
        budget = verification.settings.audit_characters // len(samples)
        samples = [
            attachments.attach(
                verification, each, attachments.variant_files(variant), budget
            )
            for variant, each in zip(judged, samples, strict=True)
        ]

    drafts: list[AuditDraft] = []
    for kind in kinds:
        question = AuditQuestion(
            audit=kind,
            subject="variants",
            claim=brief,
            samples=samples,
            confirmed=audit_files.confirmed_checks(evidence.main_audits),
        )
        answered = verification.backends.ask(table.AUDIT, question, claim_id)
        added = own_checks if kind == "experiment" else {}
        drafts.append(AuditDraft(question, answered, folder, digests, added))
    return drafts


def audit_variants(verification: Verification, picked: list[str]) -> None:
    """Give each picked claim both audits of the variants that have been judged."""
    drafts: list[AuditDraft] = []
    for claim_id in picked:
        drafts += _draft_variant_audits(verification, claim_id)
    title = "Confirm what the variant audits could not check"
    _write_audits(verification, drafts, title)
