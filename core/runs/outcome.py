"""Recording how a run ended. The first record stands."""

import re
from pathlib import Path

from ..base import clock
from ..base.files.write import to_json, write_once
from ..workspace.notify import notify
from ..workspace.roots import Workspace
from .models import Ending, Exit, RunRecord

OUT_OF_MEMORY = re.compile(
    r"out of memory|OutOfMemoryError|\bMemoryError\b|oom[-_ ]kill|RESOURCE_EXHAUSTED|exceeded (job )?memory limit",
    re.I,
)


def stop_marker(folder: Path) -> Path:
    return folder / "stop"


def pause_marker(folder: Path) -> Path:
    return folder / "pause"


def record_exit(
    workspace: Workspace,
    record: RunRecord,
    ending: Ending,
    exit_code: int | None = None,
    reason: str = "",
) -> None:
    ended = Exit(at=clock.now(), ending=ending, exit_code=exit_code, reason=reason)
    if write_once(
        workspace.runs / record.id / "exit.json", to_json(ended)
    ) and ending not in ("done", "stopped"):
        body = f"{reason}. See: gatedeck runs logs {record.id}"
        notify(workspace, "run-failed", record.id, f"{record.title}: {ending}", body)
