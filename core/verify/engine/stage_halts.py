"""`--stop-after-stage`: a checkpoint after Stage 1 or 2, with a table to look over."""

from collections.abc import Sequence
from typing import Literal

from ...base.values import as_text, jsonable
from ...checkpoints.models import Question
from ..asking import RESUME_ARGUMENTS, Aborted
from ..models import Variant
from ..records import StageHaltPlan
from .verification import Verification
from .writeup.integrity import admission_row

_METRICS_PER_VARIANT = 12


def _audit_table(verification: Verification, claim_ids: Sequence[str]) -> StageHaltPlan:
    """After Stage 1: each claim's audits, and whether they admit it."""
    return StageHaltPlan(
        stage=1,
        columns=["Claim", "Experiment", "Mechanism", "Combined", "Decision"],
        rows=[admission_row(verification.claim(claim_id)) for claim_id in claim_ids],
        claims=list(claim_ids),
    )


def _metric_rows(
    verification: Verification, claim_id: str, variant: Variant
) -> list[list[str]]:
    """A variant's first few numbers, led by those that the criterion names."""
    metrics = () if variant.crashed else verification.raw_metrics(claim_id, variant)
    if not metrics:
        reason = "unticked" if variant.unticked else variant.run_status
        return [[claim_id, variant.tag, "no result", reason, ""]]
    rows: list[list[str]] = []
    for metric in metrics[:_METRICS_PER_VARIANT]:
        values = [as_text(metric.value), as_text(metric.main)]
        rows.append([claim_id, variant.tag, metric.name, *values])
    return rows


def _result_table(
    verification: Verification, claim_ids: Sequence[str]
) -> StageHaltPlan:
    """After Stage 2: each variant's raw numbers beside the main experiment's."""
    rows: list[list[str]] = []
    for claim_id in claim_ids:
        claim = verification.claim(claim_id)
        for variant in claim.evidence.variants:
            rows += _metric_rows(verification, claim.id, variant)
    return StageHaltPlan(
        stage=2,
        columns=["Claim", "Variant", "Name", "Value", "Main"],
        rows=rows,
        claims=list(claim_ids),
    )


def halt_after(
    verification: Verification, stage: Literal[1, 2], claim_ids: Sequence[str]
) -> None:
    """Ask the operator whether to go on, if the run is to halt after this stage."""
    if stage not in verification.options.stop_after:
        return
    if stage in verification.state.halts_passed:
        return
    verification.reread()
    if stage == 1:
        plan = _audit_table(verification, claim_ids)
        detail = ""
    else:
        plan = _result_table(verification, claim_ids)
        detail = "No judgment, variant audit or robustness has been worked out yet."
    verification.inform(f"Stage {stage} complete — halted by STOP_AFTER_STAGE={stage}.")
    for row in plan.rows:
        verification.inform(f"- {'  '.join(row)}".rstrip())

    question = Question(
        kind="stage-halt",
        title=f"Stage {stage} is complete for {', '.join(claim_ids)}",
        detail=detail,
        plan=jsonable(plan),
        resume=RESUME_ARGUMENTS,
    )
    collector_id = f"{verification.state.run_id}-stage-{stage}"
    checkpoint = verification.ask(lambda: question, collector_id)
    if not checkpoint.approved:
        raise Aborted(checkpoint)
    verification.save(halts_passed=[*verification.state.halts_passed, stage])
