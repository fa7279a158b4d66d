"""The files that speak of all claims at once: plan, main verdicts, pick, report and ledger."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_json, read_text
from ...base.files.source import Source
from ...base.values import Object, as_list, as_object, as_text, lower_keys
from .. import layout
from ..records import VerificationState
from . import aliases
from .claim_files import Document, named
from .markdown import MAX_MARKDOWN
from .plan import PlannedClaim, parse_plan
from .reports import VerifyReport, parse_report, settings_in


@dataclass(frozen=True)
class SharedFiles:
    """Maps are keyed by lower-case claim id. `picked` is None while there is no pick."""

    plan: dict[str, PlannedClaim]
    main_verdicts: dict[str, Document]
    picked: frozenset[str] | None
    report: VerifyReport
    report_path: Path | None
    audit_only: str
    ledger: Object
    run: VerificationState | None


def markdown_at(source: Source, path: Path) -> str:
    return source.load(path, partial(read_text, limit=MAX_MARKDOWN)) or ""


def _id_of(entry: object) -> str:
    """Pools hold strings or objects."""
    text = Document("", lower_keys(as_object(entry))).text(aliases.CLAIM_ID) or as_text(
        entry
    )
    return (layout.leading_id(text) or text).lower()


def read_main_verdicts(source: Source) -> dict[str, Document]:
    found = source.load(source.root / layout.MAIN_VERDICTS, read_json)
    found = as_object(found).get("claims", found)
    entries = as_object(found) or {_id_of(entry): entry for entry in as_list(found)}
    documents: dict[str, Document] = {}
    for key, entry in entries.items():
        fields = lower_keys(as_object(entry)) or {"main_experiment_verdict": entry}
        fields.setdefault("baseline_verdict", fields.get("verdict"))
        documents[key.lower()] = Document(layout.MAIN_VERDICTS, fields)
    return documents


def _read_pick(source: Source) -> frozenset[str] | None:
    path = source.root / layout.PICK
    data = source.object(path)
    if data is None:
        return None
    fields = lower_keys(data)
    key = next((key for key in aliases.PICKED if key in fields), None)
    if key is None:
        source.report(
            FileError(
                path,
                "has no picked_claims; add the list of claims that entered Stage 2",
            )
        )
        return None
    picked = fields[key]
    entries = (
        as_list(picked)
        or list(as_object(picked))
        or (picked.split(",") if isinstance(picked, str) else [])
    )
    return frozenset(_id_of(entry) for entry in entries)


def _report_path(source: Source) -> Path | None:
    """The current report, or else the newest dated copy."""
    files = source.files(source.root / layout.VERIFY)
    dated = [
        path
        for path in files
        if path.name.upper().startswith("VERIFY_REPORT_2") and path.suffix == ".md"
    ]
    return named(files, "VERIFY_REPORT.md") or max(dated, default=None)


def _parsed_report(source: Source, path: Path | None) -> VerifyReport:
    text = markdown_at(source, path) if path else ""
    return (
        parse_report(text, source.relative(path)) if path and text else VerifyReport()
    )


def _parsed_plan(source: Source) -> dict[str, PlannedClaim]:
    text = markdown_at(source, source.root / layout.PLAN)
    return parse_plan(text) if text else {}


def read_shared(source: Source) -> SharedFiles:
    report_path = _report_path(source)
    report = source.memo(
        "report", partial(_parsed_report, source, report_path), report_path
    )
    integrity = settings_in(
        markdown_at(source, source.root / layout.INTEGRITY), layout.INTEGRITY
    )
    audit_only = report.settings.get("audit_only") or integrity.get("audit_only")
    return SharedFiles(
        plan=source.memo("plan", partial(_parsed_plan, source)),
        main_verdicts=read_main_verdicts(source),
        picked=_read_pick(source),
        report=report,
        report_path=report_path,
        audit_only=audit_only.path if audit_only else "",
        ledger=source.object(source.root / layout.CLAIMS_LEDGER) or {},
        run=source.record(VerificationState, source.root / layout.RUN_STATE),
    )
