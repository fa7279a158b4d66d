"""Styled text for the screens.

All text from a workspace passes through here on its way to a widget, so that it is
never read as markup and can neither drive the terminal nor show a secret.
"""

from collections.abc import Sequence

from rich.text import Text

from ..core.base.text import number, one_line, printable

_STATES_BY_STYLE = {
    "green": (
        "pass ok done approved used improving kept agrees matches yes reached holds"
    ),
    "bold red": (
        "fail regressed disagrees diverged failed critical lost timed-out "
        "out-of-memory reject rejected crash contradicted misfiring worsening "
        "unreadable missed unreachable changed refuted"
    ),
    "yellow": (
        "warn stale halted pending decide quiet signal spend inconclusive "
        "zero_eligible_variants oscillating paused preempted unchecked not_checked "
        "unknown unmeasured error couldnt_run degenerate rewound stuck guessed "
        "unconfirmed fragile"
    ),
    "cyan": "running queued integrity_only",
}
_STYLE_OF_STATE = {
    state: style
    for style, states in _STATES_BY_STYLE.items()
    for state in states.split()
}
_STYLE_OF_DIFF_MARK = {"+": "green", "-": "red", "@": "cyan"}
_LONGEST_CELL = 400
_LONGEST_STATE = 60


def plain(text: object, style: str = "") -> Text:
    """Any value as text that is safe to display, in one style."""
    return Text(printable(str(text)), style=style)


def cell_text(value: object) -> Text:
    """A value as one line of a table's cell. None is a dash."""
    if isinstance(value, Text):
        return value
    if value is None or isinstance(value, float):
        return Text(number(value))
    return Text(one_line(str(value), _LONGEST_CELL))


def state_text(state: str | None) -> Text:
    """A state such as "pass" in its colour. The colour only repeats the word."""
    if not state:
        return Text("–", "dim")
    style = _STYLE_OF_STATE.get(state.lower(), "")
    return plain(one_line(state, _LONGEST_STATE), style)


def states_text(states: Sequence[str]) -> Text:
    """Several states, each in its colour, with commas between them."""
    return Text(", ").join(state_text(state) for state in states)


def joined(*parts: Text | str | None, separator: str = "\n") -> Text:
    """The parts that are neither None nor empty; by default, one to a line."""
    return Text(separator).join(
        part if isinstance(part, Text) else plain(part) for part in parts if part
    )


def labelled(label: str, value: Text | str | None) -> Text | None:
    """A bold label, a colon and the value. With no value it is None, for `joined`."""
    if not value:
        return None
    return joined(plain(f"{label}:", "bold"), value, separator=" ")


def grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Text:
    """A table as aligned text, for a pane that is read and has no cursor."""
    table = [[plain(name, "bold dim") for name in header]]
    for row in rows:
        # Copied, because the padding below changes each cell in place.
        table.append([cell_text(value).copy() for value in row])
    for column in zip(*table, strict=True):
        width = max(cell.cell_len for cell in column)
        for cell in column:
            cell.append(" " * (width - cell.cell_len))
    lines = [Text("  ").join(cells) for cells in table]
    for line in lines:
        line.rstrip()
    return Text("\n").join(lines)


def diff_text(diff: str) -> Text:
    """A unified diff in the usual colours."""
    return Text("\n").join(
        Text(line, _STYLE_OF_DIFF_MARK.get(line[:1], ""))
        for line in printable(diff).split("\n")
    )
