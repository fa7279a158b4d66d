"""The `rules` audit. What it cannot decide is `not_checked`, which the engine takes to the operator."""

import re
from contextlib import suppress
from decimal import Decimal

from ...base.values import as_list, as_number, as_object, exact, leaves
from . import code_checks, criterion
from .questions import (
    AuditAnswer,
    AuditCheck,
    AuditCheckStatus,
    AuditQuestion,
    Brief,
    Sample,
    Undecided,
)
from .steering import steering_sweep

_CITED = re.compile(
    r"(?<![\w.,/-])([-−+]?(?:\d+\.\d+(?:e[-+]?\d{1,3})?|\d+(?=\s?%)))(?![\w/]|\.\d)(\s?(?:%|pp|points))?"
)
_BOUND = re.compile(
    r"([<>≤≥]=?|threshold( of)?|at least|at most|target( of)?)\s*$|^\s*(CI|confidence)",
    re.IGNORECASE,
)
_BROAD = re.compile(
    r"\b(comprehensive|extensive|universal|always|across all|consistently|robustly)\w*",
    re.IGNORECASE,
)
_ENOUGH_SEEDS = 3
_TRUTH: dict[str, tuple[AuditCheckStatus, str, AuditCheckStatus, str]] = {
    "dataset": ("pass", "labels come from the dataset", "pass", "real_gt"),
    "synthetic": (
        "pass",
        "labels come from a generator, not a model",
        "warn",
        "synthetic_proxy",
    ),
    "model": (
        "fail",
        "labels come from a model's own output",
        "warn",
        "model_output_proxy",
    ),
}


def _uncited(report: str, known: list[float]) -> tuple[int, list[str]]:
    """How many numbers the report cites, and those that round from nothing in `known`."""
    values = [exact(value) for value in known]
    cited, missing = 0, list[str]()
    for found in _CITED.finditer(report):
        if _BOUND.search(
            report[max(0, found.start() - 16) : found.start()]
        ) or _BOUND.match(report[found.end() :]):
            continue
        number = Decimal(found[1].replace("−", "-"))
        slack = Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)
        scales = (1, 100) if found[2] else (1,)
        cited += 1
        if not any(
            abs(abs(value) * scale - abs(number)) <= slack
            for value in values
            for scale in scales
        ):
            missing.append(found[0].strip())
    return cited, missing


def _result_existence(question: AuditQuestion, sample: Sample) -> AuditCheck:
    claim = question.claim
    if not sample.result_path:
        return AuditCheck(
            status="not_checked",
            details="`results` names no file to check the cited numbers against",
        )
    numbers = [
        number
        for _, value in leaves(sample.result)
        if (number := as_number(value)) is not None
    ]
    if not numbers:
        return AuditCheck(
            status="fail",
            details=f"{sample.result_path} {sample.fault or 'holds no finite number'}",
        )
    if question.subject == "variants":
        return AuditCheck(
            status="pass",
            details=f"{sample.result_path} holds {len(numbers)} finite numbers",
        )
    settings = re.findall(
        r"\d+\.?\d*",
        f"{claim.statement} {claim.criterion} {list(claim.parameters.values())}",
    )
    cited, missing = _uncited(
        question.report, [*numbers, *filter(None, map(as_number, settings))]
    )
    if missing:
        return AuditCheck(
            status="fail",
            details=f"the report cites {', '.join(missing)}; {sample.result_path} has not",
        )
    with suppress(Undecided):
        outcome = criterion.evaluate(claim.criterion, sample.result)
        if claim.main_verdict and outcome.met != (claim.main_verdict == "supported"):
            details = f"reported as {claim.main_verdict}, but {outcome.metric} against `{claim.criterion}`"
            return AuditCheck(status="warn", details=details)
    return AuditCheck(
        status="pass",
        details=f"every cited number is in {sample.result_path} ({cited} cited)",
    )


def _scope(claim: Brief, sample: Sample, report: str) -> AuditCheck:
    word = _BROAD.search(f"{claim.statement} {report}")
    if word is None:
        return AuditCheck(status="pass", details="the wording claims no breadth")
    fields = {**sample.parameters, **as_object(sample.result)}
    seeds = len(as_list(fields.get("seeds"))) or int(
        as_number(fields.get("n_seeds")) or 1
    )
    details = f'"{word[0]}" rests on {seeds} recorded seed{"s" * (seeds != 1)}'
    return AuditCheck(
        status="pass" if seeds >= _ENOUGH_SEEDS else "warn", details=details
    )


def _experiment(question: AuditQuestion, sample: Sample) -> dict[str, AuditCheck]:
    undeclared = ("not_checked", "`ground_truth` is not set", "n/a", "not declared")
    provenance, origin, fidelity, kind = _TRUTH.get(
        sample.ground_truth or "", undeclared
    )
    trees = code_checks.parse_sources(sample.sources)
    unread = AuditCheck(
        status="not_checked", details=trees if isinstance(trees, str) else ""
    )
    return {
        "gt_provenance": AuditCheck(
            status=provenance,
            details=origin + ", as declared" * bool(sample.ground_truth),
        ),
        "score_normalization": unread
        if isinstance(trees, str)
        else code_checks.score_normalization(trees),
        "result_existence": _result_existence(question, sample),
        "dead_code": unread if isinstance(trees, str) else code_checks.dead_code(trees),
        "scope": _scope(question.claim, sample, question.report),
        "eval_type": AuditCheck(status=fidelity, details=kind),
    }


def _checks(question: AuditQuestion, sample: Sample) -> dict[str, AuditCheck]:
    if question.audit == "mechanism":
        return {"steering_coefficient_sweep": steering_sweep(question.claim, sample)}
    checks = _experiment(question, sample)
    for name in (
        question.confirmed
    ):  # another dataset has other labels, so nobody has vouched for those
        new_labels = name == "gt_provenance" and sample.dimension == "dataset"
        if name in checks and checks[name].status == "not_checked" and not new_labels:
            checks[name] = AuditCheck(
                status="pass",
                details="the operator confirmed this for the main experiment",
            )
    return checks


def audit(question: AuditQuestion) -> AuditAnswer:
    if question.subject == "main":
        return AuditAnswer(checks=_checks(question, question.samples[0]))
    return AuditAnswer(
        variants={sample.name: _checks(question, sample) for sample in question.samples}
    )
