"""Where a verify tree keeps its files, and what claim ids look like."""

import re
from collections.abc import Iterable

VERIFY = "verify"
PLAN = "refine-logs/EXPERIMENT_PLAN.md"
RESULTS = "refine-logs/EXPERIMENT_RESULTS.md"
TRACKER = "refine-logs/EXPERIMENT_TRACKER.md"
MAIN_VERDICTS = "refine-logs/main-experiment-verdicts.json"
REPORT = "verify/VERIFY_REPORT.md"
INTEGRITY = "verify/INTEGRITY_AUDIT.md"
PICK = "verify/STAGE2_PICK.json"
RUN_STATE = "verify/RUN.json"
ANSWERS = "verify/.answers"
SET_ASIDE = "verify/.set-aside"
CLAIMS_LEDGER = "claims_ledger.json"
AUDIT_FILES = {"experiment": "EXPERIMENT_AUDIT", "mechanism": "MECHANISM_AUDIT"}
ENGINE_LOCK = "verify.lock"

CLAIM_ID = r"(?:[Cc]\d+(?:\.\d+)?[A-Za-z]?|C[A-Z]\d*|[A-Z]\d+[a-z]?)(?:_[vV]\d+)?"


def leading_id(text: str) -> str | None:
    """The claim id that a cell, bullet or heading starts with. `C1` never matches `C10`."""
    found = re.match(rf"\W*(?:[Cc]laim\s+)?\W*({CLAIM_ID})(?![A-Za-z0-9])", text)
    return found[1][0].upper() + found[1][1:] if found else None


def folder_id(name: str) -> str:
    found = re.match(
        r"(?:claim[_-]?(?=\d))?([^_\s-]+(?:_[vV]\d+(?![^_-]))?)", name, re.IGNORECASE
    )
    claim_id = found[1] if found else name
    return (
        f"C{claim_id}" if claim_id[0].isdigit() else claim_id[0].upper() + claim_id[1:]
    )


def natural_order(ids: Iterable[str]) -> list[str]:
    return sorted(
        ids,
        key=lambda text: re.sub(
            r"\d+", lambda digits: digits[0].zfill(9), text.lower()
        ),
    )
