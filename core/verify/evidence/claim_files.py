"""Reading one claim's folder. Evidence comes from JSON only."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ...base.files.source import Source, stamp_of
from ...base.values import Object, as_number, as_object, as_text, lower_keys
from ...checkpoints.read import hash_inputs
from ..layout import AUDIT_FILES
from ..models import Audit, Audits, Cited, RecordedCheck, Variant
from ..records import ClaimRecord
from . import aliases

T = TypeVar("T")
_VARIANT_DEPTH = 3


@dataclass(frozen=True)
class Document:
    """A JSON object with lower-case keys. `alias` is set when it is not where the format puts it."""

    path: str
    data: Object
    alias: bool = False

    def cite(
        self,
        keys: Sequence[str],
        parse: Callable[[object], T | None],
        specified: str = "",
    ) -> Cited[T] | None:
        for key in keys:
            if key in self.data and (value := parse(self.data[key])) is not None:
                return Cited(
                    value, self.path, key, self.alias or key != (specified or keys[0])
                )
        return None

    def text(self, keys: Sequence[str]) -> str:
        return next((as_text(self.data[key]) for key in keys if self.data.get(key)), "")


@dataclass(frozen=True)
class ClaimFiles:
    main_audits: Audits
    variant_audits: Audits
    variants: tuple[Variant, ...]
    main_verdict: Cited[bool] | None
    statement: str
    record: ClaimRecord | None
    stale: tuple[str, ...]
    audited_ns: int


def named(paths: Sequence[Path], *names: str) -> Path | None:
    """The first of `names` that is there, in any letter case."""
    return next(
        (path for name in names for path in paths if path.name.lower() == name.lower()),
        None,
    )


def main_verdict_in(document: Document) -> Cited[bool] | None:
    return document.cite(
        aliases.MAIN_VERDICT, aliases.support, "main_experiment_verdict"
    )


def _check(name: str, value: object) -> RecordedCheck:
    fields = Document("", lower_keys(as_object(value)))
    status = fields.text(aliases.CHECK_STATUS) if fields.data else as_text(value)
    details = (
        fields.text(aliases.CHECK_DETAILS)
        if fields.data
        else status
        if len(status) > 16
        else ""
    )
    word = aliases.severity(status) or (
        status.lower() if len(status) <= 16 else "noted"
    )
    return RecordedCheck(re.sub(r"^[A-F]_", "", name), word, details)


def _audit(kind: str, document: Document) -> Audit:
    data = document.data
    key = next(
        (key for key in aliases.AUDIT_VERDICT if key in data), aliases.AUDIT_VERDICT[0]
    )
    checks = dict(as_object(data.get("checks")))
    breakdown = lower_keys(
        as_object(checks.pop("per_variant", None) or data.get("per_variant"))
    )
    if not checks:  # some audits list their checks as loose fields
        loose = {
            k: v
            for k, v in data.items()
            if isinstance(v, str) and k != key and "verdict" not in k
        }
        checks = {
            name: value for name, value in loose.items() if aliases.severity(value)
        }
    return Audit(
        kind=kind,
        verdict=Cited(
            aliases.severity(data.get(key)),
            document.path,
            key,
            document.alias or key != "overall_verdict",
        ),
        word=as_text(data.get(key))[:60],
        checks=tuple(_check(name, value) for name, value in checks.items()),
        per_variant={tag: aliases.severity(value) for tag, value in breakdown.items()}
        or None,
    )


def gpu_hours_in(document: Document) -> Cited[float] | None:
    spent = [
        key
        for key in document.data
        if key.startswith("gpu_hours") and not aliases.NOT_SPEND.search(key)
    ]
    if found := document.cite([*aliases.GPU_HOURS, *spent], as_number):
        return found
    parts = [
        as_number(as_object(part).get("gpu_hours")) for part in document.data.values()
    ]
    if parts and None not in parts:
        return Cited(
            sum(part or 0 for part in parts), document.path, "*.gpu_hours", alias=True
        )
    return None


def _with_judgment(variant: Variant, document: Document) -> Variant:
    either = aliases.SUPPORT_OR_AGREEMENT
    return replace(
        variant,
        support=document.cite(aliases.SUPPORT, aliases.support)
        or document.cite(either, aliases.support_word, aliases.SUPPORT[0]),
        recorded_agreement=document.cite(aliases.AGREEMENT, aliases.pass_word)
        or document.cite(either, aliases.pass_word, aliases.AGREEMENT[0]),
        main_verdict=main_verdict_in(document),
        dimension=variant.dimension
        or document.text(("dimension", "variant_dimension")).lower(),
    )


def _is_judged(variant: Variant) -> bool:
    return bool(variant.support or variant.recorded_agreement)


class _ClaimReader:
    def __init__(self, source: Source, folder: Path) -> None:
        self.source = source
        self.folder = folder
        self.children = source.folders(folder)
        self.documents: list[Document] = []

    def document(self, path: Path | None, *, alias: bool = False) -> Document | None:
        data = self.source.object(path) if path else None
        if path is None or data is None:
            return None
        self.documents.append(
            Document(self.source.relative(path), lower_keys(data), alias)
        )
        return self.documents[-1]

    def audit_documents(self, folder_names: Sequence[str]) -> dict[str, Document]:
        """Each file is looked for on its own: the two may be in different folders."""
        found: dict[str, Document] = {}
        for name in folder_names:
            folder = named(self.children, name)
            for kind, stem in AUDIT_FILES.items():
                path = (
                    named(self.source.files(folder), f"{stem}.json")
                    if folder and kind not in found
                    else None
                )
                if document := self.document(path, alias=name != folder_names[0]):
                    found[kind] = document
        return found

    def cost(self, folder: Path, files: Sequence[Path]) -> Document | None:
        """The shallowest file only, since a nested one repeats its parent's."""
        runs = self.source.root / "runs"
        elsewhere = (
            runs / folder.name / "cost.json",
            runs / "verify" / folder.name / "cost.json",
        )
        own = named(files, "cost.json")
        return (
            self.document(own)
            if own
            else next(filter(None, map(self.document, elsewhere)), None)
        )

    def variant(self, folder: Path, unticked: bool) -> Variant:
        files = [
            path
            for path in self.source.walk(folder, _VARIANT_DEPTH)
            if path.suffix.lower() == ".json"
        ]
        files = [
            path
            for path in files
            if not aliases.OLD_COPY.search(str(path)[len(str(folder)) :])
        ]
        judgments = [path for path in files if aliases.JUDGMENT_LIKE.search(path.name)]
        results = [
            path
            for path in files
            if path not in judgments and not aliases.NOT_A_RESULT.search(path.name)
        ]
        dimension, cost = (
            re.match(r"(method|dataset|model)", folder.name.lower()),
            self.cost(folder, files),
        )
        variant = Variant(
            tag=self.source.relative(folder).rpartition("/")[2],
            folder=folder,
            dimension=dimension[1] if dimension else "",
            results=tuple(
                path
                for path in results
                if (stamp := self.source.stamp(path)) and stamp[1]
            ),
            gpu_hours=gpu_hours_in(cost) if cost else None,
            run_status=cost.text(("status",)) if cost else "",
            unticked=unticked,
        )
        for path in dict.fromkeys(
            [named(judgments, *aliases.JUDGMENT_FILES), *judgments] if judgments else []
        ):
            document = self.document(path, alias=path != folder / "verdict.json")
            if path and document is None:
                break  # an unreadable judgment must not give way to an older one
            if document and _is_judged(judged := _with_judgment(variant, document)):
                return replace(
                    judged,
                    recorded_integrity=document.cite(
                        ("integrity_status",), aliases.severity
                    ),
                )
        return variant

    def stale(self) -> tuple[str, ...]:
        """gatedeck's own artifacts record the digests of what they were made from."""
        return tuple(
            f"{document.path} is stale: {path} has changed since"
            for document in self.documents
            for path, then in as_object(document.data.get("input_digests")).items()
            if "\0" not in path and hash_inputs(self.source, [path]).get(path) != then
        )


def _judged_in_audit(
    variants: list[Variant], audit: Document, folder: Path
) -> list[Variant]:
    """A judgment that exists only in the variant audit belongs to the variant it names, or to the only one."""
    name, as_alias = audit.text(aliases.VARIANT_NAME), replace(audit, alias=True)
    if not variants:
        variant = _with_judgment(Variant(name or "variant", folder, ""), as_alias)
        return [variant] if _is_judged(variant) else []
    owners = (
        variants
        if len(variants) == 1
        else [v for v in variants if name and name.lower() in v.tag.lower()]
    )
    return [
        _with_judgment(v, as_alias) if owners == [v] and not _is_judged(v) else v
        for v in variants
    ]


def read_claim_files(source: Source, folder: Path) -> ClaimFiles:
    reader = _ClaimReader(source, folder)
    record = source.record(ClaimRecord, folder / "claim.json")
    main = reader.audit_documents(aliases.MAIN_AUDIT_FOLDERS)
    audited = reader.audit_documents(aliases.VARIANT_AUDIT_FOLDERS)
    parent, unticked = (
        named(reader.children, "variants"),
        record.unticked if record else [],
    )
    folders = (
        [path for path in source.folders(parent) if not path.name.startswith("_")]
        if parent
        else []
    )
    variants = [reader.variant(path, path.name in unticked) for path in folders]
    if "experiment" in audited:
        variants = _judged_in_audit(variants, audited["experiment"], folder)
    main_verdicts = [
        *(variant.main_verdict for variant in variants),
        *map(main_verdict_in, main.values()),
    ]
    statements = (
        document.text(("claim_statement", "claim_short"))
        for document in reader.documents
    )
    stamps = [stamp_of(source.root / document.path) for document in main.values()]
    return ClaimFiles(
        main_audits=Audits(
            **{kind: _audit(kind, document) for kind, document in main.items()}
        ),
        variant_audits=Audits(
            **{kind: _audit(kind, document) for kind, document in audited.items()}
        ),
        variants=tuple(variants),
        main_verdict=next(filter(None, main_verdicts), None),
        statement=record.statement if record else next(filter(None, statements), ""),
        record=record,
        stale=reader.stale(),
        audited_ns=max((stamp[2] for stamp in stamps if stamp), default=0),
    )
