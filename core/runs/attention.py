"""What runs put under "Needs you": those that broke, and those that have gone quiet."""

from collections.abc import Sequence

from ..base import clock
from ..workspace.attention import Attention
from ..workspace.roots import Workspace
from .models import Run


def _broken_item(workspace: Workspace, run: Run) -> Attention:
    reason = "it ended without recording an exit status"
    if run.exit:
        reason = run.exit.reason
    return Attention(
        id=f"run:{run.id}",
        label="FAILED",
        title=f"{run.record.title}: {run.state}",
        detail=reason,
        subject="runs",
        target=run.id,
        path=workspace.relative(run.log),
    )


def _quiet_item(workspace: Workspace, run: Run) -> Attention:
    last_output = run.last_output()
    return Attention(
        id=f"quiet:{run.id}",
        label="QUIET",
        title=run.record.title,
        detail=f"last output {clock.ago(last_output)}",
        subject="runs",
        target=run.id,
        evidence=str(last_output),
        path=workspace.relative(run.log),
    )


def run_items(
    workspace: Workspace, runs: Sequence[Run], quiet_minutes: float
) -> list[Attention]:
    """`runs` has the newest first. A later run of the same title settles a failure."""
    items: list[Attention] = []
    later_titles: set[str] = set()
    for run in runs:
        is_settled = run.record.may_fail or run.record.title in later_titles
        if run.broke and not is_settled:
            items.append(_broken_item(workspace, run))
        elif run.is_quiet(quiet_minutes):
            items.append(_quiet_item(workspace, run))
        later_titles.add(run.record.title)
    return items
