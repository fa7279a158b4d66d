"""The base of every screen: one that redraws itself as the workspace changes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Static

from ..core.operations.status import Status
from . import keys
from .arrangement import STACKED_WIDTH
from .context import ScreenContext
from .key_bar import key_bar
from .links import FileLink, FoldLink, OpenLink, SubjectLink
from .panel_tools import PanelScreen
from .tabs import top_bar
from .text import strong
from .widgets.detail import Detail
from .widgets.frame import Frame
from .widgets.panel import Panel, tab_title
from .widgets.rows import Row
from .widgets.table import Table

InputsT = TypeVar("InputsT")
ViewT = TypeVar("ViewT")

_ACTIONS_THAT_WRITE = {key.action for key in keys.ACTING}


@dataclass
class ViewFetched(Message, bubble=False):
    """Carries what `fetch` returned to the screen that asked for it."""

    view: Any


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


class LiveScreen(PanelScreen, Generic[InputsT, ViewT]):
    """A screen that reloads when the index, the selection or its size changes.

    A reload has three steps, which each subclass supplies:

    1. `gather` reads the widgets, and returns their state as a frozen value.
    2. `fetch` runs in a thread, and makes a plain view from that and the workspace.
    3. `show` puts the view into the widgets.
    """

    AUTO_FOCUS = ""
    # The screen's own keys, in the order in which the key bar offers them.
    KEYS: ClassVar[Sequence[Binding]] = ()
    DEFAULT_CSS = """
    LiveScreen { layers: base filter; }
    LiveScreen > _EdgeLine { height: 1; background: $panel; text-wrap: nowrap; }
    """

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = list(cls.KEYS)
        super().__init_subclass__(**options)

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        # The names of the tabs that `[` and `]` switch between, and the current one.
        self.panes: Sequence[str] = ("",)
        self.pane = ""
        # The keys of the `FoldLink`s that are unfolded.
        self.unfolded: frozenset[str] = frozenset()
        # Taken once the screen is up to date, for a key that was pressed on another.
        self.first_action = ""
        self._top_bar = _EdgeLine("top")
        self._key_bar = _EdgeLine("keys")
        self._is_fetching = False
        # Whether a reload was asked for during the latest fetch.
        self.view_is_outdated = False

    # What a subclass supplies.

    def make_frame(self) -> Frame:
        """The panels between the top bar and the key bar."""
        raise NotImplementedError

    def gather(self) -> InputsT:
        """All that `fetch` must know about the screen, such as the selected row."""
        raise NotImplementedError

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: InputsT) -> ViewT:
        """Work out what to show. It is static, so that it cannot reach a widget."""
        raise NotImplementedError

    def show(self, view: ViewT) -> None:
        """Put a view into the widgets."""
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

    def go_to(self, link: SubjectLink) -> None:
        """Select what a link points at."""
        self.first_action = link.then
        first = self.frame.first
        if link.target and isinstance(first, Table):
            first.set_filter("")
            first.select(link.target)
            self.frame.go_to_panel(first)
        self.reload()

    # Reloading.

    @property
    def status(self) -> Status | None:
        """The workspace as last read, or None until the first reading has ended."""
        return self.context.index.status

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
    def reload(self) -> None:
        """Bring the screen up to date.

        One fetch runs at a time. All the calls made meanwhile merge into one more.
        """
        if not self._can_draw():
            return
        self._show_top_bar()
        self.view_is_outdated = self._is_fetching
        status = self.status
        if status and not self._is_fetching:
            self._is_fetching = True
            self.run_worker(partial(self._fetch_in_thread, status, self.gather()))

    async def _fetch_in_thread(self, status: Status, inputs: InputsT) -> None:
        view = await asyncio.to_thread(self.fetch, self.context, status, inputs)
        self.post_message(ViewFetched(view))

    @on(ViewFetched)
    def _show_fetched_view(self, message: ViewFetched) -> None:
        self._is_fetching = False
        if not self._can_draw():
            return
        before = self._selection_and_widths()
        self.draw(message.view)
        # New rows may move a selection or a panel, and the view was made for the old.
        if self.view_is_outdated or self._selection_and_widths() != before:
            self.reload()
        elif self.first_action:
            if self.is_current:
                self.call_after_refresh(self.run_action, self.first_action)
            self.first_action = ""

    def draw(self, view: ViewT) -> None:
        self.show(view)
        if self.focused is None or not self.focused.display:
            self.set_focus(self.frame.current, scroll_visible=False)
        self.frame.rearrange()
        self._key_bar.show(key_bar(self.offered_keys(), self.app.size.width))

    def _selection_and_widths(self) -> list[object]:
        selected = [each.key for each in self.frame.shown if isinstance(each, Table)]
        return [*selected, *(each.width for each in self.frame.placed.values())]

    def _can_draw(self) -> bool:
        # A screen that is closing loses its widgets before it is detached.
        return self.is_mounted and self.is_attached and self._top_bar.is_attached

    def _show_top_bar(self) -> None:
        current_tab = self.app.current_mode
        width = self.app.size.width
        self._top_bar.show(top_bar(self.context.index, self.actor, current_tab, width))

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

    def action_zoom(self) -> None:
        super().action_zoom()
        self.reload()

    # Rows, folds and tabs.

    @on(Table.Chosen)
    def _open_chosen_row(self, event: Table.Chosen) -> None:
        if event.table.current:
            self.open_row(event.table, event.table.current)

    @on(OpenLink)
    def _fold(self, message: OpenLink) -> None:
        # Any other link goes on to the app.
        if isinstance(message.link, FoldLink):
            message.stop()
            self.unfolded ^= {message.link.key}
            self.reload()

    def pane_tabs(self) -> Text:
        """The names of the tabs with the current one marked, for a panel's title."""
        if self.app.size.width < STACKED_WIDTH and self.pane in self.panes:
            position = self.panes.index(self.pane) + 1
            return strong(f"[{self.pane}] {position}/{len(self.panes)}")
        return tab_title(self.panes, self.pane)

    def action_tab(self, step: int) -> None:
        position = self.panes.index(self.pane) if self.pane in self.panes else 0
        self.action_show_tab(position + step)

    def action_show_tab(self, position: int) -> None:
        self.pane = self.panes[position % len(self.panes)]
        self.reload()
