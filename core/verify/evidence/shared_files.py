"""Reading the files that speak of all claims at once."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...base.errors import FileError
from ...base.files.read import read_json, read_object, read_text
from ...base.files.records import validate
from ...base.files.source import Source
from ...base.values import Object, as_list, as_object, as_text, lower_keys
from .. import layout
from . import aliases
from .documents import Document, first_named, nested_document
from .markdown import MAX_MARKDOWN_BYTES
from .plan import PlannedClaim, parse_plan
from .reports import VerifyReport, parse_report, settings_in

if TYPE_CHECKING:
    from ..records import VerificationState

# As in VERIFY_REPORT_20260601.md.
_DATED_REPORT_PREFIX = "VERIFY_REPORT_2"


class SharedFiles(NamedTuple):
    """What the files outside the claims' folders say. Claim ids are in lower case."""

    plan: dict[str, PlannedClaim]
    # Each claim's entry in main-experiment-verdicts.json.
    main_verdicts: dict[str, Document]
    # The claims that entered Stage 2. None while there is no pick.
    picked: frozenset[str] | None
    report: VerifyReport
    report_path: Path | None
    # The path of a file that says that the run was audit-only, or "".
    audit_only: str
    # claims_ledger.json, which another tool may keep.
    ledger: Object
    # RUN.json, which only gatedeck's own verification writes.
    run: VerificationState | None


def markdown_at(source: Source, path: Path) -> str:
    """Return a Markdown file's text, or "" if it is absent or unreadable."""
    return source.load(path, partial(read_text, limit=MAX_MARKDOWN_BYTES)) or ""


def _claim_key(entry: object) -> str:
    """Return the lower-case id of an entry of a list of claims: a string or object."""
    text = nested_document(entry).text(aliases.CLAIM_ID) or as_text(entry)
    claim_id = layout.leading_id(text) or text
    return claim_id.lower()


def _read_main_verdicts(source: Source) -> dict[str, Document]:
    content = source.load(source.root / layout.MAIN_VERDICTS, read_json)
    # The entries are in a map or a list, either at the top or under "claims".
    claims = as_object(content).get("claims", content)
    entries = as_object(claims)
    if not entries:
        entries = {_claim_key(entry): entry for entry in as_list(claims)}

    documents: dict[str, Document] = {}
    for claim_id, entry in entries.items():
        fields = lower_keys(as_object(entry))
        if not fields:
            fields = {"main_experiment_verdict": entry}
        # Only in this file does a bare "verdict" mean the main experiment's, so it is
        # no alias. It is filed under one.
        if "main_experiment_verdict" not in fields:
            fields.setdefault("baseline_verdict", fields.get("verdict"))
        documents[claim_id.lower()] = Document(layout.MAIN_VERDICTS, fields)
    return documents


def ledger_entries(ledger: Object) -> dict[str, Document]:
    """Each claim's entry in the claims ledger, by its lower-case id."""
    return {
        _claim_key(entry): Document(layout.CLAIMS_LEDGER, nested_document(entry).data)
        for entry in as_list(ledger.get("claims"))
    }


def _pick_entries(picked: object) -> list[object]:
    """Return the claims in a list, the keys of a map, or the parts of "C1, C2"."""
    if isinstance(picked, str):
        return list(picked.split(","))
    return as_list(picked) or list(as_object(picked))


def _read_pick(source: Source) -> frozenset[str] | None:
    path = source.root / layout.PICK
    data = source.object(path)
    if data is None:
        return None
    pick = Document(layout.PICK, lower_keys(data))
    key = pick.first_key(aliases.PICKED)
    if key is None:
        problem = "has no picked_claims; add the list of claims that entered Stage 2"
        source.report(FileError(path, problem))
        return None
    return frozenset(_claim_key(entry) for entry in _pick_entries(pick.data[key]))


def _find_report(source: Source) -> Path | None:
    """Return the path of the current report, or else of the newest dated copy."""
    files = source.files(source.root / layout.VERIFY)
    dated_copies = [
        path
        for path in files
        if path.name.upper().startswith(_DATED_REPORT_PREFIX) and path.suffix == ".md"
    ]
    return first_named(files, "VERIFY_REPORT.md") or max(dated_copies, default=None)


def _read_report(source: Source, path: Path | None) -> VerifyReport:
    if path is None:
        return VerifyReport()
    text = markdown_at(source, path)
    if not text:
        return VerifyReport()
    return parse_report(text, source.relative(path))


def _read_plan(source: Source) -> dict[str, PlannedClaim]:
    text = markdown_at(source, source.root / layout.PLAN)
    if not text:
        return {}
    return parse_plan(text)


def _audit_only_path(source: Source, report: VerifyReport) -> str:
    """Return the path of a report that says that the run was audit-only, or ""."""
    integrity_text = markdown_at(source, source.root / layout.INTEGRITY)
    for settings in (report.settings, settings_in(integrity_text, layout.INTEGRITY)):
        if "audit_only" in settings:
            return settings["audit_only"].path
    return ""


def _read_run_state(path: Path) -> VerificationState:
    # Only gatedeck's own trees have one, and its model is slow to load.
    from ..records import VerificationState

    return validate(VerificationState, read_object(path), path)


def read_shared(source: Source) -> SharedFiles:
    # Parsing Markdown is slow, so the report and the plan have memos of their own.
    report_path = _find_report(source)
    read_report = partial(_read_report, source, report_path)
    report = source.memo("report", read_report, report_path)
    audit_only = _audit_only_path(source, report)
    return SharedFiles(
        plan=source.memo("plan", partial(_read_plan, source)),
        main_verdicts=_read_main_verdicts(source),
        picked=_read_pick(source),
        report=report,
        report_path=report_path,
        audit_only=audit_only,
        ledger=source.object(source.root / layout.CLAIMS_LEDGER) or {},
        run=source.load(source.root / layout.RUN_STATE, _read_run_state),
    )
