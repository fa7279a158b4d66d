"""What the console remembers of an operator's last visit to a workspace.

It is kept in the user's state directory, because looking writes nothing into a
workspace. It is a convenience, so failing to read or write it is no error.
"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..base.environment import state_directory
from ..base.errors import FileError
from ..base.files.records import Record, read_record
from ..base.files.write import write_json
from ..base.values import digest
from .roots import Workspace


class Visit(Record):
    """The last visit. A workspace that was never opened has an empty one."""

    # When the operator last pressed a key or clicked.
    at: datetime | None = None
    # The computed state of each claim then, by id.
    claim_states: dict[str, str] = {}
    # The queries that were run on the SQL screen, the newest first.
    queries: list[str] = []


def _visit_path(workspace: Workspace) -> Path:
    name = digest(workspace.root.resolve())[:16]
    return state_directory() / "visits" / f"{name}.json"


def last_visit(workspace: Workspace) -> Visit:
    with suppress(FileError, OSError):
        return read_record(Visit, _visit_path(workspace)) or Visit()
    return Visit()


def update_visit(workspace: Workspace, **fields: object) -> None:
    """Replace some fields of the stored `Visit`."""
    with suppress(FileError):
        write_json(
            _visit_path(workspace), last_visit(workspace).model_copy(update=fields)
        )
