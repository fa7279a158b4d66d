"""Driving the console through Textual's Pilot."""

import asyncio
import time
from contextlib import asynccontextmanager

from gatedeck.console.app import GatedeckApp
from gatedeck.console.invocation import actor_of_this_process
from gatedeck.core.workspace.roots import Workspace

_POLL_SECONDS = 0.03


class Terminal:
    """A running console, as its operator sees it."""

    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def text(self):
        """Everything on the screen, without styles."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    async def until(self, condition, timeout=90):
        """Wait for `condition` to return something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert self.app.is_running, self.text
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(_POLL_SECONDS)
        return result

    async def sees(self, *phrases):
        """Wait until all the phrases are on the screen at once."""
        await self.until(lambda: all(phrase in self.text for phrase in phrases))

    async def press(self, *keys, then=None):
        """Press keys, and wait for the phrase `then` if there is one."""
        await self.pilot.press(*keys)
        if then:
            await self.sees(then)

    async def is_told(self, phrase):
        """Wait for a toast that holds the phrase."""
        await self.until(
            lambda: any(phrase in toast.message for toast in self.app._notifications)
        )

    async def settle(self):
        """Wait for the running workers, and for their results to be drawn."""
        await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    def has_loaded(self):
        """Whether the Overview shows the workspace."""
        if self.app.screen_context.index.status is None:
            return False
        return "Needs you" in self.text and "reading" not in self.text


@asynccontextmanager
async def console(root, size=(80, 24), read_only=False, theme="dark"):
    """Open the console on a workspace, and give its `Terminal` once it has loaded."""
    actor = actor_of_this_process(read_only=read_only)
    app = GatedeckApp(Workspace(root), actor, theme)
    async with app.run_test(size=size) as pilot:
        terminal = Terminal(app, pilot)
        await terminal.until(terminal.has_loaded)
        yield terminal
    assert not app.screen_context.index.failure
