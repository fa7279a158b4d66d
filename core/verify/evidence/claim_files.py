"""Reading one claim's folder. Evidence comes from JSON only."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.files.read import read_object
from ...base.files.records import validate
from ...base.files.source import Source
from ...base.values import as_object
from ...checkpoints.inputs import hash_inputs
from ..models import Audits, Cited, Variant
from . import aliases
from .audit_files import find_audits, parse_audits
from .audited_variants import read_claim_controls, read_variants
from .documents import Document, DocumentReader
from .judgments import main_verdict_in

if TYPE_CHECKING:
    from ..records import ClaimRecord


@dataclass(frozen=True)
class ClaimFiles:
    """What one folder says about its claim. The defaults stand for no folder."""

    folder: Path | None = None
    main_audits: Audits = field(default_factory=Audits)
    variant_audits: Audits = field(default_factory=Audits)
    variants: tuple[Variant, ...] = ()
    controls: tuple[Variant, ...] = ()
    # The main experiment's verdict, as a judgment or a main audit repeats it.
    main_verdict: Cited[bool] | None = None
    # The claim as it was worded when it was judged, and any short name for it.
    statement: str = ""
    title: str = ""
    # Its claim.json, which only gatedeck's own runs write.
    record: ClaimRecord | None = None
    record_path: str = ""
    # One sentence for each input that has changed since it was checked.
    stale: tuple[str, ...] = ()


def _read_record(path: Path) -> ClaimRecord:
    # Only gatedeck's own trees have such records, and their models are slow to load.
    from ..records import ClaimRecord

    return validate(ClaimRecord, read_object(path), path)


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


def _first_text(documents: Sequence[Document], *keys: str) -> str:
    texts = [document.text(keys) for document in documents]
    return next((text for text in texts if text), "")


def _judged_statement(
    record: ClaimRecord | None, variants: Sequence[Variant], audits: Sequence[Document]
) -> str:
    if record:
        return record.statement
    for variant in variants:
        if variant.statement:
            return variant.statement
    return _first_text(audits, *aliases.STATEMENT)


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


def read_claim_files(source: Source, folder: Path) -> ClaimFiles:
    reader = DocumentReader(source)
    subfolders = source.folders(folder)
    record_path = folder / "claim.json"
    record = source.load(record_path, _read_record)
    main_audits = find_audits(reader, subfolders, aliases.MAIN_AUDIT_FOLDERS)
    variant_audits = find_audits(reader, subfolders, aliases.VARIANT_AUDIT_FOLDERS)

    audits = [*main_audits.values(), *variant_audits.values()]
    unticked = record.unticked if record else []
    variants = read_variants(reader, folder, list(variant_audits.values()), unticked)
    controls = read_claim_controls(reader, folder, unticked) if record else []

    return ClaimFiles(
        folder=folder,
        main_audits=parse_audits(main_audits),
        variant_audits=parse_audits(variant_audits),
        variants=tuple(variants),
        controls=tuple(controls),
        main_verdict=_repeated_main_verdict(variants, main_audits.values()),
        statement=_judged_statement(record, variants, audits),
        title=_first_text(audits, "claim_short"),
        record=record,
        record_path=source.relative(record_path),
        stale=_stale_inputs(source, reader.documents),
    )
