"""What the console of a workspace and that of a fleet share."""

import os
import signal
import sys
from contextlib import suppress

from textual.app import App
from textual.binding import Binding

from ..core.base.errors import INTERRUPTED, BadInput
from ..core.base.text import one_line
from ..screens import theme as colours
from ..screens.barred import BarredScreen
from ..screens.jump import JumpChoice, JumpEntry, JumpScreen, action_entries
from ..screens.links import OpenLink, SubjectLink

_SAVE_TITLE = "\x1b[22;0t"
_RESTORE_TITLE = "\x1b[23;0t"


class BaseApp(App[None]):
    """The themes, the terminal's title, jumping, and the ways in which an app ends."""

    TITLE = "gatedeck"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "app.tcss"

    def __init__(self, theme: str) -> None:
        super().__init__()
        # None once the operator has switched.
        self._only_theme: str | None = theme
        self._choose_theme(theme)
        self.animation_level = "none"

    def _choose_theme(self, name: str) -> None:
        self.register_theme(colours.DARK_THEME)
        self.register_theme(colours.LIGHT_THEME)
        self.ansi_theme_dark = colours.TEXT_ON_DARK
        self.ansi_theme_light = colours.TEXT_ON_LIGHT
        if name not in self.available_themes:
            themes = ", ".join(sorted(self.available_themes))
            raise BadInput(f"there is no theme {name}; use one of {themes}")
        self.theme = name
        self.stylesheet.set_variables(self.get_css_variables())

    def refresh_css(self, animate: bool = True) -> None:
        """Parse every stylesheet again, if the theme has ever been another.

        Textual asks for that several times at the start, and for each tab that opens.
        """
        if self.theme != self._only_theme:
            self._only_theme = None
            super().refresh_css(animate)

    def action_switch_theme(self) -> None:
        self.theme = "light" if self.current_theme.dark else "dark"

    def show_in_title(self, name: str, waiting: int) -> None:
        """Name the terminal's window, after the number of items under "Needs you"."""
        title = f"gatedeck · {one_line(name, 60)}"
        if waiting:
            title = f"({waiting}) {title}"
        self.title = title
        # Textual's title does not reach the terminal's window; this sequence does.
        if self._driver is not None and not self.is_headless:
            self._driver.write(f"\x1b]2;{title}\x07")

    # Jumping.

    def own_keys(self) -> list[Binding]:
        return self.screen.own_keys() if isinstance(self.screen, BarredScreen) else []

    def offer_jump(self, entries: list[JumpEntry], hint: str) -> None:
        """Let the operator choose among `entries` and the actions at hand."""
        entries = [*entries, *action_entries(self.own_keys())]
        self.push_screen(JumpScreen(entries, hint), self._take_jump)

    def _take_jump(self, choice: JumpChoice | None) -> None:
        if isinstance(choice, SubjectLink):
            self.post_message(OpenLink(choice))
        elif choice:
            self.simulate_key(choice.key.partition(",")[0])

    # Ending.

    def _fatal_error(self) -> None:
        """Close without Textual's traceback, whose local variables include API keys."""
        self._close_messages_no_wait()

    @property
    def crash(self) -> Exception | None:
        """The error that ended the app, if one did."""
        return self._exception

    def end_children(self) -> None:
        """End the processes that must not outlive the app, however it ends."""

    def _hang_up(self, _number: int, _frame: object) -> None:
        # Textual cannot shut down without its terminal, and has nothing to restore.
        self.end_children()
        os._exit(INTERRUPTED)

    def run_to_the_end(self) -> None:
        """Run until the operator quits, and raise any error that ended the app."""
        signal.signal(signal.SIGHUP, self._hang_up)
        # The terminal keeps its title meanwhile, or a stale count would stay in it.
        print(_SAVE_TITLE, end="", file=sys.stderr, flush=True)
        try:
            self.run()
        finally:
            with suppress(OSError):
                print(_RESTORE_TITLE, end="", file=sys.stderr, flush=True)
            self.end_children()
        if self.crash:
            raise self.crash
