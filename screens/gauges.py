"""Numbers drawn in one line of text: meters and sparklines."""

import math
from collections.abc import Sequence

from rich.text import Text

from ..core.base.text import dollars
from ..core.config.spend import SpendSettings
from .text import joined, plain

_BARS = "▁▂▃▄▅▆▇█"
_MIDDLE_BAR = "▄"
_NARROWEST_METER = 10
_WIDEST_METER = 40


def meter(label: str, value: float, limit: float, caption: str, room: int) -> Text:
    """A bar that fills as `value` nears `limit`, and turns red beyond it.

    `room` is how many columns the bar may take, without its label and caption.
    """
    width = max(_NARROWEST_METER, min(_WIDEST_METER, room))
    filled = width
    if value < limit:
        # Rounded up, so that any amount at all is visible.
        filled = max(0, math.ceil(width * value / limit))
    colour = "red" if value > limit else "cyan"
    bar = Text.assemble(("█" * filled, colour), ("░" * (width - filled), "dim"))
    return joined(plain(f"{label:<13}", "bold"), bar, caption, separator=" ")


def limit_meters(spent: float, limits: SpendSettings, room: int) -> Text:
    """Two meters, of the total spend against the soft limit and the hard limit."""

    def against(label: str, limit: float) -> Text:
        return meter(label, spent, limit, f"{dollars(spent)} of ${limit:g}", room)

    return joined(
        against("Soft limit", limits.soft_limit),
        against("Hard limit", limits.hard_limit),
    )


def _bar_for(value: float, low: float, high: float) -> str:
    # Halved first, because the difference of two huge floats can overflow.
    span = high / 2 - low / 2
    if not span > 0:
        return _MIDDLE_BAR
    height = (value / 2 - low / 2) / span
    return _BARS[round(height * (len(_BARS) - 1))]


def sparkline(values: Sequence[float | None], width: int) -> Text:
    """A series as at most `width` small bars, with a dot where nothing was measured.

    A bar that stands for several values shows the most extreme, so no spike is lost.
    """
    measured = [value for value in values if value is not None]
    low = min(measured, default=0)
    high = max(measured, default=0)
    middle = low / 2 + high / 2
    steps = min(width, len(values))
    line = Text()
    for step in range(steps):
        start = step * len(values) // steps
        end = (step + 1) * len(values) // steps
        chunk = [value for value in values[start:end] if value is not None]
        if chunk:
            extreme = max(chunk, key=lambda value: abs(value - middle))
            line.append(_bar_for(extreme, low, high), "cyan")
        else:
            line.append("·", "dim")
    return line
