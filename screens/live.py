"""The base of every screen: one that redraws itself as the workspace changes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Footer, Input, Static

from ..core.operations.status import Status
from .context import Navigate, ScreenContext
from .table_tools import TableToolsScreen
from .tabs import top_bar
from .widgets.detail import tab_title
from .widgets.filter import Filter
from .widgets.table import Table

InputsT = TypeVar("InputsT")
ViewT = TypeVar("ViewT")


@dataclass
class ViewFetched(Message, bubble=False):
    """Carries what `fetch` returned to the screen that asked for it."""

    view: Any


class LiveScreen(TableToolsScreen, Generic[InputsT, ViewT]):
    """A screen that reloads when the index, the selection or its size changes.

    A reload has three steps, which each subclass supplies:

    1. `gather` reads the widgets, and returns their state as a frozen value.
    2. `fetch` runs in a thread, and makes a plain view from that and the workspace.
    3. `show` puts the view into the widgets.
    """

    AUTO_FOCUS = "Table"
    # The names of the panes that `[` and `]` switch between.
    PANES: ClassVar[Sequence[str]] = ("",)
    DEFAULT_CSS = "LiveScreen #top { dock: top; height: 1; background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back", show=False)
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self.pane = self.PANES[0]
        self._is_fetching = False
        # Whether a reload was asked for during the latest fetch.
        self.view_is_outdated = False

    # What a subclass supplies.

    def body(self) -> ComposeResult:
        """The widgets between the top bar and the footer."""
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

    # Reloading.

    @property
    def status(self) -> Status | None:
        """The workspace as last read, or None until the first reading has ended."""
        return self.context.index.status

    def compose(self) -> ComposeResult:
        yield Static(id="top")
        yield from self.body()
        yield Footer(compact=True, show_command_palette=False)

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    @on(Table.Moved)
    @on(Input.Changed, "Filter")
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
        self.show(message.view)
        if self.view_is_outdated:
            self.reload()

    def _can_draw(self) -> bool:
        # A screen that is closing loses its widgets before it is detached.
        return self.is_mounted and self.is_attached and bool(self.query("#top"))

    def _show_top_bar(self) -> None:
        current_tab = self.app.current_mode
        bar = top_bar(self.context.index, self.actor, current_tab, self.size.width)
        self.query_one("#top", Static).update(bar, layout=False)

    # Moving about.

    def go_to(self, subject: str, target: str) -> None:
        """Select what a `Navigate` message pointed at."""
        if target:
            self.query(Table).first().select(target)
        self.reload()

    def pane_tabs(self) -> Text:
        """The names of the panes with the current one marked, for a panel's title."""
        return tab_title(self.PANES, self.pane)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 1:
            self.app.pop_screen()
        elif self.app.current_mode != "overview":
            self.post_message(Navigate("overview"))

    def action_filter(self) -> None:
        self.query_one(Filter).open()

    def action_tab(self, step: int) -> None:
        position = self.PANES.index(self.pane) + step
        self.pane = self.PANES[position % len(self.PANES)]
        self.reload()
