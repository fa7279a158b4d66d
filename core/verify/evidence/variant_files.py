"""Reading one variant's folder: its results, its judgment and its cost."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...base.errors import FileError
from ...base.files.encoding import decode
from ...base.files.read import parse_json, read_bytes
from ...base.files.source import Source
from ...base.values import as_object, lower_keys
from ..layout import VARIANT_FILE, VERDICT_FILE
from ..models import Variant
from . import aliases
from .cost import cost_documents, gpu_hours_in
from .documents import Document, DocumentReader
from .judgments import FoundJudgment, SearchSubject, find_judgments, settle
from .keys import KeyMeaning, is_set_aside
from .own_variants import with_own_details

# How many folders deep a variant's files are looked for.
_SEARCH_DEPTH = 4
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_NO_FINDING = re.compile(r"cost|config|plan|manifest", re.IGNORECASE)
# A larger result file is raw output, and is not searched for a judgment.
_LARGEST_SEARCHED_BYTES = 4 * 2**20
# Parsing is slow, so a result file is first searched for a key that could hold one.
_MAY_HOLD_JUDGMENT = re.compile(
    rb"support|consisten|agree|verdict|judge?ment|conclusion|claim|replicat|reproduc"
    rb"|contradict|concord|diverge|hypothesis"
)


class VariantFiles(NamedTuple):
    """A variant before its audit has been heard, with the judgments in its folder."""

    variant: Variant
    found: tuple[FoundJudgment, ...] = ()


def is_sanity_run(folder: Path, path: Path) -> bool:
    """Whether a file below a variant's folder is from a trial before the real run."""
    return is_set_aside(str(path).removeprefix(str(folder)))


def _data_files(source: Source, folder: Path) -> list[Path]:
    """Return the data files under a folder, shallowest first, without old copies."""
    prefix = str(folder)
    files: list[Path] = []
    for path in source.walk(folder, _SEARCH_DEPTH):
        if path.suffix.lower() not in _DATA_SUFFIXES:
            continue
        # Only the part below the folder counts: the workspace may be called "backup".
        if not aliases.OLD_COPY.search(str(path).removeprefix(prefix)):
            files.append(path)
    return files


def _size(source: Source, path: Path) -> int:
    stamp = source.stamp(path)
    return stamp.size if stamp else 0


def _dimension_in(folder_name: str) -> str:
    match = re.match(r"method|dataset|model", folder_name.lower())
    return match[0] if match else ""


def _result_with_judgment(source: Source, path: Path) -> Document | None:
    """Read a result file if it may hold a judgment. Raises FileError."""
    if _size(source, path) > _LARGEST_SEARCHED_BYTES:
        return None
    try:
        raw = read_bytes(path)
    except FileError:
        return None  # the comparison of its numbers says so
    # Without its zero bytes, a key in UTF-16 is found too.
    if not _MAY_HOLD_JUDGMENT.search(raw.replace(b"\0", b"").lower()):
        return None
    content = parse_json(decode(raw, path), path)
    # A list of records is searched like any other list.
    data = as_object(content) or {"items": content}
    return Document(source.relative(path), lower_keys(data), alias=True, written=data)


def _with_details(variant: Variant, judgments: Sequence[Document]) -> Variant:
    """Add what the files that judge a variant note besides."""
    for judgment in reversed(judgments):
        integrity = judgment.cite(("integrity_status",), aliases.parse_severity)
        dimension = judgment.text(("dimension", "variant_dimension")).lower()
        variant = replace(
            variant,
            recorded_integrity=integrity or variant.recorded_integrity,
            dimension=variant.dimension or dimension,
            statement=judgment.text(aliases.STATEMENT) or variant.statement,
            main_metric=judgment.text(aliases.MAIN_METRIC[:2]) or variant.main_metric,
        )
    return variant


def _search(
    reader: DocumentReader,
    variant: Variant,
    files: Sequence[Path],
    subject: SearchSubject,
) -> VariantFiles:
    """Search a variant's JSON files for judgments."""
    source = reader.source
    found: list[FoundJudgment] = []
    judging: list[Document] = []
    for path in files:
        is_judgment = path in variant.judgment_files
        with source.noting_problems() as problems:
            if is_judgment:
                document = reader.read(
                    path, alias=path != variant.folder / VERDICT_FILE
                )
            else:
                document = source.load(path, partial(_result_with_judgment, source))
        if problems:
            # What it says might contradict the others, so they decide nothing either.
            doubt = f"{source.relative(path)} cannot be read"
            return VariantFiles(replace(variant, doubt=doubt))
        if document is None:
            continue
        in_file = find_judgments(
            document, "judgment" if is_judgment else "result", subject
        )
        in_file = [each for each in in_file if each.subject in (None, variant.tag)]
        found += in_file
        if in_file:
            judging.append(document)
    return VariantFiles(_with_details(variant, judging), tuple(found))


def _is_judged_by_us(
    reader: DocumentReader, folder: Path, files: Sequence[Path]
) -> bool:
    """Whether gatedeck made or judged a variant. Its results then judge nothing."""
    for path in files:
        if path.name in (VARIANT_FILE, VERDICT_FILE) and path.parent == folder:
            data = reader.object(path) or {}
            if isinstance(data.get("format"), int):
                return True
    return False


def tag_of_folder(source: Source, folder: Path) -> str:
    """A folder's name, in a form that can be printed even if it is not valid UTF-8."""
    _, _, tag = source.relative(folder).rpartition("/")
    return tag


def read_variant(
    reader: DocumentReader, folder: Path, subject: SearchSubject, *, unticked: bool
) -> VariantFiles:
    source = reader.source
    data_files = _data_files(source, folder)
    costs = cost_documents(reader, folder, data_files)
    real = [path for path in data_files if not is_sanity_run(folder, path)]
    json_files = [path for path in real if path.suffix.lower() == ".json"]
    judgments = [path for path in json_files if aliases.JUDGMENT_LIKE.search(path.name)]
    outputs = [
        path
        for path in real
        if path not in judgments
        and not aliases.NOT_A_RESULT.search(path.name)
        and _size(source, path)
    ]
    is_own = _is_judged_by_us(reader, folder, json_files)
    variant = Variant(
        tag=tag_of_folder(source, folder),
        folder=folder,
        dimension=_dimension_in(folder.name),
        results=tuple(path for path in outputs if path in json_files),
        judgment_files=tuple(judgments),
        data_files=tuple(data_files),
        has_other_output=not is_own and bool(outputs or judgments),
        gpu_hours=gpu_hours_in(costs),
        run_status=costs[0].text(("status",)) if costs else "",
        unticked=unticked,
        is_own=is_own,
    )
    if folder / VARIANT_FILE in json_files:
        variant = with_own_details(reader, variant)
    if is_own:
        searched = [path for path in judgments if path == folder / VERDICT_FILE]
    else:
        others = [path for path in json_files if path not in judgments]
        searched = [
            *judgments,
            *(path for path in others if not _NO_FINDING.search(path.name)),
        ]
    return _search(reader, variant, searched, subject)


def with_judgment(variant: Variant, found: Sequence[FoundJudgment]) -> Variant:
    """Give a variant what all the judgments of it say, unless they conflict."""
    if variant.doubt:
        return variant
    support = settle(found, KeyMeaning.SUPPORT)
    agreement = settle(found, KeyMeaning.AGREEMENT)
    variant = replace(
        variant, main_verdict=settle(found, KeyMeaning.MAIN_VERDICT).cited
    )
    if support.conflict or (agreement.conflict and not support.cited):
        return replace(variant, doubt=support.conflict or agreement.conflict)
    return replace(
        variant,
        support=support.cited,
        recorded_agreement=agreement.cited,
        bare_verdict=settle(found, KeyMeaning.VERDICT).cited,
    )
