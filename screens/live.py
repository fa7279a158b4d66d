"""The base of every screen: one that redraws itself as the workspace changes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.message import Message

from ..core.operations.status import Status
from .arrangement import STACKED_WIDTH
from .context import ScreenContext
from .links import FoldLink, OpenLink, SubjectLink
from .text import strong
from .widgets.panel import tab_title
from .widgets.table import Table
from .workspace_screen import WorkspaceScreen

InputsT = TypeVar("InputsT")
ViewT = TypeVar("ViewT")


@dataclass
class ViewFetched(Message, bubble=False):
    """Carries what `fetch` returned to the screen that asked for it."""

    view: Any


class LiveScreen(WorkspaceScreen, Generic[InputsT, ViewT]):
    """A screen that reloads when the index, the selection or its size changes.

    A reload has three steps, which each subclass supplies:

    1. `gather` reads the widgets, and returns their state as a frozen value.
    2. `fetch` runs in a thread, and makes a plain view from that and the workspace.
    3. `show` puts the view into the widgets.
    """

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        # The names of the tabs that `[` and `]` switch between, and the current one.
        self.panes: Sequence[str] = ("",)
        self.pane = ""
        # The keys of the `FoldLink`s that are unfolded.
        self.unfolded: frozenset[str] = frozenset()
        # Taken once the screen is up to date, for a key that was pressed on another.
        self.first_action = ""
        self._is_fetching = False
        # Whether a reload was asked for during the latest fetch.
        self.view_is_outdated = False

    # What a subclass supplies.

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

    def reload(self) -> None:
        """Bring the screen up to date.

        One fetch runs at a time. All the calls made meanwhile merge into one more.
        """
        if not self.can_draw():
            return
        self.show_top_bar()
        self.view_is_outdated = self._is_fetching
        status = self.status
        if status and not self._is_fetching:
            self._is_fetching = True
            fetch = partial(self._fetch_in_thread, status, self.gather())
            # Or Textual would describe it by a `repr` of the whole workspace.
            self.run_worker(fetch, description="fetch")

    async def _fetch_in_thread(self, status: Status, inputs: InputsT) -> None:
        view = await asyncio.to_thread(self.fetch, self.context, status, inputs)
        self.post_message(ViewFetched(view))

    @on(ViewFetched)
    def _show_fetched_view(self, message: ViewFetched) -> None:
        self._is_fetching = False
        if not self.can_draw():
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
        self.finish_drawing()

    def _selection_and_widths(self) -> list[object]:
        selected = [each.key for each in self.frame.shown if isinstance(each, Table)]
        return [*selected, *(each.width for each in self.frame.placed.values())]

    # Folds and tabs.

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
