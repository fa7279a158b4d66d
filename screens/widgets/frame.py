"""The frame that every screen's panels sit in: side by side, stacked or one by one."""

from collections.abc import Sequence
from dataclasses import replace

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from ..arrangement import SIDE_BY_SIDE_WIDTH, HeightWish, Part, arrange
from .detail import Detail
from .panel import Panel

# For a widget that is no `Panel`, such as the SQL editor.
_USUAL_WISH = HeightWish(least=5, most=9)
# About half of the smallest usual terminal.
_AMPLE_LINES = 11


class _FrameLayout(Layout):
    """Hands the frame's own arrangement to Textual."""

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        assert isinstance(parent, Frame)
        parent.placed = parent.regions_in(size)
        return [
            WidgetPlacement(parent.placed[child.id], NULL_OFFSET, NULL_SPACING, child)
            for child in children
            if child.id in parent.placed
        ]


class Frame(Widget):
    """Arranges `panels` as `layout` says. Their own order is that of Tab and stacking.

    When lines are short, they go to the current panel, then to those in `favoured`,
    and then to the rest in order. The focus starts in the panel called `first`.
    """

    DEFAULT_CSS = "Frame { height: 1fr; overflow: hidden hidden; }"

    def __init__(
        self,
        layout: Part,
        *panels: Widget,
        favoured: Sequence[str] = (),
        first: str = "",
    ) -> None:
        super().__init__(*panels)
        self.parts = layout
        self._panels = {panel.id or "": panel for panel in panels}
        self._favoured = favoured
        self.first = self._panels.get(first, panels[0])
        self._last_focused = self.first
        self._layout_of_frame = _FrameLayout()
        self.is_zoomed = False
        # The id of a panel that stays in sight, even when others show one by one.
        self.pinned = ""
        self.placed: dict[str, Region] = {}

    @property
    def layout(self) -> Layout:
        return self._layout_of_frame

    @property
    def shown(self) -> list[Widget]:
        """The panels that have anything to show, whether there is room or not."""
        return [panel for panel in self._panels.values() if panel.display]

    @property
    def current(self) -> Widget:
        """The panel that has the focus, or had it before the filter took it."""
        focused = self.screen.focused
        if focused is not None and focused in self._panels.values():
            self._last_focused = focused
        if self._last_focused.display or not self.shown:
            return self._last_focused
        return self.shown[0]

    def _wish_of(self, panel_id: str, width: int) -> HeightWish:
        panel = self._panels[panel_id]
        wish = panel.height_wish(width) if isinstance(panel, Panel) else _USUAL_WISH
        if self.screen.size.width >= SIDE_BY_SIDE_WIDTH:
            return wish
        if panel is self.current and isinstance(panel, Detail):
            # A text gets the focus only in order to be read.
            wish = replace(wish, least=_AMPLE_LINES)
        if panel is self.current or panel_id in self._favoured:
            wish = replace(wish, ample=_AMPLE_LINES)
        return wish

    def regions_in(self, size: Size) -> dict[str, Region]:
        current = self.current.id or ""
        if self.is_zoomed:
            return {current: size.region}
        shown = [panel.id or "" for panel in self.shown]
        ranked = dict.fromkeys([current, *self._favoured, *shown])
        priority = [each for each in ranked if each in shown]
        return arrange(self.parts, size, shown, priority, self._wish_of, self.pinned)

    def width_of(self, panel_id: str) -> int:
        """A panel's width as it was last placed; if it was not, the terminal's."""
        region = self.placed.get(panel_id)
        return region.width if region else self.screen.size.width

    def rearrange(self) -> None:
        """Follow a change of content or focus. Laying out is slow, so only if due."""
        regions = self.regions_in(self.size)
        if regions != self.placed:
            self.placed = regions
            # Textual forgets a cached arrangement only when a child asks for another.
            self.current.refresh(layout=True)

    def go_to_panel(self, panel: Widget) -> None:
        self.screen.set_focus(panel, scroll_visible=False)
        self.rearrange()

    def step(self, panels: int) -> None:
        """Move the focus so many panels on, round and round."""
        shown = self.shown
        self.go_to_panel(shown[(shown.index(self.current) + panels) % len(shown)])

    def zoom(self, is_zoomed: bool) -> None:
        self.is_zoomed = is_zoomed
        self.rearrange()
