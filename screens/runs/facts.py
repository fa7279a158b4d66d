"""A run in words: how far it is, when it will end, and how much of its cap is used."""

from rich.text import Text

from ...core.base import clock
from ...core.base.text import count
from ...core.operations.run_standing import awaited_checkpoint, gpu_cap_use, standing_of
from ...core.operations.status import Status
from ...core.operations.summaries import hours_text
from ...core.runs.models import Run
from ...core.workspace.roots import Workspace
from ..gauges import meter
from ..links import SubjectLink, file_link, linked
from ..text import facts, joined, paragraphs, state_text
from . import logs

_LINES_IN_PREVIEW = 8


def _progress_facts(run: Run) -> list[tuple[str, Text | str | None]]:
    progress = logs.progress_of(run)
    if progress is None:
        return []
    caption = f"{progress.unit} {progress.done:,} of {progress.total:,}".strip()
    left = progress.seconds_left(run.seconds) if run.state == "running" else None
    return [
        ("Progress", meter(progress.done, progress.total, caption)),
        ("Ends in", f"about {clock.duration(left)}" if left else None),
    ]


def _cap_facts(status: Status, run: Run) -> list[tuple[str, Text]]:
    caps: list[tuple[str, Text]] = []
    use = gpu_cap_use(status, run)
    if use:
        caption = f"{hours_text(use.used)} of {hours_text(use.cap)} GPU-hours"
        caps.append(("Cap", meter(use.used, use.cap, caption)))
    limit = run.record.timeout_seconds
    if limit and run.state in ("running", "timed-out"):
        caption = f"{clock.duration(run.seconds)} of {clock.duration(limit)}"
        caps.append(("Time limit", meter(run.seconds, limit, caption)))
    return caps


def run_facts(workspace: Workspace, status: Status, run: Run, usage: str = "") -> Text:
    reason = run.exit.reason if run.exit else ""
    state = joined(state_text(standing_of(status, run)), reason, separator=": ")
    waits_at = None
    checkpoint = awaited_checkpoint(status, run)
    if checkpoint:
        waits_at = linked(checkpoint.request.title, SubjectLink("inbox", checkpoint.id))
    started = clock.ago(run.record.created_at)
    gpus = count(run.record.gpus, "GPU") if run.record.gpus else None
    return facts(
        ("State", state),
        ("Waits at", waits_at),
        *_progress_facts(run),
        *_cap_facts(status, run),
        ("Started", f"{started}; ran for {clock.duration(run.seconds)}"),
        ("Where", joined(run.place, gpus, usage, separator=", ")),
        ("Log", file_link(workspace.relative(run.log))),
    )


def run_preview(workspace: Workspace, status: Status, run_id: str) -> Text | None:
    """A run's facts and its last few lines, for the Overview."""
    run = next((each for each in status.runs if each.id == run_id), None)
    if run is None:
        return None
    last_lines = logs.read_tail(run).lines[-_LINES_IN_PREVIEW:]
    return paragraphs(run_facts(workspace, status, run), joined(*last_lines))
