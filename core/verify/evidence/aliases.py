"""The one table of how real trees drift. In each tuple the specified name comes first."""

import re
from typing import Literal

from ...base.values import as_object, as_text

Severity = Literal["pass", "warn", "fail", "n/a"]

MAIN_AUDIT_FOLDERS = ("main_experiment_audit", "baseline_audit", "main_audit")
VARIANT_AUDIT_FOLDERS = ("variant_audit", "variants_audit", "variant_audits")
AUDIT_VERDICT = (
    "overall_verdict",
    "phase2_integrity_verdict",
    "phase9_variant_integrity_verdict",
    "mechanism_integrity_verdict",
    "integrity_verdict",
    "integrity_status",
    "verdict",
    "overall",
)
CHECK_STATUS = ("status", "verdict", "result", "overall_verdict")
CHECK_DETAILS = ("details", "note", "notes", "detail", "reason", "evidence")
VARIANT_NAME = ("variant_tag", "variant", "variant_id", "variant_name", "variant_model")
JUDGMENT_FILES = ("verdict.json", "result_to_claim.json")
JUDGMENT_LIKE = re.compile(
    r"verdict|result.?to.?claim|judge?ment|judg(e|ed)\.|claim.?support", re.IGNORECASE
)
OLD_COPY = re.compile(
    r"(^|[^a-z])(old|bak|backup|prev|previous|orig|copy|archive)([^a-z]|$)",
    re.IGNORECASE,
)
NOT_A_RESULT = re.compile(
    r"cost|config|audit|review|manifest|^variant\.json$", re.IGNORECASE
)
SUPPORT = (
    "claim_supported",
    "variant_claim_verdict",
    "variant_claim_supported",
    "supports_claim",
)
AGREEMENT = (
    "consistent_with_main_experiment",
    "agrees_with_main_experiment",
    "agreement_with_main_experiment",
    "consistent_with_baseline",
    "agrees_with_baseline",
    "robustness_contribution",
)
# Support when it says "supported", but agreement when it says "pass".
SUPPORT_OR_AGREEMENT = ("variant_verdict",)
MAIN_VERDICT = ("binary_verdict", "main_experiment_verdict", "baseline_verdict")
MAIN_METRIC = ("main_experiment_metric", "baseline_metric", "metric")
PICKED = ("picked_claims", "picked", "picked_claim", "selected_claims")
CLAIM_ID = ("claim_id", "id", "claim")
GPU_HOURS = (
    "gpu_hours",
    "total_gpu_hours",
    "gpu_hours_total",
    "gpu_h",
    "gpu_h_estimate",
)
NOT_SPEND = re.compile(r"estimat|remain|budget|cap|project|plan|limit")


def _words(value: object) -> str:
    text = as_text(value).lower().replace("n/a", "na")
    return " ".join(re.findall(r"[a-z]+", text))


def severity(value: object) -> Severity | None:
    """None for a word that is not known, which must never be taken for a pass."""
    if fields := as_object(value):
        return next(
            (severity(fields[key]) for key in CHECK_STATUS if key in fields), None
        )
    words = _words(value)
    if re.match(r"(pass(ed)?|true)\b", words):
        return (
            None
            if re.search(r"\bfail\b", words)
            else "warn"
            if re.search(r"(?<!no )warn", words)
            else "pass"
        )
    if re.match(r"warn(ing|ed)?\b", words):
        return "warn"
    if re.match(r"(fail(ed|ure)?|false)\b", words):
        return "fail"
    return "n/a" if re.match(r"(na|not applicable)\b", words) else None


def support_word(value: object) -> bool | None:
    """Anything short of unambiguous support is not support. Prose may follow the word."""
    words = _words(value)
    negative = r"not support|unsupport|partial|mixed|inconclusive|falsif|reject|refut|untested|weak|supported in part"
    return (
        False
        if re.match(negative, words)
        else True
        if re.match(r"(fully )?support", words)
        else None
    )


def pass_word(value: object) -> bool | None:
    words = _words(value)
    if re.match(
        r"(fail(ed|s)?|false|no|partial|disagree[sd]?|inconsistent|diverge[sd]?)\b",
        words,
    ):
        return False
    return (
        True
        if re.match(r"(pass(ed|es)?|true|yes|agree[sd]?|consistent)\b", words)
        else None
    )


def support(value: object) -> bool | None:
    found = support_word(value)
    return pass_word(value) if found is None else found
