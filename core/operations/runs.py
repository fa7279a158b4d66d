"""Listing, launching, following and stopping detached runs."""

import time
from collections.abc import Iterator, Sequence

from ..base.files.source import Source
from ..base.process import command_line, gatedeck_command
from ..runs import actions, read
from ..runs.models import Run, RunSpec
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .results import Listing

# Passed, rejected and waiting for the operator are all outcomes, and none a failure.
_NORMAL_EXITS = [0, 1, 3]
_LOG_BLOCK_BYTES = 2**16
_LOG_POLL_SECONDS = 0.3


def refresh_cluster_runs(
    workspace: Workspace, actor: Actor, runs: Sequence[Run]
) -> list[Run]:
    """`runs`, with those on a cluster as the cluster reports them now."""
    # Asking the cluster records its answer, which a read-only viewer must not do.
    if actor.read_only:
        return list(runs)
    return actions.refresh_cluster(workspace, runs)


def list_runs(workspace: Workspace, actor: Actor) -> Listing[Run]:
    """Every run: the live ones first, and then the newest."""
    runs = read.load_all(workspace, Source(workspace.root))
    return Listing(refresh_cluster_runs(workspace, actor, runs))


def launch(workspace: Workspace, actor: Actor, arguments: Sequence[str]) -> Run:
    """Start a gatedeck command as a detached run, which outlives its caller."""
    actor.require_ready(workspace)
    spec = RunSpec(
        id=actions.new_id(f"gatedeck {arguments[0]}"),
        title=command_line(arguments),
        command=gatedeck_command("-C", str(workspace.root), *arguments),
        normal_exits=_NORMAL_EXITS,
    )
    return actions.start(workspace, spec)


def read_log(workspace: Workspace, run_id: str, *, follow: bool) -> Iterator[str]:
    """A run's log in blocks of whole lines; with `follow`, until the run has ended."""
    offset = 0
    while True:
        # The state is read before the log, so that a run's last words are not missed.
        run = read.get(workspace, run_id)
        if run.log.is_file():
            with run.log.open("rb") as log:
                log.seek(offset)
                while lines := log.readlines(_LOG_BLOCK_BYTES):
                    yield b"".join(lines).decode(errors="replace")
                offset = log.tell()
        if not (follow and run.live):
            return
        time.sleep(_LOG_POLL_SECONDS)


def stop(workspace: Workspace, actor: Actor, run_id: str) -> Run:
    """Stop a run and everything that it started."""
    actor.require_writable()
    return actions.stop(workspace, run_id)


def stop_text(run: Run) -> str:
    """What came of a `stop`. On a cluster or another host, a run takes time to end."""
    return f"{run.id}: {'asked to stop' if run.live else run.state}"


def supervise(workspace: Workspace, actor: Actor, run_id: str) -> None:
    """Be the process behind a run. Only a back end calls this, after `launch`."""
    from ..runs import supervisor

    actor.require_writable()
    supervisor.supervise(workspace, run_id)
