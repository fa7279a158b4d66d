"""The audit role of the `rules` back end.

What it cannot decide is `not_checked`, which the engine takes to the operator.
"""

import re
from dataclasses import dataclass

from ...base.values import as_list, as_number, as_object
from . import code_checks
from .cited_numbers import result_existence
from .questions import (
    AuditAnswer,
    AuditCheck,
    AuditCheckStatus,
    AuditQuestion,
    AuditSample,
)
from .steering import steering_sweep

_SWEEPING_WORD = re.compile(
    r"\b(comprehensive|extensive|universal|always|across all|consistently|robustly)\w*",
    re.IGNORECASE,
)
_SEEDS_FOR_A_SWEEPING_WORD = 3


@dataclass(frozen=True)
class _LabelOrigin:
    """What the two checks on an experiment's labels give for one `ground_truth`."""

    provenance_status: AuditCheckStatus
    provenance: str
    eval_type_status: AuditCheckStatus
    eval_type: str


# The rules take the declared `ground_truth` on trust.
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


def _recorded_seeds(sample: AuditSample) -> int:
    """Return how many seeds the result or the parameters record. One by default."""
    fields = {**sample.parameters, **as_object(sample.result)}
    seeds = as_list(fields.get("seeds"))
    if seeds:
        return len(seeds)
    return int(as_number(fields.get("n_seeds")) or 1)


def _scope(question: AuditQuestion, sample: AuditSample) -> AuditCheck:
    """Check that a word such as "always" has enough seeds behind it."""
    word = _SWEEPING_WORD.search(f"{question.claim.statement} {question.report}")
    if word is None:
        return AuditCheck(status="pass", details="the wording claims no breadth")
    seeds = _recorded_seeds(sample)
    noun = "seed" if seeds == 1 else "seeds"
    details = f'"{word[0]}" rests on {seeds} recorded {noun}'
    if seeds < _SEEDS_FOR_A_SWEEPING_WORD:
        return AuditCheck(status="warn", details=details)
    return AuditCheck(status="pass", details=details)


def _experiment_checks(
    question: AuditQuestion, sample: AuditSample
) -> dict[str, AuditCheck]:
    try:
        trees = code_checks.parse_sources(sample.sources)
    except code_checks.UncheckableCode as error:
        normalization = AuditCheck(status="not_checked", details=str(error))
        dead_code = normalization
    else:
        normalization = code_checks.score_normalization(trees)
        dead_code = code_checks.dead_code(trees)

    labels = _LABEL_ORIGINS[sample.ground_truth]
    provenance = AuditCheck(status=labels.provenance_status, details=labels.provenance)
    eval_type = AuditCheck(status=labels.eval_type_status, details=labels.eval_type)
    return {
        "gt_provenance": provenance,
        "score_normalization": normalization,
        "result_existence": result_existence(question, sample),
        "dead_code": dead_code,
        "scope": _scope(question, sample),
        "eval_type": eval_type,
    }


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
