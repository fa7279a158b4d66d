"""The Textual app. It keeps the index up to date, and switches between screens."""

import importlib
from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.message import Message

from ..core.base import clock
from ..core.base.text import one_line
from ..core.operations.status import Status
from ..core.workspace import visits
from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..screens import keys
from ..screens.context import Rescan, ScreenContext, WatchRun
from ..screens.jump import workspace_entries
from ..screens.links import CommitLink, FileLink, OpenLink, SubjectLink
from ..screens.live import LiveScreen
from ..screens.tabs import TABS
from ..store.index import Index
from ..store.watcher import Watcher
from .base_app import BaseApp

_TAB_KEYS = [
    Binding(str(digit), f"open('{name}')", f"Go to {tab.title}", show=False)
    for digit, (name, tab) in enumerate(TABS.items(), 1)
]
# How long start-up waits for the first reading of the workspace. Drawing once, with
# data, is quicker than drawing an empty screen first.
_FIRST_READING_SECONDS = 0.3
_SAVE_VISIT_SECONDS = 30


class IndexChanged(Message):
    """Posted from the watcher's thread when there is something new to show."""

    def can_replace(self, message: Message) -> bool:
        # A burst of changes needs only one redraw.
        return isinstance(message, IndexChanged)


def _link_to(status: Status, item_id: str) -> SubjectLink | None:
    """Where a checkpoint, or an item under "Needs you", is dealt with."""
    if any(checkpoint.id == item_id for checkpoint in status.checkpoints):
        return SubjectLink("inbox", item_id)
    for item in status.attention:
        if item.id != item_id:
            continue
        # What settles such an item is offered on its own row.
        if item.remedy or item.subject == "overview":
            return SubjectLink("overview", item.id)
        return SubjectLink(item.subject, item.target)
    return None


class GatedeckApp(BaseApp):
    """The console. Each tab is a Textual mode, with its own stack of screens.

    `start_at` is the id of a checkpoint, or of an item under "Needs you", to open.
    """

    DEFAULT_MODE = "overview"
    BINDINGS: ClassVar[list[BindingType]] = [*_TAB_KEYS, *keys.EVERYWHERE]

    def __init__(
        self,
        workspace: Workspace,
        actor: Actor,
        theme: str = "dark",
        *,
        start_at: str = "",
        is_in_fleet: bool = False,
    ) -> None:
        super().__init__(theme)
        # Empty once it has been opened.
        self._start_at = start_at
        self.screen_context = ScreenContext(
            workspace, actor, Index(workspace), is_in_fleet
        )
        # When the operator last did anything, until that is saved.
        self._unsaved_look: datetime | None = clock.now()
        self._watcher = Watcher(
            self.screen_context.index,
            lambda: self.post_message(IndexChanged()),
            self._report_watcher_failure,
        )
        # The ids under "Needs you" when they were last announced. None at start-up.
        self._announced: set[str] | None = None
        for name in TABS:
            self.add_mode(name, partial(self._make_screen, name))  # pyright: ignore[reportUnknownMemberType]

    def _make_screen(self, tab_name: str) -> LiveScreen[Any, Any]:
        """Import and make a tab's screen. Doing so on first use shortens start-up."""
        module_name, _, class_name = TABS[tab_name].screen.partition(":")
        module = importlib.import_module(f"..screens.{module_name}", __package__)
        screen_class = getattr(module, class_name)
        return screen_class(self.screen_context)

    def on_load(self) -> None:
        self._watcher.start(patience=_FIRST_READING_SECONDS)

    def on_mount(self) -> None:
        self.set_interval(_SAVE_VISIT_SECONDS, self._save_visit)

    def on_unmount(self) -> None:
        self._watcher.stop()
        self._save_visit()

    # Remembering the visit.

    async def on_event(self, event: events.Event) -> None:
        # A console that is left open overnight is not being looked at.
        if isinstance(event, events.Key | events.MouseDown):
            self._unsaved_look = clock.now()
        await super().on_event(event)

    def _save_visit(self) -> None:
        context = self.screen_context
        status = context.index.status
        if status is None or self._unsaved_look is None:
            return
        states = {claim.id: claim.state for claim in status.tree.claims}
        visits.update_visit(
            context.workspace, at=self._unsaved_look, claim_states=states
        )
        self._unsaved_look = None

    # Following the workspace.

    def _report_watcher_failure(self, error: Exception) -> None:
        self.screen_context.index.failure = one_line(repr(error), 200)
        self.post_message(IndexChanged())

    @on(Rescan)
    def _rescan(self) -> None:
        self._watcher.wake()

    @on(IndexChanged)
    async def _redraw(self) -> None:
        # Only the top screen, or the one under a dialog. Others reload when resumed.
        for screen in reversed(self.screen_stack):
            if isinstance(screen, LiveScreen):
                screen.reload()
                break
        status = self.screen_context.index.status
        if status:
            self._announce({item.id for item in status.attention})
        if status and self._start_at:
            await self._open_first_item(status)

    async def _open_first_item(self, status: Status) -> None:
        link = _link_to(status, self._start_at)
        if link is None and self.screen_context.index.progress is not None:
            return  # it may be in the part of a ledger that is still to load
        self._start_at = ""
        if link is None:
            self.notify("That item no longer needs you.", markup=False)
            return
        await self.action_open("overview")
        await self._go_to(link)
        if isinstance(self.screen, LiveScreen):
            self.screen.leads_back_to_fleet = self.screen_context.is_in_fleet

    def _announce(self, waiting: set[str]) -> None:
        """Ring for anything new that needs the operator, and count it in the title.

        The focus stays where it is, since the operator may be typing.
        """
        if waiting == self._announced:
            return
        if self._announced is not None and waiting - self._announced:
            self.bell()
        # What turns up while a large workspace first loads is not new.
        if self._announced is not None or self.screen_context.index.progress is None:
            self._announced = waiting
        self.show_in_title(self.screen_context.workspace.root.name, len(waiting))

    # Switching screens. Each is imported on first use, which shortens start-up.

    @on(OpenLink)
    async def _open_link(self, message: OpenLink) -> None:
        link = message.link
        if isinstance(link, FileLink | CommitLink):
            from ..screens.viewer import ViewerScreen

            self.push_screen(ViewerScreen(self.screen_context, link))
        elif isinstance(link, SubjectLink):
            await self._go_to(link)

    async def _go_to(self, link: SubjectLink) -> None:
        # These four open over the current screen, so that Esc leads back to it.
        context = self.screen_context
        if link.subject == "inbox" and link.target:
            await self._open_checkpoint(link)
        elif link.subject == "metrics":
            from ..screens.claims.metrics import MetricsScreen

            await self.push_screen(MetricsScreen(context, link.target))
        elif link.subject == "gain":
            from ..screens.search.screen import SearchScreen

            await self.push_screen(SearchScreen(context, link.target))
        elif link.subject == "signals":
            from ..screens.loops.signals import SignalsScreen

            await self.push_screen(SignalsScreen(context, link.target))
        else:
            await self.action_open(link.subject)
            if isinstance(self.screen, LiveScreen):
                self.screen.go_to(link)

    async def _open_checkpoint(self, link: SubjectLink) -> None:
        from ..screens.inbox.describe import find_checkpoint
        from ..screens.inbox.kinds import screen_for

        context = self.screen_context
        checkpoint = find_checkpoint(context.index.status, link.target)
        if checkpoint is None:
            return
        screen = screen_for(context, checkpoint)
        screen.first_action = link.then
        await self.push_screen(screen)

    @on(WatchRun)
    def _watch_run(self, message: WatchRun) -> None:
        from ..screens.runs.listing import RunsScreen

        self.push_screen(RunsScreen(self.screen_context, watch=message))

    async def action_open(self, tab_name: str) -> None:
        """Show a tab's own screen, closing whatever was left open on top of it."""
        await self.switch_mode(tab_name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()

    def action_help(self) -> None:
        from ..screens.help import HelpScreen

        if isinstance(self.screen, HelpScreen):
            self.pop_screen()
        else:
            self.push_screen(HelpScreen(self.screen_context, self.own_keys()))

    def action_jump(self) -> None:
        entries = workspace_entries(self.screen_context.index.status)
        self.offer_jump(entries, "a loop, claim, checkpoint, run, screen or action")
