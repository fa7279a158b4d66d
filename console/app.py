"""The Textual app. It keeps the index up to date, and switches between screens."""

import importlib
import os
import signal
from functools import partial
from typing import Any, ClassVar

from rich.terminal_theme import TerminalTheme
from textual import on
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message

from ..core.base.errors import INTERRUPTED, BadInput
from ..core.base.text import one_line
from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..screens.context import Navigate, Rescan, ScreenContext, WatchRun
from ..screens.help import BindingCommands, HelpScreen
from ..screens.live import LiveScreen
from ..screens.tabs import TABS
from ..store.index import Index
from ..store.watcher import Watcher

_THEME_ALIASES = {"dark": "textual-dark", "light": "textual-light"}
# Textual's own yellow and green are too pale to read on a light background.
_COLOURS_ON_WHITE = TerminalTheme(
    background=(247, 247, 247),
    foreground=(0, 0, 0),
    normal=[
        (0, 0, 0),  # black
        (175, 30, 30),  # red
        (20, 110, 30),  # green
        (135, 80, 0),  # yellow
        (30, 70, 180),  # blue
        (130, 40, 150),  # magenta
        (0, 105, 140),  # cyan
        (90, 90, 90),  # white
    ],
)
_TAB_KEYS = [
    Binding(str(digit), f"open('{name}')", f"Go to {tab.title}", show=False)
    for digit, (name, tab) in enumerate(TABS.items(), 1)
]
# How long start-up waits for the first reading of the workspace. Drawing once, with
# data, is quicker than drawing an empty screen first.
_FIRST_READING_SECONDS = 0.3


class IndexChanged(Message):
    """Posted from the watcher's thread when there is something new to show."""

    def can_replace(self, message: Message) -> bool:
        # A burst of changes needs only one redraw.
        return isinstance(message, IndexChanged)


class GatedeckApp(App[None]):
    """The console. Each tab is a Textual mode, with its own stack of screens."""

    TITLE = "gatedeck"
    COMMANDS = {*App.COMMANDS, BindingCommands}
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *_TAB_KEYS,
        Binding("question_mark", "help", "Help"),
        Binding("colon", "command_palette", "Command palette", show=False),
        Binding("T", "toggle_dark", "Switch light and dark", show=False),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, workspace: Workspace, actor: Actor, theme: str = "dark") -> None:
        super().__init__()
        self._choose_theme(theme)
        self.animation_level = "none"
        self.ansi_theme_light = _COLOURS_ON_WHITE
        self.screen_context = ScreenContext(workspace, actor, Index(workspace))
        self._watcher = Watcher(
            self.screen_context.index,
            lambda: self.post_message(IndexChanged()),
            self._report_watcher_failure,
        )
        # The ids under "Needs you" when they were last announced. None at start-up.
        self._announced: set[str] | None = None
        for name in TABS:
            self.add_mode(name, partial(self._make_screen, name))  # pyright: ignore[reportUnknownMemberType]

    def _choose_theme(self, name: str) -> None:
        theme = _THEME_ALIASES.get(name, name)
        if theme not in self.available_themes:
            themes = ", ".join(self.available_themes)
            raise BadInput(
                f"there is no theme {name}; use dark, light or one of {themes}"
            )
        self.theme = theme

    def _make_screen(self, tab_name: str) -> LiveScreen[Any, Any]:
        """Import and make a tab's screen. Doing so on first use shortens start-up."""
        module_name, _, class_name = TABS[tab_name].screen.partition(":")
        module = importlib.import_module(f"..screens.{module_name}", __package__)
        screen_class = getattr(module, class_name)
        return screen_class(self.screen_context)

    def on_load(self) -> None:
        self._watcher.start(patience=_FIRST_READING_SECONDS)

    def on_mount(self) -> None:
        self.switch_mode("overview")

    def on_unmount(self) -> None:
        self._watcher.stop()

    # Following the workspace.

    def _report_watcher_failure(self, error: Exception) -> None:
        self.screen_context.index.failure = one_line(repr(error), 200)
        self.post_message(IndexChanged())

    @on(Rescan)
    def _rescan(self) -> None:
        self._watcher.wake()

    @on(IndexChanged)
    def _redraw(self) -> None:
        # Only the top screen, or the one under a dialog. Others reload when resumed.
        for screen in reversed(self.screen_stack):
            if isinstance(screen, LiveScreen):
                screen.reload()
                break
        status = self.screen_context.index.status
        if status:
            self._announce({item.id for item in status.attention})

    def _announce(self, waiting: set[str]) -> None:
        """Ring for anything new that needs the operator, and count it in the title.

        The focus stays where it is, since the operator may be typing.
        """
        if waiting == self._announced:
            return
        if self._announced is not None and waiting - self._announced:
            self.bell()
        self._announced = waiting
        title = f"gatedeck · {one_line(self.screen_context.workspace.root.name, 60)}"
        if waiting:
            title = f"({len(waiting)}) {title}"
        self._set_terminal_title(title)

    def _set_terminal_title(self, title: str) -> None:
        self.title = title
        # Textual's title does not reach the terminal's window; this sequence does.
        if self._driver is not None and not self.is_headless:
            self._driver.write(f"\x1b]2;{title}\x07")

    # Switching screens.

    @on(Navigate)
    async def _navigate(self, message: Navigate) -> None:
        # Signals have no tab of their own. The Loops screen opens them.
        tab_name = "loops" if message.subject == "signals" else message.subject
        await self.action_open(tab_name)
        if isinstance(self.screen, LiveScreen):
            self.screen.go_to(message.subject, message.target)

    @on(WatchRun)
    def _watch_run(self, message: WatchRun) -> None:
        # Imported on first use, like every screen.
        from ..screens.runs import RunScreen

        self.push_screen(RunScreen(self.screen_context, message.run_id))

    async def action_open(self, tab_name: str) -> None:
        """Show a tab's own screen, closing whatever was left open on top of it."""
        await self.switch_mode(tab_name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self, self.screen))

    # Crashing.

    def _fatal_error(self) -> None:
        """Close without Textual's traceback, whose local variables include API keys."""
        self._close_messages_no_wait()

    @property
    def crash(self) -> Exception | None:
        """The error that ended the app, if one did."""
        return self._exception


def run_console(workspace: Workspace, actor: Actor, theme: str) -> None:
    """Run the console until the operator quits, and raise any error that ended it."""
    # Textual cannot shut down once its terminal is gone, and has nothing to restore.
    signal.signal(signal.SIGHUP, lambda _number, _frame: os._exit(INTERRUPTED))
    app = GatedeckApp(workspace, actor, theme)
    app.run()
    if app.crash:
        raise app.crash
