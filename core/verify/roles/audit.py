"""The audit role of the `rules` back end.

What it cannot decide is `not_checked`, which the engine takes to the operator.
"""

from dataclasses import dataclass

from .checks import arms, arms_in_report, code, flow, tracing
from .checks.cited_numbers import result_existence
from .checks.code import SyntaxTrees
from .checks.findings import gravest
from .checks.scope import scope
from .checks.steering import steering_sweep
from .questions import (
    AuditAnswer,
    AuditCheck,
    AuditCheckStatus,
    AuditQuestion,
    AuditSample,
)

_ORDER = (
    *("gt_provenance", "score_normalization", "result_existence", "dead_code"),
    *("scope", "eval_type", "arms", "leakage"),
)


@dataclass(frozen=True)
class _LabelOrigin:
    """What the two checks on an experiment's labels give for one `ground_truth`."""

    provenance_status: AuditCheckStatus
    provenance: str
    eval_type_status: AuditCheckStatus
    eval_type: str


# The declared `ground_truth` is taken on trust, unless the code shows otherwise.
_LABEL_ORIGINS: dict[str | None, _LabelOrigin] = {
    "dataset": _LabelOrigin(
        provenance_status="pass",
        provenance="labels come from the dataset, as declared",
        eval_type_status="pass",
        eval_type="real_gt",
    ),
    "synthetic": _LabelOrigin(
        provenance_status="pass",
        provenance="labels come from a generator, not a model, as declared",
        eval_type_status="warn",
        eval_type="synthetic_proxy",
    ),
    "model": _LabelOrigin(
        provenance_status="fail",
        provenance="labels come from a model's own output, as declared",
        eval_type_status="warn",
        eval_type="model_output_proxy",
    ),
    None: _LabelOrigin(
        provenance_status="not_checked",
        provenance="`ground_truth` is not set",
        eval_type_status="n/a",
        eval_type="not declared",
    ),
}


def _declared_labels(sample: AuditSample) -> dict[str, AuditCheck]:
    labels = _LABEL_ORIGINS[sample.ground_truth]
    return {
        "gt_provenance": AuditCheck(
            status=labels.provenance_status, details=labels.provenance
        ),
        "eval_type": AuditCheck(
            status=labels.eval_type_status, details=labels.eval_type
        ),
    }


def _code_checks(trees: SyntaxTrees, provenance: AuditCheck) -> dict[str, AuditCheck]:
    trace = tracing.trace(trees)
    return {
        # What the code shows beats what `ground_truth` declares.
        "gt_provenance": gravest(flow.made_up_labels(trace), provenance),
        "score_normalization": flow.score_normalization(trace, list(trees)),
        "dead_code": code.dead_code(trees),
        "leakage": flow.leakage(trace),
    }


def _swapped_arms(
    question: AuditQuestion, sample: AuditSample, trees: SyntaxTrees
) -> list[AuditCheck]:
    statement = question.claim.statement
    return [
        *arms.in_code(trees, statement),
        *arms.in_results(sample.result, statement),
        *arms_in_report.in_report(question.report, sample.result),
    ]


def _experiment_checks(
    question: AuditQuestion, sample: AuditSample
) -> dict[str, AuditCheck]:
    checks = _declared_labels(sample)
    trees: SyntaxTrees = {}
    try:
        trees = code.parse_sources(sample.sources)
        checks |= _code_checks(trees, checks["gt_provenance"])
    except (code.UncheckableCode, RecursionError) as error:
        unread = AuditCheck(status="not_checked", details=str(error))
        checks |= {"score_normalization": unread, "dead_code": unread}
    checks["result_existence"] = result_existence(question, sample)
    checks["scope"] = scope(question, sample, trees)
    swapped = _swapped_arms(question, sample, trees)
    # Finding none proves little, since the arms may have any names.
    if swapped:
        checks["arms"] = gravest(swapped, swapped[0])
    return {name: checks[name] for name in _ORDER if name in checks}


def _checks(question: AuditQuestion, sample: AuditSample) -> dict[str, AuditCheck]:
    if question.audit == "mechanism":
        return {"steering_coefficient_sweep": steering_sweep(question.claim, sample)}

    checks = _experiment_checks(question, sample)
    for name in question.confirmed:
        if name == "gt_provenance" and sample.dimension == "dataset":
            # Another dataset has other labels, and nobody has vouched for those.
            continue
        if name in checks and checks[name].status == "not_checked":
            details = "the operator confirmed this for the main experiment"
            checks[name] = AuditCheck(status="pass", details=details)
    return checks


def audit(question: AuditQuestion) -> AuditAnswer:
    """Run the checks on the main experiment, or on each variant."""
    if question.subject == "main":
        return AuditAnswer(checks=_checks(question, question.samples[0]))
    by_tag = {sample.name: _checks(question, sample) for sample in question.samples}
    return AuditAnswer(variants=by_tag)
