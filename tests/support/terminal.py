"""Driving the console through Textual's Pilot."""

import asyncio
import time
from contextlib import asynccontextmanager

from gatedeck.console.app import GatedeckApp
from gatedeck.console.invocation import actor_of_this_process
from gatedeck.core.workspace.roots import Workspace


class Terminal:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def text(self):
        return "\n".join(
            strip.text for strip in self.app.screen._compositor.render_strips()
        )

    async def until(self, condition, timeout=90):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline and self.app.is_running, self.text
            await asyncio.sleep(0.03)
        return result

    async def sees(self, *phrases):
        await self.until(lambda: all(phrase in self.text for phrase in phrases))

    async def press(self, *keys, then=None):
        await self.pilot.press(*keys)
        if then:
            await self.sees(then)

    async def is_told(self, phrase):
        await self.until(
            lambda: any(phrase in note.message for note in self.app._notifications)
        )


@asynccontextmanager
async def console(root, size=(80, 24), read_only=False, theme="dark"):
    app = GatedeckApp(
        Workspace(root), actor_of_this_process(read_only=read_only), theme
    )
    async with app.run_test(size=size) as pilot:
        terminal = Terminal(app, pilot)
        await terminal.until(
            lambda: (
                app.deck.index.status
                and "Needs you" in terminal.text
                and "reading" not in terminal.text
            )
        )
        yield terminal
    assert not app.deck.index.failure
