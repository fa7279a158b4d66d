"""Help and the command palette, both made from the bindings that are really active."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.screen import ModalScreen, Screen

from .widgets.table import Row, Table


def _actions(app: App[Any], screen: Screen[Any]) -> list[tuple[ActiveBinding, str]]:
    """Each action once, with all its keys: the screen's own first."""
    found: dict[str, tuple[ActiveBinding, list[str]]] = {}
    for active in screen.active_bindings.values():
        binding = active.binding
        if (
            binding.description
            and not binding.system
            and "copy_text" not in binding.action
        ):
            found.setdefault(binding.description, (active, []))[1].append(
                app.get_key_display(binding)
            )
    ordered = sorted(
        found.values(),
        key=lambda pair: (pair[0].node is not screen, not pair[0].binding.show),
    )
    return [(active, " ".join(keys)) for active, keys in ordered]


def _description(active: ActiveBinding) -> str:
    return active.binding.tooltip or active.binding.description


class HelpScreen(ModalScreen[None]):
    DEFAULT_CSS = "HelpScreen Table { width: 76; max-width: 100%; height: 90%; background: $surface; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "dismiss", "Close")
    ]

    def __init__(self, app: App[Any], about: Screen[Any]) -> None:
        super().__init__()
        self._rows = [
            Row(keys, (keys, _description(active)))
            for active, keys in _actions(app, about)
        ]

    def compose(self) -> ComposeResult:
        yield Table("Keys on this screen (Esc closes)", ("Key", "Does"), id="keys")

    def on_mount(self) -> None:
        self.query_one(Table).set_rows(self._rows)


class BindingCommands(Provider):
    def _commands(self) -> Iterator[tuple[str, Any, str]]:
        for active, keys in _actions(self.app, self.screen):
            if (
                active.node in (self.screen, self.app)
                and "palette" not in active.binding.action
            ):
                yield (
                    _description(active),
                    partial(self.app.run_action, active.binding.action, active.node),
                    f"Key: {keys}",
                )

    async def discover(self) -> Hits:
        for name, run, keys in self._commands():
            yield DiscoveryHit(name, run, help=keys)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, run, keys in self._commands():
            if score := matcher.match(name):
                yield Hit(score, matcher.highlight(name), run, help=keys)
