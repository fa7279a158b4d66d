"""`gatedeck ask`."""

import sys
from pathlib import Path

import click

from ...core.base.errors import FileError, Waiting
from ...core.base.files.encoding import decode
from ...core.base.files.read import parse_json, read_text
from ...core.base.files.records import validate
from ...core.base.values import as_text
from ...core.checkpoints import actions, read
from ...core.checkpoints.models import Question
from ...core.runs.actions import new_id
from ...core.verify.records import DeployPlan
from ..invocation import NON_NEGATIVE, current_workspace, finish, json_option
from ..output import inform, show, show_json

_MAX_QUESTION = 8 * 2**20
_FILE = click.Path(path_type=Path, allow_dash=True)


@click.command()
@click.argument("title")
@click.option(
    "--kind",
    default="question",
    help="`deploy` gets the deploy screen; others a generic one.",
)
@click.option(
    "--detail", type=_FILE, help="Markdown for the operator to read; - for stdin."
)
@click.option(
    "--plan", type=_FILE, help="JSON that says exactly what will happen; - for stdin."
)
@click.option(
    "--bind",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A script or config that must not change.",
)
@click.option(
    "--timeout",
    type=NON_NEGATIVE,
    help="Exit 3 after this many seconds. The same ask joins again.",
)
@json_option
def ask(
    title: str,
    kind: str,
    detail: Path | None,
    plan: Path | None,
    bind: tuple[Path, ...],
    timeout: float | None,
    as_json: bool,
) -> None:
    """Block until the operator decides: exit 0 approved, 1 rejected, 3 still waiting."""
    workspace = current_workspace()
    piped = (
        decode(sys.stdin.buffer.read(_MAX_QUESTION))
        if Path("-") in (detail, plan)
        else ""
    )

    def content(path: Path) -> str:
        return piped if path == Path("-") else read_text(path, _MAX_QUESTION)

    def question() -> Question:
        # Read again whenever the question goes stale, since the plan may have changed with its inputs.
        return Question(
            kind=kind,
            title=title,
            detail=content(detail) if detail else "",
            plan=parse_json(content(plan), plan) if plan else None,
            bind=sorted(
                {workspace.relative(path.parent.resolve() / path.name) for path in bind}
            ),
        )

    if kind == "deploy" and plan:
        stated = question().plan
        try:
            validate(DeployPlan, stated, plan)
        except FileError as error:
            inform(
                f"note: the operator gets the generic screen, because this is no DeployPlan: {error}"
            )
    try:
        checkpoint = actions.ask(
            workspace, question, new_id("ask"), timeout=timeout, inform=inform
        )
    except Waiting as waiting:
        if as_json:
            show_json(read.get(workspace, waiting.checkpoint_id).as_json())
        raise
    if as_json:
        show_json(checkpoint.as_json())
    else:
        lines = {"note": checkpoint.note, "answer": as_text(checkpoint.answer)}
        show("approved" if checkpoint.approved else "rejected")
        for name in filter(lines.get, lines):
            show(f"{name}: {lines[name]}")
    finish(checkpoint.approved)
