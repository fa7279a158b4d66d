"""The audit's `result_existence` check: are the report's numbers in the results?

A number is founded if the results hold it, or it is a difference, a mean or the like of
theirs. One that is not fails the check only if it is plainly given as a result.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ....base.vocabulary import Vocabulary, words_of
from ...metric_words import arm_of, is_metric
from ..questions import AuditCheck, AuditQuestion, AuditSample
from .citations import Citation, citations_in
from .findings import finding, gravest
from .foundations import LINKING, OF_A_SPREAD, Foundations
from .known_numbers import named_numbers

_SETTING = Vocabulary(
    r"lr learning dropout decay momentum temperature alpha beta gamma lambda epsilon "
    r"eps c smoothing regulari\w+ penalty warmup split\w* held holdout fraction top "
    r"subsampl\w+ noise sparsity prun\w+ mask\w* weights? coefficient strength batch "
    r"confidence probability threshold"
)
# Numbers that a result file need not hold.
_ASIDE = Vocabulary(
    r"s secs? seconds? ms mins? minutes? h hrs? hours? days? gb gib mb tb million "
    r"billion params parameters dollars usd positives? negatives? prevalence "
    r"imbalanc\w+ chance missing ghz bits nats"
)
_OF_OTHERS = re.compile(
    r"et al|\(\d{4}\)|, \d{4}\)|\[\d+\]|literature|published|leaderboard|\bpaper\b"
    r"|(prior|previous|earlier|original) (work|stud|report|result)",
    re.IGNORECASE,
)
_OF_A_TEST = re.compile(
    r"\b[ptzdr]\s*(-value\D*|[=≈])\s*$|cohen|effect size", re.IGNORECASE
)
_RESULT_VERB = Vocabulary(
    r"improv\w+ outperform\w* beats? reach\w* achiev\w+ ris\w+ rose drop\w* "
    r"rais\w+ lifts? scores? fell falls? better worse higher lower supported"
)
_ASSIGNED = re.compile(r"=\s*$")
_MOST_COUNTED = 20_000
_MOST_CITATIONS = 200


def _nearest_words(citation: Citation) -> str:
    return " ".join([*words_of(citation.before)[-3:], *words_of(citation.after)[:2]])


def _is_given_as_a_result(citation: Citation, foundations: Foundations) -> bool:
    nearest = _nearest_words(citation)
    # Of two numbers side by side, only the second may have the unit.
    unit = "".join(re.findall(r"\d( [a-z]+)", citation.after)[:1])
    follows_a_metric = is_metric(" ".join(words_of(citation.before)[-2:]))
    if _SETTING.is_in(nearest) and not follows_a_metric:
        return False
    if _OF_OTHERS.search(citation.sentence) or _OF_A_TEST.search(citation.before):
        return False
    if OF_A_SPREAD.search(citation.before[-25:]) or _ASIDE.is_in(nearest + unit):
        return False
    if "|" in citation.sentence:  # a table's row, whose header is not known here
        return bool(arm_of(citation.sentence)) or is_metric(citation.sentence)
    text = citation.clause
    if _ASSIGNED.search(citation.before):  # as in "k1 = 1.2"
        return is_metric(text) or foundations.is_named_in(text)
    if not LINKING.others_in(words_of(text)):
        text = citation.sentence  # too little to go by, as in "supported, at 0.9"
    is_about_a_result = is_metric(text) or _RESULT_VERB.is_in(text)
    return is_about_a_result or bool(arm_of(text)) or foundations.is_named_in(text)


def _unfounded(
    citations: Sequence[Citation], foundations: Foundations, path: str
) -> Iterator[AuditCheck]:
    held = [each for each in citations if foundations.holds(each)]
    foundations.cited = [float(each.value) for each in held]
    for citation in citations:
        other = foundations.what_else(citation) if citation in held else ""
        if other:
            details = f"{path} has {citation.text}, but {other}"
            yield finding(details, is_sure=False)
        if citation in held or foundations.gives(citation):
            continue
        has_a_unit = _ASIDE.is_in(" ".join(words_of(citation.after)[:1]))
        if _is_given_as_a_result(citation, foundations):
            details = f"the report cites {citation.text}; {path} has not"
            yield finding(details, is_sure=True)
        elif not has_a_unit and not foundations.is_a_setting(citation):
            details = f"{citation.text} in the report could not be traced to {path}"
            yield finding(details, is_sure=False)


def result_existence(question: AuditQuestion, sample: AuditSample) -> AuditCheck:
    """Check that there are results, and that they bear out what is reported."""
    path = sample.result_path
    if not path:
        details = "`results` names no file to check the cited numbers against"
        return AuditCheck(status="not_checked", details=details)

    measured = len(list(islice(named_numbers(sample.result), _MOST_COUNTED + 1)))
    if not measured:
        fault = sample.fault or "holds no finite number"
        return AuditCheck(status="fail", details=f"{path} {fault}")
    if question.subject == "variants":
        # No report cites a variant's numbers yet.
        amount = f"over {_MOST_COUNTED:,}" if measured > _MOST_COUNTED else measured
        details = f"{path} holds {amount} finite numbers"
        return AuditCheck(status="pass", details=details)

    citations = list(citations_in(question.report))
    findings: list[AuditCheck] = []
    if citations:
        foundations = Foundations(question, sample)
        findings += _unfounded(citations[:_MOST_CITATIONS], foundations, path)
    if citations[_MOST_CITATIONS:]:
        details = f"only the first {_MOST_CITATIONS} cited numbers were checked"
        findings.append(finding(details, is_sure=False))
    details = f"every cited number is in {path} ({len(citations)} cited)"
    return gravest(findings, AuditCheck(status="pass", details=details))
