"""`gatedeck inbox`, `approve`, `reject` and `withdraw`."""

from collections.abc import Callable
from pathlib import Path

import click

from ...core.base import clock
from ...core.base.files.read import parse_json
from ...core.base.files.source import Source
from ...core.base.files.write import to_json
from ...core.checkpoints import actions, read, resume
from ...core.checkpoints.models import ApproveOrReject
from ...core.operations import answers
from ...core.runs.actions import command_line, launch
from ..invocation import current_workspace, json_option
from ..output import inform, show, show_json, show_table


def _show_one(checkpoint_id: str, as_json: bool) -> None:
    checkpoint = read.get(current_workspace(), checkpoint_id)
    request = checkpoint.request
    if as_json:
        show_json(
            checkpoint.as_json()
            | {"detail": request.detail, "plan": request.plan, "inputs": request.inputs}
        )
        return
    show(request.title)
    show(
        f"{request.kind}, {checkpoint.state}, asked by {request.asked.by} {clock.ago(request.asked.at)}"
    )
    bound = "\n".join(
        [*(f"bound: {path}" for path in request.inputs), *checkpoint.changes]
    )
    for part in filter(
        None,
        (request.detail, "" if request.plan is None else to_json(request.plan), bound),
    ):
        show(f"\n{part.rstrip()}")


@click.command()
@click.argument("checkpoint_id", metavar="[ID]", required=False)
@json_option
def inbox(checkpoint_id: str | None, as_json: bool) -> None:
    """List checkpoints, or show one with its plan."""
    if checkpoint_id:
        _show_one(checkpoint_id, as_json)
        return
    workspace = current_workspace()
    source = Source(workspace.root)
    checkpoints = read.load_all(workspace, source)
    for problem in source.problems:
        inform(f"{problem.place}: {problem.message}")
    if as_json:
        show_json([checkpoint.as_json() for checkpoint in checkpoints])
    elif checkpoints:
        rows = [
            (
                c.id,
                c.state,
                c.request.kind,
                clock.ago(c.request.asked.at),
                c.request.title,
            )
            for c in checkpoints
        ]
        show_table(("Id", "State", "Kind", "Asked", "Title"), rows)
    else:
        inform("No checkpoints. `gatedeck ask` opens one.")


def _decision_command(verdict: ApproveOrReject) -> Callable[..., None]:
    @click.argument("checkpoint_id", metavar="ID")
    @click.option(
        "--note", default="", help="Kept in the audit trail and passed to the asker."
    )
    @click.option(
        "--answer",
        help='JSON for the asker, such as {"variants": ["a"]} or {"cap": 5}.',
    )
    @click.option(
        "--continue/--no-continue",
        "carry_on",
        default=None,
        help="Restart the gatedeck command that asked.",
    )
    @json_option
    def command(
        checkpoint_id: str,
        note: str,
        answer: str | None,
        carry_on: bool | None,
        as_json: bool,
    ) -> None:
        workspace = current_workspace()
        parsed = None if answer is None else parse_json(answer, Path("--answer"))
        arguments = resume.resume_arguments(
            workspace, read.get(workspace, checkpoint_id)
        )
        checkpoint = answers.decide(workspace, checkpoint_id, verdict, note, parsed)
        inform(f"{checkpoint.id} {checkpoint.state}")
        if arguments and (
            workspace.config().checkpoints.continue_after_decision
            if carry_on is None
            else carry_on
        ):
            inform(
                f"started `{command_line(arguments)}` as run {launch(workspace, arguments).id}"
            )
        elif arguments:
            inform(
                f"nothing is waiting for this answer; continue with: {command_line(arguments)}"
            )
        if as_json:
            show_json(checkpoint.as_json())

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
    actions.withdraw(current_workspace(), checkpoint_id)
    inform(f"{checkpoint_id} withdrawn")
