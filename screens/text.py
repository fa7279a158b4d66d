"""The one way that outside text becomes something to display: never markup, never a control character."""

import math
from collections.abc import Sequence

from rich.text import Text

from ..core.base.text import number, one_line, printable

_GOOD = "pass ok done approved used improving kept agrees matches yes reached"
_BAD = """fail regressed disagrees diverged failed critical lost timed-out out-of-memory reject rejected crash
    contradicted misfiring worsening unreadable missed unreachable"""
_WARY = """warn stale halted pending decide quiet signal spend inconclusive zero_eligible_variants oscillating
    paused preempted unchecked not_checked unknown unmeasured error couldnt_run degenerate"""
_STYLES = {
    **dict.fromkeys(_GOOD.split(), "green"),
    **dict.fromkeys(_BAD.split(), "bold red"),
    **dict.fromkeys(_WARY.split(), "yellow"),
    **dict.fromkeys(("running", "queued", "integrity_only"), "cyan"),
}
_BARS = "▁▂▃▄▅▆▇█"


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return Text(
        number(value)
        if value is None or isinstance(value, float)
        else one_line(str(value), 400)
    )


def word(state: str | None) -> Text:
    """A state in its colour. The word alone must be enough."""
    return (
        plain(one_line(state, 60), _STYLES.get(state.lower(), ""))
        if state
        else Text("–", "dim")
    )


def words(states: Sequence[str]) -> Text:
    return Text(", ").join(map(word, states))


def joined(*parts: Text | str | None, separator: str = "\n") -> Text:
    """The parts that are not empty."""
    return Text(separator).join(
        part if isinstance(part, Text) else plain(part) for part in parts if part
    )


def labelled(label: str, value: Text | str | None) -> Text | None:
    return joined(plain(f"{label}:", "bold"), value, separator=" ") if value else None


def grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Text:
    """Aligned columns, for a pane that is read and not navigated."""
    lines = [
        [plain(name, "bold dim") for name in header],
        *([cell(value).copy() for value in row] for row in rows),
    ]
    for column in zip(*lines, strict=True):
        width = max(text.cell_len for text in column)
        for text in column:
            text.append(" " * (width - text.cell_len))
    joined_lines = [Text("  ").join(line) for line in lines]
    for line in joined_lines:
        line.rstrip()
    return Text("\n").join(joined_lines)


def meter(label: str, value: float, limit: float, width: int, caption: str) -> Text:
    filled = width if value >= limit else max(0, math.ceil(width * value / limit))
    bar = Text.assemble(
        ("█" * filled, "red" if value > limit else "cyan"),
        ("░" * (width - filled), "dim"),
    )
    return joined(plain(f"{label:<13}", "bold"), bar, caption, separator=" ")


def diff(text: str) -> Text:
    styles = {"+": "green", "-": "red", "@": "cyan"}
    return Text("\n").join(
        Text(line, styles.get(line[:1], "")) for line in printable(text).split("\n")
    )


def sparkline(values: Sequence[float | None], width: int) -> Text:
    """A dot where nothing was measured. When thinned, each step shows the value farthest from the middle."""
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    steps = min(width, len(values))
    line = Text()
    for step in range(steps):
        chunk = [
            v
            for v in values[
                step * len(values) // steps : (step + 1) * len(values) // steps
            ]
            if v is not None
        ]
        if not chunk:
            line.append("·", "dim")
            continue
        value = max(chunk, key=lambda v: abs(v - (low / 2 + high / 2)))
        line.append(
            _BARS[
                round((value / 2 - low / 2) / (high / 2 - low / 2) * 7)
                if high / 2 > low / 2
                else 3
            ],
            "cyan",
        )
    return line
