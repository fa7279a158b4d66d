"""Recording how a run ended, for the supervisor and the back ends alike."""

import re
from pathlib import Path

from ..base import clock
from ..base.files.read import read_end
from ..base.files.write import to_json, write_once
from ..workspace.notify import notify
from ..workspace.roots import Workspace
from .models import EXIT_FILE, STOP_MARKER, Ending, Exit, RunRecord

# What PyTorch, Python, the kernel, XLA and Slurm print when memory runs out. No exit
# code tells that from any other failure.
OUT_OF_MEMORY = re.compile(
    r"out of memory|OutOfMemoryError|\bMemoryError\b|oom[-_ ]kill|RESOURCE_EXHAUSTED"
    r"|exceeded (job )?memory limit",
    re.IGNORECASE,
)
_FINAL_OUTPUT_BYTES = 8192


def final_output(log: Path) -> str:
    """Read the end of a run's log, where the cause of a failure is looked for."""
    return read_end(log, _FINAL_OUTPUT_BYTES)


def stop_requested(folder: Path) -> bool:
    return (folder / STOP_MARKER).exists()


def record_exit(
    workspace: Workspace,
    record: RunRecord,
    ending: Ending,
    reason: str,
    exit_code: int | None = None,
) -> None:
    """Write exit.json, and notify the operator if the run broke.

    Several processes may notice the end. The first record stands, and is announced.
    """
    ended = Exit(at=clock.now(), ending=ending, exit_code=exit_code, reason=reason)
    was_first = write_once(workspace.runs / record.id / EXIT_FILE, to_json(ended))
    if was_first and ending not in ("done", "stopped") and not record.may_fail:
        body = f"{reason}. See: gatedeck runs logs {record.id}"
        notify(workspace, "run-failed", record.id, f"{record.title}: {ending}", body)
