"""The names and words that real verify trees use, beside the specified ones.

Agents write these trees, and they drift from the format. In each tuple the names are
in order of preference. Keys are compared in lower case. The keys of judgments and costs
are not listed, since `keys` and `cost` read them by their words.
"""

import re
from typing import Literal

from ...base.values import as_object, as_text

# The verdict of an audit, or of one of its checks.
Severity = Literal["pass", "warn", "fail", "n/a"]

# Audits. Here the specified name comes first.
MAIN_AUDIT_FOLDERS = ("main_experiment_audit", "baseline_audit", "main_audit")
VARIANT_AUDIT_FOLDERS = ("variant_audit", "variants_audit", "variant_audits")
# Patterns of whole keys.
AUDIT_VERDICT = (
    "overall_verdict",
    r"(phase_?\d+_)?((variant|mechanism|experiment)_)?integrity_verdict",
    r"(overall_|final_)?integrity(_status)?",
    r"(final_|audit_)?verdict",
    r"overall(_status)?",
)
CHECK_STATUS = ("integrity_status", "status", "verdict", "result", "overall_verdict")
CHECK_DETAILS = ("details", "note", "notes", "detail", "reason", "evidence")
VARIANT_NAME = re.compile(r"variant(_(tag|id|name|model))?|tag", re.IGNORECASE)

# The files in a variant's folder. A judgment says whether a result supports the claim.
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

# A claim's wording, and the main experiment's deciding number in prose.
STATEMENT = ("claim_statement", "claim_text")
MAIN_METRIC = ("main_experiment_metric", "baseline_metric", "metric", "key_stats")

# The Stage 2 pick, and a claim in any list of claims.
PICKED = ("picked_claims", "picked", "picked_claim", "selected_claims")
CLAIM_ID = ("claim_id", "id", "claim")

# How a value may start. Prose often follows the word.
_NOT_SUPPORTED = (
    r"not support|unsupport|partial|mixed|inconclusive|falsif|reject|refut|untested"
    r"|weak|supported in part|not (established|confirmed)|does not (support|hold)"
)
_SUPPORTED = r"(fully |strongly )?support|established|confirmed|holds"
_NO = (
    r"(fail(ed|s)?|false|no|partial(ly)?|disagree[sd]?|inconsistent|diverge[sd]?"
    r"|(does )?not (consistent|agree))\b"
)
_YES = r"(pass(ed|es)?|true|yes|agree[sd]?|consistent)\b"
_TAKEN_BACK = r"\b(not support|unsupport|fail|only on|partial)|^\w+ (no|false)$"
# One word, and then at most a remark or what the word is about.
_PLAIN_ANSWER = (
    r"\W*(fully |strongly )?\w+\s*($|[^\w\s]|(with|by|the|in|on|under|across|at)\b)"
)


def _words(value: object) -> str:
    """Reduce a value to lower-case words: `PASS_with_WARN` to `pass with warn`."""
    text = as_text(value).lower().replace("n/a", "na")
    return " ".join(re.findall(r"[a-z]+", text))


def _qualified_pass(words: str) -> Severity | None:
    """Read a verdict that starts with "pass", and may go on to take that back."""
    if re.search(r"\bfail\b", words):
        return None
    if re.search(r"(?<!no )warn", words):
        return "warn"
    return "pass"


def parse_severity(value: object) -> Severity | None:
    """Read an audit's verdict from a word, or from an object with a status.

    A word that is not known gives None, which must never be taken for a pass.
    """
    fields = as_object(value)
    if fields:
        for key in CHECK_STATUS:
            if key in fields:
                return parse_severity(fields[key])
        return None
    words = _words(value)
    if re.match(r"(pass(ed)?|true)\b", words):
        return _qualified_pass(words)
    if re.match(r"warn(ing|ed)?\b", words):
        return "warn"
    if re.match(r"(fail(ed|ure)?|false)\b", words):
        return "fail"
    if re.match(r"(na|not applicable)\b", words):
        return "n/a"
    return None


def parse_support_word(value: object) -> bool | None:
    """Read "supported" and its like. Anything short of plain support is False."""
    words = _words(value)
    if re.match(_NOT_SUPPORTED, words):
        return False
    if re.match(_SUPPORTED, words):
        return True
    return None


def parse_yes_or_no(value: object) -> bool | None:
    """Read "pass", "true" or "agrees", and their opposites."""
    words = _words(value)
    if re.match(_NO, words):
        return False
    if re.match(_YES, words):
        return True
    return None


def parse_support(value: object) -> bool | None:
    """Read a field that can only mean support, in which "pass" means it too."""
    supported = parse_support_word(value)
    if supported is None:
        return parse_yes_or_no(value)
    return supported


def is_hedged(value: object) -> bool:
    """Whether a value that starts with a yes takes it back, or is no answer."""
    text = as_text(value).strip().lower()
    if re.search(_TAKEN_BACK, _words(value)):
        return True
    return re.match(_PLAIN_ANSWER, text) is None
