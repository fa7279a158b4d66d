"""Phase 8, and the fields of verdict.json that follow from the main verdict and the audit."""

from ...base.files.read import read_json, read_object
from ...base.files.records import FORMAT
from ...base.files.write import write_json
from ...base.values import Object
from .. import rules
from ..evidence.aliases import Severity
from ..evidence.metrics import claim_metrics
from ..models import Claim, Variant
from ..roles import table
from ..roles.questions import JudgeQuestion
from . import audits
from .artifacts import VERDICT_FILE, set_aside
from .verification import Verification


def _agreement(claim: Claim, supported: bool) -> Object:
    main = claim.evidence.main_verdict
    if main is None:
        return {}
    return {
        "main_experiment_verdict": rules.support_text(main.value),
        "consistent_with_main_experiment": "pass"
        if rules.agreement(supported, main.value)
        else "fail",
    }


def _delta(
    verification: Verification, claim: Claim, variant: Variant, criterion: str
) -> str | None:
    paired = [
        m
        for m in claim_metrics(
            verification.root, verification.settings, claim.id, variant
        )
        if m.difference is not None
    ]
    metric = next((m for m in paired if m.name.rpartition(".")[2] in criterion), None)
    return f"{metric.difference:+.4g} in {metric.name}" if metric else None


def judge(verification: Verification, claim_id: str) -> None:
    claim, brief = verification.claim(claim_id), verification.brief(claim_id)
    for variant in claim.evidence.variants:
        name, result = f"{claim_id}/{variant.tag}", variant.main_result
        if variant.support or variant.recorded_agreement:
            verification.skipped(8, f"{name} has its verdict")
        elif result and not variant.unticked and not variant.crashed:
            digests = verification.digests([verification.workspace.relative(result)])
            question = JudgeQuestion(
                claim_id=claim_id,
                statement=brief.statement,
                criterion=brief.criterion,
                variant=variant.tag,
                result=read_json(result),
            )
            answered = verification.backends.ask(table.JUDGE, question, name)
            verdict = {
                "format": FORMAT,
                "variant_tag": variant.tag,
                "dimension": variant.dimension,
                "claim_id": claim_id,
                "claim_statement": brief.statement,
                "main_experiment_metric": brief.main_metric,
                "delta": _delta(verification, claim, variant, brief.criterion),
                **answered.answer.model_dump(),
                **_agreement(claim, answered.answer.claim_supported == "pass"),
                **answered.author,
                "input_digests": digests,
            }
            set_aside(
                verification.workspace, variant.folder / VERDICT_FILE
            )  # one that could not be read
            write_json(variant.folder / VERDICT_FILE, verdict)
            verification.inform(
                f"[verify] {name} claim_supported={verdict['claim_supported']}"
            )


def stamp(verification: Verification, claim: Claim) -> None:
    """Bring the derived fields of the engine's own verdicts up to date. The judgment itself never changes."""
    found = claim.evidence.variant_audits
    for variant in claim.evidence.variants:
        path = variant.folder / VERDICT_FILE
        if (
            variant.support is None
            or not path.is_file()
            or "format" not in (before := read_object(path))
        ):
            continue
        verdict = {
            key: value
            for key, value in before.items()
            if not key.startswith("integrity_")
        }
        verdict |= _agreement(claim, variant.support.value)
        breakdown: dict[str, Severity | None] = {
            audit.kind: rules.for_variant(audit, variant.tag) for audit in found.present
        }
        if status := rules.combined(list(breakdown.values())):
            verdict |= {"integrity_status": status, "integrity_breakdown": breakdown}
        if verdict != before:
            write_json(path, verdict)


def log_variant_audit(verification: Verification, claim: Claim) -> None:
    found = claim.evidence.variant_audits
    for outcome in claim.assessment.outcomes:
        if not outcome.left_out:
            lead, status = (
                f"[variant-audit] claim={claim.id} variant={outcome.variant.tag}",
                outcome.integrity,
            )
            action = {"fail": "exclude", "warn": "include-with-warn"}.get(
                status or "", "include"
            )
            verification.inform(
                f"{lead} {audits.verdict_fields(found, outcome.variant.tag)} combined={status}"
            )
            audits.log_sources(verification, lead, found)
            verification.inform(f"{lead} integrity_status={status} action={action}")
