"""Reading EXPERIMENT_AUDIT.json and MECHANISM_AUDIT.json."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...base.text import slug
from ...base.values import Object, as_list, as_object, as_text, lower_keys
from ...base.vocabulary import words_of
from ..layout import AUDIT_FILES
from ..models import Audit, Audits, Cited, RecordedCheck
from . import aliases
from .aliases import Severity
from .documents import Document, DocumentReader, first_named, nested_document
from .judgments import named_variant

_SPECIFIED_VERDICT_KEY = "overall_verdict"
# A longer status is a sentence.
_LONGEST_STATUS_WORD = 16
_LONGEST_QUOTED_VERDICT = 60


def find_audits(
    reader: DocumentReader, subfolders: Sequence[Path], folder_names: Sequence[str]
) -> dict[str, Document]:
    """Return the first readable audit of each kind in the folders with those names.

    Each kind is looked for on its own, because the two may be in different folders.
    """
    specified_name = folder_names[0]
    documents: dict[str, Document] = {}
    for name in folder_names:
        folder = first_named(subfolders, name)
        if folder is None:
            continue
        for kind, stem in AUDIT_FILES.items():
            if kind in documents:
                continue
            path = first_named(reader.source.files(folder), f"{stem}.json")
            if path is None:
                continue
            document = reader.read(path, alias=name != specified_name)
            if document:
                documents[kind] = document
    return documents


def _parse_check(name: str, value: object) -> RecordedCheck:
    """Read a check that is an object, a bare word or a sentence."""
    fields = nested_document(value)
    if fields.data:
        status = fields.text(aliases.CHECK_STATUS)
        details = fields.text(aliases.CHECK_DETAILS)
    else:
        status = as_text(value)
        details = ""

    fallback_word = status.lower()
    if len(status) > _LONGEST_STATUS_WORD:
        fallback_word = "noted"
        if not fields.data:
            details = status

    return RecordedCheck(
        # Some audits letter their checks, as in A_gt_provenance.
        name=re.sub(r"^[A-F]_", "", name),
        status=aliases.parse_severity(status) or fallback_word,
        details=details,
    )


def _loose_checks(data: Object, verdict_key: str) -> Object:
    """Return the top-level fields that read like checks, for an audit with no list."""
    checks: Object = {}
    for key, value in data.items():
        if key == verdict_key or "verdict" in key:
            continue
        if isinstance(value, str) and aliases.parse_severity(value):
            checks[key] = value
    return checks


def _parse_breakdown(breakdown: object) -> dict[str, Severity | None] | None:
    """Read the verdict on each variant, or return None if the audit gives none."""
    by_tag = lower_keys(as_object(breakdown))
    for entry in as_list(breakdown):
        by_tag[named_variant(as_object(entry)).lower()] = entry
    if not by_tag:
        return None
    return {tag: aliases.parse_severity(value) for tag, value in by_tag.items()}


def _entry_verdict(entry: object) -> Severity | None:
    """Read what an audit says of one variant's integrity, in an entry of any shape."""
    fields = nested_document(entry)
    key = fields.first_key(aliases.AUDIT_VERDICT)
    if key and re.search("integrity|overall|audit", key):
        return aliases.parse_severity(fields.data[key])
    # A plain "fail" might be the variant's finding, which must not get it excluded.
    severity = aliases.parse_severity(entry)
    return None if severity == "fail" else severity


def _listed_variants(data: Object) -> dict[str, Severity | None]:
    """Read the verdicts in any list or map of variants, other than `per_variant`."""
    entries: Object = {}
    for key, value in data.items():
        if "variants" not in words_of(key):
            continue
        entries |= as_object(value)
        for entry in as_list(value):
            fields = as_object(entry)
            entries[named_variant(fields) or as_text(fields.get("name"))] = entry
    return {
        slug(name, words=50): _entry_verdict(entry)
        for name, entry in entries.items()
        if _entry_verdict(entry) or aliases.parse_severity(entry)
    }


def _parse_audit(kind: str, document: Document) -> Audit:
    data = document.data
    # The first key decides even if its word is unknown: a later one must not pass it.
    verdict_key = document.first_key(aliases.AUDIT_VERDICT) or _SPECIFIED_VERDICT_KEY
    written = data.get(verdict_key)
    alias = document.alias or verdict_key != _SPECIFIED_VERDICT_KEY

    checks = dict(as_object(data.get("checks")))
    breakdown = checks.pop("per_variant", None) or data.get("per_variant")
    if not checks:
        checks = _loose_checks(data, verdict_key)

    return Audit(
        kind=kind,
        verdict=Cited(
            aliases.parse_severity(written), document.path, verdict_key, alias
        ),
        word=as_text(written)[:_LONGEST_QUOTED_VERDICT],
        checks=tuple(_parse_check(name, value) for name, value in checks.items()),
        per_variant=_parse_breakdown(breakdown),
        listed=_listed_variants(data),
    )


def parse_audits(documents: dict[str, Document]) -> Audits:
    """Read the documents that `find_audits` returned."""
    audits = {kind: _parse_audit(kind, documents[kind]) for kind in documents}
    return Audits(audits.get("experiment"), audits.get("mechanism"))
