"""What the app gives to every screen, and the messages that a screen sends back."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from textual.message import Message

from ..core.runs.models import Run
from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..core.workspace.visits import Visit, last_visit
from ..store.database import Database
from ..store.index import Index


@dataclass(frozen=True)
class ScreenContext:
    """The workspace, who is looking at it, and its index. A thread may use all."""

    workspace: Workspace
    actor: Actor
    index: Index
    # Whether a fleet has opened the console, so that quitting leads back there.
    is_in_fleet: bool = False
    # By checkpoint, so that a look elsewhere does not tick them all again.
    unticked: dict[str, set[str]] = field(default_factory=dict[str, set[str]])

    @cached_property
    def last_visit(self) -> Visit:
        """As it was when the console opened. The first frame need not wait for it."""
        return last_visit(self.workspace)

    @property
    def database(self) -> Database:
        return self.index.database


class Rescan(Message):
    """Tells the app that files may have changed, so that it reads them at once."""


@dataclass
class WatchRun(Message):
    """Asks the app to show the runs that began `since`, over the current screen."""

    since: datetime

    def covers(self, run: Run) -> bool:
        """The command that has launched them counts too, however old it is."""
        return run.record.created_at >= self.since or (run.live and run.is_own_command)
