"""The status of a workspace for a command, by whichever way is quicker."""

from ..core.base.files.source import Source
from ..core.loops.read import ledger_paths
from ..core.operations.status import Status, collect
from ..core.workspace.roots import Workspace

# Above this size, reading a ledger in bulk repays the time to start DuckDB and Arrow.
_LARGE_LEDGER_BYTES = 16 * 2**20


def current_status(workspace: Workspace) -> Status:
    for path in ledger_paths(Source(workspace.root)).values():
        if path.is_file() and path.stat().st_size > _LARGE_LEDGER_BYTES:
            from .index import Index

            return Index(workspace).load()
    return collect(workspace)
