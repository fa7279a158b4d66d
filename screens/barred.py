"""A screen of panels between the top bar and the key bar. It knows no workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from ..core.workspace.actor import Actor
from . import keys
from .key_bar import key_bar
from .links import FileLink, OpenLink
from .panel_tools import PanelScreen
from .widgets.detail import Detail
from .widgets.frame import Frame
from .widgets.panel import Panel
from .widgets.rows import Row
from .widgets.table import Table

_ACTIONS_THAT_WRITE = {key.action for key in keys.ACTING}


class _EdgeLine(Static):
    """The top or bottom line of the screen, which is redrawn only if it changes."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._line = Text()

    def show(self, line: Text) -> None:
        if line != self._line:
            self._line = line
            self.update(line, layout=False)


class BarredScreen(PanelScreen):
    """Draws the two bars, and reloads when the selection, focus or size changes."""

    AUTO_FOCUS = ""
    # The screen's own keys, in the order in which the key bar offers them.
    KEYS: ClassVar[Sequence[Binding]] = ()
    DEFAULT_CSS = """
    BarredScreen { layers: base filter; }
    BarredScreen > _EdgeLine { height: 1; background: $panel; text-wrap: nowrap; }
    """

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = list(cls.KEYS)
        super().__init_subclass__(**options)

    def __init__(self, actor: Actor, folder: Path, place_name: str) -> None:
        super().__init__(actor, folder, place_name)
        self._top_bar = _EdgeLine("top")
        self._key_bar = _EdgeLine("keys")

    # What a subclass supplies.

    def make_frame(self) -> Frame:
        """The panels between the top bar and the key bar."""
        raise NotImplementedError

    def top_line(self, width: int) -> Text:
        """What the top bar says."""
        raise NotImplementedError

    def reload(self) -> None:
        """Bring the screen up to date."""
        raise NotImplementedError

    def applies(self, action: str) -> bool:
        """Whether one of `KEYS` is of any use now. If not, it says why when pressed."""
        return True

    def open_row(self, table: Table, row: Row) -> None:
        """What Enter does on a row: by default, follow its link or view its file."""
        if row.link:
            self.post_message(OpenLink(row.link))
        elif row.path:
            self.post_message(OpenLink(FileLink(row.path, line=row.line)))

    def enter_label(self, table: Table, row: Row) -> str:
        """What the key bar calls that. Empty if it does nothing."""
        return "Open" if row.link or row.path else ""

    # Drawing.

    def compose(self) -> ComposeResult:
        self.frame = self.make_frame()
        yield self._top_bar
        yield self.frame
        yield self._key_bar
        yield self.filter_line

    def on_mount(self) -> None:
        self.set_focus(self.frame.current, scroll_visible=False)

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    def on_descendant_focus(self) -> None:
        self.reload()

    @on(Table.Moved)
    @on(Table.Rearranged)
    def _follow_table(self) -> None:
        self.reload()

    def action_zoom(self) -> None:
        super().action_zoom()
        self.reload()

    @on(Table.Chosen)
    def _open_chosen_row(self, event: Table.Chosen) -> None:
        if event.table.current:
            self.open_row(event.table, event.table.current)

    def _compositor_refresh(self) -> None:
        # At the start Textual holds updates back, yet renders one and throws it away.
        if self.app._batch_count:  # pyright: ignore[reportPrivateUsage]
            self.refresh()
        else:
            super()._compositor_refresh()

    def can_draw(self) -> bool:
        # A screen that is closing loses its widgets before it is detached.
        return self.is_mounted and self.is_attached and self._top_bar.is_attached

    def show_top_bar(self) -> None:
        self._top_bar.show(self.top_line(self.app.size.width))

    def finish_drawing(self) -> None:
        """Fit the focus, the frame and the key bar to what the panels now hold."""
        if self.focused is None or not self.focused.display:
            self.set_focus(self.frame.current, scroll_visible=False)
        self.frame.rearrange()
        self._key_bar.show(key_bar(self.offered_keys(), self.app.size.width))

    # The keys that apply.

    def own_keys(self) -> list[Binding]:
        """Those of `KEYS` that apply now."""
        return [
            key
            for key in self.KEYS
            if self.applies(key.action)
            and not (self.actor.read_only and key.action in _ACTIONS_THAT_WRITE)
        ]

    def _enter_key(self) -> Binding:
        panel = self.frame.current
        label = ""
        if isinstance(panel, Table) and panel.current:
            label = self.enter_label(panel, panel.current)
        elif isinstance(panel, Detail) and panel.has_links:
            label = "Open"
        return keys.worded(keys.OPEN, label)

    def offered_keys(self) -> list[Binding]:
        """What the key bar offers, the most useful first."""
        offered = [self._enter_key(), *self.own_keys()]
        if not isinstance(self.frame.current, Panel):
            # In an editor, every printable key is text.
            typable = [key for key in offered if len(key.key) > 1]
            return [*typable, keys.NEXT_PANEL, keys.BACK]
        panels = self.frame.shown
        if len(self.frame.regions_in(self.frame.size)) < len(panels):
            # Nothing else on the screen says that there are further panels.
            position = f"{panels.index(self.frame.current) + 1}/{len(panels)}"
            offered.insert(0, keys.worded(keys.NEXT_PANEL, position))
        elif len(panels) > 1:
            offered.append(keys.NEXT_PANEL)
        panel = self.filtered_panel
        if isinstance(panel, Detail):
            search = keys.worded(keys.FILTER, "Search")
            offered.append(keys.NEXT_MATCH if panel.filter_text else search)
        elif panel and (panel.rows or panel.filter_text):
            offered.append(keys.FILTER)
        if panel and panel.filter_text:
            offered.insert(0, keys.worded(keys.BACK, "Clear"))
        elif len(self.app.screen_stack) > 1:
            offered.append(keys.BACK)
        if len(panels) > 1:
            offered.append(keys.ZOOM)
        return [*offered, keys.JUMP, keys.QUIT]
