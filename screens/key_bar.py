"""The line at the bottom, which offers the keys that apply. Each can be clicked."""

from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding

from . import keys, theme
from .text import plain
from .widgets.panel import clickable

_GAP = "  "


def _entry(binding: Binding) -> Text:
    name, *_other_names = keys.names_of(binding)
    entry = Text.assemble((name, f"bold {theme.LINK}"), " ", plain(binding.description))
    first_key, *_other_keys = binding.key.split(",")
    return clickable(entry, f"app.simulate_key('{first_key}')")


def key_bar(offered: Sequence[Binding], width: int) -> Text:
    """As many of the `offered` keys as fit, and always the one that lists them all."""
    help_entry = _entry(keys.HELP)
    room = width - help_entry.cell_len - 2
    line = Text()
    for binding in offered:
        entry = _entry(binding)
        if binding.description and line.cell_len + entry.cell_len + len(_GAP) <= room:
            line.append(entry).append(_GAP)
    gap = " " * (room - line.cell_len)
    return Text.assemble(" ", line, gap, help_entry, no_wrap=True)
