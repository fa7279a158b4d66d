"""Keeps outside text as text, and secrets out of it, wherever it is going."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache

REDACTED = "[redacted]"
_SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|NOTIFY_URL)S?$", re.IGNORECASE
)
_SHORTEST_SECRET = 8  # masking a shorter value would mangle ordinary words
_ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
)
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")


@cache
def secrets() -> tuple[str, ...]:
    """The values of environment variables that are named like credentials, longest first."""
    values = {value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    values |= {part for value in values for part in value.split() if "://" in part}
    return tuple(
        sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True)
    )


def redact(text: str) -> str:
    for secret in secrets():
        text = text.replace(secret, REDACTED)
    return text


def printable(text: str) -> str:
    """Text that cannot drive a terminal or show a secret. Newlines and tabs stay."""
    return redact(_CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text)))


def one_line(text: str, limit: int = 2000) -> str:
    flat = " ".join(printable(text).split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def markdown_text(value: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(str(value)))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        header,
        ["---"] * len(header),
        *([markdown_text(cell) for cell in row] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def csv_cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, so quote such text."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.startswith(("=", "+", "-", "@", "\t")) and not re.fullmatch(
        r"[-+]?[\d.e+-]*", text
    )
    return f"'{text}" if is_formula else text


def slug(text: str, separator: str = "-", words: int = 12) -> str:
    """A name that is safe as one part of a path."""
    return (
        separator.join(re.findall(r"[a-z0-9]+", text.lower())[:words])[:80] or "unnamed"
    )


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def dollars(value: float | None) -> str:
    if value is None:
        return "unknown"
    return (
        f"${value:.4f}"
        if 0 < value < 0.1 and abs(value - round(value, 2)) > 1e-9
        else f"${value:,.2f}"
    )


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
