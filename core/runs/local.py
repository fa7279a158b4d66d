"""The local back end: a detached supervisor on this machine."""

import subprocess
import threading
import time
from collections.abc import Sequence

from ..base.files.locks import is_held
from ..base.files.records import read_record
from ..base.files.write import writing
from ..base.process import (
    GRACE_SECONDS,
    ProcessIdentity,
    child_environment,
    end_group,
    gatedeck_command,
)
from ..workspace.roots import Workspace
from .models import Child, Run
from .outcome import record_exit


def supervisor_command(workspace: Workspace, run_id: str) -> list[str]:
    return gatedeck_command("-C", str(workspace.root), "runs", "supervise", run_id)


def submit(workspace: Workspace, run: Run) -> None:
    with writing(run.log), run.log.open("ab") as log:
        run.log.touch()  # the time allowed for starting counts from here, however old the record is
        supervisor = subprocess.Popen(
            supervisor_command(workspace, run.id),
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(
        target=supervisor.wait, daemon=True
    ).start()  # its one owner reaps it


def refresh(workspace: Workspace, runs: Sequence[Run], owner: bool) -> None:
    for run in runs:
        if run.state == "lost":
            record_exit(
                workspace,
                run.record,
                "lost",
                None,
                "it ended without recording an exit status",
            )


def cancel(workspace: Workspace, run: Run) -> None:
    """A live supervisor sees the stop marker by itself, from any host. Without one, end what is left."""
    supervisor: ProcessIdentity | None = run.started.supervisor if run.started else None
    if supervisor and supervisor.is_local() and not supervisor.is_alive_here():
        child = read_record(Child, run.folder / "child.json")
        if child and child.leader.is_alive_here():
            end_group(child.leader.pid)
    deadline = time.monotonic() + 3 * GRACE_SECONDS
    while is_held(run.folder / "lock") and time.monotonic() < deadline:
        time.sleep(0.05)
    if not is_held(run.folder / "lock"):
        record_exit(workspace, run.record, "stopped", None, "stopped on request")
