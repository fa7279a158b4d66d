"""The checks that follow values through the code: scaled scores and made-up labels."""

import ast

from ....base.vocabulary import Vocabulary
from ...metric_words import is_metric
from ..questions import AuditCheck
from .code import own_name, quote
from .findings import finding, gravest
from .origins import ValueOrigin, is_name_of_predictions
from .program import Operation, Trace

# Comparing two models' outputs is what these are for.
_AGREEMENT = Vocabulary(
    r"\w*agree\w* fidelity consisten\w+ flips? flipped churn overlap kappa distill\w* "
    r"kd kl pseudo stab\w+ same changed differ\w* corr\w* rand"
)
_NO_RESULT = Vocabulary(
    r"weights? w \w*colou?r\w* shades? alpha sizes? heat\w* plot\w* advantages? adv "
    r"importances? saliency features? probs?"
)
_TRAINING_LOSS = Vocabulary("loss criterion")
_REPORTS = ("classification_report", "confusion_matrix")
_SCORING_A_MODEL = ("score", "cross_val_score")
_TEST_DATA = Vocabulary("test te holdout")


def score_normalization(trace: Trace, paths: list[str]) -> AuditCheck:
    """Fail code that scales scores by their own size, which makes any look good.

    It only warns if the scaled values seem meant for something else, such as a plot.
    """
    findings: list[AuditCheck] = []
    for position, scaling in enumerate(trace.scalings):
        verb = "scales scores by their own maximum, mean or range"
        is_aside = position in trace.harmless or _NO_RESULT.is_in(scaling.context)
        is_used = position in trace.reported or not is_aside
        details = quote(scaling.path, scaling.node, verb)
        findings.append(finding(details, is_sure=is_used and not scaling.may_not_run))
    details = f"no score is divided by its own maximum or mean in {', '.join(paths)}"
    return gravest(findings, AuditCheck(status="pass", details=details))


def _is_scoring(call: Operation) -> bool:
    """Whether a library call compares two things to give a metric."""
    if _AGREEMENT.is_in(call.called):
        return False
    if _TRAINING_LOSS.is_in(call.called):
        return is_metric(call.context.replace("loss", ""))
    return is_metric(call.called) or call.called in _REPORTS


def _labels_of(scoring: Operation) -> list[ValueOrigin]:
    """The operands that serve as labels, by their names or else by their place."""
    labels = [each for each in scoring.operands if each.is_called_labels]
    match scoring.node:
        case ast.Call(args=[ast.Subscript() | ast.Attribute() as column, *_]):
            is_prediction = is_name_of_predictions(own_name(column))
            return labels or ([] if is_prediction else [scoring.operands[0]])
        case _:
            return labels


def _finding_on_labels(scoring: Operation) -> AuditCheck | None:
    def is_from_a_model(origin: ValueOrigin) -> bool:
        return origin.is_predicted or origin.may_be_predicted

    labels = list(filter(is_from_a_model, _labels_of(scoring)))
    # `model.score(X, y)` makes its predictions itself.
    if scoring.called in _SCORING_A_MODEL:
        labels = [each for each in labels if each.is_called_labels]
        is_possible = bool(labels)
    else:
        has_two = len(list(filter(is_from_a_model, scoring.operands))) > 1
        is_possible = has_two and (bool(labels) or is_metric(scoring.context))
    if not is_possible or _AGREEMENT.is_in(scoring.context):
        return None
    is_sure = any(each.is_predicted for each in labels) and not scoring.may_not_run
    verb = "scores" if is_sure else "may score"
    verb += " against labels that come from a model's predictions"
    return finding(quote(scoring.path, scoring.node, verb), is_sure=is_sure)


def made_up_labels(trace: Trace) -> list[AuditCheck]:
    """A finding wherever predictions are scored against a model's output."""
    scorings = [*trace.comparisons, *filter(_is_scoring, trace.library_calls)]
    return [each for each in map(_finding_on_labels, scorings) if each]


def leakage(trace: Trace) -> AuditCheck:
    """Warn of anything that is fitted to data with a name such as `X_test`."""
    findings: list[AuditCheck] = []
    for call in trace.library_calls:
        assert isinstance(call.node, ast.Call)
        is_fitting = call.called in ("fit", "fit_transform", "partial_fit")
        if is_fitting and any(
            _TEST_DATA.is_in(own_name(each)) for each in call.node.args
        ):
            details = quote(call.path, call.node, "fits to test data")
            findings.append(finding(details, is_sure=False))
    details = "nothing is fitted to a variable that is called test data"
    return gravest(findings, AuditCheck(status="pass", details=details))
