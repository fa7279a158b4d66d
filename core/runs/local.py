"""The local back end: a detached supervisor on this machine."""

import subprocess
import threading
import time
from collections.abc import Sequence

from ..base.files.locks import is_held
from ..base.files.records import read_record
from ..base.files.write import writing
from ..base.process import GRACE_SECONDS, child_environment, end_group, gatedeck_command
from ..workspace.roots import Workspace
from .models import CHILD_FILE, LOCK_FILE, Child, Run
from .outcome import record_exit

# Ample for a supervisor to see the marker and end a command that ignores SIGTERM.
_STOP_WAIT_SECONDS = 3 * GRACE_SECONDS
_STOP_POLL_SECONDS = 0.05


def supervisor_command(workspace: Workspace, run_id: str) -> list[str]:
    return gatedeck_command("-C", str(workspace.root), "runs", "supervise", run_id)


def submit(workspace: Workspace, run: Run) -> None:
    """Start a supervisor in a session of its own, which outlives the terminal."""
    with writing(run.log), run.log.open("ab") as log:
        # The time allowed for starting counts from now, however old the record is.
        run.log.touch()
        supervisor = subprocess.Popen(
            supervisor_command(workspace, run.id),
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    # Reap it when it ends, or a console that stays open would collect zombies.
    threading.Thread(target=supervisor.wait, daemon=True).start()


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    """Record the end of each run that was lost. Any other records its own."""
    for run in runs:
        if run.state == "lost":
            reason = "it ended without recording an exit status"
            record_exit(workspace, run.record, "lost", reason)


def _end_orphaned_command(run: Run) -> None:
    """End the command if its supervisor, which would do so, has died on this host."""
    if run.started is None:
        return
    supervisor = run.started.supervisor
    if not supervisor.is_local() or supervisor.is_alive_here():
        return
    child = read_record(Child, run.folder / CHILD_FILE)
    if child and child.leader.is_alive_here():
        end_group(child.leader.pid)


def cancel(workspace: Workspace, run: Run) -> None:
    """Wait for the run to stop. A live supervisor sees the stop marker by itself."""
    _end_orphaned_command(run)
    lock = run.folder / LOCK_FILE
    deadline = time.monotonic() + _STOP_WAIT_SECONDS
    while is_held(lock) and time.monotonic() < deadline:
        time.sleep(_STOP_POLL_SECONDS)
    if not is_held(lock):
        # This changes nothing if a supervisor has recorded the end already.
        record_exit(workspace, run.record, "stopped", "stopped on request")
