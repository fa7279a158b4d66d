"""What the main experiment found for each claim, in main-experiment-verdicts.json.

The verdict is what the claim's criterion gives on the main results. What the report
says stands in only where the criterion cannot be applied. If the two differ, the entry
keeps the report's as `reported_verdict`, and the audit fails.
"""

from pathlib import Path

from ...base.files.read import read_json
from ...base.files.records import FORMAT
from ...base.files.write import write_atomic, write_json
from ...base.values import Object, as_object, digest
from .. import layout
from ..criteria.rules import doubts
from ..explain import support_text
from ..roles import prose, table
from ..roles.questions import AuditCheck, ClaimBrief, ExtractQuestion
from .artifacts import new_set_aside_folder
from .verification import Verification

_VERDICT = "main_experiment_verdict"
_METRIC = "main_experiment_metric"
_REPORTED = "reported_verdict"
# A clone or a copy writes files in any order, so times this close prove nothing.
_COPY_SLACK_NS = 60 * 10**9


def _basis(verification: Verification, claim_id: str, report: str) -> str:
    """A digest of what a claim's main verdict is read from."""
    results = verification.settings.claim(claim_id).results
    result_digests = verification.digests([results]) if results else {}
    return digest([prose.sentences_about(report, claim_id), result_digests])


def _report_is_newer_than_verdicts(root: Path) -> bool:
    try:
        verdicts_written = (root / layout.MAIN_VERDICTS).stat().st_mtime_ns
        report_written = (root / layout.RESULTS).stat().st_mtime_ns
    except OSError:
        return False
    return report_written > verdicts_written + _COPY_SLACK_NS


def _has_current_verdict(
    verification: Verification, claim_id: str, report: str
) -> bool:
    entry = verification.tree.shared.main_verdicts.get(claim_id.lower())
    if entry is None or verification.claim(claim_id).evidence.main_verdict is None:
        return False
    if "basis" in entry.data:
        return entry.data["basis"] == _basis(verification, claim_id, report)
    # Another tool wrote this entry, so there are only the files' times to go by.
    return not _report_is_newer_than_verdicts(verification.root)


def _extract_question(
    verification: Verification, claim_ids: list[str], report: str
) -> ExtractQuestion:
    briefs: list[ClaimBrief] = []
    results: Object = {}
    for claim_id in claim_ids:
        # The outdated verdict must not sway the new one.
        blank = {"main_verdict": None, "main_metric": ""}
        briefs.append(verification.brief(claim_id).model_copy(update=blank))
        results[claim_id] = verification.main_result(claim_id).content
    return ExtractQuestion(claims=briefs, report=report, results=results)


def _back_up_foreign_verdicts(verification: Verification) -> None:
    """Keep a copy of the verdicts file if another tool wrote any of its entries."""
    path = verification.root / layout.MAIN_VERDICTS
    entries = verification.tree.shared.main_verdicts.values()
    if path.exists() and any("basis" not in entry.data for entry in entries):
        copy = new_set_aside_folder(verification.workspace) / path.name
        write_atomic(copy, path.read_bytes())


def _entries_except(verification: Verification, claim_ids: list[str]) -> Object:
    """The other claims' entries in the verdicts file, as written where possible."""
    path = verification.root / layout.MAIN_VERDICTS
    document = as_object(read_json(path)) if path.exists() else {}
    spellings = {key.lower(): key for key in document}
    excluded = {claim_id.lower() for claim_id in claim_ids}
    entries: Object = {}
    for key, entry in verification.tree.shared.main_verdicts.items():
        if key in excluded:
            continue
        if key in spellings:
            entries[spellings[key]] = document[spellings[key]]
        else:  # the file has another shape, which the reader has made sense of
            entries[key.capitalize()] = entry.data
    return entries


def _write_entries(verification: Verification, changed: dict[str, Object]) -> None:
    if not changed:
        return
    report = verification.markdown(layout.RESULTS)
    _back_up_foreign_verdicts(verification)
    entries = _entries_except(verification, list(changed))
    for claim_id, entry in changed.items():
        basis = _basis(verification, claim_id, report)
        entries[claim_id] = {**entry, "format": FORMAT, "basis": basis}
    in_order = {key: entries[key] for key in layout.natural_order(entries)}
    write_json(verification.root / layout.MAIN_VERDICTS, in_order)
    verification.reread()


def _extracted(verification: Verification, claim_ids: list[str]) -> dict[str, Object]:
    """A new entry for each claim whose own is missing or outdated."""
    report = verification.markdown(layout.RESULTS)
    entries: dict[str, Object] = {}
    to_read: list[str] = []
    for claim_id in claim_ids:
        if _has_current_verdict(verification, claim_id, report):
            continue
        measured = verification.main_outcome(claim_id)
        if measured is None or prose.sentences_about(report, claim_id):
            to_read.append(claim_id)
            continue
        # With nothing to read, a model could only guess.
        entries[claim_id] = {
            _VERDICT: support_text(measured.met),
            _METRIC: measured.metric,
            "confidence": "high",
            "backend": "rules",
            "model": None,
        }
    if to_read:
        question = _extract_question(verification, to_read, report)
        answered = verification.backends.ask(
            table.EXTRACT, question, ", ".join(to_read)
        )
        for claim_id in to_read:
            verdict = answered.answer.verdicts[claim_id]
            entries[claim_id] = verdict.model_dump() | answered.author
    return entries


def _stored_entry(verification: Verification, claim_id: str) -> Object:
    return verification.tree.shared.main_verdicts[claim_id.lower()].data


def _sentences(verification: Verification, claim_id: str) -> list[str]:
    return prose.sentences_about(verification.markdown(layout.RESULTS), claim_id)


def _reported_verdict(verification: Verification, claim_id: str) -> str | None:
    """What the report was found to conclude. None if it concludes nothing."""
    entry = _stored_entry(verification, claim_id)
    if entry.get("backend") == "rules":
        # The rules take the criterion's verdict where the report gives none.
        stated = prose.stated_verdict(_sentences(verification, claim_id), claim_id)
        return None if stated is None else support_text(stated)
    return entry.get(_REPORTED) or verification.brief(claim_id).main_verdict


def _corrected(verification: Verification, claim_id: str) -> Object | None:
    """The claim's entry with the criterion's verdict, if that makes a difference."""
    entry = _stored_entry(verification, claim_id)
    measured = verification.main_outcome(claim_id)
    reported = _reported_verdict(verification, claim_id)
    verdict = support_text(measured.met) if measured else reported
    if verdict is None:
        return None
    contradicted = reported if reported != verdict else None
    is_stored = verdict == verification.brief(claim_id).main_verdict
    if is_stored and contradicted == entry.get(_REPORTED):
        return None

    corrected = {key: value for key, value in entry.items() if key != _REPORTED}
    corrected[_VERDICT] = verdict
    if measured:
        corrected[_METRIC] = measured.metric
    if contradicted:
        corrected[_REPORTED] = contradicted
    return corrected


def update(verification: Verification, claim_ids: list[str]) -> None:
    """Give each claim a main verdict that follows from the files as they are now."""
    verification.reread()
    _write_entries(verification, _extracted(verification, claim_ids))
    corrected = {claim_id: _corrected(verification, claim_id) for claim_id in claim_ids}
    _write_entries(verification, {key: each for key, each in corrected.items() if each})


def audit_check(verification: Verification, claim_id: str) -> AuditCheck | None:
    """Whether the report's verdict is the criterion's. None without the latter."""
    measured = verification.main_outcome(claim_id)
    if measured is None:
        return None
    finding = measured.against(f"`{verification.criterion(claim_id)}`")
    reported = _stored_entry(verification, claim_id).get(_REPORTED)
    if reported is None:
        unsure = doubts(measured, verification.main_result(claim_id).content)
        details = "; ".join([finding, *unsure])
        return AuditCheck(status="warn" if unsure else "pass", details=details)
    if measured.met and prose.is_only_reserved(_sentences(verification, claim_id)):
        # To claim less than the criterion allows is caution, and no false report.
        details = f"{finding}, while the report calls the support partial or mixed"
        return AuditCheck(status="warn", details=details)
    return AuditCheck(status="fail", details=f"reported as {reported}, but {finding}")
