"""The help screen and the command palette, both made from the active key bindings."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen

from .widgets.table import Row, Table


@dataclass
class _Shortcut:
    """An action, with all the keys that start it."""

    binding: Binding
    # The app, screen or widget that has the binding.
    owner: DOMNode
    keys: list[str]

    @property
    def description(self) -> str:
        return self.binding.tooltip or self.binding.description

    @property
    def keys_text(self) -> str:
        return " ".join(self.keys)


def _is_worth_listing(binding: Binding) -> bool:
    # `copy_text` is Textual's own key for text that was selected with the mouse.
    if binding.system or "copy_text" in binding.action:
        return False
    return bool(binding.description)


def _shortcuts(app: App[Any], screen: Screen[Any]) -> list[_Shortcut]:
    """What keys do on a screen: its own first, and of those the footer's first."""
    shortcuts: dict[str, _Shortcut] = {}
    for active in screen.active_bindings.values():
        binding = active.binding
        if not _is_worth_listing(binding):
            continue
        if binding.description not in shortcuts:
            shortcuts[binding.description] = _Shortcut(binding, active.node, keys=[])
        shortcuts[binding.description].keys.append(app.get_key_display(binding))
    return sorted(
        shortcuts.values(),
        key=lambda shortcut: (shortcut.owner is not screen, not shortcut.binding.show),
    )


class HelpScreen(ModalScreen[None]):
    """Lists the keys of the screen that it was opened from."""

    DEFAULT_CSS = """
    HelpScreen Table { width: 76; max-width: 100%; height: 90%; background: $surface; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "dismiss", "Close")
    ]

    def __init__(self, app: App[Any], about: Screen[Any]) -> None:
        super().__init__()
        self._rows = [
            Row(shortcut.keys_text, (shortcut.keys_text, shortcut.description))
            for shortcut in _shortcuts(app, about)
        ]

    def compose(self) -> ComposeResult:
        yield Table("Keys on this screen (Esc closes)", ("Key", "Does"), id="keys")

    def on_mount(self) -> None:
        self.query_one(Table).set_rows(self._rows)


class BindingCommands(Provider):
    """Offers the actions of the screen and of the app in the command palette."""

    def _offered(self) -> Iterator[_Shortcut]:
        for shortcut in _shortcuts(self.app, self.screen):
            opens_the_palette = "palette" in shortcut.binding.action
            if shortcut.owner in (self.screen, self.app) and not opens_the_palette:
                yield shortcut

    def _command(self, shortcut: _Shortcut) -> Callable[[], Awaitable[bool]]:
        return partial(self.app.run_action, shortcut.binding.action, shortcut.owner)

    async def discover(self) -> Hits:
        for shortcut in self._offered():
            keys = f"Key: {shortcut.keys_text}"
            yield DiscoveryHit(shortcut.description, self._command(shortcut), help=keys)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for shortcut in self._offered():
            score = matcher.match(shortcut.description)
            if score:
                name = matcher.highlight(shortcut.description)
                keys = f"Key: {shortcut.keys_text}"
                yield Hit(score, name, self._command(shortcut), help=keys)
