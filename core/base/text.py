"""Making outside text safe for a terminal, a report or a path, and formatting numbers.

Text from files and commands must stay text wherever it goes, and show no secret.
"""

import re
from collections.abc import Iterable, Sequence

from .masking import redact

# The sequences that set colours or move the cursor, and those that set titles or links.
_ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
)
# Control codes but for tab and newline, the marks that change the direction of text,
# and halves of surrogate pairs.
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# An underscore inside a word means nothing in Markdown, so `val_loss` stays readable.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
# A spreadsheet skips spaces before it looks for the sign that starts a formula.
_FORMULA_START = re.compile(r"\t|\s*[-+=@]")
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I | re.ASCII)
_LONGEST_SLUG = 80
_LARGEST_WITHOUT_EXPONENT = 1e12


def without_controls(text: str) -> str:
    """Remove what could drive a terminal. Newlines and tabs stay."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


def printable(text: str) -> str:
    """Remove what could drive a terminal, and mask secrets. Newlines and tabs stay."""
    # In this order, because removing a control code may join the halves of a secret.
    return redact(without_controls(text))


def one_line(text: str, limit: int = 2000) -> str:
    """Make text `printable`, on one line of at most `limit` characters."""
    line = " ".join(printable(text).split())
    if len(line) <= limit:
        return line
    return line[: limit - 1] + "…"


def markdown_text(value: object) -> str:
    """Escape a value so that Markdown shows it as it is, on one line."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(str(value)))


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Format a Markdown table. The rows are escaped, and the header is not."""
    lines = [_markdown_row(header), _markdown_row("---" for _ in header)]
    for row in rows:
        lines.append(_markdown_row(markdown_text(cell) for cell in row))
    return "\n".join(lines)


def csv_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = without_controls(value)
    if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def slug(text: str, separator: str = "-", words: int = 12) -> str:
    """Make a name that is safe as one part of a path, from the first `words` words."""
    all_words = re.findall(r"[a-z0-9]+", text.lower())
    name = separator.join(all_words[:words])
    return name[:_LONGEST_SLUG] or "unnamed"


def short_id(commit: str) -> str:
    """A commit's id as git abbreviates it."""
    return commit[:7]


def number(value: float | None, digits: int = 4) -> str:
    """Format a number to `digits` significant digits. None gives a dash."""
    if value is None:
        return "–"
    if 10**digits <= abs(value) < _LARGEST_WITHOUT_EXPONENT:
        return f"{value:,.0f}"  # 12,345 reads better than 1.234e+04
    return f"{value:.{digits}g}"


def dollars(value: float | None) -> str:
    """Format money in cents, or to four decimals where cents would hide the amount."""
    if value is None:
        return "unknown"
    has_part_of_a_cent = abs(value - round(value, 2)) > 1e-9
    if 0 < value < 0.1 and has_part_of_a_cent:
        return f"${value:.4f}"
    return f"${value:,.2f}"


def count(amount: int, noun: str, plural: str = "") -> str:
    """Format an amount with its noun, as in "1 row" and "1,200 rows"."""
    if amount != 1:
        noun = plural or f"{noun}s"
    return f"{amount:,} {noun}"


def first_few(names: Sequence[str], limit: int) -> str:
    """List at most `limit` names, as in "a, b, …" if there are more."""
    listed = ", ".join(names[:limit])
    return f"{listed}, …" if len(names) > limit else listed
