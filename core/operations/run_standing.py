"""Where a run stands for its operator, which its exit code alone does not say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Literal

from ..base.errors import FileError, Refused, Waiting
from ..base.process import command_line
from ..checkpoints.models import Checkpoint
from ..runs.models import Run, RunState
from ..runs.outcome import final_output
from ..spend.journal import CAP_REACHED
from .status import Status

_SECONDS_PER_HOUR = 3600

RunStanding = (
    RunState
    | Literal[
        "waiting for you",
        "paused at its cap",
        "stopped at its cap",
        # It stopped at a checkpoint, which has been answered since.
        "handed over",
        # A gate rejected, a check failed, or the operator said no.
        "said no",
        "quiet",
    ]
)


def _command_name(arguments: Sequence[str]) -> str:
    """Such as "gatedeck verify" or "gatedeck eval score", without what it is given."""
    words = [word for word in arguments[:2] if not word.startswith("-")]
    return command_line(words)


def awaited_checkpoint(status: Status, run: Run) -> Checkpoint | None:
    """The pending checkpoint that a gatedeck command waits at, or has stopped at."""
    has_left = run.exit is not None and run.exit.exit_code == Waiting.exit_code
    if not (run.state == "running" or has_left):
        return None
    for checkpoint in status.checkpoints:
        request = checkpoint.request
        if checkpoint.state != "pending" or not request.resume:
            continue
        if run.exit and request.asked.at > run.exit.at:
            continue
        if f"{run.record.title} ".startswith(f"{_command_name(request.resume)} "):
            return checkpoint
    return None


def _standing_of_own_ending(run: Run) -> RunStanding:
    code = run.exit.exit_code if run.exit else 0
    if code == Waiting.exit_code:
        return "handed over"
    if code != Refused.exit_code:
        return "done"
    # The cap and a rejection share an exit code, so only the message tells them apart.
    if run.log.is_file() and CAP_REACHED in final_output(run.log):
        return "stopped at its cap"
    return "said no"


def standing_of(status: Status, run: Run) -> RunStanding:
    if awaited_checkpoint(status, run):
        return "waiting for you"
    if run.state == "done" and run.is_own_command:
        return _standing_of_own_ending(run)
    if run.paused:
        return "paused at its cap"
    if run.state == "timed-out":
        return "stopped at its cap"
    if run.is_quiet(status.config.runs.quiet_minutes):
        return "quiet"
    return run.state


@dataclass(frozen=True)
class GpuCapUse:
    """The GPU-hours that the variants of one approval have used, and may use."""

    used: float
    cap: float


def _attempts_at(status: Status, variant_ids: Sequence[str]) -> list[Run]:
    """The runs of these variants, without those of namesakes that were set aside."""
    from ..verify.engine.variant_jobs import load_job

    runs = {run.id: run for run in status.runs}
    attempts: list[Run] = []
    for claim in status.tree.claims:
        for variant in claim.evidence.variants_and_controls:
            try:
                job = load_job(variant.folder)
            except FileError:
                continue
            for task in job.tasks if job and job.id in variant_ids else ():
                run_ids = takewhile(runs.__contains__, map(task.run_id, count(1)))
                attempts += [runs[run_id] for run_id in run_ids]
    return attempts


def gpu_cap_use(status: Status, run: Run) -> GpuCapUse | None:
    """The use of the cap that a variant's run is under. None if it is under none."""
    verification = status.tree.shared.run
    grant = verification.grant if verification else None
    if grant is None or grant.hours is None:
        return None
    # The title of a seed's run goes on after the variant's id.
    if not run.record.title.startswith(tuple(grant.variants)):
        return None
    covered = _attempts_at(status, grant.variants)
    if run.id not in [each.id for each in covered]:
        return None
    seconds = sum(each.seconds * each.record.gpus for each in covered)
    return GpuCapUse(seconds / _SECONDS_PER_HOUR, grant.hours)
