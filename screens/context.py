"""What the app gives to every screen, and the messages that a screen sends back."""

from dataclasses import dataclass

from textual.message import Message

from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..store.database import Database
from ..store.index import Index


@dataclass(frozen=True)
class ScreenContext:
    """The workspace, who is looking at it, and its index. A thread may use all."""

    workspace: Workspace
    actor: Actor
    index: Index

    @property
    def database(self) -> Database:
        return self.index.database


@dataclass
class Navigate(Message):
    """Asks the app to open the screen for `subject`, and select `target` there."""

    subject: str
    target: str = ""


@dataclass
class WatchRun(Message):
    """Asks the app to show a run's log on top of the current screen."""

    run_id: str


class Rescan(Message):
    """Tells the app that files may have changed, so that it reads them at once."""
