"""Where a verify tree keeps its files, and what claim ids look like."""

import re
from collections.abc import Iterable

# The study that is being verified.
PLAN = "refine-logs/EXPERIMENT_PLAN.md"
RESULTS = "refine-logs/EXPERIMENT_RESULTS.md"
TRACKER = "refine-logs/EXPERIMENT_TRACKER.md"
MAIN_VERDICTS = "refine-logs/main-experiment-verdicts.json"

# What a verification writes, whichever tool runs it.
VERIFY = "verify"
REPORT = "verify/VERIFY_REPORT.md"
INTEGRITY = "verify/INTEGRITY_AUDIT.md"
PICK = "verify/STAGE2_PICK.json"
AUDIT_FILES = {"experiment": "EXPERIMENT_AUDIT", "mechanism": "MECHANISM_AUDIT"}

# In a variant's folder. Only gatedeck writes the first.
VARIANT_FILE = "variant.json"
RESULT_FILE = "result.json"
COST_FILE = "cost.json"
VERDICT_FILE = "verdict.json"

# Only other tools write this one.
CLAIMS_LEDGER = "claims_ledger.json"

# Only gatedeck writes these. The lock is in the workspace's private folder.
RUN_STATE = "verify/RUN.json"
ANSWERS = "verify/.answers"
SET_ASIDE = "verify/.set-aside"
CONFIRMATIONS = "state/judgments.jsonl"
ENGINE_LOCK = "verify.lock"
# In a claim's folder: reruns of its main experiment, and the unchanged one's tag.
CONTROLS_FOLDER = "controls"
MAIN_CONTROL = "main-control"
# In the folder of a variant or a control, before the seed's number.
SEED_FOLDER_PREFIX = "seed-"

# The start of the id of a run that resumes another tool.
RESUME_RUN = "resume-"

# C1, c1, C1.2, C3a, CM or H2, each perhaps with a version, as in C3_v2.
CLAIM_ID = r"(?:[Cc]\d+(?:\.\d+)?[A-Za-z]?|C[A-Z]\d*|[A-Z]\d+[a-z]?)(?:_[vV]\d+)?"

_LEADING_ID = rf"\W*(?:[Cc]laim\s+)?\W*({CLAIM_ID})(?![A-Za-z0-9])"
# The first word of a name with its version, after any "claim" that a number follows.
_FOLDER_ID = r"(?:claim[_-]?(?=\d))?([^_\s-]+(?:_[vV]\d+(?![^_-]))?)"
_PADDED_DIGITS = 9


def _upper_first(text: str) -> str:
    return text[0].upper() + text[1:]


def leading_id(text: str) -> str | None:
    """Return the claim id that a cell, bullet or heading starts with, if any."""
    match = re.match(_LEADING_ID, text)
    if match is None:
        return None
    return _upper_first(match[1])


def folder_id(name: str) -> str:
    """Return the id in a claim folder's name: C1 for `c1_it_helps` or `claim-1`."""
    match = re.match(_FOLDER_ID, name, re.IGNORECASE)
    claim_id = match[1] if match else name
    if claim_id[0].isdigit():
        return f"C{claim_id}"
    return _upper_first(claim_id)


def _pad_numbers(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_PADDED_DIGITS), text.lower())


def natural_order(ids: Iterable[str]) -> list[str]:
    """Sort ids by the value of their numbers, so that C2 comes before C10."""
    return sorted(ids, key=_pad_numbers)
