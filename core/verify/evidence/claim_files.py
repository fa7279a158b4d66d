"""Reading one claim's folder. Evidence comes from JSON only."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...base.files.source import Source, modified_ns_of
from ...base.values import as_object
from ...checkpoints.inputs import hash_inputs
from ..models import Audits, Cited, Variant
from ..records import ClaimRecord
from . import aliases
from .audit_files import find_audits, parse_audits
from .documents import Document, DocumentReader, first_named, main_verdict_in
from .variant_files import read_variant, with_judgment_from_audit


@dataclass(frozen=True)
class ClaimFiles:
    """What one folder says about its claim. The defaults stand for no folder."""

    folder: Path | None = None
    main_audits: Audits = field(default_factory=Audits)
    variant_audits: Audits = field(default_factory=Audits)
    variants: tuple[Variant, ...] = ()
    # The main experiment's verdict, as a judgment or a main audit repeats it.
    main_verdict: Cited[bool] | None = None
    statement: str = ""
    # Its claim.json, which only gatedeck's own runs write.
    record: ClaimRecord | None = None
    record_path: str = ""
    # One sentence for each input that has changed since it was checked.
    stale: tuple[str, ...] = ()
    # When the newer of its main audits was written.
    audited_ns: int = 0


def _read_variants(
    reader: DocumentReader, subfolders: Sequence[Path], record: ClaimRecord | None
) -> list[Variant]:
    parent = first_named(subfolders, "variants")
    if parent is None:
        return []
    unticked = record.unticked if record else []
    return [
        read_variant(reader, folder, unticked=folder.name in unticked)
        for folder in reader.source.folders(parent)
        if not folder.name.startswith("_")
    ]


def _repeated_main_verdict(
    variants: Sequence[Variant], main_audits: Iterable[Document]
) -> Cited[bool] | None:
    for variant in variants:
        if variant.main_verdict:
            return variant.main_verdict
    for audit in main_audits:
        main_verdict = main_verdict_in(audit)
        if main_verdict:
            return main_verdict
    return None


def _statement(record: ClaimRecord | None, documents: Sequence[Document]) -> str:
    if record:
        return record.statement
    for document in documents:
        statement = document.text(("claim_statement", "claim_short"))
        if statement:
            return statement
    return ""


def _stale_inputs(source: Source, documents: Sequence[Document]) -> tuple[str, ...]:
    """Name each file that has changed since a document was made from it.

    Only gatedeck's own documents record the digests of their inputs.
    """
    stale: list[str] = []
    for document in documents:
        recorded_digests = as_object(document.data.get("input_digests"))
        for path, recorded in recorded_digests.items():
            if "\0" in path:
                # No file has such a name, and looking for one would raise.
                continue
            if hash_inputs(source, [path]).get(path) != recorded:
                stale.append(f"{document.path} is stale: {path} has changed since")
    return tuple(stale)


def _last_written_ns(root: Path, documents: Iterable[Document]) -> int:
    times_ns = [modified_ns_of(root / document.path) for document in documents]
    return max((time_ns for time_ns in times_ns if time_ns is not None), default=0)


def read_claim_files(source: Source, folder: Path) -> ClaimFiles:
    reader = DocumentReader(source)
    subfolders = source.folders(folder)
    record_path = folder / "claim.json"
    record = source.record(ClaimRecord, record_path)
    main_audits = find_audits(reader, subfolders, aliases.MAIN_AUDIT_FOLDERS)
    variant_audits = find_audits(reader, subfolders, aliases.VARIANT_AUDIT_FOLDERS)

    variants = _read_variants(reader, subfolders, record)
    experiment_audit = variant_audits.get("experiment")
    if experiment_audit:
        variants = with_judgment_from_audit(variants, experiment_audit, folder)

    return ClaimFiles(
        folder=folder,
        main_audits=parse_audits(main_audits),
        variant_audits=parse_audits(variant_audits),
        variants=tuple(variants),
        main_verdict=_repeated_main_verdict(variants, main_audits.values()),
        statement=_statement(record, reader.documents),
        record=record,
        record_path=source.relative(record_path),
        stale=_stale_inputs(source, reader.documents),
        audited_ns=_last_written_ns(source.root, main_audits.values()),
    )
