"""Phase 8: whether each variant's result supports its claim, kept in verdict.json.

The judgment is made once for a criterion. The file's other fields follow from the main
verdict and the variant audit, and are brought up to date whenever those may change.
"""

from pathlib import Path

from ...base.files.read import read_json, read_object
from ...base.files.records import FORMAT
from ...base.files.write import write_json
from ...base.values import Object
from .. import outcomes
from ..comparison.models import RawMetric
from ..evidence.aliases import Severity
from ..explain import support_text
from ..layout import VERDICT_FILE
from ..models import Claim, Variant
from ..phases import Phase
from ..roles import table
from ..roles.questions import ClaimBrief, JudgeQuestion
from . import seeds
from .artifacts import set_aside
from .sameness import has_same_results
from .variant_jobs import load_job
from .verification import Verification


def _short_name(metric: RawMetric) -> str:
    """The name that a criterion would use: `gain` for `metrics.gain`."""
    return metric.name.split(".")[-1]


def _agreement_fields(claim: Claim, *, supported: bool) -> Object:
    main_verdict = claim.evidence.main_verdict
    if main_verdict is None:
        return {}
    agrees = outcomes.agreement(supported, main_verdict.value)
    return {
        "main_experiment_verdict": support_text(main_verdict.value),
        "consistent_with_main_experiment": "pass" if agrees else "fail",
    }


def _integrity_fields(claim: Claim, variant: Variant) -> Object:
    breakdown: dict[str, Severity | None] = {
        audit.kind: outcomes.for_variant(audit, variant.tag)
        for audit in claim.evidence.variant_audits.present
    }
    status = outcomes.combined(list(breakdown.values()))
    if status is None:
        return {}
    return {"integrity_status": status, "integrity_breakdown": breakdown}


def _delta(
    verification: Verification, brief: ClaimBrief, variant: Variant
) -> str | None:
    """How far the variant is from the main experiment, in the criterion's metric."""
    metrics = verification.raw_metrics(brief.id, variant)
    for metric in metrics:
        if metric.difference is not None and _short_name(metric) in brief.criterion:
            return f"{metric.difference:+.4g} in {metric.name}"
    return None


def _results_by_seed(variant: Variant) -> list[object]:
    job = load_job(variant.folder)
    if job is None or not job.record.seeds:
        return []
    return [read_json(task.result) for task in job.tasks]


def _are_alike(criterion: str, results: list[object]) -> bool:
    """Whether several seeds gave one and the same result."""
    return len(results) > 1 and all(
        has_same_results(criterion, results[0], other) for other in results[1:]
    )


def _judge_variant(
    verification: Verification,
    claim_id: str,
    brief: ClaimBrief,
    variant: Variant,
    result: Path,
) -> None:
    variant_id = f"{claim_id}/{variant.tag}"
    by_seed = _results_by_seed(variant)
    intervals = seeds.intervals(brief.criterion, by_seed)
    digests = verification.digests([verification.workspace.relative(result)])
    question = JudgeQuestion(
        claim_id=claim_id,
        statement=brief.statement,
        criterion=brief.criterion,
        variant=variant.tag,
        result=verification.read_result(result),
    )
    answered = verification.backends.ask(table.JUDGE, question, variant_id)
    judgment = answered.answer
    supported = judgment.claim_supported == "pass"
    verdict = {
        "format": FORMAT,
        "variant_tag": variant.tag,
        "dimension": variant.dimension,
        "claim_id": claim_id,
        "claim_statement": brief.statement,
        "main_experiment_metric": brief.main_metric,
        "criterion": brief.criterion,
        "delta": _delta(verification, brief, variant),
        **judgment.model_dump(),
        "intervals": [interval._asdict() for interval in intervals],
        "seeds_alike": _are_alike(brief.criterion, by_seed),
        **_agreement_fields(verification.claim(claim_id), supported=supported),
        **answered.author,
        "input_digests": digests,
    }
    path = variant.folder / VERDICT_FILE
    set_aside(verification.workspace, path)  # any that is there no longer serves
    write_json(path, verdict)
    verification.inform(
        f"[verify] {variant_id} claim_supported={judgment.claim_supported}"
    )
    for interval in intervals:
        verification.inform(f"[verify] {variant_id} {interval}")


def judge(verification: Verification, claim_id: str) -> None:
    """Judge each of the claim's variants and controls with a result and no judgment."""
    brief = verification.brief(claim_id)
    evidence = verification.claim(claim_id).evidence
    for variant in evidence.variants_and_controls:
        result = variant.main_result
        is_outdated = variant.criterion not in ("", brief.criterion)
        if variant.is_judged and not is_outdated:
            reason = f"{claim_id}/{variant.tag} has its verdict"
            verification.log_skip(Phase.JUDGE, reason)
        elif result and not variant.unticked and not variant.crashed:
            _judge_variant(verification, claim_id, brief, variant, result)


def _refresh_verdict(claim: Claim, variant: Variant) -> None:
    path = variant.folder / VERDICT_FILE
    if variant.support is None or not path.is_file():
        return
    stored = read_object(path)
    if "format" not in stored:
        return  # another tool wrote it, and it is not ours to edit
    verdict = {
        key: value for key, value in stored.items() if not key.startswith("integrity_")
    }
    verdict |= _agreement_fields(claim, supported=variant.support.value)
    if variant in claim.evidence.variants:  # a control is not audited
        verdict |= _integrity_fields(claim, variant)
    if verdict != stored:
        write_json(path, verdict)


def refresh_verdicts(verification: Verification) -> None:
    """Bring the agreement and integrity in every verdict.json up to date."""
    for claim in verification.reread().claims:
        for variant in claim.evidence.variants_and_controls:
            _refresh_verdict(claim, variant)
    verification.reread()
