"""The prose in which a variant seems to have been judged. None of it is evidence."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...base.files.source import Source
from ...base.text import one_line
from ...base.values import leaves
from .. import layout
from ..models import Cited, Variant
from .documents import first_named
from .markdown import plain
from .shared_files import markdown_at

_MOST_PASSAGES = 4
_MOST_FROM_A_FILE = 2
_LONGEST_PASSAGE = 400
_JUDGES = re.compile(
    r"(?i:\b(un)?support|\b(in)?consistent|\b(dis)?agree|\breplicat|\brefut)"
    r"|\b(PASS|FAIL)"
)
# These are written before the variant runs.
_NO_JUDGMENT = re.compile(r"diff|plan|review", re.IGNORECASE)
_ABOUT_SOMETHING_ELSE = re.compile(r"^\W*(main|baseline|\w*[ -]?integrity|audit)", re.I)
_FEWEST_WORDS = 3


def _in_judgment_file(source: Source, path: Path) -> Iterator[Cited[str]]:
    for field, value in leaves(source.object(path) or {}):
        is_sentence = isinstance(value, str) and len(value.split()) >= _FEWEST_WORDS
        if is_sentence and not re.search(r"statement|text|main|swap", field):
            yield Cited(one_line(value, _LONGEST_PASSAGE), source.relative(path), field)


def _in_markdown(
    source: Source, path: Path | None, *mentions: str
) -> Iterator[Cited[str]]:
    """Yield the lines that judge: first those with the first of `mentions`, and so on."""
    if path is None:
        return
    lines = list(enumerate(markdown_at(source, path).split("\n"), start=1))
    for mention in mentions:
        pattern = re.compile(rf"(?<![\w-]){re.escape(mention)}(?![\w-])", re.IGNORECASE)
        for number, line in lines:
            if mention and not pattern.search(line):
                continue
            if _JUDGES.search(line) and not _ABOUT_SOMETHING_ELSE.match(line):
                text = one_line(plain(line), _LONGEST_PASSAGE)
                yield Cited(text, source.relative(path), f"line {number}")


def find_passages(
    source: Source,
    claim_id: str,
    variant: Variant,
    claim_folder: Path,
    *,
    is_alone: bool,
) -> tuple[Cited[str], ...]:
    """The likeliest passages. If the variant `is_alone`, any about its claim will do."""
    by_file = [_in_judgment_file(source, path) for path in variant.judgment_files]
    for path in source.files(variant.folder):
        if path.suffix.lower() == ".md" and not _NO_JUDGMENT.search(path.name):
            by_file.append(_in_markdown(source, path, ""))
    robustness = first_named(source.files(claim_folder), "ROBUSTNESS.md")
    report = first_named(source.files(source.root / layout.VERIFY), "VERIFY_REPORT.md")
    if is_alone:
        by_file.append(_in_markdown(source, robustness, variant.tag, ""))
        by_file.append(_in_markdown(source, report, variant.tag, claim_id))
    else:
        by_file.append(_in_markdown(source, robustness, variant.tag))
        by_file.append(_in_markdown(source, report, variant.tag))
    passages = [each for found in by_file for each in _first_few(list(found))]
    return tuple(passages[:_MOST_PASSAGES])


def _first_few(passages: Sequence[Cited[str]]) -> list[Cited[str]]:
    return list(dict.fromkeys(passages))[:_MOST_FROM_A_FILE]
