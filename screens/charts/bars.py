"""Drawing a `BarChart`."""

from rich.cells import cell_len
from rich.text import Text

from ...core.base.text import one_line
from .. import theme
from ..text import joined, muted, plain
from .axes import Axis, range_of
from .canvas import Canvas
from .models import Bar, BarChart

_NARROWEST_BAR = 6
_LEVEL_MARK = "┃"


def legend(chart: BarChart) -> Text:
    level = None
    if chart.level is not None:
        level = Text.assemble(_LEVEL_MARK, muted(f" {chart.level_label}"))
    has_intervals = any(bar.interval for bar in chart.bars)
    interval = muted("├┤ interval") if has_intervals else None
    return joined(level, interval, separator="  ")


def _axis(chart: BarChart, cells: int) -> Axis:
    """From zero, so that the lengths of two bars compare as their values do."""
    values = [0.0, chart.level or 0]
    for bar in chart.bars:
        values += [bar.value or 0, *(bar.interval or ())]
    return Axis(*range_of(values), cells) if any(values) else Axis(0, 1, cells)


def _bar_line(bar: Bar, axis: Axis, level: float | None) -> Text:
    canvas = Canvas(axis.cells, rows=1)
    zero = axis.cell(0)
    canvas.put(zero, 0, "·", theme.MUTED)
    if bar.value:
        first, last = sorted((zero, axis.cell(bar.value)))
        canvas.across(0, first, last, "■", bar.style)
    if bar.interval:
        low, high = map(axis.cell, bar.interval)
        canvas.across(0, low, high, "─", bar.style)
        canvas.put(low, 0, "├", bar.style)
        canvas.put(high, 0, "┤", bar.style)
        canvas.put(axis.cell(bar.value or 0), 0, "●", bar.style)
    if level is not None:
        canvas.put(axis.cell(level), 0, _LEVEL_MARK, theme.STRONG)
    return canvas.line(0)


def _ending(label: str, width: int) -> Text:
    """A label that fits. Its start is cut, since like names differ at their ends."""
    text = plain(one_line(label))
    while text.cell_len > max(1, width):
        text = Text.assemble("…", text[2:])
    text.pad_right(width - text.cell_len)
    return text


def bar_lines(chart: BarChart, width: int) -> list[Text]:
    longest_label = max((cell_len(bar.label) for bar in chart.bars), default=0)
    label_width = min(longest_label, max(4, width * 2 // 5))
    caption_width = max((cell_len(bar.caption) for bar in chart.bars), default=0)
    room = width - label_width - caption_width - 2
    axis = _axis(chart, max(_NARROWEST_BAR, room))
    lines: list[Text] = []
    for bar in chart.bars:
        style = "" if bar.style == theme.DATA else bar.style
        caption = plain(one_line(bar.caption), style)
        drawn = _bar_line(bar, axis, chart.level)
        line = Text(" ").join([_ending(bar.label, label_width), drawn, caption])
        line.truncate(width, overflow="ellipsis")
        lines.append(line)
    return lines
