"""The console's colours. Each has one meaning, and no other file names one.

A style here names a slot of the terminal's palette, and the dark and the light theme
each fill the slots. So text can be styled in a thread, whichever theme is on.
"""

from typing import NamedTuple

from rich.color import parse_rgb_hex
from rich.terminal_theme import TerminalTheme
from textual.theme import Theme

NEEDS_YOU = "yellow"
BAD = "red"
GOOD = "green"
MUTED = "bright_black"
# What is under way.
ACTIVE = "cyan"
# What can be opened or pressed.
LINK = "blue"
# Measured values, in charts and meters. They imply no verdict.
DATA = "bright_blue"
# A second series beside DATA, such as an overlay or the main experiment.
OTHER_DATA = "magenta"
# Rules and bands that stay in the background.
FAINT = "black"
# The cited line of a file, and what a search has found.
MARKED = "on bright_yellow"

STRONG = "bold"
ALARM = f"{STRONG} {BAD}"


class _Palette(NamedTuple):
    """A theme's colours, as six hexadecimal digits each."""

    background: str
    bar: str
    text: str
    needs_you: str
    bad: str
    good: str
    muted: str
    active: str
    link: str
    data: str
    other_data: str
    faint: str
    marked: str


_DARK = _Palette(
    background="14171c",
    bar="222731",
    text="d8dee9",
    needs_you="f0b84a",
    bad="f4747f",
    good="85c985",
    muted="8b95a7",
    active="5fd0d8",
    link="7cb2ff",
    data="6aa5f5",
    other_data="c99bf0",
    faint="434c5c",
    marked="302908",
)
# Every colour of text has a contrast of at least 4.5 to 1 on its background.
_LIGHT = _Palette(
    background="fbfbf9",
    bar="e7e9ed",
    text="1f242c",
    needs_you="925700",
    bad="c0212f",
    good="1b7432",
    muted="5f6877",
    active="006f7d",
    link="1857c4",
    data="1c5fc4",
    other_data="8438b5",
    faint="bcc2cc",
    marked="fff3c4",
)


def _widget_theme(name: str, palette: _Palette, *, dark: bool) -> Theme:
    return Theme(
        name=name,
        dark=dark,
        primary=f"#{palette.link}",
        accent=f"#{palette.link}",
        foreground=f"#{palette.text}",
        background=f"#{palette.background}",
        surface=f"#{palette.background}",
        panel=f"#{palette.bar}",
        warning=f"#{palette.needs_you}",
        error=f"#{palette.bad}",
        success=f"#{palette.good}",
    )


def _text_colours(palette: _Palette) -> TerminalTheme:
    # In the order black, red, green, yellow, blue, magenta, cyan, white.
    normal = [
        palette.faint,
        palette.bad,
        palette.good,
        palette.needs_you,
        palette.link,
        palette.other_data,
        palette.active,
        palette.text,
    ]
    bright = [palette.muted, *normal[1:3], palette.marked, palette.data, *normal[5:]]
    return TerminalTheme(
        background=parse_rgb_hex(palette.background),
        foreground=parse_rgb_hex(palette.text),
        normal=[parse_rgb_hex(colour) for colour in normal],
        bright=[parse_rgb_hex(colour) for colour in bright],
    )


DARK_THEME = _widget_theme("dark", _DARK, dark=True)
LIGHT_THEME = _widget_theme("light", _LIGHT, dark=False)
TEXT_ON_DARK = _text_colours(_DARK)
TEXT_ON_LIGHT = _text_colours(_LIGHT)
