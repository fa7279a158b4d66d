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
from .markdown import cells_of, plain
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


def _row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """A table's row as text that can be read without the table."""
    if len(cells) == 2:
        return ": ".join(cells)  # a label and its value
    if len(cells) != len(header):
        return "; ".join(cells)
    pairs = zip(header, cells, strict=True)
    return "; ".join(f"{name}: {cell}" for name, cell in pairs if cell.strip("-: "))


def _lines_in_context(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, the heading above it, and its text."""
    heading = ""
    header: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("#"):
            heading = line
        if not line.lstrip().startswith("|"):
            header = []
            yield number, heading, plain(line)
        elif not header:
            header = cells_of(line)
        else:
            yield number, heading, _row_text(header, cells_of(line))


def _in_markdown(
    source: Source, path: Path | None, *mentions: str
) -> Iterator[Cited[str]]:
    """Yield the lines that judge, first those about the first of `mentions`."""
    if path is None:
        return
    judging = [
        (number, heading, line)
        for number, heading, line in _lines_in_context(markdown_at(source, path))
        if _JUDGES.search(line) and not _ABOUT_SOMETHING_ELSE.match(line)
    ]
    for mention in mentions:
        pattern = re.compile(rf"(?<![\w-]){re.escape(mention)}(?![\w-])", re.IGNORECASE)
        own = [each for each in judging if not mention or pattern.search(each[2])]
        in_section = [each for each in judging if mention and pattern.search(each[1])]
        for number, _heading, line in (*own, *in_section):
            text = one_line(line, _LONGEST_PASSAGE)
            yield Cited(text, source.relative(path), f"line {number}")


def find_passages(
    source: Source,
    claim_id: str,
    variant: Variant,
    claim_folder: Path,
    *,
    is_alone: bool,
) -> tuple[Cited[str], ...]:
    """The likeliest passages. If the variant `is_alone`, any on its claim will do."""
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
