"""The halts after Stage 1 and Stage 2, each a checkpoint with a table to look over."""

import re
from collections.abc import Sequence

from ...base.values import as_text, jsonable
from ...checkpoints.models import Question
from ..evidence.metrics import claim_metrics
from ..records import StageHaltPlan
from ..roles.backends import RESUME, Aborted
from .verification import Verification
from .writeup import gate_rows

_NUMBERS_PER_VARIANT = 12


def _audits(verification: Verification, ids: Sequence[str]) -> StageHaltPlan:
    columns = ["Claim", "Experiment", "Mechanism", "Combined", "Decision"]
    return StageHaltPlan(
        stage=1,
        columns=columns,
        rows=gate_rows([verification.claim(name) for name in ids]),
        claims=list(ids),
    )


def _numbers(verification: Verification, ids: Sequence[str]) -> StageHaltPlan:
    rows: list[list[str]] = []
    for claim in map(verification.claim, ids):
        judged_by = re.findall(r"[^\W\d]\w*", verification.brief(claim.id).criterion)
        for variant in claim.evidence.variants:
            metrics = (
                []
                if variant.crashed
                else claim_metrics(
                    verification.root, verification.settings, claim.id, variant
                )
            )
            metrics.sort(
                key=lambda metric: metric.name.rpartition(".")[2] not in judged_by
            )
            cells = [
                [m.name, as_text(m.value), as_text(m.main)]
                for m in metrics[:_NUMBERS_PER_VARIANT]
            ]
            absent = [
                "no result",
                "unticked" if variant.unticked else variant.run_status,
                "",
            ]
            rows += [[claim.id, variant.tag, *row] for row in cells or [absent]]
    return StageHaltPlan(
        stage=2,
        columns=["Claim", "Variant", "Name", "Value", "Main"],
        rows=rows,
        claims=list(ids),
    )


def halt_after(verification: Verification, stage: int, ids: Sequence[str]) -> None:
    if (
        stage not in verification.options.stop_after
        or stage in verification.state.halts_passed
    ):
        return
    verification.reread()
    plan = (_audits if stage == 1 else _numbers)(verification, ids)
    verification.inform(f"Stage {stage} complete — halted by STOP_AFTER_STAGE={stage}.")
    for row in plan.rows:
        verification.inform(f"- {'  '.join(row)}".rstrip())
    question = Question(
        kind="stage-halt",
        title=f"Stage {stage} is complete for {', '.join(ids)}",
        detail=""
        if stage == 1
        else "No judgment, variant audit or robustness has been worked out yet.",
        plan=jsonable(plan),
        resume=RESUME,
    )
    checkpoint = verification.ask(
        lambda: question, f"{verification.state.run_id}-stage-{stage}"
    )
    if not checkpoint.approved:
        raise Aborted(checkpoint)
    verification.save(halts_passed=[*verification.state.halts_passed, stage])
