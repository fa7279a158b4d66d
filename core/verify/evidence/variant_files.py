"""Reading one variant's folder: its results, its judgment and its cost."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...base.files.source import Source
from ...base.values import as_number, as_object, total
from ..models import Cited, Variant
from . import aliases
from .documents import Document, DocumentReader, first_named, main_verdict_in

# How many folders deep a variant's files are looked for.
_SEARCH_DEPTH = 3


def _current_json_files(source: Source, folder: Path) -> list[Path]:
    """Return the JSON files under a folder, shallowest first, without old copies."""
    prefix = str(folder)
    files: list[Path] = []
    for path in source.walk(folder, _SEARCH_DEPTH):
        if path.suffix.lower() != ".json":
            continue
        # Only the part below the folder counts: the workspace may be called "backup".
        if not aliases.OLD_COPY.search(str(path).removeprefix(prefix)):
            files.append(path)
    return files


def _has_content(source: Source, path: Path) -> bool:
    stamp = source.stamp(path)
    return stamp is not None and stamp.size > 0


def _dimension_in(folder_name: str) -> str:
    match = re.match(r"method|dataset|model", folder_name.lower())
    return match[0] if match else ""


def _read_cost(
    reader: DocumentReader, folder: Path, files: Sequence[Path]
) -> Document | None:
    """Read the variant's own cost.json, or else that of the run with its name."""
    # Only the shallowest is read, since a nested one repeats its parent's.
    own = first_named(files, "cost.json")
    if own:
        return reader.read(own)
    runs = reader.source.root / "runs"
    for parent in (runs, runs / "verify"):
        cost = reader.read(parent / folder.name / "cost.json")
        if cost:
            return cost
    return None


def _gpu_hours_in(cost: Document) -> Cited[float] | None:
    """Return the hours spent: a field of the file, or else the sum over its parts."""
    further_keys = [
        key
        for key in cost.data
        if key.startswith("gpu_hours") and not aliases.NOT_SPEND.search(key)
    ]
    hours = cost.cite([*aliases.GPU_HOURS, *further_keys], as_number)
    if hours:
        return hours
    parts = [as_number(as_object(part).get("gpu_hours")) for part in cost.data.values()]
    summed = total(parts)
    if not parts or summed is None:
        return None
    return Cited(summed, cost.path, "*.gpu_hours", alias=True)


def _support_in(judgment: Document) -> Cited[bool] | None:
    support = judgment.cite(aliases.SUPPORT, aliases.parse_support)
    return support or judgment.cite(
        aliases.SUPPORT_OR_AGREEMENT, aliases.parse_support_word, "claim_supported"
    )


def _agreement_in(judgment: Document) -> Cited[bool] | None:
    keys = (*aliases.AGREEMENT, *aliases.SUPPORT_OR_AGREEMENT)
    return judgment.cite(keys, aliases.parse_yes_or_no)


def _with_judgment(variant: Variant, judgment: Document) -> Variant:
    named_dimension = judgment.text(("dimension", "variant_dimension")).lower()
    return replace(
        variant,
        support=_support_in(judgment),
        recorded_agreement=_agreement_in(judgment),
        main_verdict=main_verdict_in(judgment),
        dimension=variant.dimension or named_dimension,
    )


def _is_judged(variant: Variant) -> bool:
    return bool(variant.support or variant.recorded_agreement)


def _with_first_judgment(
    reader: DocumentReader, variant: Variant, candidates: Sequence[Path]
) -> Variant:
    """Apply the first of the files that holds a judgment. Known names go first."""
    preferred = first_named(candidates, *aliases.JUDGMENT_FILES)
    if preferred:
        candidates = [preferred, *(path for path in candidates if path != preferred)]
    for path in candidates:
        judgment = reader.read(path, alias=path != variant.folder / "verdict.json")
        if judgment is None:
            # An unreadable judgment must not give way to an older one.
            break
        judged = _with_judgment(variant, judgment)
        if _is_judged(judged):
            integrity = judgment.cite(("integrity_status",), aliases.parse_severity)
            return replace(judged, recorded_integrity=integrity)
    return variant


def read_variant(reader: DocumentReader, folder: Path, *, unticked: bool) -> Variant:
    source = reader.source
    files = _current_json_files(source, folder)
    cost = _read_cost(reader, folder, files)

    judgments: list[Path] = []
    results: list[Path] = []
    for path in files:
        if aliases.JUDGMENT_LIKE.search(path.name):
            judgments.append(path)
        elif not aliases.NOT_A_RESULT.search(path.name) and _has_content(source, path):
            results.append(path)

    # Unlike folder.name, this can be printed even if the name is not valid UTF-8.
    _, _, tag = source.relative(folder).rpartition("/")
    variant = Variant(
        tag=tag,
        folder=folder,
        dimension=_dimension_in(folder.name),
        results=tuple(results),
        gpu_hours=_gpu_hours_in(cost) if cost else None,
        run_status=cost.text(("status",)) if cost else "",
        unticked=unticked,
    )
    return _with_first_judgment(reader, variant, judgments)


def _subject_of_audit(variants: Sequence[Variant], name: str) -> Variant | None:
    """Return the only variant, or else the only one whose tag holds `name`."""
    if len(variants) == 1:
        return variants[0]
    if not name:
        return None
    matches = [variant for variant in variants if name.lower() in variant.tag.lower()]
    if len(matches) != 1:
        return None
    return matches[0]


def with_judgment_from_audit(
    variants: list[Variant], audit: Document, claim_folder: Path
) -> list[Variant]:
    """Give a judgment that exists only in the variant audit to the variant it is about.

    If the claim has no variant folders, such a judgment makes a variant of its own.
    """
    name = audit.text(aliases.VARIANT_NAME)
    judgment = replace(audit, alias=True)
    if not variants:
        folderless = Variant(tag=name or "variant", folder=claim_folder, dimension="")
        judged = _with_judgment(folderless, judgment)
        return [judged] if _is_judged(judged) else []

    subject = _subject_of_audit(variants, name)
    if subject is None or _is_judged(subject):
        return variants
    updated = list(variants)
    updated[variants.index(subject)] = _with_judgment(subject, judgment)
    return updated
