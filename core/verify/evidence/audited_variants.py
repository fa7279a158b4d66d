"""A claim's variants, with what its variant audits say of each."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...base.text import slug
from ...base.values import as_text
from ..layout import CONTROLS_FOLDER, folder_id
from ..models import Variant
from .documents import Document, DocumentReader, first_named
from .judgments import FoundJudgment, SearchSubject, find_judgments, named_variant
from .variant_files import read_variant, tag_of_folder, with_judgment

# A shorter name, such as "model", could be part of a tag by chance.
_SHORTEST_PARTIAL_NAME = 4


def _plain(name: str) -> str:
    return slug(name, words=50)


def _exact_tag(tags: Collection[str], name: str) -> str | None:
    return next((tag for tag in tags if name and _plain(tag) == _plain(name)), None)


def tag_named(tags: Collection[str], name: str) -> str | None:
    """The tag that is `name`, or else the only one that holds it as whole words."""
    exact = _exact_tag(tags, name)
    if exact or len(name) < _SHORTEST_PARTIAL_NAME:
        return exact
    holders = [tag for tag in tags if f"-{_plain(name)}-" in f"-{_plain(tag)}-"]
    return holders[0] if len(holders) == 1 else None


def _named_tags(audits: Sequence[Document], tags: Collection[str]) -> set[str]:
    """The variants that the audits mention anywhere."""
    named: set[str | None] = set()
    for audit in audits:
        named.add(tag_named(tags, named_variant(audit.data)))
        text = as_text(audit.data)
        for tag in tags:
            if re.search(rf"(?<![\w-]){re.escape(tag)}(?![\w-])", text, re.IGNORECASE):
                named.add(tag)
    return {tag for tag in named if tag}


def _subject(claim_folder: Path, tags: Collection[str]) -> SearchSubject:
    return SearchSubject(folder_id(claim_folder.name), partial(_exact_tag, tags))


def _in_audit(
    audit: Document, claim_folder: Path, tags: Collection[str]
) -> list[FoundJudgment]:
    """An audit's judgments, each with the variant that it is about, if known."""
    default = tag_named(tags, named_variant(audit.data))
    if default is None and len(tags) == 1:
        (default,) = tags
    found = find_judgments(
        replace(audit, alias=True), "audit", _subject(claim_folder, tags)
    )
    return [replace(each, subject=each.subject or default) for each in found]


def _without_folder(audits: Sequence[Document], claim_folder: Path) -> list[Variant]:
    """The variant that the audits judge, for a claim that has no variant's folder."""
    names = [named_variant(audit.data) for audit in audits]
    tag = next((name for name in names if name), "variant")
    found = [each for audit in audits for each in _in_audit(audit, claim_folder, [tag])]
    variant = with_judgment(Variant(tag, claim_folder, _dimension(audits)), found)
    return [variant] if variant.is_judged else []


def _dimension(audits: Sequence[Document]) -> str:
    words = [audit.text(("dimension", "variant_dimension")).lower() for audit in audits]
    return next((word for word in words if word), "")


def read_variants(
    reader: DocumentReader,
    claim_folder: Path,
    audits: Sequence[Document],
    unticked: Collection[str],
) -> list[Variant]:
    source = reader.source
    parent = first_named(source.folders(claim_folder), "variants")
    folders = source.folders(parent) if parent else []
    folders = [folder for folder in folders if not folder.name.startswith("_")]
    if not folders:
        return _without_folder(audits, claim_folder)

    tags = [tag_of_folder(source, folder) for folder in folders]
    in_audits = [
        each for audit in audits for each in _in_audit(audit, claim_folder, tags)
    ]
    named = _named_tags(audits, tags)
    variants: list[Variant] = []
    for folder in folders:
        files = read_variant(
            reader,
            folder,
            _subject(claim_folder, tags),
            unticked=folder.name in unticked,
        )
        variant = files.variant
        found = list(files.found)
        if not variant.is_own:
            found += [each for each in in_audits if each.subject == variant.tag]
            is_audited = variant.tag in named or (bool(audits) and len(tags) == 1)
            variant = replace(
                variant,
                # An audit is made of a variant that has run, whatever files are left.
                has_other_output=variant.has_other_output or is_audited,
                unnamed_in_audit=bool(named) and variant.tag not in named,
            )
        if len(tags) == 1 and not variant.dimension:
            variant = replace(variant, dimension=_dimension(audits))
        variants.append(with_judgment(variant, found))
    return variants


def read_claim_controls(
    reader: DocumentReader, claim_folder: Path, unticked: Collection[str]
) -> list[Variant]:
    """The runs of the main experiment that gatedeck has made for a claim."""
    folders = reader.source.folders(claim_folder / CONTROLS_FOLDER)
    subject = _subject(claim_folder, [folder.name for folder in folders])
    read = [
        read_variant(reader, folder, subject, unticked=folder.name in unticked)
        for folder in folders
    ]
    return [with_judgment(*each) for each in read if each.variant.is_own]
