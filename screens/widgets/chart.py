"""The panel that holds a chart."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from ..arrangement import HeightWish
from ..charts import bars, plots
from ..charts.models import BarChart, Plot
from ..charts.plots import X_AXIS_LINES, PlotPicture
from ..text import muted
from .panel import FRAME_COLUMNS, FRAME_LINES, Panel

_FEWEST_ROWS = 5
# A plot of a few values looks best at this height, if the lines are spare.
_ROOMY_LINES = 16
_MARGINS = 2
_AROUND_THE_LEGEND = 6


class Chart(Panel):
    """Draws a `Plot` or a `BarChart`, with its title above and its legend below.

    It has no cursor of its own. The screen moves that of a list, and shows it here.
    """

    DEFAULT_CSS = """
    Chart { overflow-x: hidden; overflow-y: auto; border-subtitle-align: left; }
    """

    @dataclass
    class Clicked(Message):
        """The operator clicked near the point at `x`."""

        x: float

    @dataclass
    class Stepped(Message):
        """The operator asked for the point so many to the right, or to the left."""

        points: int

    class Entered(Message):
        """The operator pressed Enter."""

    def __init__(self, *, id: str = "chart", grows: bool = False) -> None:
        super().__init__("", id=id, grows=grows)
        self._content: Plot | BarChart = Plot("")
        self._picture: PlotPicture | None = None
        self._lines: list[Text] = []
        # The size that those two were drawn at. None has them drawn again.
        self._drawn_at: Size | None = None

    def show(self, content: Plot | BarChart) -> None:
        if content == self._content:
            return
        self._content = content
        self._drawn_at = None
        self.set_title(content.title)
        self._show_legend()
        if isinstance(content, BarChart):
            self.virtual_size = Size(0, len(content.bars))
        else:
            self.virtual_size = Size(0, 0)
            self.scroll_home(animate=False)
        self.refresh()

    def _show_legend(self) -> None:
        content = self._content
        if isinstance(content, BarChart):
            self.set_remark(bars.legend(content))
        else:
            width = self.outer_size.width or self.app.size.width
            self.set_remark(plots.legend(content, width - _AROUND_THE_LEGEND))

    def on_resize(self) -> None:
        self._show_legend()

    def _empty_lines(self, plot: Plot, width: int) -> list[Text]:
        return list(muted(plot.empty).wrap(self.app.console, max(1, width)))

    def height_wish(self, width: int) -> HeightWish:
        content = self._content
        extra = 0
        if isinstance(content, BarChart):
            most = len(content.bars)
        elif plots.is_empty(content):
            most = len(self._empty_lines(content, width - FRAME_COLUMNS))
        else:
            most = plots.useful_rows(content) + X_AXIS_LINES
            extra = max(0, _ROOMY_LINES - most)
        least = _FEWEST_ROWS + X_AXIS_LINES
        return HeightWish(FRAME_LINES + least, FRAME_LINES + most, self.grows, extra)

    def _draw(self) -> None:
        content = self._content
        width = self.size.width - _MARGINS
        self._drawn_at = self.size
        self._picture = None
        if isinstance(content, BarChart):
            self._lines = bars.bar_lines(content, width)
        elif plots.is_empty(content):
            self._lines = self._empty_lines(content, width)
        else:
            self._picture = PlotPicture(content, width, self.size.height)
            self._lines = self._picture.lines()

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._draw()
        number = y + int(self.scroll_y)
        line = self._lines[number] if number < len(self._lines) else Text()
        strip = self.strip_of(Text.assemble(" ", line))
        return strip.adjust_cell_length(self.size.width, self.rich_style)

    def action_shift(self, points: int) -> None:
        self.post_message(self.Stepped(points))

    def action_move(self, lines: int) -> None:
        if isinstance(self._content, BarChart):
            self.scroll_relative(y=lines, animate=False)
        else:
            # As in the list beside it, where down leads to older points.
            self.action_shift(-lines)

    def action_choose(self) -> None:
        self.post_message(self.Entered())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._picture:
            self.post_message(self.Clicked(self._picture.x_at(offset.x - 1)))
