"""The Textual app. It holds only the watcher and the list of screens."""

import importlib
import os
import signal
from functools import partial
from typing import ClassVar

from rich.terminal_theme import TerminalTheme
from textual import on
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message

from ..core.base.errors import INTERRUPTED, BadInput
from ..core.base.text import one_line
from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..screens.help import BindingCommands, HelpScreen
from ..screens.live import LiveScreen, Navigate, Rescan, ScreenContext
from ..screens.tabs import TABS
from ..store.index import Index
from ..store.watcher import Watcher

_THEMES = {"dark": "textual-dark", "light": "textual-light"}
# Textual's own yellow and green are too pale to read on a light background.
_INKS = [
    (0, 0, 0),
    (175, 30, 30),
    (20, 110, 30),
    (135, 80, 0),
    (30, 70, 180),
    (130, 40, 150),
    (0, 105, 140),
    (90, 90, 90),
]
_ON_WHITE = TerminalTheme((247, 247, 247), (0, 0, 0), _INKS)


class IndexChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, IndexChanged)  # a burst needs one redraw


class GatedeckApp(App[None]):
    TITLE = "gatedeck"
    COMMANDS = {*App.COMMANDS, BindingCommands}
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(n), f"open('{name}')", f"Go to {tab.title}", show=False)
            for n, (name, tab) in enumerate(TABS.items(), 1)
        ),
        Binding("question_mark", "help", "Help"),
        Binding("colon", "command_palette", "Command palette", show=False),
        Binding("T", "toggle_dark", "Switch light and dark", show=False),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, workspace: Workspace, actor: Actor, theme: str = "dark") -> None:
        super().__init__()
        if _THEMES.get(theme, theme) not in self.available_themes:
            raise BadInput(
                f"there is no theme {theme}; use dark, light or one of {', '.join(self.available_themes)}"
            )
        self.theme = _THEMES.get(theme, theme)
        self.animation_level, self.ansi_theme_light = "none", _ON_WHITE
        self.deck = ScreenContext(workspace, actor, Index(workspace))
        self._watcher = Watcher(
            self.deck.index,
            lambda: self.post_message(IndexChanged()),
            self._watch_failed,
        )
        self._announced: set[str] | None = None
        for name in TABS:
            self.add_mode(name, partial(self._make_screen, name))  # pyright: ignore[reportUnknownMemberType]

    def _make_screen(self, name: str) -> LiveScreen[object]:
        """Screens load on first use, so that the first one is on display sooner."""
        module, _, attribute = TABS[name].screen.partition(":")
        return getattr(
            importlib.import_module(f"..screens.{module}", __package__), attribute
        )(self.deck)

    def on_load(self) -> None:
        self._watcher.start(
            patience=0.3
        )  # drawing once, with data, is quicker than drawing an empty screen first

    def on_mount(self) -> None:
        self.switch_mode("overview")

    def on_unmount(self) -> None:
        self._watcher.stop()

    def _watch_failed(self, error: Exception) -> None:
        self.deck.index.failure = one_line(repr(error), 200)
        self.post_message(IndexChanged())

    @on(Rescan)
    def _rescan(self) -> None:
        self._watcher.wake()

    @on(IndexChanged)
    def _redraw(self) -> None:
        for screen in reversed(self.screen_stack):
            if isinstance(screen, LiveScreen):
                screen.reload()
                break
        if status := self.deck.index.status:
            self._announce({item.id for item in status.attention})

    def _announce(self, waiting: set[str]) -> None:
        """Ring for anything new, and keep the count in the terminal's title. Focus stays where it is."""
        if waiting == self._announced:
            return
        if self._announced is not None and waiting - self._announced:
            self.bell()
        self._announced = waiting
        name = one_line(self.deck.workspace.root.name, 60)
        self.title = (
            f"({len(waiting)}) gatedeck · {name}" if waiting else f"gatedeck · {name}"
        )
        if self._driver is not None and not self.is_headless:
            self._driver.write(f"\x1b]2;{self.title}\x07")

    @on(Navigate)
    async def _navigate(self, message: Navigate) -> None:
        await self.action_open(
            "loops" if message.subject == "signals" else message.subject
        )
        if isinstance(self.screen, LiveScreen):
            self.screen.go_to(message.subject, message.target)

    async def action_open(self, name: str) -> None:
        await self.switch_mode(name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self, self.screen))

    def _fatal_error(self) -> None:
        """Textual would print a traceback with every local variable, API keys included."""
        self._close_messages_no_wait()

    @property
    def crash(self) -> Exception | None:
        return self._exception


def run_console(workspace: Workspace, actor: Actor, theme: str) -> None:
    # With the terminal gone there is nothing to restore, and Textual cannot shut down without one.
    signal.signal(signal.SIGHUP, lambda _number, _frame: os._exit(INTERRUPTED))
    app = GatedeckApp(workspace, actor, theme)
    app.run()
    if app.crash:
        raise app.crash
