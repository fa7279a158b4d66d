"""Numbers drawn in one line of text: meters and sparklines."""

import math
from collections.abc import Sequence

from rich.text import Text

from ..core.base.text import dollars
from ..core.config.spend import SpendSettings
from . import theme
from .text import joined

# A full block would touch the sparkline on the line above.
_BARS = "▁▂▃▄▅▆▇"
_MIDDLE_BAR = "▄"
_METER_WIDTH = 16


def meter(value: float, limit: float, caption: Text | str) -> Text:
    """A bar that fills as `value` nears `limit`, and turns red beyond it."""
    filled = _METER_WIDTH
    if value < limit:
        # Rounded up, so that any amount at all is visible.
        filled = math.ceil(value / limit * _METER_WIDTH) if value > 0 else 0
    style = theme.BAD if value > limit else theme.DATA
    unfilled = _METER_WIDTH - filled
    bar = Text.assemble(("█" * filled, style), ("░" * unfilled, theme.FAINT))
    return joined(bar, caption, separator=" ")


def limit_meters(spent: float, limits: SpendSettings) -> list[tuple[str, Text]]:
    """The total spend against the soft limit and the hard limit, for `facts`."""
    by_name = {"Soft limit": limits.soft_limit, "Hard limit": limits.hard_limit}
    return [
        (name, meter(spent, limit, f"{dollars(spent)} of ${limit:g}"))
        for name, limit in by_name.items()
    ]


def _bar_for(value: float, low: float, high: float) -> str:
    # Halved first, because the difference of two huge floats can overflow.
    span = high / 2 - low / 2
    if not span > 0:
        return _MIDDLE_BAR
    height = (value / 2 - low / 2) / span
    return _BARS[round(height * (len(_BARS) - 1))]


def sparkline(values: Sequence[float | None], width: int) -> Text:
    """A series as at most `width` small bars, with a dot where nothing was measured.

    A bar that stands for several values shows the last, so the line ends at the latest.
    """
    measured = [value for value in values if value is not None]
    low = min(measured, default=0)
    high = max(measured, default=0)
    steps = min(width, len(values))
    line = Text()
    for step in range(steps):
        start = step * len(values) // steps
        end = (step + 1) * len(values) // steps
        chunk = [value for value in values[start:end] if value is not None]
        if chunk:
            # And the first shows the first, so that it starts where the series does.
            value = chunk[0] if step == 0 and steps > 1 else chunk[-1]
            line.append(_bar_for(value, low, high), theme.DATA)
        else:
            line.append("·", theme.MUTED)
    return line
