"""`gatedeck inbox`, `approve`, `reject` and `withdraw`."""

from collections.abc import Callable
from pathlib import Path

import click

from ...core.base import clock
from ...core.base.files.read import parse_json
from ...core.base.process import command_line
from ...core.base.text import one_line
from ...core.checkpoints.models import ApproveOrReject, Checkpoint
from ...core.operations import checkpoints
from ...core.workspace.roots import Workspace
from ..invocation import (
    current_actor,
    current_invocation,
    current_workspace,
    json_option,
)
from ..output import inform, inform_of_problems, show, show_json, show_table
from ..plans import show_plan
from .console import has_terminal


def _show_in_full(checkpoint: Checkpoint) -> None:
    request = checkpoint.request
    show(request.title)
    asked = f"asked by {request.asked.by} {clock.ago(request.asked.at)}"
    show(f"{request.kind}, {checkpoint.state}, {asked}")
    if request.detail:
        show(f"\n{request.detail.rstrip()}")
    show_plan(checkpoint)
    if request.inputs:
        show("\nAn approval holds only while these files stay as they are:")
        for path in request.inputs:
            show(f"  {one_line(path)}")
    if checkpoint.changes:
        show("\n" + "\n".join(checkpoint.changes))


def _restart(workspace: Workspace, checkpoint_id: str, as_json: bool) -> None:
    run = checkpoints.restart_asker(workspace, current_actor(), checkpoint_id)
    inform(f"started `{run.record.title}` as run {run.id}")
    if as_json:
        show_json(run)


def _open_in_console(workspace: Workspace, checkpoint: Checkpoint) -> None:
    from ..app import GatedeckApp

    theme = current_invocation().theme
    app = GatedeckApp(workspace, current_actor(), theme, start_at=checkpoint.id)
    app.run_to_the_end()


def _row(checkpoint: Checkpoint) -> tuple[str, ...]:
    request = checkpoint.request
    asked = clock.ago(request.asked.at)
    return checkpoint.id, checkpoint.state, request.kind, asked, request.title


@click.command()
@click.argument("checkpoint_id", metavar="[ID]", required=False)
@click.option(
    "--open",
    "in_console",
    is_flag=True,
    help="Open the console at it. Without a terminal, it is shown as text.",
)
@click.option(
    "--continue",
    "restart",
    is_flag=True,
    help=(
        "Restart the gatedeck command that asked, in the background. "
        "It collects its answer, or asks again if the checkpoint is stale."
    ),
)
@json_option
def inbox(
    checkpoint_id: str | None, in_console: bool, restart: bool, as_json: bool
) -> None:
    """List checkpoints, or show one with its plan."""
    if in_console and restart:
        raise click.UsageError("give --open or --continue, not both")
    if (in_console or restart) and not checkpoint_id:
        option = "--open" if in_console else "--continue"
        raise click.UsageError(f"{option} needs an ID; `gatedeck inbox` lists them")
    workspace = current_workspace()
    if checkpoint_id and restart:
        _restart(workspace, checkpoint_id, as_json)
        return
    if checkpoint_id:
        in_full = checkpoints.look_up(workspace, checkpoint_id)
        if as_json:
            show_json(in_full)
        elif in_console and has_terminal():
            _open_in_console(workspace, in_full.checkpoint)
        else:
            _show_in_full(in_full.checkpoint)
        return
    listing = checkpoints.inbox(workspace)
    inform_of_problems(listing.problems)
    if as_json:
        show_json(listing)
    elif listing.items:
        show_table(("Id", "State", "Kind", "Asked", "Title"), map(_row, listing.items))
    else:
        inform("No checkpoints. `gatedeck ask` opens one.")


def _decision_command(verdict: ApproveOrReject) -> Callable[..., None]:
    """`approve` and `reject`, which differ in nothing but the verdict."""

    @click.argument("checkpoint_id", metavar="ID")
    @click.option(
        "--note",
        default="",
        help="Kept in the audit trail, and passed to the command or agent that asked.",
    )
    @click.option(
        "--answer",
        help='JSON for whoever asked, such as {"variants": ["a"]} or {"cap": 5}.',
    )
    @click.option(
        "--continue/--no-continue",
        "restart",
        default=None,
        help="Restart the gatedeck command that asked.",
    )
    @json_option
    def command(
        checkpoint_id: str,
        note: str,
        answer: str | None,
        restart: bool | None,
        as_json: bool,
    ) -> None:
        decided = checkpoints.decide(
            current_workspace(),
            current_actor(),
            checkpoint_id,
            verdict,
            note=note,
            answer=None if answer is None else parse_json(answer, Path("--answer")),
            restart=restart,
            inform=inform,
        )
        if decided.restart_arguments:
            line = command_line(decided.restart_arguments)
            if decided.run:
                inform(f"started `{line}` as run {decided.run.id}")
            else:
                inform(f"nothing is waiting for this answer; continue with: {line}")
        if as_json:
            show_json(decided)

    return command


approve = click.command("approve", help="Approve a checkpoint.")(
    _decision_command("approve")
)
reject = click.command("reject", help="Reject a checkpoint.")(
    _decision_command("reject")
)


@click.command()
@click.argument("checkpoint_id", metavar="ID")
def withdraw(checkpoint_id: str) -> None:
    """Take back a question, or an approval that has not been used."""
    checkpoints.withdraw(current_workspace(), current_actor(), checkpoint_id)
    inform(f"{checkpoint_id} withdrawn")
