"""The local back end: a detached supervisor on this machine."""

import subprocess
import threading
import time
from collections.abc import Sequence

from ..base.environment import child_environment
from ..base.family import GRACE_SECONDS, NO_FAMILY
from ..base.files.locks import is_held
from ..base.files.write import writing
from ..base.process import gatedeck_command
from ..workspace.roots import Workspace
from .models import LOCK_FILE, Run
from .outcome import record_exit
from .read import family_of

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
            env=child_environment(NO_FAMILY),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    # Reap it when it ends, or a console that stays open would collect zombies.
    threading.Thread(target=supervisor.wait, daemon=True).start()


def has_lost_its_supervisor(run: Run) -> bool:
    """Whether the supervisor has died on this host, so nobody obeys the markers."""
    if run.started is None or run.exit:
        return False
    supervisor = run.started.supervisor
    return supervisor.is_local() and not supervisor.is_alive_here()


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    """Record the end of each run that was lost. Any other records its own."""
    for run in runs:
        if run.state == "lost":
            # A worker that is left would hold its GPU beside the next attempt.
            family_of(run).end()
            reason = "it ended without recording an exit status"
            record_exit(workspace, run.record, "lost", reason)


def cancel(workspace: Workspace, run: Run) -> None:
    """Wait for the run to stop. A live supervisor sees the stop marker by itself."""
    if has_lost_its_supervisor(run):
        family_of(run).end()
    lock = run.folder / LOCK_FILE
    deadline = time.monotonic() + _STOP_WAIT_SECONDS
    while is_held(lock) and time.monotonic() < deadline:
        time.sleep(_STOP_POLL_SECONDS)
    if not is_held(lock):
        # This changes nothing if a supervisor has recorded the end already.
        record_exit(workspace, run.record, "stopped", "stopped on request")
